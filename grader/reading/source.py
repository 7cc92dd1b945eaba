"""The code in a `.py` or `.ipynb` file, as one run of numbered lines."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from importlib.util import decode_source
from pathlib import Path

import msgspec

MAX_FILE_BYTES = 200_000_000
MAX_CODE_CHARACTERS = 1_000_000
_MAX_SPARE_CHARACTERS = 20_000
_MAX_JSON_PARTS = 5_000_000
_LOOKS_LIKE_CODE = re.compile(r"^(def |class |import |from \S+ import |\w+ *=)", re.M)
_PASTED_PICTURE = re.compile(r"data:image/[\w+]{1,20};base64,[\w+/=]*")
_LOOKS_LIKE_NOTEBOOK = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|metadata|nbformat)"')


class Unreadable(Exception):
    """The file holds no code that can be graded. The message is for the learner."""


@dataclass(frozen=True)
class Cell:
    """A spare cell is one of text that looks like code: its type may have been changed by accident."""

    number: int | None
    first_line: int
    lines: list[str]
    is_spare: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class Source:
    """Lines are numbered straight through a notebook's code cells; `locate` turns that back into a cell and line."""

    name: str
    cells: list[Cell]
    # The text of the learner's other files, by the name that imports them.
    modules: dict[str, str] = field(default_factory=dict)
    # A notebook's other cells by their number, since a written answer may stand in one.
    text_cells: dict[int, str] = field(default_factory=dict)
    # The data files that came with the work, by their path from its folder; and why any others were not kept.
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_text(cls, name: str, text: str) -> "Source":
        return cls.from_cells(name, [(None, text)])

    @classmethod
    def from_cells(cls, name: str, texts: list[tuple[int | None, str]], spare: Collection[int | None] = ()) -> "Source":
        if sum(len(text) + 1 for _, text in texts) > MAX_CODE_CHARACTERS:
            raise Unreadable(f"{name} holds more than {MAX_CODE_CHARACTERS:,} characters of code.")
        cells, first_line = [], 1
        for number, text in texts:
            lines = re.split(r"\r\n|\r|\n", text.encode(errors="replace").decode())
            cells.append(Cell(number, first_line, lines, number in spare))
            first_line += len(lines)
        return cls(name, cells)

    def numbered_lines(self) -> dict[int, str]:
        return {number: text for cell in self.cells for number, text in enumerate(cell.lines, cell.first_line)}

    def locate(self, line: int) -> tuple[int | None, int]:
        cell = self.cells[max(bisect_right(self.cells, line, key=lambda cell: cell.first_line) - 1, 0)]
        return cell.number, line - cell.first_line + 1


class _NotebookCell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell]


def read_source(path: Path) -> Source:
    name = os.fsencode(path.name).decode(errors="replace")
    refuse_if_too_large(name, path.stat().st_size)
    return parse_source(name, path.read_bytes())


def refuse_if_too_large(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB. Clear its saved output.")


def parse_source(name: str, content: bytes) -> Source:
    try:
        if not (name.lower().endswith(".ipynb") or _LOOKS_LIKE_NOTEBOOK.match(content)):
            return Source.from_text(name, decode_source(content))
        cells = _notebook_cells(name, content)
    except (UnicodeError, SyntaxError, LookupError) as error:
        raise Unreadable(f"{name} is not UTF-8 text. Save it again with the UTF-8 encoding.") from error
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise Unreadable(f"{name} is not a complete Jupyter notebook ({error}).") from error
    texts: list[tuple[int | None, str]] = []
    spare, text_cells, room = set(), {}, MAX_CODE_CHARACTERS
    for number, cell in enumerate(cells, start=1):
        text = "".join(cell.source or "")
        if cell.cell_type.lower() == "code":
            texts.append((number, text))
        elif len(text) <= _MAX_SPARE_CHARACTERS and _LOOKS_LIKE_CODE.search(text):
            texts.append((number, text))
            spare.add(number)
        elif room > 0 and (text := _PASTED_PICTURE.sub("(a picture)", text).encode(errors="replace").decode()):
            text_cells[number], room = text[:room], room - len(text)
    return replace(Source.from_cells(name, texts, spare), text_cells=text_cells)


def _notebook_cells(name: str, content: bytes) -> list[_NotebookCell]:
    # Each part of a JSON text takes some 100 bytes of memory once it is read, however short it is.
    if sum(map(content.count, (b",", b"[", b"{"))) > _MAX_JSON_PARTS:
        raise Unreadable(f"{name} has more than {_MAX_JSON_PARTS:,} parts. Clear its saved output.")
    return msgspec.convert(json.loads(content), _Notebook).cells
