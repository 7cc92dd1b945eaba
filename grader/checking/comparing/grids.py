"""Rounds numbers so that all that lie within the tolerance of the right ones round alike, and can be hashed.

Ordinary rounding would part two close numbers that lie on either side of a boundary. So each chunk of the right numbers
gets cells of its own, whose boundaries keep clear of them. The fewer numbers in a chunk, the narrower its cells can be.
"""

import math

import msgspec
import numpy as np

# Lengths on the scale of `_scaled` count in quarters of the tolerance. A finer shift would tell more about the numbers.
_STEPS = 4
_LEAST_WIDTH, _GROWTH = 10, 1.25
# For rounding errors, which differ by processor.
_MARGIN = 0.2
_LEAST_RTOL, _LEAST_ATOL = 1e-10, 1e-300
_LEAST_CHUNK, _MOST_CHUNK, _CHUNKS = 8, 256, 256


class Grid(msgspec.Struct, array_like=True):
    rtol: float
    atol: float
    chunk: int
    widths: list[int]
    shifts: list[int]

    def cells(self, numbers: np.ndarray) -> np.ndarray:
        """The cell of each of these numbers. There must be as many as the grid was made for."""
        widths, shifts = (np.repeat(each, self.chunk)[: len(numbers)] for each in (self.widths, self.shifts))
        cells = np.floor((_scaled(_finite(numbers), self.rtol, self.atol) - shifts) / widths).astype("<i8")
        kinds = np.select([np.isnan(numbers), numbers == np.inf, numbers == -np.inf], [1, 2, 3])
        return np.asarray(4 * cells + kinds, "<i8")


def grid_for(numbers: np.ndarray, rtol: float, atol: float, row: int = 1) -> Grid:
    """For a flat array. The numbers of one `row` get the same cells, so that they may change places."""
    rtol, atol = max(float(rtol), _LEAST_RTOL), max(float(atol), _LEAST_ATOL)
    chunk = row * max(min(max(math.ceil(len(numbers) / _CHUNKS), _LEAST_CHUNK), _MOST_CHUNK) // row, 1)
    if not len(numbers):
        return Grid(rtol, atol, chunk, [], [])
    chunks = np.pad(_finite(numbers), (0, -len(numbers) % chunk), mode="edge").reshape(-1, chunk)
    places, sizes = _scaled(chunks, rtol, atol), np.abs(chunks)
    # The scale is stretched most towards 0, so an accepted number lies farthest away on that side.
    reach = (np.abs(places) - _scaled(sizes - (atol + rtol * sizes), rtol, atol)).max(axis=1) + _MARGIN
    widths, shifts = np.zeros((2, len(chunks)), int)
    width = _LEAST_WIDTH
    while (left := np.flatnonzero(widths == 0)).size:
        around = np.sort(places[left] % width, axis=1)
        following = np.hstack([around[:, 1:], around[:, :1] + width])
        boundaries = np.ceil(around + reach[left, None])
        is_clear = boundaries + reach[left, None] <= following
        widths[left] = width * is_clear.any(axis=1)
        shifts[left] = np.where(is_clear, boundaries % width, width).min(axis=1)
        width = math.ceil(width * _GROWTH)
    return Grid(rtol, atol, chunk, widths.tolist(), shifts.tolist())


def _finite(numbers: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(numbers), numbers, 0.0)


def _scaled(numbers: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    """sign(x) * log1p(rtol * |x| / atol) / rtol, in steps. On this scale the tolerance is the same everywhere."""
    with np.errstate(divide="ignore"):
        # In logarithms, since the quotient can overflow.
        growth = np.logaddexp(0, np.log(np.abs(numbers)) + (math.log(rtol) - math.log(atol)))
    return np.asarray(np.sign(numbers) * growth * (_STEPS / rtol))
