"""A file's top-level statements, with those set apart that an import of the file would not run."""

import ast
from contextlib import suppress
from dataclasses import dataclass

from grader.reading.names import Names
from grader.reading.source import Source
from grader.reading.statements import Statement, spare_statements, split_statements


@dataclass(frozen=True)
class TopLevel:
    # A main guard's body and a text cell count only where they give a name that nothing else does.
    counted: list[Statement]
    # With all of the main guard's body, as when the file is run.
    whole: list[Statement]
    guards: list[Statement]

    @classmethod
    def of(cls, source: Source) -> "TopLevel":
        statements, guards, guarded = [], [], []
        for statement in split_statements(source):
            if isinstance(statement.node, ast.If) and _is_main_guard(statement.node):
                guards.append(statement)
                for node in statement.node.body:
                    with suppress(RecursionError, ValueError):
                        guarded.append(Statement(node.lineno, ast.unparse(node), node))
            else:
                statements.append(statement)
        spare = [*guarded, *spare_statements(source)]
        bound = {name for statement in statements for name in statement.names.binds} if spare else set()
        own = {name for statement in spare for name in statement.names.binds} - bound
        givers = [each for each in spare if _gives_only(each.names, own, bound)]
        return cls(
            sorted(statements + givers, key=_place), sorted([*statements, *{*givers, *guarded}], key=_place), guards
        )


def _place(statement: Statement) -> tuple[int, int]:
    return statement.line, statement.node.col_offset if statement.node else 0


def _gives_only(names: Names, own: set[str], bound: set[str]) -> bool:
    return not (names.binds | names.changes).isdisjoint(own) and (names.binds - names.imports.keys()).isdisjoint(bound)


def _is_main_guard(node: ast.If) -> bool:
    if not isinstance(test := node.test, ast.Compare) or node.orelse:
        return False
    sides = {getattr(side, "id", None) or getattr(side, "value", None) for side in (test.left, *test.comparators)}
    return sides == {"__name__", "__main__"} and isinstance(test.ops[0], ast.Eq)
