"""Turns a file's cells into runs of plain Python lines, keeping every line's number."""

import ast
import re
import warnings
from collections.abc import Iterator

from grader.reading.source import Cell, Source

_MAGICS_AROUND_PYTHON = ("time", "capture", "prun")
_COLAB_NOTE = "# Commented out IPython magic"
_WRITES_MODULE = re.compile(r"\s*%%(?:writefile|file) +(\w+)\.py *\n")
_STARTS_DEFINITION = re.compile(r"\s*(@|(def|class|import|from) )")
_MAX_CHARACTERS_TRIED_JOINED = 500_000


def python_cells(source: Source) -> list[Cell]:
    cells = []
    for cell in _joined(source.cells):
        lines = _as_jupyter_reads(cell.lines if cell.number else _as_before_colab_export(cell.lines))
        cells.append(Cell(cell.number, cell.first_line, lines, cell.is_spare))
    return cells


def written_modules(source: Source) -> dict[str, str]:
    """The modules that a notebook writes with `%%writefile`."""
    texts = (cell.text for cell in source.cells if cell.number)
    return {found[1]: text[found.end() :] for text in texts if (found := _WRITES_MODULE.match(text))}


def parse_quietly(text: str) -> ast.Module:
    """Parses without warnings. Text that exhausts the parser counts as a syntax error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (RecursionError, MemoryError, ValueError) as error:
        raise SyntaxError("this statement is nested too deeply, or is not text") from error


def _as_jupyter_reads(lines: list[str]) -> list[str]:
    """Applies Jupyter's rules for a cell magic and a leading indent. Unlike IPython, keeps the line numbers."""
    lines = list(lines)
    for index, line in enumerate(lines):
        if magic := re.match(r"\s*%%(\w*)", line):
            if magic[1] not in _MAGICS_AROUND_PYTHON:
                return []
            lines[index] = ""
        elif line.strip() and not line.lstrip().startswith("#"):
            indent = line[: len(line) - len(line.lstrip())]
            return [each.removeprefix(indent) for each in lines]
    return lines


def _as_before_colab_export(lines: list[str]) -> list[str]:
    """Colab's export turns the whole of a cell that starts with `%%time` into comments."""
    restored, inside, previous = [], False, ""
    for line in lines:
        starts = previous.startswith(_COLAB_NOTE) and line.startswith(tuple(f"# %%{m}" for m in _MAGICS_AROUND_PYTHON))
        inside = starts or (inside and line.startswith("#"))
        restored.append("" if starts else line[2:] if inside else line)
        previous = line
    return restored


def _joined(cells: list[Cell]) -> Iterator[Cell]:
    """Puts a definition that was split over cells together again."""
    whole, allowance = None, _MAX_CHARACTERS_TRIED_JOINED
    for cell in cells:
        if whole and allowance > 0 and whole.is_spare == cell.is_spare and _is_indented(cell):
            allowance -= len(whole.text) + len(cell.text)
            if _continues(whole, cell):
                whole = Cell(whole.number, whole.first_line, whole.lines + cell.lines, whole.is_spare)
                continue
        if whole:
            yield whole
        whole = cell
    if whole:
        yield whole


def _first_code(cell: Cell) -> str:
    return next((line for line in cell.lines if line.strip() and not line.lstrip().startswith("#")), "")


def _is_indented(cell: Cell) -> bool:
    return _first_code(cell)[:1].isspace()


def _continues(first: Cell, second: Cell) -> bool:
    before, after = _parsed(first.lines), _parsed(second.lines)
    if before is None or after is None:
        return _parsed(first.lines + second.lines) is not None
    last = before.body[-1] if before.body else None
    if not isinstance(last, ast.FunctionDef) or _parsed(first.lines + second.lines) is None:
        return False
    if _STARTS_DEFINITION.match(_first_code(second)):
        return any(isinstance(part, ast.Return) for part in after.body)
    # An indented cell may also stand alone: after a finished function, to try it out, or to set something else.
    reads, binds = _names(after, ast.Load), _names(after, ast.Store)
    if isinstance(last.body[-1], ast.Return | ast.Raise) or last.name in reads:
        return False
    own = _names(last, ast.Store) | {argument.arg for argument in last.args.args}
    only_described = len(last.body) == 1 and ast.get_docstring(last) is not None
    return only_described or not binds or bool(reads & own)


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, use)}


def _parsed(lines: list[str]) -> ast.Module | None:
    try:
        return parse_quietly("\n".join(_as_jupyter_reads(lines)))
    except SyntaxError:
        return None
