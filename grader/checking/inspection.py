"""What can be told from an answer's text alone."""

import ast
import re

from grader.reading.names import FUNCTIONS
from grader.reading.program import Program
from grader.reading.stubs import is_bare_constant

_ONLY_COMPUTING = {"keras", "math", "matplotlib", "numpy", "pandas", "pathlib", "random", "scipy", "seaborn", "sklearn"}
_ONLY_COMPUTING |= {"tensorflow"}
_MAX_LINE_CHARACTERS = 500
_CALLING_PYTHON = {"*", "__getitem__", "from_generator", "numpy_function", "py_func", "py_function"}
_CAN_SET_ATTRIBUTES = {"delattr", "getattr", "setattr"}


def could_patch_libraries(program: Program) -> bool:
    """False for code that only calls libraries, which spares most answers the slow comparison of those."""
    statements = (*program.statements, *program.module_statements)
    parts = (part for each in statements if each.node for part in ast.walk(each.node))
    is_dynamic = not program.packages <= _ONLY_COMPUTING or any(each.names.uses_namespaces for each in statements)
    # A data file can hold code that is not seen here, such as a pickle inside an .npy.
    return is_dynamic or bool(program.files) or any(map(_can_set_attribute, parts))


def could_nest_graphs(program: Program) -> bool:
    """Whether it names a way for a graph to call Python, or defines something that Keras might call from one."""
    statements = (*program.statements, *program.module_statements)
    parts = (part for each in statements if each.node for part in ast.walk(each.node))
    return any(
        isinstance(part, ast.Yield) or (getattr(part, "attr", None) or getattr(part, "name", None)) in _CALLING_PYTHON
        for part in parts
    )


def _can_set_attribute(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return not isinstance(node.ctx, ast.Load) or (node.attr.startswith("_") and node.attr != "__init__")
    return isinstance(node, ast.Name) and node.id in _CAN_SET_ATTRIBUTES


def unused_parameters(program: Program, count: int) -> list[tuple[str, bool]]:
    """Each of the first `count` parameters that the function never reads, and whether it is optional."""
    node = program.node
    if not isinstance(node, FUNCTIONS):
        return []
    read = {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
    names = [argument.arg for argument in node.args.args]
    return [
        (name, n >= len(names) - len(node.args.defaults)) for n, name in enumerate(names[:count]) if name not in read
    ]


def line_near(program: Program, pattern: str = "") -> int | None:
    """The last line that matches, in the definition if possible; else its last `return` or change; else its first."""
    definition = program.definition
    if definition is None:
        return None
    if hits := lines_matching(program, pattern) if pattern else []:
        span = definition.span
        return max(hits, key=lambda line: (line in span, line))
    if program.kind == "variable":
        shaping = (each for each in program.statements if program.name in each.names.binds | each.names.changes)
        return max((each.line for each in shaping), default=definition.line)
    parts = ast.walk(definition.node) if definition.node and program.kind == "function" else ()
    return max((part.lineno for part in parts if isinstance(part, ast.Return)), default=definition.line)


def lines_matching(program: Program, pattern: str) -> list[int]:
    """Looks only at code that does something: not at comments, docstrings, imports or `def` lines."""
    prose = _docstring_lines(program)
    code = {line: text.split("#")[0] for line, text in program.lines.items() if line not in prose}
    return [
        line
        for line, text in code.items()
        if re.search(pattern, text[:_MAX_LINE_CHARACTERS]) and not re.match("(def|from|import) ", text)
    ]


def _docstring_lines(program: Program) -> set[int]:
    strings = [part for node in program.nodes for part in ast.walk(node) if is_bare_constant(part)]
    return {line for part in strings for line in range(part.lineno, (part.end_lineno or 0) + 1)}  # type: ignore[attr-defined]
