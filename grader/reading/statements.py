"""Splits source into top-level statements, so that a syntax error or a magic spoils only its own."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.reading.cells import parse_quietly, python_cells
from grader.reading.source import Cell, Source

_RUNS_MODULE = re.compile(r"^%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$")
_TIMED_LINE = re.compile(r"^(\s*)%time\s+")
_MAGIC_LINE = re.compile(r"^(\s*)(?:[%!?].*|[\w., ]+=\s*[%!].*|[\w.]+\?\??\s*)$")
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile("never closed|unterminated triple|EOF")
_MAX_JOINED_BLOCKS = 100
_MAX_MAGICS_IN_BLOCK = 100


@dataclass(frozen=True)
class Statement:
    """`node` is None where the text could not be parsed; `error` and `error_line` then say why."""

    line: int
    text: str
    node: ast.stmt | None
    error: str = ""
    error_line: int = 0

    @property
    def span(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)


def split_statements(source: Source) -> list[Statement]:
    return [statement for cell in python_cells(source) if not cell.is_spare for statement in _split_cell(cell)]


def spare_statements(source: Source) -> list[Statement]:
    """Those of text cells that are Python from end to end."""
    if not any(cell.is_spare for cell in source.cells):
        return []
    cells = (list(_split_cell(cell)) for cell in python_cells(source) if cell.is_spare)
    return [statement for cell in cells if all(each.node for each in cell) for statement in cell]


def _split_cell(cell: Cell) -> Iterator[Statement]:
    try:
        yield from _statements(cell.lines, parse_quietly(cell.text), cell.first_line)
    except SyntaxError:
        yield from _split_damaged(cell.lines, cell.first_line)


def _split_damaged(lines: list[str], first_line: int) -> Iterator[Statement]:
    starts = _block_starts(lines)
    block = 0
    while block < len(starts) - 1:
        start = starts[block]
        errors: list[SyntaxError] = []
        # A string or a bracket may run on through lines that look like new statements.
        for joined, end in enumerate(starts[block + 1 : block + 1 + _MAX_JOINED_BLOCKS]):
            try:
                python, tree = _parse_without_magics(lines[start:end])
            except SyntaxError as error:
                errors.append(error)
                if _UNFINISHED.search(error.msg):
                    continue
                break
            yield from _statements(python, tree, first_line + start)
            block += joined
            errors.clear()
            break
        if errors:
            own_lines = lines[start : starts[block + 1]]
            error_line = first_line + start + min(errors[0].lineno or 1, len(own_lines)) - 1
            message = re.sub(r" (\(detected at|on) line \d+\)?", "", errors[0].msg)
            yield Statement(first_line + start, "\n".join(own_lines).rstrip(), None, message, error_line)
        block += 1


def _block_starts(lines: list[str]) -> list[int]:
    starts, decorated = [0], False
    for index, line in enumerate(lines):
        if _STARTS_STATEMENT.match(line):
            if index and not decorated:
                starts.append(index)
            decorated = line.startswith("@")
    return [*starts, len(lines)]


def _parse_without_magics(lines: list[str]) -> tuple[list[str], ast.Module]:
    """Blanks a line only where Python stumbles on it: `% 2` may well continue an expression."""
    lines = list(lines)
    for _ in range(_MAX_MAGICS_IN_BLOCK):
        try:
            return lines, parse_quietly("\n".join(lines))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            python = _RUNS_MODULE.sub(r"from \1 import *", _TIMED_LINE.sub(r"\1", lines[index]))
            python = _MAGIC_LINE.sub(r"\1pass", python)
            if python == lines[index]:
                raise
            lines[index] = python
    raise SyntaxError("too many magic commands in one statement")


def _statements(lines: list[str], tree: ast.Module, first_line: int) -> Iterator[Statement]:
    for node in tree.body:
        first = node.lineno
        if decorators := getattr(node, "decorator_list", None):
            first = decorators[0].lineno
            while first > 1 and not lines[first - 1].lstrip().startswith("@"):
                first -= 1
        # Columns count UTF-8 bytes.
        own = [line.encode() for line in lines[first - 1 : node.end_lineno]]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        ast.increment_lineno(node, first_line - 1)
        line = first_line + first - 1
        if isinstance(node, ast.Import) and len(node.names) > 1:
            # One missing package must not take the others with it.
            for alias in node.names:
                single = ast.copy_location(ast.Import([alias]), node)
                yield Statement(line, ast.unparse(single), single)
        else:
            yield Statement(line, b"\n".join(own).decode(), node)
