"""One exercise's share of a submission: its definition, and the statements that this depends on."""

import ast
from dataclasses import dataclass

from grader.reading.names import imported_packages
from grader.reading.statements import Statement, parse_quietly


@dataclass(frozen=True)
class Program:
    name: str
    statements: tuple[Statement, ...] = ()
    definition: Statement | None = None
    # Globals that hold data, not code, and that the definition reads.
    data_globals: frozenset[str] = frozenset()
    # Where nothing defines the name: a definition whose name is close to it.
    lookalike: tuple[str, int] | None = None

    @property
    def node(self) -> ast.stmt | None:
        return self.definition.node if self.definition else None

    @property
    def nodes(self) -> list[ast.stmt]:
        return [statement.node for statement in self.statements if statement.node]

    @property
    def packages(self) -> set[str]:
        return {package for node in self.nodes for package in imported_packages(node)}

    @property
    def lines(self) -> dict[int, str]:
        """The text by line number."""
        lines: dict[int, str] = {}
        for statement in self.statements:
            for number, text in enumerate(statement.text.split("\n"), start=statement.line):
                lines[number] = f"{lines[number]}; {text}" if number in lines else text
        return lines

    @property
    def text(self) -> str:
        """The statements at their own line numbers, with blank lines for everything left out."""
        lines = self.lines
        return "".join(lines.get(number, "") + "\n" for number in range(1, max(lines, default=0) + 1))

    # Syntax trees are slow to pickle, and deep ones overflow the pickler.
    def __reduce__(self) -> tuple[object, ...]:
        plain = [(each.line, each.text, each.error, each.error_line) for each in self.statements]
        position = self.statements.index(self.definition) if self.definition else None
        return _rebuild, (self.name, plain, position, self.data_globals, self.lookalike)


def _rebuild(
    name: str,
    plain: list[tuple[int, str, str, int]],
    position: int | None,
    data_globals: frozenset[str],
    lookalike: tuple[str, int] | None,
) -> Program:
    statements = tuple(
        Statement(line, text, None if error else parse_quietly("\n" * (line - 1) + text).body[0], error, error_line)
        for line, text, error, error_line in plain
    )
    return Program(name, statements, None if position is None else statements[position], data_globals, lookalike)
