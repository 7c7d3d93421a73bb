from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

# src/python/records.h explains these.
_Origin: TypeAlias = tuple[str, str]
_FromPython: TypeAlias = tuple[str, _Origin]
_ToPython: TypeAlias = tuple[str, _Origin, list[int | None], list[int | None]]
_Listener: TypeAlias = Callable[[str], object]

version: str

class Error(ValueError): ...

class ParseOptions:
    retag: bool
    keep_arcs: bool
    confidence: bool

class Cancellation:
    def set(self) -> None: ...

class Model:
    @staticmethod
    def from_bytes(data: bytes, name: bytes, /) -> Model: ...
    def can_tokenise(self) -> bool: ...
    def can_tag(self) -> bool: ...
    def can_lemmatise(self) -> bool: ...
    def can_parse(self) -> bool: ...
    def has_confidence(self) -> bool: ...
    def annotate(
        self,
        inputs: Sequence[str | _FromPython],
        lines: bool,
        options: ParseOptions | None,
        cancellation: Cancellation | None,
        /,
    ) -> tuple[list[list[_ToPython]], list[str]]: ...

def read_bytes(path: bytes, /) -> bytes: ...
def write_bytes(path: bytes, data: bytes, force: bool, /) -> None: ...
def read(
    source: bytes, text: str | None, format: str | None, columns: str | None, /
) -> tuple[list[_ToPython], list[str]]: ...
def write(
    path: bytes | None, records: Sequence[_FromPython], format: str, force: bool, /
) -> tuple[str, list[str]]: ...
def evaluate(
    options: Sequence[bytes],
    gold: Sequence[_FromPython] | None,
    system: Sequence[_FromPython] | None,
    /,
) -> tuple[str, list[str]]: ...
def train(
    options: Sequence[bytes],
    train: Sequence[_FromPython] | None,
    dev: Sequence[_FromPython] | None,
    on_progress: _Listener,
    on_warning: _Listener,
    on_epoch: _Listener,
    /,
) -> Path | None: ...
def train_options() -> list[tuple[str, str, str]]: ...
def draw(record: _FromPython, /) -> str: ...
def usable_cores() -> int: ...
