"""Which global names one top-level statement binds, reads and evidently changes."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeGuard

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CONSTANT_PARTS = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.expr_context)
_BROKEN_BINDING = re.compile(r"^(?: *(?:def|class) +(\w+)|(\w+) *=|(?:import|from) .{0,200} (\w+) *$)", re.I | re.M)
# These lists only choose which reading is tried first, so a name that they lack costs time and no point.
_LOOKING_METHODS = {"describe", "evaluate", "head", "index", "info", "plot", "predict", "save", "summary"}
_SETTING = re.compile(r"(?!.*seed)(set\w*|\w*(en|dis)able_\w+|register\w*|use|rc|update|run_functions_eagerly)$")
# Through these, code can read or change any name without spelling it.
_NAMESPACES = {"__builtins__", "__dict__", "__globals__", "__import__", "__main__", "builtins", "modules"}
_NAMESPACE_FUNCTIONS = {"eval", "exec", "globals", "locals", "vars"}


@dataclass(slots=True)
class Names:
    """Not to be changed, since statements share parts of it."""

    binds: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)  # bound for certain, so earlier values no longer matter
    reads: set[str] = field(default_factory=set)
    reads_when_called: set[str] = field(default_factory=set)
    binds_when_called: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    configures: set[str] = field(default_factory=set)  # changes that count even when the name is a library
    may_configure: set[str] = field(default_factory=set)  # also when called, or by handing the name to a function
    has_attributes: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)  # each name, or "*", to its package; in functions too
    uses_namespaces: bool = False
    has_definition: bool = False  # of a function or a class
    # It only gives a name to something that cannot change: a constant, or a function with no decorator.
    is_inert: bool = False


_NO_NAMES = Names()


def names_in_broken(text: str) -> Names:
    return _compact(Names(binds={"".join(groups) for groups in _BROKEN_BINDING.findall(text)}))


def names_in(node: ast.stmt, text: str) -> Names:
    names, has_scopes = Names(), False
    for part, at_once in _parts(node):
        if isinstance(part, _SCOPES):
            has_scopes = True
            names.has_definition |= isinstance(part, ast.stmt)
        _add_part(names, part, at_once)
    if has_scopes:
        try:
            _add_symbols(names, text)
        except (SyntaxError, RecursionError, MemoryError):
            # Parsed, but cannot be compiled. Running it raises the error that explains why.
            return Names(binds={getattr(node, "name", "")})
    names.uses_namespaces |= not _NAMESPACE_FUNCTIONS.isdisjoint(names.reads | names.reads_when_called)
    if isinstance(node, DEFINITIONS):
        names.replaces = {node.name}
    elif isinstance(node, ast.Assign):
        names.replaces = {part.id for target in node.targets for part in ast.walk(target) if _is_stored_name(part)}
    names.is_inert = _is_inert(node)
    return _compact(names)


def imported_packages(node: ast.AST) -> set[str]:
    return {package for part in ast.walk(node) for _, package in _imported_by(part) if package}


def root_name(node: ast.AST) -> str | None:
    """`a` in `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def _compact(names: Names) -> Names:
    """Most of the sets are empty, and a long file would need hundreds of megabytes for them."""
    for name in Names.__slots__:
        if not getattr(names, name):
            setattr(names, name, getattr(_NO_NAMES, name))
    return names


def _parts(node: ast.AST) -> Iterator[tuple[ast.AST, bool]]:
    """Each node, and whether it runs with the statement, as opposed to when a function is called."""
    pending = [(node, True)]
    while pending:
        yield (pair := pending.pop())
        part, at_once = pair
        if isinstance(part, ast.Name | ast.Constant):
            continue
        if at_once and isinstance(part, (*FUNCTIONS, ast.Lambda)):
            outside = {part.args, *getattr(part, "decorator_list", ())}
            pending += [(child, child in outside) for child in ast.iter_child_nodes(part)]
        else:
            pending += [(child, at_once) for child in ast.iter_child_nodes(part)]


def _add_part(names: Names, node: ast.AST, at_once: bool) -> None:
    changed = configured = None
    if isinstance(node, ast.Name):
        names.uses_namespaces |= node.id in _NAMESPACES
        if at_once:
            (names.reads if isinstance(node.ctx, ast.Load) else names.binds).add(node.id)
    elif isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            names.uses_namespaces |= node.attr in _NAMESPACES
            names.has_attributes.add(getattr(node.value, "id", ""))
        if not isinstance(node.ctx, ast.Load):
            changed = configured = root_name(node)
    elif isinstance(node, ast.AugAssign):
        changed = root_name(node.target)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        # A method called for no result is called for its effect.
        if isinstance(node.value.func, ast.Attribute) and node.value.func.attr not in _LOOKING_METHODS:
            changed = root_name(node.value)
    elif isinstance(node, ast.Call):
        called = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        given = {each.id for each in node.args if isinstance(each, ast.Name)}
        names.may_configure |= given
        if called in ("getattr", "hasattr", "setattr"):
            names.has_attributes |= given
        if _SETTING.match(called):
            configured = root_name(node.args[0] if called == "setattr" and node.args else node)
    elif isinstance(node, ast.Import | ast.ImportFrom):
        names.imports |= (imported := dict(_imported_by(node)))
        names.uses_namespaces |= not _NAMESPACES.isdisjoint(imported.values())
        names.binds.update(imported if at_once else ())
    elif at_once and isinstance(node, ast.ExceptHandler | ast.pattern):
        names.binds.update(filter(None, (getattr(node, "name", None), getattr(node, "rest", None))))
    if configured:
        names.may_configure.add(configured)
        names.configures.update([configured] * at_once)
    if changed and at_once:
        names.changes.add(changed)
        names.reads.add(changed)


def _imported_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, and its package. That of a relative import is empty."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name.partition(".")[0], alias.name.partition(".")[0]
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, "" if node.level else (node.module or "").partition(".")[0]


def _add_symbols(names: Names, text: str) -> None:
    """Where there are scopes, only the compiler knows which names are global."""
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(text, "", "exec")
    bound = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
    names.reads -= names.binds - bound
    names.binds = bound | (names.binds & {"*"})
    names.reads |= {each.get_name() for each in table.get_symbols() if each.is_referenced()}
    scopes = [(child, False) for child in table.get_children()]
    while scopes:
        scope, deferred = scopes.pop()
        is_class = isinstance(scope, symtable.Class)
        deferred |= not is_class and scope.get_name() not in ("listcomp", "setcomp", "dictcomp")
        for symbol in scope.get_symbols():
            # A class body falls back to the global for a name that it has not bound yet.
            if symbol.is_referenced() and (is_class or symbol.is_declared_global() or _is_implicit_global(symbol)):
                (names.reads_when_called if deferred else names.reads).add(symbol.get_name())
            if symbol.is_declared_global() and (symbol.is_assigned() or symbol.is_imported()):
                (names.binds_when_called if deferred else names.binds).add(symbol.get_name())
                names.reads_when_called.add(symbol.get_name())
        scopes += [(child, deferred) for child in scope.get_children()]


def _is_implicit_global(symbol: symtable.Symbol) -> bool:
    return symbol.is_global() and not (symbol.is_assigned() or symbol.is_parameter() or symbol.is_imported())


def _is_stored_name(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, FUNCTIONS):
        defaults = filter(None, (*node.args.defaults, *node.args.kw_defaults))
        return not node.decorator_list and all(map(_is_constant, defaults))
    if isinstance(node, ast.Assign):
        return all(map(_is_stored_name, node.targets)) and _is_constant(node.value)
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and _is_constant(node.value))


def _is_constant(node: ast.expr) -> bool:
    return all(isinstance(part, _CONSTANT_PARTS) for part in ast.walk(node))
