import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from support import CASES, PROGRAM, SAMPLE, output_of, run

import arcmix

TRAIN, DEV = SAMPLE / "train.conllu", SAMPLE / "dev.conllu"
QUICK = {"threads": 1, "progress": False}


@pytest.mark.skipif(os.environ.get("ARCMIX_MPI") != "1", reason="the command has no MPI")
def test_the_bytes_are_those_of_the_command_under_mpirun():
    job = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", "2", PROGRAM, "train"]
    job += ["--train", TRAIN, "--dev", DEV, "--model=job", "--raw-text", "--epochs=2", "--seed=7"]
    subprocess.run(job, check=True, capture_output=True)
    options = {"raw_text": True, "epochs": 2, "seed": 7, "progress": False}
    arcmix.train(train=[TRAIN], dev=str(DEV), model="paths", **options)
    arcmix.train(iter(arcmix.read(TRAIN)), dev=arcmix.read(DEV), **options).save("memory")
    assert Path("job").read_bytes() == Path("paths").read_bytes() == Path("memory").read_bytes()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["hash-token.tab", "comments.conll", "split-forms.conll08"])
def test_sentences_of_any_format_train_as_their_file(name):
    path = CASES / "accept" / name
    output_of("train", "--train", path, "--model=command", "--epochs=1")
    sentences = arcmix.read(path)
    arcmix.train(sentences, model="python", epochs=1, **QUICK)
    assert Path("python").read_bytes() == Path("command").read_bytes()


@pytest.mark.parametrize("dev", [DEV, None])
def test_each_epoch_is_reported_as_in_the_log(capsys, dev):
    epochs = []
    arcmix.train(arcmix.read(TRAIN), dev=dev, epochs=2, log="log", on_epoch=epochs.append)
    logged = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert [{**epoch, "model": "<model>"} for epoch in epochs] == logged
    assert (epochs[-1]["stage"], epochs[-1]["epoch"]) == ("parser", 2)
    shown = capsys.readouterr().err
    assert shown.startswith("reading <train>\n")
    assert "parser epoch 2/2" in shown
    assert arcmix.train(TRAIN, dry_run=True, **QUICK) is None
    assert capsys.readouterr().err == ""


def test_every_option_of_the_command_is_a_keyword():
    for name in re.findall(r"^  --([a-z-]+)", output_of("train", "--help"), re.MULTILINE):
        assert name.replace("-", "_") in arcmix.train.__doc__
    Path("config").write_text(f"train = {TRAIN}\nmodel = made\ntagger-only = true\nepochs = 1\n")
    tagger = arcmix.train(config="config", **QUICK)
    assert (tagger.can_parse, Path("made").exists()) == (False, True)
    assert not arcmix.train(TRAIN, init_model=tagger, epochs=1, **QUICK).can_parse


@pytest.mark.parametrize(("name", "value"), [("epoch", 3), ("epochs", -1), ("preset", "fats")])
def test_bad_options_get_the_commands_message(name, value):
    with pytest.raises(arcmix.Error) as caught:
        arcmix.train(TRAIN, **{name: value})
    message = run("train", "--train", TRAIN, "--model=m", f"--{name}", str(value)).stderr
    assert message.decode().replace("--", "") == f"arcmix: {caught.value}\n"


@pytest.mark.parametrize(
    "name", ["train", "dev", "model", "features", "init_model", "config", "vectors"]
)
def test_a_missing_file_is_found_before_any_reading(name, capsys):
    with pytest.raises(FileNotFoundError, match="no/such"):
        arcmix.train(**{"train": TRAIN, "model": "m", name: "no/such"})
    assert capsys.readouterr().err == ""


def test_the_callers_memory_is_not_counted():
    ballast = b"x" * (160 << 20)
    arcmix.train(TRAIN, model="python", memory="128M", epochs=1, **QUICK)
    del ballast
    output_of("train", "--train", TRAIN, "--model=command", "--memory=128M", "--epochs=1")
    assert Path("python").read_bytes() == Path("command").read_bytes()


def test_a_run_that_a_callback_ended_resumes_to_the_same_model():
    def stop(epoch):
        if (epoch["stage"], epoch["epoch"]) == ("parser", 2):
            raise LookupError

    with pytest.raises(LookupError):
        arcmix.train(TRAIN, model="resumed", epochs=3, checkpoint="saved", on_epoch=stop, **QUICK)
    assert os.listdir() == ["saved"]
    arcmix.train(TRAIN, model="resumed", epochs=3, checkpoint="saved", resume=True, **QUICK)
    arcmix.train(TRAIN, model="whole", epochs=3, **QUICK)
    assert Path("resumed").read_bytes() == Path("whole").read_bytes()


def test_ctrl_c_stops_a_run_between_its_reports():
    """It must come from polling, and not from the next callback, which would be seconds later."""
    Path("model").write_text("earlier")
    os.mkfifo("endless")

    def feed():
        with contextlib.suppress(BrokenPipeError), open("endless", "wb", buffering=0) as pipe:
            for copy in range(100_000):
                pipe.write(TRAIN.read_bytes())
                if copy == 10:
                    os.kill(os.getpid(), signal.SIGINT)

    feeder = threading.Thread(target=feed)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    feeder.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        arcmix.train("endless", model="model", force=True, **QUICK)
    signal.signal(signal.SIGINT, handler)
    feeder.join()
    assert caught.traceback[-1].name == "train"
    assert (sorted(os.listdir()), Path("model").read_text()) == (["endless", "model"], "earlier")


def test_half_finished_trees_train(gold):
    gold[0].words[0].head = None
    with pytest.raises(arcmix.Error, match="<train>:3: HEAD is missing"):
        arcmix.train(gold, **QUICK)
    assert arcmix.train(gold, partial=True, epochs=1, **QUICK).can_parse
