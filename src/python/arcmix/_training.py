"""Training. The options are the command's, and only the command defines them."""

import contextlib
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, overload

from arcmix import _core
from arcmix._arguments import FilePath, option_words
from arcmix._model import Model, from_bytes, load
from arcmix._treebank import Treebank, split_treebank

_OPTIONS = {name.replace("-", "_"): (value, text) for name, value, text in _core.train_options()}
_OPTIONS["checkpoint"] = ("FILE", "save the run's state here from time to time, for `resume`")


@overload
def train(
    train: Treebank | None = None,
    *,
    dev: Treebank | None = None,
    model: FilePath | None = None,
    on_epoch: Callable[[dict[str, Any]], object] | None = None,
    progress: bool = True,
    dry_run: Literal[False] = False,
    **options: object,
) -> Model: ...
@overload
def train(train: Treebank | None = None, *, dry_run: bool, **options: object) -> Model | None: ...
def train(
    train: Treebank | None = None,
    *,
    dev: Any = None,
    model: Any = None,
    on_epoch: Any = None,
    progress: Any = True,
    **options: object,
) -> Model | None:
    """Trains a model, with the same bytes as `arcmix train` would write, and returns it.

    Ctrl-C, or an exception from `on_epoch`, ends the run and leaves every file whole.

    Args:
        train, dev: A path, several paths, an open text file, or sentences.
        model: Where to write it. Without this it is only returned, but `config` must then name it,
            and `save_every` needs it.
        on_epoch: Is called after each epoch of each stage, with a dict like a line of `--log`.
        progress: Whether to print the command's progress lines on `sys.stderr`.

    The other keywords are the command's options. A switch takes True, and None or False leaves an
    option out. `init_model` may also be a Model. After `dry_run` the result is None.
    """
    if on_epoch is not None and not callable(on_epoch):
        raise TypeError(f"on_epoch must be callable, not {type(on_epoch).__name__}")
    train_words, train_records = ([], None) if train is None else split_treebank("train", train)
    dev_words, dev_records = ([], None) if dev is None else split_treebank("dev", dev)
    # Under a launcher such as mpirun, the number shows the folder to be this process's own.
    with tempfile.TemporaryDirectory(prefix="arcmix-", suffix=f"-{os.getpid()}") as folder:
        scratch = Path(folder, "model")
        if isinstance(earlier := options.get("init_model"), Model):
            options["init_model"] = Path(folder, "init_model")
            earlier.save(Path(folder, "init_model"))
        # A config file may name the model, and the epochs that are saved need a lasting name.
        if model is None and not options.get("config") and not options.get("save_every"):
            model = scratch
        written = _core.train(
            train_words + dev_words + _command_line({"model": model, **options}),
            train_records,
            dev_records,
            lambda line: _show(line.replace(str(scratch), "<model>")) if progress else None,
            lambda line: warnings.warn(line, stacklevel=3),
            lambda entry: None if on_epoch is None else on_epoch(json.loads(entry)),
        )
        if written is None:
            return None
        return from_bytes(scratch.read_bytes(), b"<model>") if model is scratch else load(written)


def _command_line(options: dict[str, object]) -> list[bytes]:
    line = []
    for keyword, value in options.items():
        if keyword not in _OPTIONS:
            value = True  # So that the command objects, even to a misspelt `tager=False`.
        elif value is True and _OPTIONS[keyword][0]:
            raise _core.Error(f"--{keyword.replace('_', '-')} needs a value")
        line += option_words(keyword, value)
    return line


def _show(line: str) -> None:
    # Whole lines read the same in a terminal, a notebook and a log.
    with contextlib.suppress(OSError, ValueError):  # A closed stream must not end the run.
        print(line, file=sys.stderr, flush=True)


if train.__doc__:
    train.__doc__ += "".join(
        f"\n        {keyword}={value or True}: {text}"
        for keyword, (value, text) in _OPTIONS.items()
        if keyword not in ("train", "dev", "model")
    )
