"""Makes small wrong changes to a solution. A change that the hidden checks miss points at a gap in them."""

import ast
import copy
from collections.abc import Iterable, Iterator
from typing import Any

from grader.author.answers import Answer
from grader.reading.canonical import Canonical
from grader.reading.program import Program
from grader.reading.source import Source
from grader.reading.statements import Statement

_OPERATORS: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.FloorDiv: ast.Div},
    **{ast.Pow: ast.Mult, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.And: ast.Or, ast.Or: ast.And},
    **{ast.Lt: ast.Gt, ast.LtE: ast.Gt, ast.Gt: ast.Lt, ast.GtE: ast.Lt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
    **{ast.Is: ast.IsNot, ast.IsNot: ast.Is},
}
_OPPOSITES = [("max", "min"), ("maximum", "minimum"), ("argmax", "argmin"), ("nanargmax", "nanargmin")]
_OPPOSITES += [("mean", "sum"), ("reduce_mean", "reduce_sum"), ("ceil", "floor"), ("log", "log2"), ("std", "var")]
_FUNCTIONS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}
_NAMES = {
    "relu": ["linear"],
    "sigmoid": ["linear", "softmax", "tanh"],
    "softmax": ["linear", "sigmoid"],
    "linear": ["relu", "sigmoid"],
    "binary_crossentropy": ["categorical_crossentropy", "mse"],
    "categorical_crossentropy": ["sparse_categorical_crossentropy", "binary_crossentropy"],
    "sparse_categorical_crossentropy": ["categorical_crossentropy", "mse"],
    "mse": ["binary_crossentropy"],
    "mae": ["binary_crossentropy"],
    "val_loss": ["loss"],
    "loss": ["val_loss"],
}
# These change only how something looks.
_COSMETIC_KEYWORDS = {"alpha", "figsize", "fontsize", "linewidth", "s", "verbose"}


def mutants_of(solution: Program, statements: Iterable[Statement], source: Source) -> Iterator[Answer]:
    """Changes those `statements` of it. Each label names the line, the old code and the new."""
    for statement in statements:
        parts = list(ast.walk(statement.node)) if statement.node else []
        cosmetic = {
            part
            for node in parts
            if isinstance(node, ast.keyword) and node.arg in _COSMETIC_KEYWORDS
            for part in ast.walk(node)
        }
        negated = {node.operand for node in parts if _is_negative_number(node)}  # type: ignore[attr-defined]
        for node in sorted(set(parts) - cosmetic - negated, key=_position):
            for replacement in _replacements(node):
                # Copying with this entry in the memo puts the replacement where the node was.
                text = ast.unparse(copy.deepcopy(parts[0], {id(node): replacement}))
                (plain := solution.plain()).statements[solution.statements.index(statement)] = (
                    statement.line,
                    text,
                    "",
                    0,
                )
                cell, line = source.locate(_position(node)[0])
                place = f"cell {cell}, " * bool(cell) + f"line {line}"
                label = f"{solution.name}, {place}: {ast.unparse(node)} -> {ast.unparse(replacement)}"
                yield Answer(label, Canonical.of(plain.parsed()).program.parsed())


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and type(node.op) in _OPERATORS:
        yield _with(node, op=_OPERATORS[type(node.op)]())
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in _OPERATORS:
        yield _with(node, ops=[_OPERATORS[type(node.ops[0])](), *node.ops[1:]])
    elif isinstance(node, ast.UnaryOp):
        yield ast.Constant(0) if _is_negative_number(node) else node.operand
    elif isinstance(node, ast.Attribute) and node.attr in _FUNCTIONS:
        yield _with(node, attr=_FUNCTIONS[node.attr])
    elif isinstance(node, ast.Constant):
        yield from map(ast.Constant, _other_values(node.value))


def _other_values(value: object) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [0, 2] if value == 1 else [value + 1]
    if isinstance(value, float):
        return [float(f"{value * 1.5:g}") or 1.0]
    return _NAMES.get(value, []) if isinstance(value, str) else []


def _is_negative_number(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and isinstance(node.operand, ast.Constant)


def _position(node: ast.AST) -> tuple[int, ...]:
    return tuple(getattr(node, name, 0) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset"))


def _with(node: ast.AST, **changes: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(changes)
    return changed
