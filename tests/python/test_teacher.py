import json
import math
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers
from support import ROOT, SAMPLE, output_of

import arcmix
from arcmix import _core
from arcmix.teacher import training
from arcmix.teacher.__main__ import main
from arcmix.teacher.precision import Predicting
from arcmix.teacher.texts import Sieve

GOLD = ["--train", SAMPLE / "train.conllu", "--dev", SAMPLE / "dev.conllu"]


def teach(*words):
    return main(list(map(str, words)))


def make_encoder(folder, size=32):
    forms = {word.form.lower() for s in arcmix.read(SAMPLE / "train.conllu") for word in s}
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(forms | set(letters))]
    pieces += [f"##{letter}" for letter in letters]
    transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=size,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=size,
        max_position_embeddings=64,
    )
    torch.manual_seed(1)
    transformers.BertModel(config).save_pretrained(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("encoder")
    make_encoder(folder)
    return folder


@pytest.fixture(scope="module")
def teacher(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work") / "teacher"
    assert teach("train", *GOLD, "--encoder", encoder, "--epochs", 200, "--teacher", folder) == 0
    return folder


def test_the_decoder_gives_a_tree_for_any_scores():
    draw = random.Random(1)
    for words in [1, 2, 3, 9, 40] * 8:
        choices = [-math.inf, math.nan, 0, -0.1, -3, -500]
        scores = struct.pack(
            f"{words * (words + 1)}f", *draw.choices(choices, k=words * (words + 1))
        )
        heads = [0, *_core.best_tree(scores, words)]
        assert heads[1:].count(0) == 1
        for word in range(1, words + 1):
            for _ in range(words):
                word = heads[word]
            assert word == 0


def test_the_decoder_keeps_arcs_that_cross():
    heads = [3, 0, 2, 2]
    scores = [0 if head == wanted else -5 for wanted in heads for head in range(5)]
    assert _core.best_tree(struct.pack("20f", *scores), 4) == heads


def test_a_teacher_learns_and_is_stored_without_pickles(teacher):
    assert {file.suffix for file in teacher.iterdir()} == {".json", ".safetensors"}
    assert (
        teach("label", "--teacher", teacher, "--output", "out.conllu", SAMPLE / "dev.conllu") == 0
    )
    las = arcmix.evaluate(SAMPLE / "dev.conllu", "out.conllu").las
    assert las == pytest.approx(
        json.loads((teacher / "teacher.json").read_text())["dev_las"], abs=1
    )
    assert las > 25


def test_a_stopped_teacher_carries_on_exactly(encoder, monkeypatch, capsys):
    command = ["train", *GOLD, "--encoder", encoder, "--epochs", 4, "--teacher"]
    assert teach(*command, "whole") == 0

    def stop_after_two(line):
        if line.startswith("teacher epoch 2"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(training, "say", stop_after_two)
        assert teach(*command, "parts") == 130
    capsys.readouterr()
    assert teach(*command, "parts", "--seed", 2) == 1
    assert "unfinished teacher with other data or options" in capsys.readouterr().err
    Path("link").symlink_to(encoder)
    assert teach(*command, "parts", "--encoder", "link") == 0
    assert "teacher epoch 2" not in capsys.readouterr().err
    whole, parts = (Path(name, "model.safetensors").read_bytes() for name in ("whole", "parts"))
    assert whole == parts
    assert sorted(path.name for path in Path().iterdir()) == ["link", "parts", "whole"]


def test_int8_is_close_to_float32_beside_a_huge_input():
    torch.manual_seed(1)
    layers = torch.nn.Sequential(torch.nn.Linear(64, 32))
    inputs = torch.randn(2, 50, 64)
    inputs[..., 7] += 100
    exact = layers(inputs[1])
    with Predicting(layers, "int8", lambda: layers(inputs[0]))():
        error = (layers(inputs[1]) - exact).abs().mean()
        whole_blocks = inputs[1, :48].clone()
        layers(whole_blocks)
    assert whole_blocks.equal(inputs[1, :48])
    assert 0 < error < 0.05
    assert layers(inputs[1]).equal(exact)


def test_int8_does_not_overflow_where_all_products_are_largest():
    layers = torch.nn.Sequential(torch.nn.Linear(64, 32, bias=False))
    torch.nn.init.ones_(layers[0].weight)
    inputs = torch.ones(3, 64)
    with Predicting(layers, "int8", lambda: layers(inputs))():
        assert layers(inputs).flatten().tolist() == pytest.approx([64] * 96)


def test_a_source_in_another_language_is_refused_with_a_type_of_its_own():
    gold, foreign = (
        [s for _ in range(4) for s in arcmix.read(SAMPLE / "train.conllu")] for _ in range(2)
    )
    for word in (word for sentence in foreign for word in sentence):
        word.form += "ek"
    with pytest.raises(_core.RefusedSource, match="another language"):
        arcmix.train(gold, also=foreign)


def test_a_stored_teacher_of_version_1_labels_as_it_did():
    stored = ROOT / "tests/data/formats"
    assert (
        teach(
            "label",
            "--teacher",
            stored / "v1.teacher",
            "--output",
            "out",
            stored / "v1.teacher.conllu",
        )
        == 0
    )
    assert arcmix.evaluate(stored / "v1.teacher.conllu", "out").las == 100


def test_label_drops_repeats_and_junk_and_parses_long_sentences(teacher, model_path, capsys):
    lines = ["The ferry left.", "The ferry left.", "12 - 13 ; 14", "gulls and " * 150 + "boats"]
    Path("in.txt").write_text("\n".join(lines))
    options = ["--teacher", teacher, "--model", model_path, "--format", "lines"]
    assert teach("label", *options, "--output", "out.conllu.gz", "in.txt") == 0
    assert "dropped 1 repeated and 1 junk" in capsys.readouterr().err
    sentences = arcmix.read("out.conllu.gz")
    assert list(map(len, sentences)) == [4, 301]
    for sentence in sentences:
        assert [word.label for word in sentence if word.head == 0 or word.label == "root"] == [
            "root"
        ]
        assert "# annotation = model-labelled" in sentence.comments
    output_of("check", "out.conllu.gz")


def test_label_replaces_only_its_own_output(teacher, capsys):
    Path("notes").write_text("mine")
    for output in ["notes", SAMPLE / "dev.conllu"]:
        assert teach("label", "--teacher", teacher, "--output", output, SAMPLE / "dev.conllu") == 1
    assert Path("notes").read_text() == "mine"
    assert "--force" in capsys.readouterr().err


def test_copies_share_the_files_and_pass_over_what_is_done(teacher, monkeypatch, capsys):
    command = ["label", "--teacher", teacher, "--output-dir", "out"]
    command += [SAMPLE / "dev.conllu", SAMPLE / "test.conllu"]
    monkeypatch.setenv("SLURM_ARRAY_TASK_COUNT", "2")
    monkeypatch.setenv("SLURM_ARRAY_TASK_MIN", "1")
    for task in (1, 2):
        monkeypatch.setenv("SLURM_ARRAY_TASK_ID", str(task))
        assert teach(*command) == 0
        assert len(list(Path("out").iterdir())) == task
    monkeypatch.delenv("SLURM_ARRAY_TASK_COUNT")
    Path("out/dev.conllu.conllu").write_text("corrected")
    assert teach(*command) == 1
    assert "1 done already, 1 failed" in capsys.readouterr().err
    assert Path("out/dev.conllu.conllu").read_text() == "corrected"


def test_distil_carries_on_and_hands_over_the_better_model(encoder, capsys):
    parts = (output_of("convert", "--to", "text", SAMPLE / f"{p}.conllu") for p in ("test", "dev"))
    Path("text.txt").write_text("\n".join(parts))
    command = ["distil", *GOLD, "--encoder", encoder, "--epochs", 30, "--text", "text.txt"]
    command += ["--work", "work", "--model", "my.model"]
    assert teach(*command) == 0, capsys.readouterr().err
    table = capsys.readouterr().out.splitlines()
    plain, _, student = (float(row.split()[-2]) for row in table[1:])
    chosen = Path("work/student.model" if student >= plain else "work/plain.model")
    assert Path("my.model").read_bytes() == chosen.read_bytes()
    dev = {sentence.text for sentence in arcmix.read(SAMPLE / "dev.conllu")}
    assert not dev & {sentence.text for sentence in arcmix.read("work/labelled")}

    first = Path("work/student.model").read_bytes()
    Path("work/student.model").unlink()
    assert teach(*command) == 0
    assert "teacher epoch" not in capsys.readouterr().err
    assert Path("work/student.model").read_bytes() == first
    assert teach(*command, "--seed", 2) == 1
    assert "other data or options" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "has_encoder", "cause"),
    [("", True, "there is no text"), ("Gulls flew.", False, "cannot load this encoder")],
)
def test_bad_input_is_refused_before_any_work(encoder, capsys, text, has_encoder, cause):
    Path("text.txt").write_text(text)
    Path("empty").mkdir()
    options = ["--encoder", encoder if has_encoder else "empty", "--text", "text.txt"]
    assert teach("distil", *GOLD, *options, "--work", "work", "--model", "my.model") == 1
    assert cause in capsys.readouterr().err
    assert not Path("work").exists()


def test_a_dev_sentence_is_dropped_however_the_text_was_cut():
    words = [
        "the",
        "ferry",
        "from",
        "the",
        "northern",
        "islands",
        "left",
        "the",
        "harbour",
        "at",
        "dawn",
    ]
    sieve = Sieve([arcmix.Sentence(words)])
    texts = [["So", *words], words[1:], words[:3]]
    assert [len(sentence) for sentence in sieve(map(arcmix.Sentence, texts))] == [3]


def test_without_torch_the_command_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(arcmix.__file__).parents[1]))
    # -S leaves out all installed packages.
    command = [sys.executable, "-S", "-m", "arcmix.teacher", "label", "--teacher", "t", "x"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert 'pip install ".[teacher]"' in result.stderr
