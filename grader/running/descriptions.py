"""Plain-data descriptions of figures, training runs and models. The child makes them, so they could be forged."""

from typing import Annotated

import msgspec

# The child cuts its descriptions to these, and the decoder refuses more, so that judging them takes little time.
MAX_FIGURES, MAX_AXES, MAX_TEXTS = 8, 24, 1000
Colour = tuple[float, float, float]
Point = tuple[float, float]
Ticks = Annotated[list[tuple[float, str]], msgspec.Meta(max_length=MAX_TEXTS)]


class Text(msgspec.Struct):
    text: str
    colour: Colour
    position: Point = (0, 0)  # in data coordinates


class Grid(msgspec.Struct):
    """An image or a mesh: `values[row][column]` is drawn around `(x[column], y[row])`."""

    x: list[float]
    y: list[float]
    values: list[list[float]]


class Line(msgspec.Struct):
    """A curve, or a small set of markers. `label` is what a legend calls it."""

    label: str
    points: list[Point]


class Axes(msgspec.Struct):
    number: int
    titles: list[Text]
    x_label: Text
    y_label: Text
    x_range: Point
    y_range: Point
    x_ticks: Ticks
    y_ticks: Ticks
    texts: Annotated[list[Text], msgspec.Meta(max_length=MAX_TEXTS)]
    grids: list[Grid]
    lines: list[Line]


class Figure(msgspec.Struct):
    number: int
    axes: Annotated[list[Axes], msgspec.Meta(max_length=MAX_AXES)]
    texts: list[Text]
    x_label: str
    y_label: str


class Regions(msgspec.Struct):
    """The background colour (red, green, blue, opacity) at each place asked about, and the markers on top of it."""

    colours: list[tuple[int, int, int, int]]
    has_background: bool
    markers: list[tuple[Point, str]]  # each with a name for its colour
    markers_covered: bool


class Fit(msgspec.Struct):
    """One call of `Model.fit`. The ranges are None unless arrays were passed."""

    history: dict[str, list[float]]
    input_range: Point | None
    label_range: Point | None
    whole_labels: bool
    first_examples: list[Point]  # the sum of each one's inputs, and its label
