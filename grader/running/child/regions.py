"""Reads a figure's background colours, whether contours, a mesh, an image or a carpet of dots painted them."""

from typing import Any

import msgspec
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex

from grader.running.child.figures import figure_numbered, is_seen
from grader.running.descriptions import Point, Regions

_REACH_PIXELS = 4


def read(figure_number: int, axes_number: int, places: np.ndarray, most_markers: int) -> Any:
    """A set of more than `most_markers` dots counts as background."""
    figure = figure_numbered(figure_number)
    axes: Any = figure.axes[axes_number]
    scatters: list[Any] = [each for each in axes.collections if isinstance(each, PathCollection)]
    dots = [each for each in scatters if len(each.get_offsets()) <= most_markers]
    dotted = [line for line in axes.lines if line.get_marker() not in ("None", "", " ", None)]
    background = [each for each in (*axes.images, *axes.collections, *axes.patches) if each not in dots]
    markers = [marker for each in (*dots, *dotted) if is_seen(each) for marker in _markers(each)]
    order = sorted(axes.get_children(), key=lambda artist: artist.get_zorder())
    opaque = [each for each in background if each.get_alpha() in (None, 1) and getattr(each, "filled", True)]
    covered = any(order.index(dot) < order.index(each) for dot in (*dots, *dotted) for each in opaque)
    return msgspec.to_builtins(
        Regions(
            _colours(figure, axes, background, places),
            any(getattr(each, "filled", True) for each in background),
            markers,
            covered,
        )
    )


def _markers(artist: Any) -> list[tuple[Point, str]]:
    if isinstance(artist, PathCollection):
        artist.update_scalarmappable()
        places, colours = artist.get_offsets(), artist.get_facecolor()
        colours = colours if len(colours) else artist.get_edgecolor()
    else:
        places, colours = artist.get_xydata(), [artist.get_markerfacecolor()]
        colours = [artist.get_markeredgecolor()] if str(colours[0]) == "none" else colours
    names = [to_hex(colour) for colour in colours] or [""]  # type: ignore[arg-type]
    return [((float(x), float(y)), names[index % len(names)]) for index, (x, y) in enumerate(np.asarray(places))]


def _colours(figure: Any, axes: Any, background: list[Any], places: np.ndarray) -> list[tuple[int, int, int, int]]:
    others = [each for each in (*figure.get_children(), *axes.get_children()) if each not in (axes, *background)]
    hidden = [each for each in others if each.get_visible()]
    for artist in hidden:
        artist.set_visible(False)
    try:
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        pixels, centres = np.asarray(canvas.buffer_rgba())[::-1], axes.transData.transform(places)
    finally:
        for artist in hidden:
            artist.set_visible(True)
    colours = []
    for column, row in np.nan_to_num(centres).clip(-1e6, 1e6).astype(int):
        rows, columns = (slice(max(at - _REACH_PIXELS, 0), max(at + _REACH_PIXELS + 1, 0)) for at in (row, column))
        near = pixels[rows, columns].reshape(-1, 4)
        near = near[near[:, 3] > 0]
        # The median ignores the seams between cells.
        red, green, blue, opacity = map(int, np.median(near, axis=0)) if len(near) else (0, 0, 0, 0)
        colours.append((red, green, blue, opacity))
    return colours
