"""One-way fingerprints of data, which tell whether a value is close to another without holding that one."""

from typing import Any

import msgspec
import numpy as np

from grader.checking import phrases
from grader.checking.comparing.data import token
from grader.checking.comparing.digests import slow_digest
from grader.checking.comparing.grids import Grid, grid_for
from grader.checking.comparing.outlines import Numbers, Outline, outline_of
from grader.checking.comparing.parts import Part, for_half_precision, parts_of
from grader.checking.comparing.structure import wrong_shape
from grader.checking.failures import Failure

_MAX_NAMED_PARTS = 12


class _Print(msgspec.Struct, array_like=True):
    grid: Grid
    whole: str
    parts: list[str]


class _Seal(msgspec.Struct, array_like=True):
    outline: Outline
    exact: _Print
    half_precision: _Print


class _ColumnsSeal(msgspec.Struct, array_like=True):
    shape: tuple[int, int]
    grid: Grid
    digest: str


def seal(value: Any, rtol: float, atol: float, *, by_part: bool = False) -> str:
    """A fingerprint of any nested data. `by_part` lets `unfitting_parts` single out a part, and so lets a guesser."""
    outline = outline_of(value, sealed=True)
    parts = list(parts_of(value, outline, phrases.RESULT))

    def print_at(tolerance: float, by_part: bool) -> _Print:
        grid = grid_for(_numbers(parts), tolerance, atol)
        pieces = _pieces(parts, grid)
        is_divided = by_part and 1 < len(pieces) <= _MAX_NAMED_PARTS
        return _Print(grid, slow_digest(*pieces), [slow_digest(piece) for piece in pieces if is_divided])

    return _text(_Seal(outline, print_at(rtol, by_part), print_at(for_half_precision(rtol), False)))


def fits(value: Any, seal: str) -> bool:
    """True for all that `assert_matches` would accept in place of the sealed value, and for little else."""
    try:
        parts, fingerprint = _open(value, seal, phrases.RESULT)
    except Failure:
        return False
    return slow_digest(*_pieces(parts, fingerprint.grid)) == fingerprint.whole


def unfitting_parts(value: Any, seal: str, what: str) -> list[Part]:
    """The first part that does not fit, or all where the seal cannot tell which. A wrong structure raises a failure."""
    parts, fingerprint = _open(value, seal, what)
    pieces = _pieces(parts, fingerprint.grid)
    if slow_digest(*pieces) == fingerprint.whole:
        return []
    named = zip(parts, pieces, fingerprint.parts, strict=False)
    return next(([part] for part, piece, digest in named if slow_digest(piece) != digest), parts)


def seal_columns(table: np.ndarray, rtol: float, atol: float) -> str:
    """A fingerprint of a matrix that ignores the order of its columns."""
    grid = grid_for(table.ravel(), rtol, atol, row=max(table.shape[1], 1))
    return _text(_ColumnsSeal((table.shape[0], table.shape[1]), grid, _columns_digest(table, grid)))


def columns_fit(table: np.ndarray, seal: str, what: str) -> bool:
    """A wrong shape raises a failure."""
    sealed = msgspec.json.decode(seal, type=_ColumnsSeal)
    if table.shape != sealed.shape:
        raise wrong_shape(table, sealed.shape, what)
    return _columns_digest(table, sealed.grid) == sealed.digest


def _open(value: Any, seal: str, what: str) -> tuple[list[Part], _Print]:
    sealed = msgspec.json.decode(seal, type=_Seal)
    parts = list(parts_of(value, sealed.outline, what))
    for part in parts:
        if isinstance(part.outline, Numbers) and part.value.shape != part.outline.shape:
            raise wrong_shape(part.value, part.outline.shape, part.what, part.remark)
    return parts, sealed.half_precision if any(part.is_half_precision for part in parts) else sealed.exact


def _numbers(parts: list[Part]) -> np.ndarray:
    return np.concatenate([[], *(part.value.ravel() for part in parts if isinstance(part.outline, Numbers))])


def _pieces(parts: list[Part], grid: Grid) -> list[bytes]:
    """What is hashed of each part. Its number is included, or equal digests would show that two parts are equal."""
    cells, start, pieces = grid.cells(_numbers(parts)), 0, []
    for number, part in enumerate(parts):
        if isinstance(part.outline, Numbers):
            content = cells[start : (start := start + part.value.size)].tobytes()
        else:
            content = msgspec.json.encode([token(item) for item in part.value])
        pieces.append(number.to_bytes(4) + content)
    return pieces


def _columns_digest(table: np.ndarray, grid: Grid) -> str:
    cells = grid.cells(table.ravel()).reshape(table.shape)
    return slow_digest(b"columns", *sorted(column.tobytes() for column in cells.T))


def _text(sealed: msgspec.Struct) -> str:
    return msgspec.json.encode(sealed).decode()
