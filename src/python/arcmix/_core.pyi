from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from arcmix._sentence import Sentence

# src/api/conllu_records.h and src/python/module.cc explain these.
_Origin: TypeAlias = tuple[str, str]
_FromPython: TypeAlias = tuple[str, _Origin]
_ToPython: TypeAlias = tuple[str, _Origin, list[int | None], list[int | None]]
_Annotation: TypeAlias = tuple[str, str, str, str, int | None, str]
_Given: TypeAlias = tuple[list[tuple[str, _Annotation, float | None, float | None]], str]
_Annotated: TypeAlias = tuple[list[tuple[_Annotation, float | None, float | None]], float | None]
_Path: TypeAlias = bytes | Path
_Listener: TypeAlias = Callable[[str], object]

version: str

class Error(ValueError): ...
class RefusedSource(Error): ...

class Task:
    def __init__(self, parse: bool, retag: bool, keep_arcs: bool, confidence: bool, /) -> None: ...
    @property
    def parse(self) -> bool: ...
    @property
    def retag(self) -> bool: ...
    @property
    def keep_arcs(self) -> bool: ...

class Cancellation:
    def set(self) -> None: ...

class ObjectMaker:
    def __init__(self, sentence: type, word: type, word_list: type, /) -> None: ...

class ScriptCheck:
    def add(self, passage: str, /) -> None: ...
    def finish(self) -> None: ...

class Model:
    def __init__(self, data: bytes, name: bytes, /) -> None: ...
    def has_stage(self, stage: str, /) -> bool: ...
    def has_confidence(self) -> bool: ...
    def script_check(self, name: str, /) -> ScriptCheck: ...
    def annotate_texts(
        self,
        texts: Sequence[str],
        lines: bool,
        task: Task,
        maker: ObjectMaker,
        cancellation: Cancellation | None,
        /,
    ) -> list[list[Sentence]]: ...
    def annotate_words(
        self, sentences: Sequence[_Given], task: Task, cancellation: Cancellation | None, /
    ) -> tuple[list[_Annotated], list[str]]: ...

class SourceStream:
    def __init__(
        self, source: bytes, text: str | None, format: str | None, columns: str | None, /
    ) -> None: ...
    def next(self) -> tuple[list[_ToPython], list[str]]: ...

def read_model(path: bytes, exceptions: bytes | None, /) -> bytes: ...
def write_file(
    path: _Path,
    is_model: bool,
    pieces: Iterable[bytes] | None,
    sources: Sequence[_Path],
    force: bool,
    also_read: Sequence[_Path],
    /,
) -> None: ...
def write_folder(
    folder: Path,
    paths: Sequence[Path],
    format: str,
    settings: str,
    force: bool,
    pieces_of: Callable[[Path], Iterable[bytes]],
    /,
) -> bool: ...
def serve_command(serves: bool, /) -> None: ...
def require_alone(output: Path, /) -> None: ...
def check_treebank(treebank: Sequence[Path] | Sequence[_FromPython], is_dev: bool, /) -> None: ...
def find_files(paths: Sequence[Path], format: str, /) -> list[Path]: ...
def find_parts(paths: Sequence[Path], is_dev: bool, /) -> tuple[list[Path], list[Path]]: ...
def best_tree(floats: bytes, words: int, /) -> list[int]: ...
def write(
    path: bytes | None, records: Sequence[_FromPython], format: str, force: bool, /
) -> tuple[str, list[str]]: ...
def evaluate(
    gold: Sequence[bytes] | Sequence[_FromPython],
    system: Sequence[bytes] | Sequence[_FromPython],
    convention: str | None,
    partial: bool,
    /,
) -> tuple[str, list[str]]: ...
def train(
    options: Mapping[str, bool | int | bytes | list[bytes]],
    sentences: Mapping[str, Sequence[_FromPython]],
    init_model: bytes | None,
    on_progress: _Listener,
    on_warning: _Listener,
    on_epoch: _Listener,
    /,
) -> tuple[bytes, Path, list[Path]] | None: ...
def get(
    name: str, source: bytes, force: bool, on_progress: _Listener, on_warning: _Listener, /
) -> tuple[Path, str]: ...
def train_options() -> list[tuple[str, str, str]]: ...
def draw(record: _FromPython, /) -> str: ...
def usable_cores() -> int: ...
