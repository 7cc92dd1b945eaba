"""Lays curves and regions out for the report's inline SVG. Matplotlib would take longer than the grading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from grader.checking.verdict import Boundary, Comparison

WIDTH, HEIGHT = 300, 170
LEFT, RIGHT, TOP, BOTTOM = 48, 286, 12, 136
Heights = Sequence[float | None]


@dataclass(frozen=True)
class Curve:
    name: str
    points: list[tuple[float, float]]
    first: float
    last: float


@dataclass(frozen=True)
class Chart:
    caption: str
    x_name: str
    curves: list[Curve]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def training_charts(curves: dict[str, list[float | None]]) -> list[Chart]:
    charts = []
    for name in ("loss", "accuracy"):
        series = {f"training {name}": curves.get(name, []), f"validation {name}": curves.get(f"val_{name}", [])}
        caption = f"Your model's training {name}" + ", with validation dashed" * (f"val_{name}" in curves)
        charts += _chart(caption, "epoch", range(1, max(map(len, series.values())) + 1), series)
    return charts


def comparison_charts(comparison: Comparison) -> list[Chart]:
    series: dict[str, Heights] = {"curve that you compute": comparison.seen, "right curve": comparison.expected}
    return _chart("Your function (solid) and the right one (dashed)", "input", comparison.x, series)


def region_paths(boundary: Boundary) -> dict[str, str]:
    """For each class, an SVG path that covers its cells. One unit is one cell."""
    paths: dict[str, str] = {}
    for y, row in enumerate(reversed(boundary.rows)):
        x = 0
        for label, run in groupby(row):
            length = len(list(run))
            paths[label] = paths.get(label, "") + f"M{x} {y}h{length}v1h-{length}z"
            x += length
    return paths


def _chart(caption: str, x_name: str, xs: Sequence[float], series: Mapping[str, Heights]) -> list[Chart]:
    """Empty where there is nothing to draw."""
    known = {name: [(x, y) for x, y in zip(xs, ys, strict=False) if y is not None] for name, ys in series.items()}
    if not (heights := [y for points in known.values() for _, y in points]):
        return []
    low, high = min(heights), max(heights)
    if high - low <= 1e-6 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2

    def at(x: float, y: float) -> tuple[float, float]:
        across = (x - xs[0]) / (xs[-1] - xs[0] or 1)
        return round(LEFT + (RIGHT - LEFT) * across, 1), round(BOTTOM - (BOTTOM - TOP) * (y - low) / (high - low), 1)

    curves = [
        Curve(name, [at(*each) for each in points], points[0][1], points[-1][1])
        for name, points in known.items()
        if points
    ]
    x_ticks = [(at(x, low)[0], f"{x:.4g}") for x in dict.fromkeys((xs[0], xs[-1]))]
    y_ticks = [(at(xs[0], y)[1], f"{y:.3g}" if abs(y) >= 10 else f"{y:.2g}") for y in (low, (low + high) / 2, high)]
    return [Chart(caption, x_name, curves, x_ticks, y_ticks)]
