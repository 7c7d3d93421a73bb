"""Messages, and outputs that appear whole or not at all."""

import contextlib
import gzip
import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from arcmix import Error, _core


def say(line: str) -> None:
    with contextlib.suppress(OSError, ValueError):  # A closed stream must not end the work.
        print(line, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


def find_files(paths: list[Path]) -> list[Path]:
    files, passed_over = _core.find_files(paths)
    if passed_over:
        say("passing over " + ", ".join(map(str, passed_over)))
    return files


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    """Of the files' contents. A pipe has none that could be read twice."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:16]


def require_room(path: Path, size: int) -> None:
    """Makes the folder that is to hold `path`, and refuses if that cannot take so many bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise Error(f"{path}: cannot write in its folder")
    if (free := shutil.disk_usage(path.parent).free) < size:
        raise Error(
            f"{path}: this needs about {size >> 20} MiB, and the disk has {free >> 20} free"
        )


def open_text(path: Path, is_gzip: bool, mode: str) -> IO[str]:
    if is_gzip:
        return gzip.open(path, "wt" if mode == "w" else "rt", encoding="utf-8")
    return path.open(mode, encoding="utf-8")


@contextlib.contextmanager
def replacing(path: Path, sources: Iterable[Path] = ()) -> Iterator[IO[str]]:
    """The file is open to no more people than its sources, or the one that it replaces."""
    if path.exists() and not path.is_file():  # A device or a pipe.
        with path.open("w", encoding="utf-8") as device:
            yield device
        return
    path = path.resolve()
    mode = 0o666
    for other in filter(Path.is_file, [path, *sources]):
        mode &= other.stat().st_mode | 0o600
    # The name is always the same, so that the next run clears up after a killed one.
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode)
    try:
        with open_text(partial, path.suffix.lower() == ".gz", "w") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
