"""A CSV file as people save it: with any separator, a title above the header, and empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError

MAX_BYTES = 20_000_000
_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 30


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line number, each as long as the header

    def error(self, line: int, message: str) -> UsageError:
        return UsageError(f"{self.path}, line {line}: {message}")


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def amount(cell: str) -> float | None:
    """Points, with a decimal point or comma. None for anything else."""
    text = unicodedata.normalize("NFKC", cell).replace(",", ".")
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
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. In your spreadsheet, save it as CSV UTF-8.")
    best: tuple[int, list[tuple[int, list[str]]]] = 0, []
    for separator in _SEPARATORS:
        rows = _rows(path, text, separator)
        for start, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
            score = header_score(cells, rows[start + 1][1] if start + 1 < len(rows) else [])
            best = (score, rows[start:]) if score > best[0] else best
    if not best[0]:
        return None
    (_, header), *rows = best[1]
    while not header[-1]:
        header.pop()
    table = Table(path, header, {line: (cells + [""] * len(header))[: len(header)] for line, cells in rows})
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise table.error(line, "there are more values than headings. Put a value with a comma in quotes.")
        if cells[: len(header)] == header:
            del table.rows[line]
    return table


def _rows(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}. Is a quotation mark left open?") from error
    return [(line, cells) for line, cells in rows if re.search(r"\w", "".join(cells))]
