"""Reading and writing treebanks."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias

from arcmix import _core
from arcmix._arguments import (
    FilePath,
    encode_path,
    is_path,
    require_many,
    require_text,
)
from arcmix._sentence import Sentence, from_record, to_records

if TYPE_CHECKING:
    from arcmix._core import _FromPython

Treebank: TypeAlias = FilePath | Iterable[FilePath] | TextIO | Iterable[Sentence]


def read(
    source: FilePath | TextIO, *, format: str | None = None, columns: str | None = None
) -> list[Sentence]:
    """Reads a file, a `.gz` file, a folder, or an open text file such as `io.StringIO`.

    Args:
        format: As for `--format`. By default it is recognised file by file.
        columns: Those of any other table, like "ID,FORM,_,XPOS,HEAD,DEPREL".
    """
    return list(_sentences_of(_open(source, format, columns), stacklevel=3))


def stream(
    source: FilePath | TextIO, *, format: str | None = None, columns: str | None = None
) -> Iterator[Sentence]:
    """Like `read`, but it yields the sentences as they come, so a path may be of any size.

    A fault in the file is raised in its place in the order.
    """
    return _sentences_of(_open(source, format, columns), stacklevel=2)


def _open(source: FilePath | TextIO, format: str | None, columns: str | None) -> _core.SourceStream:
    if hasattr(source, "read"):
        name, text = b"<text>", require_text(source.read(), "what the file gives")
    else:
        name, text = encode_path(source), None
    format = None if format is None else require_text(format, "format")
    columns = None if columns is None else require_text(columns, "columns")
    return _core.SourceStream(name, text, format, columns)


def _sentences_of(source: _core.SourceStream, stacklevel: int) -> Iterator[Sentence]:
    while True:
        records, cautions = source.next()
        for caution in cautions:
            warnings.warn(caution, stacklevel=stacklevel)
        if not records:
            return
        yield from map(from_record, records)


def write(
    target: FilePath | TextIO,
    sentences: Iterable[Sentence],
    *,
    format: str | None = None,
    force: bool = False,
) -> None:
    """Writes to an open text file, or replaces a file atomically; gzip if it ends in `.gz`.

    It warns of what the format cannot hold. A `sent_id` that was used already gets a suffix.

    Args:
        format: By default the one that the file's extension names, or else "conllu".
        force: Replaces a file even if arcmix did not write it, or it has been changed since.
    """
    records = to_records(require_many(sentences, "sentences"))
    format = "" if format is None else require_text(format, "format")
    if hasattr(target, "write"):
        text, cautions = _core.write(None, records, format, False)
        target.write(text)
    else:
        _, cautions = _core.write(encode_path(target), records, format, bool(force))
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)


def split_treebank(keyword: str, treebank: Any) -> tuple[list[bytes], list[_FromPython]]:
    """Its paths, or else none and its sentences."""
    if hasattr(treebank, "read"):
        treebank = read(treebank)
    items = [treebank] if is_path(treebank) else list(require_many(treebank, keyword))
    if items and all(map(is_path, items)):
        return [encode_path(path) for path in items], []
    return [], to_records(items)
