"""Messages, and what files hold."""

import contextlib
import hashlib
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from arcmix import Error


def say(line: str) -> None:
    with contextlib.suppress(OSError, ValueError):  # A closed stream must not end the work.
        print(line, file=sys.stderr, flush=True)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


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
