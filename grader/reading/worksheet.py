"""Reads the answers in a learner's copy of a worksheet."""

import ast
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from grader.reading.in_order import InOrder
from grader.reading.landmarks import Landmarks, Line
from grader.reading.program import Program
from grader.reading.readings import Reader
from grader.reading.source import Source
from grader.reading.statements import Statement
from grader.reading.stubs import Sheet, gist, is_blank


class Worksheet:
    """A live notebook's history holds cells in the order of their runs, so the worksheet's lines say nothing there."""

    def __init__(
        self, source: Source, reader: Reader, sheet: Sheet, uses: Mapping[str, Collection[str]], *, is_live: bool
    ) -> None:
        self.sheet, self._reader, self._uses, self.is_live = sheet, reader, uses, is_live
        self._given = frozenset(sheet.statements)
        self.in_order = InOrder(source, reader)
        self.landmarks = Landmarks(Source(source.name, []) if is_live else source, sheet)

    def program(self, name: str) -> Program:
        """The file down to the exercise's end. Where the name gets a new value further down, that counts."""
        kind, last = self.sheet.parts[name].kind, self.in_order.assignment_of(name)
        if kind == "variable" and last is None:
            lookalike, blank = (
                self.in_order.lookalike(name, self._given, self.sheet.parts),
                self.in_order.blanks.get(name),
            )
            return Program(name, (blank,) if blank else (), blank, lookalike=lookalike, kind=kind)
        stretch = self.landmarks.code_in(name)
        start = stretch[-1] if kind == "code" and stretch else last.line if last else 0
        program = self.down_to(name, self.landmarks.end_after(name, start))
        if kind in ("function", "class"):
            alone = self._reader.first(name)
            is_same = alone.definition is program.definition and not is_blank(alone)
            return replace(program, lookalike=alone.lookalike, data_globals=alone.data_globals) if is_same else alone
        unnamed = (each for each in self._in_cells_of(name) if each.names.binds.isdisjoint(self.sheet.parts))
        answer = (*program.shown.statements, *unnamed)
        if stretch is None and last:
            answer = (*program.focused.statements, *self.in_order.between(last.line, None))
        # An answer may well be a statement that the worksheet also has elsewhere.
        fills_blank = last and stretch and last.line in stretch and f"{name} = ..." in self._given
        if not (fills_blank or any(map(self.is_new, answer))):
            return replace(program.shown, is_untouched=True, modules=(), files=())
        return program

    def down_to(self, name: str, end: int | None) -> Program:
        parts = self.sheet.parts
        neighbours = [other for other in parts if other != name and parts[other].span[0] == parts[name].span[0]]
        return self.in_order.program(name, parts[name].kind, end, self._in_cells_of(name), self._uses[name], neighbours)

    def as_at_its_check(self, program: Program) -> Program | None:
        """The answer in its own place, where a later cell has used its name again or, in a history, changed it."""
        name = program.name
        if self.is_live and program.definition:
            checks = (
                each
                for each in self._reader.top_level.whole
                if each.names.reads == {"check"} and gist(each) == f"check({name!r})"
            )
            end = next((each.line for each in checks if each.line > program.definition.line), None)
            return self.down_to(name, end) if end and self.in_order.between(end, None) else None
        end = self.landmarks.check_of(name)
        earlier = self.in_order.assignment_of(name, end) if end else None
        return self.down_to(name, end) if earlier and earlier is not program.definition else None

    def text(self, name: str) -> str:
        """What was written in the exercise's Markdown cell, or in cells added next to it."""
        return _as_text(self.landmarks.added(name))

    def stray_text(self, name: str) -> str:
        """What was written away from every question, and could answer any of them."""
        text = _as_text(self.landmarks.stray(name))
        return text and f"(This stands elsewhere in the file.)\n\n{text}"

    def is_new(self, statement: Statement) -> bool:
        return gist(statement) not in self._given and not isinstance(statement.node, ast.Pass)

    def _in_cells_of(self, name: str) -> list[Statement]:
        if (lines := self.landmarks.code_in(name)) is not None:
            return self.in_order.between(lines.start, lines.stop)
        if self.sheet.parts[name].kind != "code":
            return []
        # With no landmark to go by, it is whatever answers nothing else.
        loose = (each for each in self.in_order.statements if not (each.names.has_definition or each.names.imports))
        return [each for each in loose if self.is_new(each) and each.names.binds.isdisjoint(self.sheet.parts)]


def _as_text(lines: list[Line]) -> str:
    breaks = {line for line, earlier in zip(lines[1:], lines, strict=False) if line.cell != earlier.cell}
    texts = ("\n" * (line in breaks) + (line.text if line.cell else _uncommented(line.text)) for line in lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(texts)).strip()


def _uncommented(line: str) -> str:
    return re.sub(r'^# ?|^"""|"""$', "", line)
