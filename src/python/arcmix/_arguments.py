"""Checks what callers give, and puts it in the form that the extension takes."""

import os
from collections.abc import Iterable
from numbers import Real
from typing import TypeAlias, TypeVar

from arcmix._core import Error

FilePath: TypeAlias = str | os.PathLike[str]

_T = TypeVar("_T")


def require(value: object, kind: type[_T], name: str) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def require_text(value: object, name: str) -> str:
    """Raises UnicodeEncodeError for a lone surrogate."""
    text = require(value, str, name)
    text.encode()
    return text


def require_many(values: Iterable[_T], name: str) -> Iterable[_T]:
    """Refuses a string, which would pass for a list of its characters, and a data frame."""
    if hasattr(type(values), "columns"):
        raise TypeError(f"{name} must be one column of the data frame, as in frame['text']")
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list or the like, not {type(values).__name__}")
    return values


def is_missing(value: object) -> bool:
    """Whether it is what a data frame has for an empty cell."""
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def encode_path(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error(f"{path!r}: a path or an option cannot hold a NUL")
    return encoded


def option_value(keyword: str, value: object) -> bool | int | bytes:
    """A number that no option could take goes as text, so that the refusal can show it."""
    if isinstance(value, bool) or (isinstance(value, int) and 0 <= value < 2**64):
        return value
    if isinstance(value, Real):
        value = str(value)
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{keyword} cannot be a {type(value).__name__}")
    return encode_path(os.fsdecode(value))
