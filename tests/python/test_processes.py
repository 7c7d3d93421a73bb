"""Forks, cancellation and launchers."""

import os
import threading
from pathlib import Path

import pytest
from support import SAMPLE

import arcmix
from arcmix import _core
from arcmix._batches import map_in_batches
from arcmix._model import _MAKER


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Of a fork with threads.
def test_a_started_pipe_raises_in_a_forked_child(model):
    results = model.pipe(["The ferry left."] * 200, threads=2)
    next(results)
    if (child := os.fork()) == 0:
        try:
            next(results)
        except RuntimeError:
            os._exit(7)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert len(list(results)) == 199


def test_a_dropped_pipe_cancels_work_that_python_does_not_wait_for(model):
    seen = []

    def work(batch, cancellation):
        seen.append((threading.current_thread().daemon, cancellation))
        return batch

    results = map_in_batches(work, range(9), lambda _: 1, 1)
    next(results)
    is_daemon, cancellation = seen[0]
    request = (
        ["The ferry left."],
        False,
        _core.Task(True, False, False, False),
        _MAKER,
        cancellation,
    )
    assert is_daemon
    assert model._native.annotate_texts(*request)
    del results
    with pytest.raises(arcmix.Error, match="closed"):
        model._native.annotate_texts(*request)


def test_one_of_several_copies_trains_only_into_its_own_files(monkeypatch):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")
    monkeypatch.setenv("OMPI_COMM_WORLD_RANK", "1")
    options = {"train": SAMPLE / "train.conllu", "epochs": 1, "progress": False}
    for files in [{"model": "m"}, {"model": "m0"}, {"model": "m1", "log": "log"}]:
        with pytest.raises(arcmix.Error, match="launcher started 2 copies"):
            arcmix.train(**options, **files)
    assert not list(Path().iterdir())
    arcmix.train(**options, model="m1", log="1.log")
    arcmix.train(**options)


def test_a_missing_file_is_named_by_the_error():
    for call in [arcmix.load, arcmix.read, arcmix.train]:
        with pytest.raises(FileNotFoundError) as caught:
            call("no/such\udcff")
        assert caught.value.filename == "no/such\udcff"
