import functools
import http.server
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from support import PROGRAM, SAMPLE, output_of, run

import arcmix


class Handler(http.server.SimpleHTTPRequestHandler):
    """The first step of the path says what goes wrong."""

    def do_GET(self):
        fault, _, self.path = self.path[1:].partition("/")
        if fault == "sound":
            return super().do_GET()
        text = (SAMPLE / "train.conllu").read_bytes()
        self.send_response({"missing": 404, "broken": 500}.get(fault, 200))
        if fault == "cut":
            self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(b"<html>Sign in</html>" if fault == "page" else text[:5000])

    def log_message(self, *_):
        pass


def add_treebank(mirror, repository, prefix, parts):
    folder = mirror / repository / "r2.16"
    folder.mkdir(parents=True)
    for part in parts:
        shutil.copy(SAMPLE / f"{part.split('-')[0]}.conllu", folder / f"{prefix}-ud-{part}.conllu")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    return tmp_path / "cache/arcmix"


@pytest.fixture
def mirror(tmp_path):
    add_treebank(tmp_path / "mirror", "UD_English-EWT", "en_ewt", ["train", "dev", "test"])
    return tmp_path / "mirror"


@pytest.fixture
def url(mirror):
    handler = functools.partial(Handler, directory=mirror)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_two_gets_at_once_train_one_model_that_then_works_offline(url, cache):
    (cache / "en_ewt.partial").mkdir(parents=True)
    (cache / "en_ewt.partial/train.conllu").write_text("left by a killed run")
    command = [PROGRAM, "get", "English", "--from", f"{url}/sound/"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in "ab"]
    (one, said), (other, also_said) = (process.communicate() for process in runs)
    assert one == other
    assert (said + also_said).count(b"wrote ") == 1
    for fact in [b"LAS", b"CC BY-SA 4.0", b"Silveira"]:
        assert fact in one
    assert sorted(file.suffix for file in cache.iterdir()) == [".lock", ".model", ".txt"]

    assert "\troot\t" in output_of("parse", "--model", "EN", text="The ferry left at dawn.")
    for model in [arcmix.load("en"), arcmix.get("ud_english-ewt", source="nowhere")]:
        assert model.parse("The ferry left.")[0].words[2].head == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("missing", "not found"),
        ("broken", "500"),
        ("cut", "cannot download"),
        ("unmeasured", "cut short"),
        ("page", "web page"),
    ],
)
def test_a_bad_download_leaves_no_model(url, cache, fault, cause):
    with pytest.raises(arcmix.Error, match=cause) as caught:
        arcmix.get("en", source=url.replace("//", "//me:secret@") + f"/{fault}", progress=False)
    assert "secret" not in str(caught.value)
    assert [file.name for file in cache.iterdir()] == ["en_ewt.lock"]
    with pytest.raises(arcmix.Error, match=r'arcmix.get\("en"\)'):
        arcmix.load("en")


def test_a_full_disk_is_reported(mirror, cache):
    command = ["bash", "-c", 'ulimit -f 8 && "$@"', "-", PROGRAM, "get", "en", "--from", mirror]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "cannot write" in result.stderr
    assert not list(cache.glob("*.model"))


def test_data_joins_a_split_part_and_keeps_changed_files(mirror):
    parts = ["train-a", "train-b", "train-c", "dev", "test"]
    add_treebank(mirror, "UD_Russian-SynTagRus", "ru_syntagrus", parts)
    command = ["get", "ru_syntagrus", "--from", mirror, "--data", "ru"]
    for _ in range(2):
        assert "non-commercial" in output_of(*command)
    assert Path("ru/train.conllu").read_bytes() == 3 * (SAMPLE / "train.conllu").read_bytes()
    Path("ru/dev.conllu").write_text("mine")
    assert b"--force" in run(*command).stderr
    assert Path("ru/dev.conllu").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Englsh", "did you mean english"),
        ("en_pud", "no train part"),
        ("ar_nyuad", "without its words"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_reason(name, cause):
    with pytest.raises(arcmix.Error, match=cause):
        arcmix.get(name, source="nowhere")


def test_the_list_has_sizes_and_licences():
    line = next(line for line in output_of("get", "--list").splitlines() if "English-EWT" in line)
    assert line.split()[2].isdecimal()
    assert line.endswith("CC BY-SA 4.0; the default for en")


def test_a_stored_cache_of_version_1_opens(cache):
    shutil.copytree(SAMPLE.parents[1] / "tests/data/formats/v1.cache", cache)
    assert "Licence" in output_of("get", "en", "--from", "nowhere")
    assert arcmix.load("en").can_tokenise
