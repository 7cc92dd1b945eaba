"""Reads the answers in a learner's copy of a worksheet."""

import ast
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from grader.reading.in_order import InOrder
from grader.reading.landmarks import Landmarks
from grader.reading.program import Program
from grader.reading.readings import Reader
from grader.reading.source import Source
from grader.reading.statements import Statement
from grader.reading.stubs import Sheet, gist, is_blank, is_blank_assignment


class Worksheet:
    """A live notebook's history holds cells in the order of their runs, so the worksheet's lines say nothing there."""

    def __init__(
        self, source: Source, reader: Reader, sheet: Sheet, uses: Mapping[str, Collection[str]], *, is_live: bool
    ) -> None:
        self.sheet, self._reader, self._uses, self.is_live = sheet, reader, uses, is_live
        self._given = frozenset(sheet.statements)
        self.in_order = InOrder(source, reader)
        self.landmarks = Landmarks(Source(source.name, []) if is_live else source, sheet)

    def program(self, name: str, *, whole: bool = False) -> Program:
        """The file down to the exercise's end. Where the name gets a new value further down, that counts."""
        kind, last = self.sheet.parts[name].kind, self.in_order.assignment_of(name)
        stretch = self._statements_in_stretch(name)
        end = None if whole else self.landmarks.end_after(name, last.line if last else 0)
        others = self.sheet.parts.keys() - {name}
        own = [each for each in stretch or () if others.isdisjoint(each.names.binds) or name in each.names.binds]
        program = self.in_order.program(name, kind, end, own, self._uses[name])
        if kind in ("function", "class"):
            alone = self._reader.first(name)
            is_same = alone.definition is program.definition and not is_blank(alone)
            return replace(program, lookalike=alone.lookalike, data_globals=alone.data_globals) if is_same else alone
        if kind == "variable" and (last is None or is_blank_assignment(last.node)):
            lookalike = self.in_order.lookalike(name, self._given, self.sheet.parts)
            blank = (last,) if last else ()
            return Program(name, blank, last, lookalike=lookalike, kind=kind)
        answer = program.focused if stretch is None else program.shown
        if not any(map(self.is_new, answer.statements)):
            return replace(program.shown, is_untouched=True, modules=())
        return program

    def text(self, name: str) -> str:
        """What was written in the exercise's Markdown cell, or in cells added next to it."""
        lines = self.landmarks.added(name)
        breaks = {line for line, earlier in zip(lines[1:], lines, strict=False) if line.cell != earlier.cell}
        texts = ("\n" * (line in breaks) + (line.text if line.cell else _uncommented(line.text)) for line in lines)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(texts)).strip()

    def is_new(self, statement: Statement) -> bool:
        return gist(statement) not in self._given and not isinstance(statement.node, ast.Pass)

    def _statements_in_stretch(self, name: str) -> list[Statement] | None:
        if (lines := self.landmarks.stretch(name)) is None:
            return None
        return self.in_order.between(lines[0].number, lines[-1].number + 1) if lines else []


def _uncommented(line: str) -> str:
    return re.sub(r'^# ?|^"""|"""$', "", line)
