"""Getting at what a learner's function drew: its panels, curves, pictures and captions."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checking.assertions.answers import is_variable
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle
from grader.checking.session import Session
from grader.running.descriptions import Axes, Figure, Line, Text

_HUES = {"red": (-25, 20), "green": (70, 175)}


@dataclass(frozen=True)
class Panel:
    """One set of axes."""

    figure: Figure
    axes: Axes
    session: Session

    @property
    def captions(self) -> list[Text]:
        """All of the figure's text but its ticks and legends."""
        texts = list(self.figure.texts)
        for axes in self.figure.axes:
            texts += [*axes.titles, axes.x_label, axes.y_label, *axes.texts]
        return [text for text in texts if text.text.strip()]

    def shows_image(self, image: np.ndarray) -> bool:
        """At any brightness."""
        for grid in self.axes.grids:
            if [len(row) for row in grid.values] == [image.shape[1]] * image.shape[0]:
                with np.errstate(all="ignore"):
                    if abs(np.corrcoef(np.ravel(grid.values), image.ravel())[0, 1]) > 0.95:
                        return True
        return False


def draw(answer: Any, *arguments: Any, **keywords: Any) -> list[Panel]:
    """Gives the panels of `learner.<exercise>`: all that a function draws when it is called, or those of a figure."""
    # `plt.plot` gives a list of lines, and `plt.subplots` a figure with its axes.
    while isinstance(answer, list | tuple | np.ndarray) and len(answer):
        answer = answer[0]
    if not isinstance(answer, Handle):
        raise Failure(
            "not-a-figure", "The answer should be a figure.", "Keep what `plt.figure()` gives in the variable."
        )
    session = session_of(answer)
    if not is_variable(answer):
        answer(*arguments, **keywords)
    panels = [Panel(figure, axes, session) for figure in session.last_call.figures for axes in figure.axes]
    if not panels and is_variable(answer):
        step = "Make the figure first, as with `plt.figure()`, and then draw in the same cell."
        raise Failure("nothing-drawn", "The variable holds no figure with anything drawn in it.", step)
    if not panels:
        raise Failure(
            "nothing-drawn",
            "Your function ran without drawing anything.",
            "Draw with Matplotlib inside the function. You need not show or return the figure.",
        )
    return panels


def assert_on_any(panels: list[Panel], assertion: Callable[[Panel], None]) -> None:
    """Passes if one panel does. Otherwise the first panel's failure counts, so put the likeliest first."""
    failures = []
    for panel in panels:
        try:
            return assertion(panel)
        except Failure as failure:
            failures.append(failure)
    raise failures[0]


def find_curve(panels: list[Panel], heights: Any) -> Line | None:
    """The line that has these y values, preferring one that a legend names."""
    lines = [line for panel in panels for line in panel.axes.lines if len(line.points) == len(heights)]
    matching = [line for line in lines if np.allclose([y for _, y in line.points], heights, rtol=1e-4)]
    return max(matching, key=lambda line: bool(line.label), default=None)


def colour_name(text: Text) -> str | None:
    """Any shade of red is "red", and any shade of green "green"."""
    hue, saturation, value = colorsys.rgb_to_hsv(*np.clip(np.nan_to_num(text.colour), 0, 1))
    degrees = (hue * 360 + 180) % 360 - 180
    vivid = saturation > 0.2 and value > 0.2
    return next((name for name, (low, high) in _HUES.items() if vivid and low <= degrees <= high), None)
