"""One exercise's share of a submission: its definition, and the statements that this depends on."""

import ast
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import msgspec

from grader.reading.cells import parse_quietly
from grader.reading.source import Source
from grader.reading.statements import Statement, split_statements

# "text" is a string that a person marks. "markdown" and "code" are cells that a person marks, and have no Python name.
Kind = Literal["function", "class", "variable", "text", "markdown", "code"]


@dataclass(frozen=True)
class Order:
    """Marks a program that is its file from the top down to the exercise, as a notebook runs it."""

    own: frozenset[Statement]  # the answer itself
    needed: frozenset[Statement]  # those, and what they evidently depend on
    cell_starts: frozenset[Statement]


class Loan(msgspec.Struct, frozen=True):
    """The reference's answer to an earlier exercise. It replaces the learner's after the statements at `places`."""

    names: tuple[str, ...]
    statements: tuple[str, ...]
    packages: tuple[str, ...]
    withheld: tuple[str, ...]  # other answers that those statements give, which are deleted again
    places: tuple[int, ...]


@dataclass(frozen=True)
class Program:
    name: str
    statements: tuple[Statement, ...] = ()
    definition: Statement | None = None
    # Globals that hold data, not code, and that the definition reads.
    data_globals: frozenset[str] = frozenset()
    # A definition whose name is close to this one, or an earlier definition of this name; and its line.
    lookalike: tuple[str, int] | None = None
    # The statements needed from the learner's other files: each file's path, and its text with the rest blanked.
    modules: tuple[tuple[str, str], ...] = ()
    written: str = ""  # the answer to a written question, as it was typed
    # It is tried in case it helps, so its top-level statements get only a short time.
    is_tentative: bool = field(default=False, compare=False)
    files: tuple[tuple[str, bytes], ...] = ()  # the learner's data files that it gets, each with its path
    kind: Kind = "function"
    order: Order | None = None
    is_untouched: bool = False  # it is a worksheet's variable or cell, as that was handed out
    loans: tuple[Loan, ...] = ()

    @property
    def node(self) -> ast.stmt | None:
        return self.definition.node if self.definition else None

    @property
    def nodes(self) -> list[ast.stmt]:
        return [statement.node for statement in self.statements if statement.node]

    @cached_property
    def packages(self) -> frozenset[str]:
        statements = (*self.statements, *self.module_statements)
        own = (package for each in statements for package in each.names.imports.values() if package)
        return frozenset({*own, *(package for loan in self.loans for package in loan.packages)})

    @cached_property
    def focused(self) -> "Program":
        """Without the statements that only happen to stand above the answer."""
        return self._with_only(self.order.needed) if self.order else self

    @cached_property
    def shown(self) -> "Program":
        """What a reader of the answer wants to see."""
        return self._with_only(self.order.own) if self.order else self

    def is_start_of(self, other: "Program") -> bool:
        return self.statements == other.statements[: len(self.statements)]

    @cached_property
    def module_statements(self) -> list[Statement]:
        return [each for path, text in self.modules for each in split_statements(Source.from_text(path, text))]

    @cached_property
    def lines(self) -> dict[int, str]:
        """The text by line number."""
        parts: dict[int, list[str]] = {}
        for statement in self.statements:
            for number, text in enumerate(statement.text.split("\n"), start=statement.line):
                parts.setdefault(number, []).append(text)
        return {number: "; ".join(texts) for number, texts in parts.items()}

    @property
    def text(self) -> str:
        """The statements at their own line numbers, with blank lines for everything left out."""
        lines = self.lines
        return "".join(lines.get(number, "") + "\n" for number in range(1, max(lines, default=0) + 1))

    def plain(self) -> "PlainProgram":
        statements = [(each.line, each.text, each.error, each.error_line) for each in self.statements]
        position = self.statements.index(self.definition) if self.definition else None
        rest = self.lookalike, self.modules, self.written, self.is_tentative, self.files, self.kind
        order = [self._places_of(part) for part in vars(self.order).values()] if self.order else []
        return PlainProgram(
            self.name, statements, position, sorted(self.data_globals), *rest, self.is_untouched, self.loans, order
        )

    def without(self, lines: Collection[int]) -> "Program":
        """Leaves out the statements that start at these lines, unless that is the definition."""
        kept = (each for each in self.statements if each.line not in lines or each is self.definition)
        return replace(self, statements=tuple(kept), is_tentative=self.is_tentative or bool(lines))

    def _with_only(self, kept: frozenset[Statement]) -> "Program":
        return replace(self, statements=tuple(each for each in self.statements if each in kept), order=None)

    def _places_of(self, wanted: frozenset[Statement]) -> list[int]:
        return [place for place, each in enumerate(self.statements) if each in wanted]

    # Syntax trees are slow to pickle, and deep ones overflow the pickler.
    def __reduce__(self) -> tuple[object, ...]:
        return PlainProgram.parsed, (self.plain(),)


class PlainProgram(msgspec.Struct, omit_defaults=True):
    """A program without its syntax trees."""

    name: str
    statements: list[tuple[int, str, str, int]]
    definition: int | None
    data_globals: list[str]
    lookalike: tuple[str, int] | None
    modules: tuple[tuple[str, str], ...]
    written: str = ""
    is_tentative: bool = False
    files: tuple[tuple[str, bytes], ...] = ()
    kind: Kind = "function"
    is_untouched: bool = False
    loans: tuple[Loan, ...] = ()
    order: list[list[int]] = []

    def parsed(self) -> Program:
        statements = tuple(
            Statement(line, text, None if error else _node_at(line, text), error, error_line)
            for line, text, error, error_line in self.statements
        )
        definition = None if self.definition is None else statements[self.definition]
        rest = self.lookalike, self.modules, self.written, self.is_tentative, self.files, self.kind
        order = Order(*(frozenset(statements[place] for place in part) for part in self.order)) if self.order else None
        data = frozenset(self.data_globals)
        return Program(self.name, statements, definition, data, *rest, order, self.is_untouched, self.loans)


def _node_at(line: int, text: str) -> ast.stmt:
    return ast.increment_lineno(parse_quietly(text).body[0], line - 1)
