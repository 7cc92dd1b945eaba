"""Lays training curves out for the report's inline SVG. Drawing them with Matplotlib would cost more than grading."""

from dataclasses import dataclass

WIDTH, HEIGHT = 300, 170
LEFT, RIGHT, TOP, BOTTOM = 44, 290, 12, 136


@dataclass(frozen=True)
class Curve:
    name: str
    points: list[tuple[float, float]]
    first: float
    last: float


@dataclass(frozen=True)
class Chart:
    name: str
    curves: list[Curve]
    epochs: int
    y_ticks: list[tuple[float, str]]


def charts(curves: dict[str, list[float | None]]) -> list[Chart]:
    pairs = {
        name: {"training": curves.get(name), "validation": curves.get(f"val_{name}")} for name in ("loss", "accuracy")
    }
    return [chart for name, pair in pairs.items() if (chart := _chart(name, pair))]


def _chart(name: str, series: dict[str, list[float | None] | None]) -> Chart | None:
    known = {
        label: [(epoch, value) for epoch, value in enumerate(values or []) if value is not None]
        for label, values in series.items()
    }
    heights = [value for points in known.values() for _, value in points]
    if not heights:
        return None
    low, high = min(heights), max(heights)
    if high - low < 1e-6 * max(abs(high), 1):
        low, high = low - 0.5 * max(abs(low), 1), high + 0.5 * max(abs(high), 1)
    epochs = max(len(values or []) for values in series.values())

    def at(epoch: int, value: float) -> tuple[float, float]:
        x = LEFT + (RIGHT - LEFT) * epoch / max(epochs - 1, 1)
        return round(x, 1), round(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low), 1)

    curves = [
        Curve(label, [at(*point) for point in points], points[0][1], points[-1][1])
        for label, points in known.items()
        if points
    ]
    return Chart(name, curves, epochs, [(at(0, value)[1], f"{value:.2g}") for value in (low, (low + high) / 2, high)])
