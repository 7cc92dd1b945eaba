"""Splits source into top-level statements, so that a syntax error or a magic spoils only its own."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from grader.reading.cells import parse_quietly, python_cells
from grader.reading.names import Names, names_in, names_in_broken
from grader.reading.source import Cell, Source

_RUNS_MODULE = re.compile(r"^%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$")
_TIMED_LINE = re.compile(r"^(\s*)%time\s+")
_MAGIC_LINE = re.compile(r"^(\s*)(?:[%!?].*|\w[\w., ]*=\s*[%!].*|[\w.]+\?\??\s*)$")
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile("never closed|unterminated triple|EOF")
_STRINGS = "|".join(rf"{q * 3}(?:\\.|[^\\])*?(?:{q * 3}|\Z)|{q}(?:\\.|[^{q}\\\n])*{q}?" for q in "\"'")
_LINE_END = r"(?P<newline>\n)(?P<keyword>(?=def |class |import ))?"
_TOKEN = re.compile(rf"{_STRINGS}|#[^\n]*|\\\n|(?P<opens>[(\[{{])|(?P<closes>[)\]}}])|{_LINE_END}", re.S)
# Searches for the end of an unfinished statement may fail for this many times a cell's length, and then stay short.
_SEARCHES_OF_A_CELL, _SHORT_SEARCH = 4, 60
_MAGICS_ONE_BY_ONE = 3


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

    @cached_property
    def names(self) -> Names:
        return names_in(self.node, self.text) if self.node else names_in_broken(self.text)

    @cached_property
    def code_lines(self) -> dict[int, str]:
        """The lines by their offset, without comments and blank lines."""
        lines = dict(enumerate(self.text.split("\n")))
        if self.error or ("#" not in self.text and all(line.strip() for line in lines.values())):
            return lines
        with suppress(tokenize.TokenError, SyntaxError):
            for token in list(tokenize.generate_tokens(io.StringIO(self.text).readline)):
                row, column = token.start[0] - 1, token.start[1]
                if token.type == tokenize.COMMENT:
                    lines[row] = lines[row][:column].rstrip()
                # A blank line that ends a continued one is part of the syntax.
                elif token.type == tokenize.NL and not lines[row].strip() and not lines.get(row - 1, "").endswith("\\"):
                    del lines[row]
        return lines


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
    """Goes block by block. A block is a line that could start a statement, with those that could not."""
    starts, text = _block_starts(lines), "\n".join(lines) + "\n"
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    block_at = {offsets[start]: block for block, start in enumerate(starts)}
    allowance, block = _SEARCHES_OF_A_CELL * len(text) + 100_000, 0
    while block < len(starts) - 1:
        start, following = starts[block], block + 1
        parsed = error = _parse_without_magics(lines[start : starts[following]])
        if isinstance(error, SyntaxError) and _UNFINISHED.search(error.msg):
            # A string or a bracket may run on through lines that look like new statements.
            reach = offsets[starts[following]] + max(allowance, _SHORT_SEARCH)
            end, is_closed = _end_of_statement(text, offsets[start], reach, block_at)
            if is_closed and isinstance(whole := _parse_without_magics(lines[start : starts[block_at[end]]]), tuple):
                parsed, following = whole, block_at[end]
            else:
                allowance -= end - offsets[start]
        if isinstance(parsed, SyntaxError):
            own_lines = lines[start : starts[following]]
            error_line = first_line + start + min(parsed.lineno or 1, len(own_lines)) - 1
            message = re.sub(r" (\(detected at|on) line \d+\)?", "", parsed.msg)
            yield Statement(first_line + start, "\n".join(own_lines).rstrip(), None, message, error_line)
        else:
            yield from _statements(*parsed, first_line + start)
        block = following


def _end_of_statement(text: str, start: int, reach: int, block_at: dict[int, int]) -> tuple[int, bool]:
    """Where the search stopped, and whether a block starts there with no string or bracket open."""
    depth = 0
    for token in _TOKEN.finditer(text, start, reach):
        if token.lastgroup in ("opens", "closes"):
            depth += 1 if token.lastgroup == "opens" else -1
        elif token.lastgroup and token.end() in block_at and (depth <= 0 or token.lastgroup == "keyword"):
            return token.end(), depth <= 0
    return min(reach, len(text)), False


def _block_starts(lines: list[str]) -> list[int]:
    starts, decorated = [0], False
    for index, line in enumerate(lines):
        if _STARTS_STATEMENT.match(line):
            if index and not decorated:
                starts.append(index)
            decorated = line.startswith("@")
    return [*starts, len(lines)]


def _parse_without_magics(lines: list[str]) -> tuple[list[str], ast.Module] | SyntaxError:
    """Blanks a line where Python stumbles on it, since `% 2` may well continue an expression. Of many, blanks all."""
    lines, stumbles = list(lines), 0
    while True:
        try:
            return lines, parse_quietly("\n".join(lines))
        except SyntaxError as error:
            index, stumbles = min(error.lineno or 1, len(lines)) - 1, stumbles + 1
            if _as_python(lines[index]) == lines[index] or stumbles > _MAGICS_ONE_BY_ONE + 1:
                return error
            for each in range(len(lines)) if stumbles > _MAGICS_ONE_BY_ONE else [index]:
                lines[each] = _as_python(lines[each])


def _as_python(line: str) -> str:
    return _MAGIC_LINE.sub(r"\1pass", _RUNS_MODULE.sub(r"from \1 import *", _TIMED_LINE.sub(r"\1", line)))


def _statements(lines: list[str], tree: ast.Module, first_line: int) -> Iterator[Statement]:
    # Columns count UTF-8 bytes.
    encoded = [line.encode() for line in lines]
    for node in tree.body:
        first = node.lineno
        if decorators := getattr(node, "decorator_list", None):
            first = decorators[0].lineno
            while first > 1 and not lines[first - 1].lstrip().startswith("@"):
                first -= 1
        own = encoded[first - 1 : node.end_lineno]
        if len(own) == 1:
            own = [own[0][node.col_offset : node.end_col_offset]]
        else:
            own[0], own[-1] = own[0][node.col_offset :], own[-1][: node.end_col_offset]
        if first_line > 1:
            ast.increment_lineno(node, first_line - 1)
        line = first_line + first - 1
        if isinstance(node, ast.Import) and len(node.names) > 1:
            # One missing package must not take the others with it.
            for alias in node.names:
                single = ast.copy_location(ast.Import([alias]), node)
                yield Statement(line, ast.unparse(single), single)
        else:
            yield Statement(line, b"\n".join(own).decode(), node)
