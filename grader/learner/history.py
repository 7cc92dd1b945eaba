"""Rebuilds a live kernel's code from the cells that it has run. A kernel cannot be forked safely."""

import inspect
from types import CodeType
from typing import Any

from grader.reading.names import FUNCTIONS
from grader.reading.slicing import Slicer
from grader.reading.source import MAX_CODE_CHARACTERS, Source
from grader.reading.statements import Statement, split_statements


def live_source(cells: list[str], namespace: dict[str, Any], *, without_reruns: bool = False) -> Source:
    """`cells[n]` is what ran as `In [n]`. Definitions that never took effect, or have been deleted, are left out."""
    recent: list[tuple[int | None, str]] = []
    size = 0
    for number, text in reversed(list(enumerate(cells))):
        if (size := size + len(text) + 1) > MAX_CODE_CHARACTERS:
            break
        recent.insert(0, (number, text))
    source = Source.from_cells("this notebook", recent)
    statements = split_statements(source)
    # Jupyter runs nothing of a cell that has a syntax error.
    refused = {source.locate(statement.line)[0] for statement in statements if statement.error}
    dead = [each for each in statements if source.locate(each.line)[0] in refused]
    dead += _superseded([each for each in statements if each not in dead], namespace)
    dead += _run_again(source, [each for each in statements if each not in dead]) if without_reruns else []
    lines = {line for statement in dead for line in statement.span}
    for cell in source.cells:
        cell.lines[:] = ["" if number in lines else text for number, text in enumerate(cell.lines, cell.first_line)]
    return source


def _run_again(source: Source, statements: list[Statement]) -> list[Statement]:
    """The cells that have left nothing behind, since later ones have given all of their names new values."""
    slicer = Slicer(statements)
    ends = ((name, len(statements)) for name in slicer.binders)
    lasting = {source.locate(each.line)[0] for each in slicer.at(slicer.narrow(ends))}
    binding = {source.locate(each.line)[0] for each in statements if each.names.replaces}
    kept = {source.locate(each.line)[0] for each in statements if each.names.has_definition}
    return [each for each in statements if source.locate(each.line)[0] in binding - lasting - kept]


def _superseded(statements: list[Statement], namespace: dict[str, Any]) -> list[Statement]:
    """The definitions after the one that is in force, as when a line above them raised."""
    definitions: dict[str, list[Statement]] = {}
    for statement in statements:
        if isinstance(statement.node, FUNCTIONS):
            definitions.setdefault(statement.node.name, []).append(statement)
    dead = []
    for name, versions in definitions.items():
        live = getattr(inspect.unwrap(namespace[name]), "__code__", None) if name in namespace else None
        in_force = [index for index, each in enumerate(versions) if live and _essence(live) in _compiled(each)]
        dead += versions if name not in namespace else versions[in_force[-1] + 1 :] if in_force else []
    return dead


def _compiled(definition: Statement) -> list[Any]:
    """Compared as bytecode, because a function that was defined under `%%time` has no source."""
    try:
        constants = compile(definition.text, "", "exec", dont_inherit=True).co_consts
    except SyntaxError:
        return []
    return [_essence(constant) for constant in constants]


def _essence(code: Any) -> Any:
    if not isinstance(code, CodeType):
        return code
    return code.co_code, code.co_names, [_essence(constant) for constant in code.co_consts]
