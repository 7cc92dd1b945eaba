"""Takes a value apart along an outline, so that two values can be compared part by part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.comparing.data import entries_of, is_pandas, items_of, numbers_of, row_labels, token
from grader.checking.comparing.outlines import (
    Entries,
    Items,
    Keys,
    Members,
    Numbers,
    Outline,
    Series,
    Table,
    Texts,
    column_names,
    columns_of,
    is_text,
)
from grader.checking.comparing.structure import not_numbers, wrong_keys, wrong_length, wrong_type
from grader.checking.failures import Labels

_HALF_PRECISION_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Part:
    """An array of numbers, whose shape is still to be checked; a list of texts; or a set's members as a list."""

    what: str
    outline: Numbers | Texts | Members
    value: Any
    labels: Labels = ()
    remark: str = ""  # what may explain a wrong shape

    @property
    def is_half_precision(self) -> bool:
        return isinstance(self.outline, Numbers) and self.value.dtype == np.float16

    def item(self, place: int) -> str:
        """Names one of the texts."""
        is_single = isinstance(self.outline, Texts) and self.outline.length is None
        return self.what if is_single else _item(place, self.what, self.labels)


def for_half_precision(rtol: float) -> float:
    return max(rtol, _HALF_PRECISION_TOLERANCE)


def parts_of(value: Any, outline: Outline, what: str, labels: Labels = ()) -> Iterator[Part]:
    """The parts in the outline's order. Raises a failure on coming to one that does not have its structure."""
    match outline:
        case Numbers(shape):
            if (numbers := numbers_of(value)) is None:
                raise not_numbers(value, what, shape)
            yield Part(what, outline, numbers, labels)
        case Texts(length):
            yield _texts(Part(what, outline, [value] if length is None else _items(value, length, what), labels))
        case Members():
            members = list(value) if isinstance(value, set | frozenset) else items_of(value)
            if members is None:
                raise wrong_type(value, what, "a set")
            yield Part(what, outline, sorted(members, key=token))
        case Items(outlines):
            for place, item in enumerate(_items(value, len(outlines), what)):
                yield from parts_of(item, outlines[place], _item(place, what, labels))
        case Entries(keys, outlines):
            if (entries := entries_of(value)) is None:
                raise wrong_type(value, what, "a dict")
            for key, item, inner in zip(*_arranged(*entries, keys, what, "key"), outlines, strict=True):
                yield from parts_of(item, inner, phrases.entry(key, what))
        case Series(rows, inner):
            if entries := entries_of(value):
                names, value = _arranged(*entries, rows, what, "label")
                labels = (names,)
            yield from parts_of(value, inner, what, labels)
        case Table():
            yield from _table_parts(value, outline, what)


def _table_parts(table: Any, outline: Table, what: str) -> Iterator[Part]:
    if not is_pandas(table, "DataFrame"):
        if isinstance(outline.values, Items):
            raise wrong_type(table, what, "a pandas DataFrame")
        yield from parts_of(table, outline.values, what)
        return
    rows = row_labels(table) if outline.rows else None
    if outline.rows and rows:
        rows, places = _arranged(rows, list(range(len(rows))), outline.rows, what, "label")
        table = table.iloc[places]
    names = column_names(table)
    if isinstance(outline.values, Items):
        names, columns = _arranged(names, columns_of(table), outline.columns, what, "column")
        for name, column, inner in zip(names, columns, outline.values.items, strict=True):
            if isinstance(inner, Texts) and inner.length not in (None, len(table)):
                raise wrong_length(len(table), inner.length or 0, what, "row")
            yield from parts_of(column, inner, f"column {phrases.quoted(name)} of {what}", (rows,))
    elif (order := outline.columns.places_in(names)) is not None:
        yield from parts_of(table.iloc[:, order], outline.values, what, (rows, [names[place] for place in order]))
    else:
        # A table of numbers may have names of the learner's own choosing, as an array has none.
        remark = wrong_keys(names, outline.columns, what, "column").seen
        yield from (replace(part, remark=remark) for part in parts_of(table, outline.values, what, (rows, names)))


def _arranged(keys: list[Any], values: list[Any], right: Keys, what: str, noun: str) -> tuple[list[Any], list[Any]]:
    if (places := right.places_in(keys)) is None:
        raise wrong_keys(keys, right, what, noun)
    return [keys[place] for place in places], [values[place] for place in places]


def _items(value: Any, length: int, what: str) -> list[Any]:
    if (items := items_of(value)) is None:
        raise wrong_type(value, what, "a list, a tuple or an array")
    if len(items) != length:
        raise wrong_length(len(items), length, what)
    return items


def _texts(part: Part) -> Part:
    for place, item in enumerate(part.value):
        if not is_text(item):
            raise wrong_type(item, part.item(place), "text or None")
    return replace(part, value=[str(item) if isinstance(item, str) else None for item in part.value])


def _item(place: int, what: str, labels: Labels) -> str:
    return phrases.entry(labels[0][place], what) if labels and labels[0] else phrases.item(place, what)
