"""A CSV file as people save it: with any separator, a title above the header, and empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from grader.errors import UsageError

# A worksheet holds every student's online text.
MAX_BYTES = 200_000_000
_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 30
_MAX_HEADING = 500
# No table holds this, so a cell that does has run on past the end of the file.
_END = "\0"
_GLYPH_CHOICES = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_THOUSANDS = re.compile(r"\d{1,3}(?:([,.' \u2019])\d{3}(?!\1)[.,]\d+|[' \u2019]\d{3})")


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line number, each as long as the header
    # The same, with the spaces around each cell.
    exact_header: list[str]
    exact_rows: dict[int, list[str]]

    def error(self, line: int, message: str) -> UsageError:
        return UsageError(f"{self.path}, line {line}: {message}")


def plain(text: str) -> str:
    """The text with the digits 0 to 9, and without wide forms or invisible marks of direction."""
    if text.isascii():
        return text
    visible = (sign for sign in unicodedata.normalize("NFKC", text) if unicodedata.category(sign) != "Cf")
    return "".join(str(int(sign)) if sign.isdecimal() else sign for sign in visible)


def column_key(heading: str) -> str:
    """What stays of a heading or a name however it is typed: letters with their marks, and digits, in lower case."""
    if heading.isascii():
        return re.sub(r"[\W_]", "", heading.lower())
    # A Turkish capital İ leaves its dot behind as a mark.
    text = _GLYPH_CHOICES.sub("", plain(heading)).casefold().replace("i\u0307", "i")
    kept, is_kept = [], False
    for sign in text:
        # A mark goes with the sign that it stands on.
        if is_kept := (is_kept if unicodedata.category(sign).startswith("M") else sign.isalnum()):
            kept.append(sign)
    return unicodedata.normalize("NFC", "".join(kept))


def amount(cell: str) -> float | None:
    """Points, with a decimal point or comma. None for anything else."""
    text = plain(cell[:_MAX_HEADING]).replace("\u066b", ".").replace("\u066c", "'")
    if _THOUSANDS.fullmatch(text):
        text = re.sub(r"\D", "", text, count=1)
    text = text.replace(",", ".")
    return float(text) if re.fullmatch(r"\+?\d{1,6}(\.\d+)?([Ee][+-]?0?\d)?", text) else None


def read_table(path: Path, header_score: Callable[[list[str], list[str]], int]) -> Table | None:
    """The header is the row, under any separator, that scores best together with the row below it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES // 10**6} MB, which no class list is.")
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. In your spreadsheet, save it as CSV UTF-8.") from error
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if _END in text:
        raise UsageError(f"{path} is not UTF-8 text. In your spreadsheet, save it as CSV UTF-8.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    lines = io.StringIO(text, newline="").readlines()
    best = 0, "", 0
    for separator in _SEPARATORS:
        top = islice(_rows(lines, separator), _MAX_TITLE_ROWS + 1)
        starts = [[cell[:_MAX_HEADING].strip() for cell in cells] for _, cells in top]
        for start, (cells, below) in enumerate(zip(starts, [*starts[1:], []], strict=False)):
            score = header_score(cells, below)
            best = (score, separator, start) if score > best[0] else best
    score, separator, start = best
    return _table(path, list(_rows(lines, separator))[start:]) if score else None


def _table(path: Path, rows: list[tuple[int, list[str]]]) -> Table:
    if _END in rows[-1][1][-1]:
        where = f"after line {rows[-2][0]}" if len(rows) > 1 else "in the header"
        raise UsageError(f"{path}: a quotation mark {where} is never closed.")
    (_, header), *below = rows
    while not header[-1].strip():
        header.pop()
    table = Table(path, [heading.strip() for heading in header], {}, header, {})
    for line, cells in below:
        if any(map(str.strip, cells[len(header) :])):
            raise table.error(line, "there are more values than headings. Put a value with a comma in quotes.")
        exact = (cells + [""] * len(header))[: len(header)]
        if (stripped := [cell.strip() for cell in exact]) != table.header:
            table.rows[line], table.exact_rows[line] = stripped, exact
    return table


def _rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold anything, each with the number of its last line."""
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if cells != [_END] and re.search(r"[\w\0]", "".join(cells)))
