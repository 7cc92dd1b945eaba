"""Judges a picture of a classifier's regions with the examples on top."""

from collections.abc import Callable

import numpy as np

from grader.checking.assertions.figures import Panel, assert_on_any
from grader.checking.assertions.probing import probe_data
from grader.checking.failures import Failure
from grader.running.descriptions import Regions

Classify = Callable[[np.ndarray], np.ndarray]
_PLACES_A_SIDE = 16
# Shares of a feature's range. A coarse grid may stop a little short, and blurs the boundary.
_INSET, _BLUR = 0.03, 0.08
_SAME_COLOUR = 12
_AGREEMENT = 0.95
_RANGE_LINES = r"min\(|max\(|linspace|arange|lim\("


def assert_regions(panels: list[Panel], classify: Classify, points: np.ndarray, labels: np.ndarray) -> None:
    """`classify` gives the class that the model predicts for each row of an array of places."""
    low, high = points.min(axis=0), points.max(axis=0)
    steps = np.linspace(_INSET, 1 - _INSET, _PLACES_A_SIDE)
    shares = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    nudges = _BLUR * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])

    def classes_at(shares: np.ndarray) -> np.ndarray:
        return classify(low + shares * (high - low))

    shares = shares[np.all([classes_at(shares + nudge) == classes_at(shares) for nudge in nudges], axis=0)]

    def assert_panel(panel: Panel) -> None:
        where = (panel.figure.number, panel.axes.number, low + shares * (high - low), len(points))
        drawn = probe_data(Regions, "regions.read", panel.session, *where)
        colours = np.array(drawn.colours if len(drawn.colours) == len(shares) else [(0, 0, 0, 0)] * len(shares), float)
        if not drawn.has_background:
            step = "Predict on a grid over the points' range, and fill it in with `contourf`."
            raise Failure("no-regions", "Nothing is painted behind the points.", step, near="scatter|contour")
        _assert_in_view(panel, low, high)
        if not _tells_apart(colours, classes_at(shares)):
            raise _explain_regions(colours, shares, classes_at, classify((low + shares * (high - low))[:, ::-1]))
        _assert_markers(drawn, points, labels, classify(points))

    assert_on_any(panels, assert_panel)


def _assert_in_view(panel: Panel, low: np.ndarray, high: np.ndarray) -> None:
    view = np.sort([panel.axes.x_range, panel.axes.y_range])
    slack = _INSET * (high - low)
    if not (np.all(view[:, 0] <= low + slack) and np.all(view[:, 1] >= high - slack)):
        raise _range_failure()


def _range_failure() -> Failure:
    return Failure(
        "range-not-covered",
        "The regions do not cover the whole range of the points.",
        "Take the x range from the minimum and maximum of column 0, and the y range from those of column 1.",
        near=_RANGE_LINES,
    )


def _tells_apart(colours: np.ndarray, classes: np.ndarray) -> bool:
    """Whether each class has colours of its own, and is either painted all over or not at all."""
    painted = colours[:, 3] > 0
    if not painted.any() or any(0 < painted[classes == each].mean() < 1 for each in np.unique(classes)):
        return False
    solid = np.column_stack([colours[:, :3], np.where(painted, 255, 0)])
    alike = np.abs(solid[:, None] - solid[None]).max(axis=-1) <= _SAME_COLOUR
    agreement = (alike & (classes[:, None] == classes[None])).sum(axis=1) / alike.sum(axis=1)
    return bool(np.mean(agreement > _AGREEMENT) > _AGREEMENT)


def _explain_regions(colours: np.ndarray, shares: np.ndarray, classes_at: Classify, swapped: np.ndarray) -> Failure:
    if not colours[:, 3].all():
        return _range_failure()
    shades = len(np.unique(colours[:, :3] // (2 * _SAME_COLOUR), axis=0))
    if len(np.unique(swapped)) > 1 and _tells_apart(colours, swapped):
        why = "The model is asked about (y, x) in place of (x, y), so the regions are mirrored."
        return Failure("features-swapped", why, "Put the grid's x values in column 0.", near="ravel|stack|c_")
    if shades == 1:
        why = (
            "The whole background has one colour, so every place was given the same value. "
            "`max` for `argmax` does that, and so does `argmax` of one column."
        )
        step = "One output is compared with 0.5; several need `argmax` over the last axis."
        return Failure("one-region", why, step, near=r"argmax|round|0\.5|predict")
    if _tells_apart(colours, classes_at(shares[:, ::-1])):
        why = "The regions are mirrored along the diagonal: the grid's rows and columns have changed places."
        return Failure(
            "regions-transposed", why, "Reshape the predictions to the grid's own shape.", near="reshape|grid"
        )
    if _tells_apart(colours, classes_at(shares * [1, -1] + [0, 1])):
        why = "The regions are upside down, because `imshow` puts the first row at the top."
        return Failure("regions-upside-down", why, 'Pass `origin="lower"`.', near="imshow")
    if shades < len(np.unique(classes_at(shares))):
        why = "Several classes share one colour, as if there were only two."
        return Failure("classes-merged", why, "With several outputs, take `argmax` over the last axis.", near="predict")
    return Failure(
        "wrong-regions", seen="The painted regions are not those that the model predicts.", near="contour|mesh"
    )


def _assert_markers(drawn: Regions, points: np.ndarray, labels: np.ndarray, predicted: np.ndarray) -> None:
    places = np.array([place for place, _ in drawn.markers[: 10 * len(points)]]).reshape(-1, 2)
    at_point = np.abs(points[:, None] - places[None]).max(axis=-1, initial=0) < 1e-3
    if not at_point.any(axis=1).all():
        step = "Draw them all with `scatter`, column 0 along x and column 1 along y."
        raise Failure("points-missing", "The points are not all drawn where they lie.", step, near=r"scatter")
    # A point may be drawn twice, as with a ring around it.
    looks = ["".join(drawn.markers[index][1] for index in np.flatnonzero(row)) for row in at_point]
    firsts = [drawn.markers[row.argmax()][1] for row in at_point]
    if not any(_match_one_to_one(colours, labels) for colours in (looks, firsts)):
        by_prediction = _match_one_to_one(firsts, predicted)
        cause, why = "points-not-coloured", "The points are not coloured by their class."
        if by_prediction:
            cause, why = (
                "points-coloured-by-prediction",
                "The points take the predicted colour, which hides every error.",
            )
        raise Failure(cause, why, "Pass the true labels as `c=` to `scatter`.", near="scatter")
    if drawn.markers_covered:
        raise Failure(
            "points-covered", "The regions are painted over the points.", "Draw the points last.", near="scatter"
        )


def _match_one_to_one(colours: list[str], classes: np.ndarray) -> bool:
    return len(set(zip(colours, classes, strict=True))) == len(set(colours)) == len(set(classes))
