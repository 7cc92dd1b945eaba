"""The structure of an expected value, without its contents. A sealed outline lacks the keys and labels too."""

from hashlib import sha256
from typing import Any

import msgspec

from grader.checking.comparing.data import is_missing, is_pandas, items_of, numbers_of, row_labels, token
from grader.checking.comparing.digests import slow_digest
from grader.errors import GraderFault


class Keys(msgspec.Struct, array_like=True):
    """The keys of a dict, or the labels along one axis of a table."""

    ranks: list[int]  # each one's place in `_scrambled` order
    names: list[Any] | None = None
    digest: str = ""  # in place of the names

    def places_in(self, keys: list[Any]) -> list[int] | None:
        """Where each of ours is among these keys. None unless they are the same ones."""
        if len(keys) != len(self.ranks):
            return None
        is_same = _digest(keys) == self.digest if self.names is None else _tokens(keys) == _tokens(self.names)
        order = _scrambled(keys)
        return [order[rank] for rank in self.ranks] if is_same else None


class _Node(msgspec.Struct, tag=True, array_like=True):
    pass


class Numbers(_Node):
    shape: tuple[int, ...]


class Texts(_Node):
    """A sequence of texts, or without a `length` a single one. None counts as a text."""

    length: int | None


class Members(_Node):
    """A set."""


class Items(_Node):
    items: list["Outline"]


class Entries(_Node):
    keys: Keys
    values: list["Outline"]


class Series(_Node):
    rows: Keys
    values: "Outline"


class Table(_Node):
    rows: Keys | None
    columns: Keys
    values: Numbers | Items  # the second holds the columns, where not all are numeric


Outline = Numbers | Texts | Members | Items | Entries | Series | Table


def outline_of(value: Any, *, sealed: bool = False) -> Outline:
    def keys(names: list[Any]) -> Keys:
        order = _scrambled(names)
        ranks = sorted(range(len(names)), key=order.__getitem__)
        return Keys(ranks, digest=_digest(names)) if sealed else Keys(ranks, names)

    def labels(value: Any) -> Keys | None:
        names = row_labels(value)
        return keys(names) if names and len(set(names)) == len(names) else None

    def outline(value: Any) -> Outline:
        if is_pandas(value, "DataFrame"):
            is_numeric = numbers_of(value) is not None
            values = Numbers(value.shape) if is_numeric else Items([outline(each) for each in columns_of(value)])
            return Table(labels(value), keys(column_names(value)), values)
        if rows := labels(value):
            return Series(rows, outline(value.to_numpy()))
        if (numbers := numbers_of(value)) is not None:
            return Numbers(numbers.shape)
        if isinstance(value, dict):
            names = list(value)
            # The order of a dict's keys can be a ranking, and nothing needs it.
            names = [names[place] for place in _scrambled(names)] if sealed else names
            return Entries(keys(names), [outline(value[name]) for name in names])
        if isinstance(value, set | frozenset):
            return Members()
        if is_text(value):
            return Texts(None)
        if (items := items_of(value)) is None:
            raise GraderFault(
                f"A check expects a value that holds a {type(value).__name__}, which cannot be compared. "
                "Expect numbers, text or tables, or dicts, sets or sequences of these."
            )
        return Texts(len(items)) if all(map(is_text, items)) else Items([outline(item) for item in items])

    return outline(value)


def is_text(value: Any) -> bool:
    return isinstance(value, str) or is_missing(value)


def column_names(table: Any) -> list[str]:
    """As text, which is how they cross the process boundary."""
    return [str(name) for name in table.columns]


def columns_of(table: Any) -> list[Any]:
    return [column.to_numpy() for _, column in table.items()]


def _tokens(keys: list[Any]) -> list[str]:
    return sorted(map(token, keys))


def _digest(keys: list[Any]) -> str:
    return slow_digest(b"keys", msgspec.json.encode(_tokens(keys)))


def _scrambled(keys: list[Any]) -> list[int]:
    """An order that depends on the keys alone and, unlike the alphabet's, says nothing about them."""
    return sorted(range(len(keys)), key=lambda place: sha256(token(keys[place]).encode()).digest())
