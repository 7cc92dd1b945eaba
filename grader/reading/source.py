"""The code in a `.py` or `.ipynb` file, as one run of numbered lines."""

import json
import os
import re
from bisect import bisect_right
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

import msgspec

MAX_FILE_BYTES = 200_000_000
MAX_CODE_CHARACTERS = 1_000_000


class Unreadable(Exception):
    """The file holds no code that can be graded. The message is for the learner."""


@dataclass(frozen=True)
class Cell:
    number: int | None
    first_line: int
    lines: list[str]


@dataclass(frozen=True)
class Source:
    """Lines are numbered straight through a notebook's code cells; `locate` turns that back into a cell and line."""

    name: str
    cells: list[Cell]

    @classmethod
    def from_text(cls, name: str, text: str) -> "Source":
        return cls.from_cells(name, [(None, text)])

    @classmethod
    def from_cells(cls, name: str, texts: list[tuple[int | None, str]]) -> "Source":
        if sum(len(text) + 1 for _, text in texts) > MAX_CODE_CHARACTERS:
            raise Unreadable(f"{name} holds more than {MAX_CODE_CHARACTERS:,} characters of code.")
        cells, first_line = [], 1
        for number, text in texts:
            cells.append(Cell(number, first_line, re.split(r"\r\n|\r|\n", text.encode(errors="replace").decode())))
            first_line += len(cells[-1].lines)
        return cls(name, cells)

    def locate(self, line: int) -> tuple[int | None, int]:
        cell = self.cells[max(bisect_right(self.cells, line, key=lambda cell: cell.first_line) - 1, 0)]
        return cell.number, line - cell.first_line + 1


class _NotebookCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell]


def read_source(path: Path) -> Source:
    name = os.fsencode(path.name).decode(errors="replace")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Unreadable(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB. Clear its saved output.")
    try:
        if path.suffix.lower() != ".ipynb":
            return Source.from_text(name, decode_source(path.read_bytes()))
        notebook = msgspec.convert(json.loads(path.read_bytes()), _Notebook)
    except (UnicodeError, SyntaxError, LookupError) as error:
        raise Unreadable(f"{name} is not UTF-8 text. Save it again with the UTF-8 encoding.") from error
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise Unreadable(f"{name} is not a complete Jupyter notebook ({error}).") from error
    numbered = enumerate(notebook.cells, start=1)
    return Source.from_cells(name, [(n, "".join(cell.source)) for n, cell in numbered if cell.cell_type == "code"])
