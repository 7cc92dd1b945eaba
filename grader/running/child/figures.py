"""Collects whatever figures a call drew, and describes the data in them."""

import base64
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_hex, to_rgb, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text

from grader.running import descriptions
from grader.running.child import impostors

_MAX_GRID_CELLS = 10_000
_MAX_LINE_POINTS = 2000
_PICTURE_PIXELS = 560
_MARGIN_INCHES = 0.1
_created: list[Figure] = []
_described: list[Figure] = []


def hook_pyplot() -> None:
    initialise = Figure.__init__

    @wraps(initialise)
    def remember(figure: Figure, *arguments: Any, **keywords: Any) -> None:
        initialise(figure, *arguments, **keywords)
        _created.append(figure)

    def show(*_: Any, **__: Any) -> None:
        """As in a notebook, a shown figure is finished: later commands start a new one."""
        for figure in _created:
            if figure.axes:
                figure.clear = lambda *_, **__: None  # type: ignore[method-assign]
        plt.close("all")

    Figure.__init__ = remember  # type: ignore[method-assign, assignment]
    plt.show = show


def take_figures() -> list[descriptions.Figure]:
    return describe_those_of(take_undescribed())


def take_undescribed() -> list[Figure]:
    figures = list(_created)
    _created.clear()
    plt.close("all")
    return figures


def describe_those_of(value: Any) -> list[descriptions.Figure]:
    """The figures of a figure, of axes, of one of seaborn's grids, or of several of those."""
    is_several = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object)
    parts = (value.flat if isinstance(value, np.ndarray) else value) if is_several else [value]
    owners = (part if isinstance(part, Figure) else getattr(part, "figure", None) for part in parts)
    figures = dict.fromkeys(each for each in owners if isinstance(each, Figure) and each.axes)
    return [_describe(figure) for figure in list(figures)[-descriptions.MAX_FIGURES :]]


def figure_numbered(number: int) -> Figure:
    return _described[number]


def picture(number: int) -> str:
    """The figure as a PNG, in base 64."""
    figure, png = _described[number], io.BytesIO()
    with _at_resolution(figure, _PICTURE_PIXELS / max(figure.get_size_inches())):
        # Asking for a "tight" box costs a second drawing, which only a layout engine needs.
        box = "tight" if figure.get_layout_engine() else figure.get_tightbbox().padded(_MARGIN_INCHES)
        figure.savefig(png, format="png", dpi=figure.dpi, bbox_inches=box, metadata={"Software": None})
    return base64.b64encode(png.getvalue()).decode()


@contextmanager
def _at_resolution(figure: Figure, dpi: float) -> Iterator[None]:
    usual, figure.dpi = figure.dpi, dpi
    try:
        yield
    finally:
        figure.dpi = usual


def _describe(figure: Figure) -> descriptions.Figure:
    _described.append(figure)
    impostors.look_for(_artists_of(figure))
    panels = [axes for axes in figure.axes if axes.get_visible() and axes.get_label() != "<colorbar>"]
    return descriptions.Figure(
        number=len(_described) - 1,
        axes=[_describe_axes(axes) for axes in panels[: descriptions.MAX_AXES]],
        texts=[_text(text) for text in _shown(figure.texts)],
        x_label=figure.get_supxlabel(),
        y_label=figure.get_supylabel(),
    )


def _artists_of(figure: Figure) -> Iterator[Any]:
    """Without the ticks, which take long to make and are not read."""
    pending: list[Any] = [figure]
    while pending:
        yield (artist := pending.pop())
        pending += [artist.label] if isinstance(artist, Axis) else artist.get_children()


def _describe_axes(axes: Any) -> descriptions.Axes:
    titles = [child for child in axes.get_children() if isinstance(child, Text) and child not in axes.texts]
    meshes = [mesh for mesh in axes.collections if isinstance(mesh, QuadMesh) or hasattr(mesh, "get_coordinates")]
    grids = [*map(_image_grid, filter(is_seen, axes.images)), *map(_mesh_grid, filter(is_seen, meshes))]
    return descriptions.Axes(
        number=axes.figure.axes.index(axes),
        titles=[_text(title) for title in _shown(titles)],
        x_label=_label(axes, axes.xaxis),
        y_label=_label(axes, axes.yaxis),
        x_range=_point(axes.get_xlim()),
        y_range=_point(axes.get_ylim()),
        x_ticks=_ticks(axes, axes.xaxis),
        y_ticks=_ticks(axes, axes.yaxis),
        texts=[_text(text, _position(text, axes)) for text in _shown(axes.texts)],
        grids=[grid for grid in grids if grid],
        lines=_lines(axes),
    )


def is_seen(artist: Any) -> bool:
    """False for what is hidden or transparent, and for a curve with neither a line nor markers."""
    is_plain_line = isinstance(artist, Line2D) and artist.get_marker() in ("None", "none", "", " ")
    if is_plain_line and (artist.get_linestyle() == "None" or not artist.get_linewidth()):
        return False
    opacity = artist.get_alpha()
    if opacity is None:
        opacity = to_rgba(artist.get_color())[3] if is_plain_line or isinstance(artist, Text) else 1
    return bool(artist.get_visible() and np.any(opacity))


def _shown(texts: Iterable[Any]) -> list[Any]:
    return [text for text in texts if is_seen(text) and text.get_text().strip()][: descriptions.MAX_TEXTS]


def _text(text: Any, position: descriptions.Point = (0, 0)) -> descriptions.Text:
    colour, box = to_rgb(text.get_color()), text.get_bbox_patch()
    # Black, white or grey text takes its meaning from the box behind it.
    red, green, blue = map(float, to_rgb(box.get_facecolor()) if box and np.ptp(colour) < 0.1 else colour)
    return descriptions.Text(text.get_text(), (red, green, blue), position)


def _label(axes: Any, axis: Any) -> descriptions.Text:
    label = _text(axis.label)
    if not (axes.axison and axis.get_visible() and is_seen(axis.label)):
        label.text = ""
    return label


def _position(text: Any, axes: Any) -> descriptions.Point:
    if isinstance(text, Annotation) and text.xycoords == "data":
        return _point(text.xy)
    return _point((text.get_transform() - axes.transData).transform(text.get_unitless_position()))


def _point(pair: Any) -> descriptions.Point:
    return float(pair[0]), float(pair[1])


def _plain(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan).tolist()


def _ticks(axes: Any, axis: Any) -> list[tuple[float, str]]:
    if not (axes.axison and axis.get_visible()):
        return []
    sides = axis.get_tick_params()
    if not any(sides.get(f"label{side}") for side in ("left", "right", "top", "bottom")):
        return []
    # Asking the formatter is much quicker than making the tick objects.
    places = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(places)
    return [(float(place), str(label)) for place, label in zip(places, labels, strict=True)][: descriptions.MAX_TEXTS]


def _lines(axes: Any) -> list[descriptions.Line]:
    legends = [*axes.figure.legends, *(each.get_legend() for each in axes.figure.axes if each is not axes)]
    # The axes' own legend comes last, so that it wins where two use one colour.
    labels = {
        _look(handle): text.get_text()
        for legend in (*legends, axes.get_legend())
        if legend and legend.get_visible()
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if is_seen(text)
    }
    by_colour = {colour: label for (colour, _), label in labels.items()}
    drawn = [(line, line.get_xydata()) for line in axes.lines]
    drawn += [(each, each.get_offsets()) for each in axes.collections if isinstance(each, PathCollection)]
    return [
        descriptions.Line(
            labels.get(look := _look(artist)) or by_colour.get(look[0], ""), [*map(tuple, _plain(points))]
        )
        for artist, points in drawn
        if is_seen(artist) and len(points) <= _MAX_LINE_POINTS
    ]


def _look(artist: Any) -> tuple[str, str]:
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color()), f"{artist.get_linestyle()} {artist.get_marker()}"
    colours = to_rgba_array(artist.get_facecolor() if hasattr(artist, "get_facecolor") else "none")
    return to_hex(colours[0]) if len(colours) else "", ""


def _image_grid(image: Any) -> descriptions.Grid | None:
    values = np.ma.filled(image.get_array().astype(float), np.nan)
    values = values[..., :3].mean(axis=-1) if values.ndim == 3 else values
    left, right, bottom, top = image.get_extent()
    first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
    rows, columns = values.shape
    return _grid(np.linspace(left, right, columns + 1), np.linspace(first, last, rows + 1), values)


def _mesh_grid(mesh: Any) -> descriptions.Grid | None:
    corners = np.asarray(mesh.get_coordinates())
    rows, columns = corners.shape[0] - 1, corners.shape[1] - 1
    if mesh.get_array() is None or mesh.get_array().size != rows * columns:
        return None
    values = np.ma.filled(mesh.get_array().astype(float), np.nan).reshape(rows, columns)
    return _grid(corners[0, :, 0], corners[:, 0, 1], values)


def _grid(x_edges: np.ndarray, y_edges: np.ndarray, values: np.ndarray) -> descriptions.Grid | None:
    if values.size > _MAX_GRID_CELLS:
        return None
    x, y = (((edges[:-1] + edges[1:]) / 2).tolist() for edges in (x_edges, y_edges))
    return descriptions.Grid(x, y, values.tolist())
