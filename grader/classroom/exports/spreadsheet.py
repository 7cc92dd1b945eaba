"""CSV in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from grader.reporting.text import one_line

# A spreadsheet takes these for the start of a formula. Moodle writes a lone dash for "never".
_FORMULA = re.compile(r"\s*[=+@]|\s*-.|[\t\r]", re.S)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    # The file is often printed in a terminal, and no name has a line break.
    return "'" * bool(_FORMULA.match(value)) + one_line(value)
