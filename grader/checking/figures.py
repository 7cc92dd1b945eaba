"""Getting at what a learner's function drew."""

from collections.abc import Callable
from typing import Any

from grader.checking.failures import Failure
from grader.checking.session import Session
from grader.running.descriptions import Axes, Figure

Panel = tuple[Figure, Axes]


def draw(function: Callable[..., Any], *arguments: Any) -> list[Panel]:
    """Calls `learner.<exercise>`, and gives every set of axes that it drew on, each with its figure."""
    session: Session = function.__self__  # type: ignore[attr-defined]
    function(*arguments)
    panels = [(figure, axes) for figure in session.figures for axes in figure.axes]
    if not panels:
        raise Failure(
            "nothing-drawn",
            "Your function ran without drawing anything.",
            "Draw with Matplotlib inside the function. You need not show or return the figure.",
        )
    return panels
