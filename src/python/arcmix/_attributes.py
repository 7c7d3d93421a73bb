"""The columns FEATS and MISC as mappings."""

from collections.abc import Iterator, Mapping, MutableMapping

from arcmix._arguments import require
from arcmix._core import Error


class Attributes(MutableMapping[str, str]):
    """A live view of a column like `Case=Nom|Number=Sing`, which is also what `str` gives.

    An item without `=` has the empty value.
    """

    __slots__ = ("_field", "_word")

    def __init__(self, word: object, field: str) -> None:
        self._word = word
        self._field = field

    def __str__(self) -> str:
        return str(getattr(self._word, self._field))

    def __repr__(self) -> str:
        return repr(self._items())

    def __eq__(self, other: object) -> bool:
        return str(self) == other if isinstance(other, str) else super().__eq__(other)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (self._items(),)

    def __len__(self) -> int:
        return len(self._items())

    def __iter__(self) -> Iterator[str]:
        return iter(self._items())

    def __getitem__(self, name: str) -> str:
        return self._items()[name]

    def __setitem__(self, name: str, value: str) -> None:
        self.assign({**self._items(), name: value})

    def __delitem__(self, name: str) -> None:
        items = self._items()
        del items[name]
        self.assign(items)

    def assign(self, column: str | Mapping[str, str]) -> None:
        """Text is kept as it is. A mapping's features are sorted, as UD demands."""
        if isinstance(column, Mapping):
            items = [_join(name, value) for name, value in column.items()]
            if self._field == "_feats":
                items.sort(key=str.lower)
            column = "|".join(items)
        setattr(self._word, self._field, require(column, str, self._field.lstrip("_")))

    def _items(self) -> dict[str, str]:
        parts = (item.partition("=") for item in str(self).split("|") if item not in ("", "_"))
        return {name: value for name, _, value in parts}


def _join(name: str, value: str) -> str:
    if "|" in require(name, str, "a name") + require(value, str, "a value") or "=" in name:
        raise Error(f"{name!r}: a name cannot hold | or =, nor a value |")
    return f"{name}={value}" if value else name
