"""One exercise's share of a submission: its definition, and the statements that this depends on."""

import ast
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from grader.reading.cells import parse_quietly
from grader.reading.source import Source
from grader.reading.statements import Statement, split_statements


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

    @property
    def node(self) -> ast.stmt | None:
        return self.definition.node if self.definition else None

    @property
    def nodes(self) -> list[ast.stmt]:
        return [statement.node for statement in self.statements if statement.node]

    @cached_property
    def packages(self) -> frozenset[str]:
        statements = (*self.statements, *self.module_statements)
        return frozenset(package for each in statements for package in each.names.imports.values() if package)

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
        rest = self.lookalike, self.modules, self.written, self.is_tentative, self.files
        return PlainProgram(self.name, statements, position, sorted(self.data_globals), *rest)

    def without(self, lines: Collection[int]) -> "Program":
        """Leaves out the statements that start at these lines, unless that is the definition."""
        kept = (each for each in self.statements if each.line not in lines or each is self.definition)
        return replace(self, statements=tuple(kept), is_tentative=self.is_tentative or bool(lines))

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

    def parsed(self) -> Program:
        statements = tuple(
            Statement(line, text, None if error else _node_at(line, text), error, error_line)
            for line, text, error, error_line in self.statements
        )
        definition = None if self.definition is None else statements[self.definition]
        rest = self.lookalike, self.modules, self.written, self.is_tentative, self.files
        return Program(self.name, statements, definition, frozenset(self.data_globals), *rest)


def _node_at(line: int, text: str) -> ast.stmt:
    return ast.increment_lineno(parse_quietly(text).body[0], line - 1)
