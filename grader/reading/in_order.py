"""Reads an answer as a notebook runs it: the file from the top, down to the exercise.

A variable's value can hang on anything above it, such as a seed, a saved file or a figure, so all of that runs.
"""

import ast
import re
from bisect import bisect_left
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from math import inf

from grader.reading.program import Kind, Order, Program
from grader.reading.readings import Reader
from grader.reading.slicing import Slicer
from grader.reading.source import Source
from grader.reading.statements import Statement, split_statements
from grader.reading.stubs import NOTEBOOK_SETUP, gist, is_blank_assignment

_STARTS_CELL = re.compile(r"#\s*(%%|In ?\[[\d ]*\])")
_TRAINS = re.compile(r"\b(\w+)\.fit\(")
_MAX_SIMILAR_NAMES = 1000


class InOrder:
    def __init__(self, source: Source, reader: Reader) -> None:
        self._modules = reader.modules
        # A blank that is still there, above or below the answer, must not replace it.
        everything = _without_tools(reader.top_level.whole)
        self.blanks = {name: each for each in everything if is_blank_assignment(each.node) for name in each.names.binds}
        self.statements = [each for each in everything if not is_blank_assignment(each.node)]
        self._lines = [each.line for each in self.statements]
        self._slicer = Slicer(self.statements, self._modules.packages)
        self._training = {each: names for each in self.statements if (names := trained_by(each))}
        self.cell_lines = [
            number
            for cell in source.cells
            for number, text in enumerate(cell.lines, cell.first_line)
            if number == cell.first_line or _STARTS_CELL.match(text)
        ]
        self.cell_starts = frozenset(each for line in self.cell_lines for each in self.between(line, None, most=1))

    def between(self, first: int, end: int | None, most: int | None = None) -> list[Statement]:
        """The statements from line `first` to just above line `end`."""
        start = self._place(first)
        return self.statements[start : self._place(end) if most is None else start + most]

    def shapers(self, name: str) -> list[Statement]:
        """The statements that bind the name, or evidently change its value."""
        return [self.statements[index] for index in self._slicer.shapers.get(name, ())]

    def assignment_of(self, name: str, end: int | None = None) -> Statement | None:
        """The last statement above line `end` that gives the name a value which does not come from its earlier one."""
        shapers = (each for each in self.shapers(name) if end is None or each.line < end)
        binders = [each for each in shapers if name in each.names.binds and not isinstance(each.node, ast.Delete)]
        fresh = [each for each in binders if name not in each.names.reads or _assigns_afresh(each, name)]
        above, own = self.statements[: self._place(end)], self._modules.packages
        indirect = (
            each for each in above if name in each.names.binds_when_called or each.names.imports.get("*") in own
        )
        return next(reversed(fresh or binders[:1] or list(indirect)), None)

    def program(
        self,
        name: str,
        kind: Kind,
        end: int | None,
        cells: Collection[Statement],
        uses: Collection[str],
        neighbours: Collection[str] = (),
    ) -> Program:
        """All of the exercise's `cells` is its answer. Where `neighbours` share them, only what it needs there is."""
        cut, definition = self._place(end), self.assignment_of(name, end)
        wanted = [(each, cut) for each in (name, *uses)]
        is_typed_in = kind == "variable" and not uses and definition and _assigns_literal(definition)
        if is_typed_in and all(map(_assigns_literal, plain := self._slicer.at(self._slicer.wide(wanted)))):
            return Program(name, plain, definition, kind=kind)
        statements = tuple(self.statements[:cut])
        shaping = (each for each in self.shapers(name) if definition and each.line >= definition.line)
        own = {*(() if neighbours else cells), *shaping}.intersection(statements)
        wanted += [(read, self._place(each.line)) for each in own for read in each.names.reads]
        needed = own.union(self._slicer.at(self._slicer.narrow(wanted)))
        bound = {name for each in needed for name in each.names.binds}
        needed |= {each for each, names in self._training.items() if names & bound and each.line < (end or inf)}
        own |= {each for each in needed.intersection(cells) if not any(works_on(other, each) for other in neighbours)}
        order = Order(frozenset(own), frozenset(needed), self.cell_starts)
        return self._modules.complete(Program(name, statements, definition, kind=kind, order=order), None)

    def sliced(self, program: Program) -> Program:
        """Only what the answer evidently needs."""
        return self._modules.complete(program.focused, Slicer.narrow)

    def may_go_on_below(self, program: Program) -> bool:
        """Whether statements after the program's last could finish the answer, or give a name that it lacks."""
        assert program.order
        last = program.statements[-1].line
        lacking = any(each.line > last for each in program.order.needed)
        later = (each.names for each in self.between(last + 1, None))
        return lacking or any(program.name in each.binds | each.changes | each.may_configure for each in later)

    def lookalike(self, name: str, given: Collection[str], exercises: Collection[str]) -> tuple[str, int] | None:
        """A variable of the learner's own whose name is close to the missing one."""
        own = (each for each in self.statements if gist(each) not in given and not each.names.imports)
        lines = {bound: each.line for each in own for bound in sorted(each.names.binds) if bound not in exercises}
        spelt = {each.lower(): each for each in list(lines)[-_MAX_SIMILAR_NAMES:]}
        return next(
            ((spelt[each], lines[spelt[each]]) for each in get_close_matches(name.lower(), spelt, 1, 0.8)), None
        )

    def _place(self, line: int | None) -> int:
        return len(self._lines) if line is None else bisect_left(self._lines, line)


def works_on(name: str, statement: Statement) -> bool:
    """Whether the statement evidently changes or trains what the name stands for."""
    names = statement.names
    is_handed_over = isinstance(statement.node, ast.Expr) and name in names.may_configure and "print" not in names.reads
    return is_handed_over or name in names.binds | names.changes or name in trained_by(statement)


def trained_by(statement: Statement) -> set[str]:
    return set() if statement.names.has_definition else {*_TRAINS.findall(statement.text)}


def is_choice(program: Program) -> bool:
    """Whether the answer is typed in, and not computed."""
    return program.kind == "variable" and all(map(_assigns_literal, program.focused.statements))


def _assigns_afresh(statement: Statement, name: str) -> bool:
    """A loop may give the name a new value, and then use that."""

    def mentions(node: ast.AST, use: type[ast.expr_context]) -> bool:
        return any(isinstance(each, ast.Name) and each.id == name and type(each.ctx) is use for each in ast.walk(node))

    assignments = (each for each in ast.walk(statement.node) if isinstance(each, ast.Assign)) if statement.node else ()
    return any(mentions(each, ast.Store) and not mentions(each, ast.Load) for each in assignments)


def _assigns_literal(statement: Statement) -> bool:
    node = statement.node
    parts = ast.walk(node.value) if isinstance(node, ast.Assign) and statement.names.replaces else [node]
    literal = ast.Constant | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.UnaryOp | ast.unaryop | ast.expr_context
    return all(isinstance(part, literal) for part in parts)


def _without_tools(statements: list[Statement]) -> list[Statement]:
    """Leaves out the notebook's first cell, and its calls of `check` and `hint`."""
    tools = {"check", "go_to", "hint"}.difference(
        *(each.names.binds for each in statements if each.names.has_definition)
    )
    rest = [
        each
        for each in statements
        if not (isinstance(each.node, ast.Expr) and getattr(getattr(each.node.value, "func", None), "id", "") in tools)
        and "grader" not in each.names.imports.values()
    ]
    setup = {each for each in rest if len(each.text) < len(NOTEBOOK_SETUP) and gist(each) in _setup_statements()}
    read = {name for each in rest if each not in setup for name in each.names.reads | each.names.reads_when_called}
    return [each for each in rest if each not in setup or not read.isdisjoint(each.names.imports)]


@cache
def _setup_statements() -> set[str]:
    return set(map(gist, split_statements(Source.from_text("setup.py", NOTEBOOK_SETUP))))
