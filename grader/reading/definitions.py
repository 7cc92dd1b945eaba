"""Which of the statements that bind an exercise's name is the answer."""

import ast
from collections.abc import Collection
from difflib import get_close_matches

from grader.reading.names import DEFINITIONS, FUNCTIONS
from grader.reading.slicing import Slicer
from grader.reading.statements import Statement
from grader.reading.stubs import is_placeholder

_MAX_SIMILAR_NAMES = 1000


def likely_definition(slicer: Slicer, name: str) -> int | None:
    """The last binding, less results stored over the function, as in `loss, accuracy = model.evaluate()`."""
    chosen, holds_result = None, False
    for index in slicer.binders.get(name, ()):
        statement = slicer.statements[index]
        is_answered = chosen is not None and _is_finished_function(slicer.statements[chosen])
        if is_answered and (is_result(statement, name) or (holds_result and name in statement.names.reads)):
            holds_result = True
        elif not isinstance(statement.node, ast.Delete):
            chosen, holds_result = index, False
    return chosen


def own_function_before(slicer: Slicer, name: str, definition: int) -> int | None:
    """The learner's own function, where `definition` only gives its name to something else, as an import does."""
    statement = slicer.statements[definition]
    own = {each for each in statement.names.reads if each in slicer.binders and each not in slicer.packages}
    if _defines_code(statement) or name in own or (own and isinstance(_value(statement), ast.Name)):
        return None
    earlier = [
        index for index in slicer.binders[name] if index < definition and _defines_code(slicer.statements[index])
    ]
    return earlier[-1] if earlier and _is_finished_function(slicer.statements[earlier[-1]]) else None


def results_over_functions(statements: list[Statement]) -> set[Statement]:
    """Those that use the name of one of the learner's functions again, for a result."""
    functions: set[str] = set()
    results = set()
    for statement in statements:
        if _is_finished_function(statement):
            functions |= statement.names.binds
        elif statement.node and any(is_result(statement, name) for name in statement.names.binds & functions):
            results.add(statement)
    return results


def find_lookalike(
    slicer: Slicer, name: str, definition: int | None, other_exercises: Collection[str]
) -> tuple[str, int] | None:
    """Where the answer may be, should the name be missing or its last definition be the stub."""
    if definition is not None:
        for earlier in (slicer.statements[index] for index in reversed(slicer.binders[name]) if index < definition):
            if _is_finished_function(earlier) and earlier.text != slicer.statements[definition].text:
                return name, earlier.line
    nodes = [each.node for each in slicer.statements if isinstance(each.node, DEFINITIONS)][:_MAX_SIMILAR_NAMES]
    functions = {
        node.name.lower(): (node.name, node.lineno) for node in nodes if node.name not in (name, *other_exercises)
    }
    return next((functions[close] for close in get_close_matches(name.lower(), functions, 1, 0.72)), None)


def holds_data(slicer: Slicer, name: str) -> bool:
    statements = [slicer.statements[index] for index in slicer.binders.get(name, ())]
    return bool(statements) and not any(_defines_code(each) or name in each.names.imports for each in statements)


def is_result(statement: Statement, name: str) -> bool:
    """Whether the statement stores a computed value under the name, as opposed to defining or wrapping a function."""
    if statement.node is None:
        return statement.text.startswith(name)
    if name in statement.names.imports or _defines_code(statement):
        return False
    value = _value(statement)
    if isinstance(value, ast.Call):
        return not any(getattr(each, "id", None) == name for each in value.args)
    return not isinstance(value, ast.Name)


def _value(statement: Statement) -> ast.expr | None:
    return getattr(statement.node, "value", None)


def _defines_code(statement: Statement) -> bool:
    return isinstance(_value(statement), ast.Lambda) or statement.names.has_definition


def _is_finished_function(statement: Statement) -> bool:
    if isinstance(statement.node, FUNCTIONS):
        return not all(map(is_placeholder, statement.node.body))
    return _defines_code(statement)
