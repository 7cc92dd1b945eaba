"""What a learner sees in place of the solution's code, and the faults for which a stub is refused."""

import ast
import builtins
import re
from collections.abc import Iterable

from grader.reading.cells import parse_quietly
from grader.reading.names import FUNCTIONS
from grader.reading.statements import Statement

_BUG = re.compile(r"( *)# stub:(?: (.*))?")


class BadStub(Exception):
    """`line` is the solution's."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def planted_bugs(lines: dict[int, str], statements: Iterable[Statement]) -> dict[int, list[str]]:
    """What each `# stub:` comment, and the line below it, are replaced by."""
    nodes = (part for each in statements if each.node for part in ast.walk(each.node) if isinstance(part, ast.stmt))
    long = {node.lineno for node in nodes if node.end_lineno != node.lineno}
    replaced: dict[int, list[str]] = {}
    for number, text in lines.items():
        if (bug := _BUG.fullmatch(text)) and number not in replaced:
            if number + 1 in long and _parses(bug[2] or ""):
                raise BadStub(
                    number,
                    "`# stub:` replaces one line, but the statement below it has several, so the rest of the answer "
                    "would be handed out. Put it above one line of the statement, or write that on one line.",
                )
            replaced |= {number: [], number + 1: [f"{bug[1]}{bug[2]}"] if bug[2] else []}
    return replaced


def body_of(function: ast.FunctionDef | ast.AsyncFunctionDef, lines: dict[int, str]) -> range:
    """The lines below its docstring, or below its signature."""
    has_docstring = ast.get_docstring(function) is not None
    first = function.body[has_docstring:][:1] or function.body
    if lines[first[0].lineno][: first[0].col_offset].strip():
        raise BadStub(first[0].lineno, f"start the body of `{function.name}` on a line of its own.")
    start = (function.body[0].end_lineno or 0) + 1 if has_docstring else first[0].lineno
    while not has_docstring and lines[start - 1].lstrip()[:1] in ("#", ""):
        start -= 1
    return range(start, (function.end_lineno or 0) + 1)


def filler(region: range, statements: Iterable[Statement]) -> list[str]:
    """What keeps the code valid where a region within a statement has gone."""
    parts = [part for each in statements if each.node for part in ast.walk(each.node) if isinstance(part, ast.stmt)]
    around = max(
        (each for each in parts if each.lineno < region.start <= (each.end_lineno or 0)),
        key=lambda each: each.lineno,
        default=None,
    )
    if not any(each.lineno in region for each in parts):
        return ["raise NotImplementedError"] * isinstance(around, FUNCTIONS)
    return ["pass" if isinstance(around, ast.ClassDef) else "raise NotImplementedError"]


def lost_names(stub: list[Statement], solution: list[Statement]) -> list[tuple[str, Statement]]:
    """Each name that the stub uses and that only the solution gives a value, with the first statement to use it."""
    bound = {name for each in stub for name in each.names.binds} | {*vars(builtins)}
    lost = {name for each in solution for name in each.names.binds} - bound
    used = ((name, each) for each in stub for name in sorted(each.names.reads | each.names.reads_when_called))
    return [(name, each) for name, each in used if name in lost]


def _parses(text: str) -> bool:
    try:
        parse_quietly(text.strip())
    except SyntaxError:
        return False
    return True
