"""Judges a drawn table of counts by the data in it: its numbers, tick names and axis titles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.figures import Panel, assert_on_any
from grader.checking.assertions.numbers import Number, numbers_in
from grader.checking.failures import Failure
from grader.running.descriptions import Axes, Figure

_CELL_TEXT = r"text\(|annotate\(|annot|values_format|\.plot\("
_COUNTING = r"matrix\(|\+=|\.T\b|tab\(|predictions\("
_TICKS = r"tick|display_labels"


@dataclass(frozen=True)
class AxisMeaning:
    """What an axis shows, and a pattern for the words that a title of that axis may use."""

    name: str
    words: str


Cells = list[list[list[Number]]]


def assert_heatmap(
    panels: list[Panel], counts: np.ndarray, names: Sequence[str] | None, rows: AxisMeaning, columns: AxisMeaning
) -> None:
    """Passes if any panel shows the square matrix `counts`, the first row at the top or at the bottom."""

    def assert_panel(panel: Panel) -> None:
        _assert_counts(panel.axes, counts, names, rows, columns)
        _assert_titles(panel.figure, panel.axes, rows, columns)

    assert_on_any(sorted(panels, key=lambda panel: (-len(panel.axes.texts), -len(panel.axes.grids))), assert_panel)


def _assert_counts(
    axes: Axes, counts: np.ndarray, names: Sequence[str] | None, rows: AxisMeaning, columns: AxisMeaning
) -> None:
    size = len(counts)
    x, y = _centres(axes, size)
    wanted = [str(name) for name in names or range(size)]
    x_names, y_names = _tick_names(axes.x_ticks, x), _tick_names(axes.y_ticks, y)
    x_order, y_order = _order(x_names, wanted), _order(y_names, wanted)
    cells = _read_cells(axes, x, y)
    drawn = counts[np.ix_(y_order or range(size), x_order or range(size))]
    colours = _colours(axes, size)
    if not _shows(cells, drawn):
        if _shows(cells, counts):
            raise Failure(
                "ticks-out-of-order",
                "The counts are in the order of the class numbers, but the names along an axis are not.",
                "Name the ticks in the order in which the classes are given.",
                near=_TICKS,
            )
        raise _explain_counts(cells, drawn, colours, rows, columns)
    if colours is not None and _follows(colours, drawn.T) and not _follows(colours, drawn):
        why = "The numbers are in the right cells, but the colours under them show the transposed matrix."
        raise Failure("colours-transposed", why, "Draw the colours from the same matrix.", near="show|mesh")
    _assert_shares(cells, drawn)
    numbered = all(not name or numbers_in(name) for name in x_names + y_names)
    if not (x_order and y_order) and (names or not numbered):
        raise Failure(
            "ticks-not-named",
            "Each row and each column should carry the name of its class, or its number where no names are given.",
            "Put one tick at each cell on both axes, and label the ticks from the argument that holds the names.",
            seen=f"The columns are named {phrases.value(x_names)} and the rows {phrases.value(y_names)}.",
            expected=f"Both should be {phrases.value(wanted)}.",
            near=_TICKS,
        )


def _centres(axes: Axes, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Where the columns and rows lie, in rising order."""
    for grid in axes.grids:
        if len(grid.x) == len(grid.y) == size:
            return np.sort(grid.x), np.sort(grid.y)
    if axes.grids:
        raise Failure(
            "wrong-matrix-size",
            "The matrix should have one row and one column for each class.",
            "Take the number of classes from the labels that the function is given.",
            seen=f"Yours has {len(axes.grids[0].y)} rows and {len(axes.grids[0].x)} columns, for {size} classes.",
        )
    # Cells drawn as separate patches.
    if len(axes.x_ticks) == len(axes.y_ticks) == size:
        return np.sort([place for place, _ in axes.x_ticks]), np.sort([place for place, _ in axes.y_ticks])
    places = np.array([text.position for text in axes.texts if numbers_in(text.text)]).reshape(-1, 2).round(6)
    if len(x := np.unique(places[:, 0])) == len(y := np.unique(places[:, 1])) == size:
        return x, y
    raise Failure("no-matrix", "The figure holds no grid of cells.", "Draw the matrix with `ax.imshow(matrix)`.")


def _cell_at(place: float, centres: np.ndarray) -> int | None:
    distances = np.abs(centres - place)
    return int(distances.argmin()) if distances.min() <= np.diff(centres).min() * 0.501 else None


def _tick_names(ticks: list[tuple[float, str]], centres: np.ndarray) -> list[str]:
    """The label nearest to the middle of each cell; a label on the edge counts for the cell that starts there."""
    reach = np.diff(centres).min() * 0.501
    nearest = [min(ticks, key=lambda tick: abs(tick[0] - centre), default=(np.inf, "")) for centre in centres]
    return [
        label.strip() if abs(place - at) <= reach else "" for (place, label), at in zip(nearest, centres, strict=True)
    ]


def _order(labels: list[str], wanted: list[str]) -> list[int] | None:
    """Which class each label names, if each names a different one."""

    def named(label: str) -> int | None:
        label = " ".join(label.split()).casefold()
        fits = [name for name in wanted if re.search(rf"(?<![\w.]){re.escape(name.casefold())}(?!\w|\.0*[1-9])", label)]
        return wanted.index(max(fits, key=len)) if fits else None

    order = [index for label in labels if (index := named(label)) is not None]
    return order if sorted(order) == list(range(len(wanted))) else None


def _read_cells(axes: Axes, x: np.ndarray, y: np.ndarray) -> Cells:
    cells: Cells = [[[] for _ in x] for _ in y]
    for text in axes.texts:
        column, row = _cell_at(text.position[0], x), _cell_at(text.position[1], y)
        if column is not None and row is not None:
            cells[row][column] += numbers_in(text.text)
    return cells


def _pairs(cells: Cells, matrix: np.ndarray) -> list[tuple[list[Number], float]]:
    return [(cell, matrix[row, column]) for row, line in enumerate(cells) for column, cell in enumerate(line)]


def _shows(cells: Cells, counts: np.ndarray) -> bool:
    return all(any(number.is_count(int(count)) for number in cell) for cell, count in _pairs(cells, counts))


def _colours(axes: Axes, size: int) -> np.ndarray | None:
    for grid in axes.grids:
        if len(grid.x) == len(grid.y) == len(grid.values) == size and all(len(row) == size for row in grid.values):
            return np.array(grid.values)[np.ix_(np.argsort(grid.y), np.argsort(grid.x))]
    return None


def _follows(colours: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the colours are these counts, or their shares of each row."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return any(np.allclose(colours, values, atol=0.006) for values in (counts, shares, shares * 100))


def _explain_counts(
    cells: Cells, counts: np.ndarray, colours: np.ndarray | None, rows: AxisMeaning, columns: AxisMeaning
) -> Failure:
    pairs = _pairs(cells, counts)
    if not any(cell for cell, _ in pairs):
        step = "Write each one with `ax.text(column, row, count)`."
        return Failure("counts-missing", "The cells do not show their counts.", step, near="show|heatmap")
    index = next(n for n, (cell, count) in enumerate(pairs) if not any(each.is_count(int(count)) for each in cell))
    (cell, count), (row, column) = pairs[index], divmod(index, len(counts))
    shown = " and ".join(phrases.number(each.value) + "%" * each.is_percentage for each in cell) or "nothing"
    seen = f"The cell for {rows.name} {row} and {columns.name} {column} shows {shown}."
    cause, why, step, near = "wrong-counts", "", "", _CELL_TEXT
    if _shows(cells, counts.T) and colours is not None and _follows(colours, counts):
        cause, why = "text-transposed", "The colours are right, but each number is written in its mirror-image cell."
        step = "`ax.text` takes x, then y: that is the column first, then the row."
    elif _shows(cells, counts.T):
        cause, why = "transposed", f"The matrix is transposed: each row should be one {rows.name}."
        step, near = (
            f"Pass or index the {rows.name} first and the {columns.name} second.",
            _COUNTING,
        )
    elif _shows(cells, counts[::-1]):
        cause, why = "rows-reversed", "The rows are in reverse order, but their names are not."
        step = "Leave the matrix as it is, or reverse the names too."
    elif any(each.is_abbreviated for cell, _ in pairs for each in cell):
        cause, why = "counts-abbreviated", "Large counts are cut short, in scientific notation such as 1.2e+02."
        step, seen = 'Write them as whole numbers: `fmt="d"` in seaborn, `values_format="d"` in scikit-learn.', ""
    elif all(any(each.is_count(int(count)) for each in cell) for cell, count in pairs if cell):
        cause, why, step = "counts-missing", "Some cells show no count.", "Label every cell, those with 0 too."
    elif any(each.is_percentage or each.value % 1 for cell, _ in pairs for each in cell[:1]):
        cause, why = "shares-for-counts", "The cells show shares, but not the counts themselves."
        step = "Write the count in each cell. A share may stand beside it."
    evidence = [cell[0].value if cell else -1 for cell, _ in pairs] if cause == "wrong-counts" else None
    expected = f"It should show {count}." if seen else ""
    return Failure(cause, why, step, seen=seen, expected=expected, near=near, evidence=evidence)


def _assert_shares(cells: Cells, counts: np.ndarray) -> None:
    totals = counts.sum(axis=1, keepdims=True)
    for row, line in enumerate(cells):
        for column, cell in enumerate(line):
            count, total = int(counts[row, column]), int(totals[row, 0])
            for number in cell:
                if number.is_percentage and number.precision > 1:
                    raise Failure(
                        "share-abbreviated",
                        "A share is cut to one digit and written with an exponent.",
                        "Add `f` to its format: `.0f` counts decimals, where `.0` counts digits.",
                        seen=f"The share of the count {count} is shown as {number.value:.0e}%.",
                        expected=f"It is {count / total:.0%}.",
                        near="%",
                    )
                if not (number.is_count(count) or number.is_count(total) or number.is_share(count / total)):
                    raise Failure(
                        "shares-wrong-total",
                        "A share should be the count divided by the total of its own row.",
                        "Divide by `matrix.sum(axis=1, keepdims=True)`. Without `keepdims`, the totals go by column.",
                        seen=f"The count {count}, in a row of {total}, has {phrases.number(number.value)} beside it.",
                        expected=f"Its share is {count / total:.1%}.",
                        near=r"sum\(|normalize",
                    )


def _assert_titles(figure: Figure, axes: Axes, rows: AxisMeaning, columns: AxisMeaning) -> None:
    x_title, y_title = (axes.x_label.text or figure.x_label).strip(), (axes.y_label.text or figure.y_label).strip()
    seen = f"The x axis is titled {phrases.quoted(x_title)} and the y axis {phrases.quoted(y_title)}."
    step = f"Title the x axis with the {columns.name} and the y axis with the {rows.name}."

    def says_only(title: str, meant: AxisMeaning, other: AxisMeaning) -> bool:
        return bool(re.search(meant.words, title, re.I)) and not re.search(other.words, title, re.I)

    if min(len(x_title), len(y_title)) < 2 or x_title == y_title or re.match(r"(row|col)_\d", x_title):
        why = "Without a title on each axis, a reader cannot tell which is which."
        raise Failure("axis-titles-missing", why, step, seen=seen, near="[xy]label")
    if says_only(x_title, rows, columns) or says_only(y_title, columns, rows):
        raise Failure("axis-titles-swapped", "The axis titles are the wrong way round.", step, seen=seen, near="xlabel")
