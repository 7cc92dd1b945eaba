"""Which global names one top-level statement binds, reads and changes."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.reading.statements import Statement

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BROKEN_BINDING = re.compile(r"^(?:\s*(?:def|class)\s+(\w+)|(\w+)\s*=|(?:import|from)\b.*\b(\w+)\s*$)", re.I | re.M)
_CHANGING_METHODS = {"adapt", "add", "append", "clear", "compile", "extend", "fit", "fit_transform", "insert"}
_CHANGING_METHODS |= {"pop", "popitem", "remove", "reverse", "setdefault", "sort", "update"}
_LOOKING_METHODS = {"describe", "evaluate", "head", "index", "info", "plot", "predict", "save", "summary"}
_SLOW_CALLS = {"fit", "get_file", "load_data", "predict", "read_csv"}
_CHANGES_FIRST_ARGUMENT = {"copyto", "fill_diagonal", "put", "setattr", "shuffle"}
_SETTING = re.compile(r"(?!.*seed)(set|seterr|set_\w+|\w*(en|dis)able_\w+|use|rc|update|run_functions_eagerly)$")
# Through these, a statement can change what any name means.
_NAMESPACES = {"builtins", "__builtins__", "globals", "locals", "modules", "vars"}
_KERAS_REGISTRY = {"get_custom_objects", "register_keras_serializable"}
_SHARES_SETTINGS_WITH = {"keras": "tensorflow", "seaborn": "matplotlib"}
ANYTHING = "*"
_MAX_KNOWN, _MAX_SHARED_CHARACTERS = 1000, 3000


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)  # bound for certain, so earlier values no longer matter
    reads: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    configures: set[str] = field(default_factory=set)  # changes that count even when the name is a library
    passes: set[tuple[str, str]] = field(default_factory=set)  # (function, name given to it)
    reads_when_called: set[str] = field(default_factory=set)
    changes_when_called: set[str] = field(default_factory=set)
    changes_arguments: bool = False
    setup: "Names | None" = None  # what a function does that neither loops nor trains, and may just make settings
    imports: dict[str, str] = field(default_factory=dict)  # bound name, or "*", to its package
    packages: set[str] = field(default_factory=set)  # imported at once or when called


_known: dict[tuple[str, bool], Names] = {}


def names_in(statement: Statement) -> Names:
    """Not to be changed: a class has most statements in common, so they are looked at once."""
    if len(statement.text) > _MAX_SHARED_CHARACTERS:
        return _names_in(statement)
    if (key := (statement.text, statement.node is None)) not in _known:
        if len(_known) >= _MAX_KNOWN:
            _known.clear()
        _known[key] = _names_in(statement)
    return _known[key]


def _names_in(statement: Statement) -> Names:
    node = statement.node
    if node is None:
        return Names(binds={"".join(groups) for groups in _BROKEN_BINDING.findall(statement.text)})
    names = Names(packages=imported_packages(node))
    try:
        with warnings.catch_warnings(action="ignore"):
            _add_symbols(names, symtable.symtable(statement.text, "", "exec"))
    except (SyntaxError, RecursionError, MemoryError):
        # Parsed, but cannot be compiled. Running it raises the error that explains why.
        return Names(binds={getattr(node, "name", "")})
    for part in _run_at_once(node):
        _add_effects(names, part)
    for decorator in getattr(node, "decorator_list", ()):
        names.changes |= {name for part in ast.walk(decorator) for name in _changed_from_afar(part)}
    if isinstance(node, FUNCTIONS) and not any(map(_may_take_long, ast.walk(node))):
        names.setup = Names()
        for part in ast.walk(node):
            names.setup.changes |= set(_changed_from_afar(part))
            names.setup.configures |= set(_configured_by(part))
    for function in (part for part in ast.walk(node) if isinstance(part, FUNCTIONS)):
        changed = {name for part in ast.walk(function) for name in _changed_by(part)}
        names.changes_when_called |= changed & {*names.reads_when_called, *map(item_of, names.reads_when_called)}
        names.changes_arguments |= bool(changed & {argument.arg for argument in function.args.args} - {"self"})
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        names.replaces = {node.name}
    elif isinstance(node, ast.Assign):
        parts = (part for target in node.targets for part in ast.walk(target))
        names.replaces = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return names


def imported_packages(node: ast.AST) -> set[str]:
    modules: list[str] = []
    for part in ast.walk(node):
        if isinstance(part, ast.Import):
            modules += [alias.name for alias in part.names]
        elif isinstance(part, ast.ImportFrom) and part.module and not part.level:
            modules.append(part.module)
    return {module.split(".")[0] for module in modules}


def settings_of(package: str) -> str:
    """A stand-in name for whatever has been set in a library."""
    return f"settings of {_SHARES_SETTINGS_WITH.get(package, package)}"


def item_of(name: str) -> str:
    """A stand-in name for whatever the collection holds."""
    return f"{name}[]"


def root_name(node: ast.AST) -> str | None:
    """`a` in `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def called_name(call: ast.Call) -> str:
    """`c` in `a.b.c()` or `c()`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _add_symbols(names: Names, table: symtable.SymbolTable) -> None:
    for symbol in table.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            names.binds.add(symbol.get_name())
        if symbol.is_referenced():
            names.reads.add(symbol.get_name())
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
                (names.changes_when_called if deferred else names.binds).add(symbol.get_name())
                names.reads_when_called.add(symbol.get_name())
        scopes += [(child, deferred) for child in scope.get_children()]


def _is_implicit_global(symbol: symtable.Symbol) -> bool:
    return symbol.is_global() and not (symbol.is_assigned() or symbol.is_parameter() or symbol.is_imported())


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (part := pending.pop())
        if not isinstance(part, (*FUNCTIONS, ast.Lambda)):
            pending += ast.iter_child_nodes(part)


def _add_effects(names: Names, node: ast.AST) -> None:
    changed = set(_changed_by(node))
    names.changes |= {*changed, *_changed_from_afar(node)}
    names.configures |= set(_configured_by(node))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        # From Python 3.12 on, the symbol table misses some reads inside comprehensions.
        names.reads.add(node.id)
    elif isinstance(node, ast.Call):
        if root := root_name(node.func):
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            names.passes |= {(root, name) for argument in given if (name := root_name(argument))}
    elif isinstance(node, ast.AugAssign):
        names.reads |= changed
    elif isinstance(node, ast.Import):
        for alias in node.names:
            names.imports[alias.asname or alias.name.split(".")[0]] = alias.name.split(".")[0]
    elif isinstance(node, ast.ImportFrom):
        names.imports |= {alias.asname or alias.name: (node.module or "").split(".")[0] for alias in node.names}


def _configured_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Attribute | ast.Subscript) or (
        isinstance(node, ast.Call) and called_name(node) == "setattr"
    ):
        yield from _changed_by(node)
    elif isinstance(node, ast.Call) and _SETTING.match(called_name(node)) and (root := root_name(node.func)):
        yield root


def _changed_from_afar(node: ast.AST) -> Iterator[str]:
    """Changes that no name in the statement shows."""
    written: list[ast.AST] = []
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        written = [node.value]
    elif isinstance(node, ast.Call):
        if called_name(node) in _KERAS_REGISTRY:
            yield settings_of("keras")
        if called_name(node) == "exec":
            yield ANYTHING
        if called_name(node) in ("setattr", "setdefault", "update"):
            written = [node.func, *node.args[:1]] if called_name(node) == "setattr" else [node.func]
    parts = (part for each in written for part in ast.walk(each))
    if any((getattr(part, "id", None) or getattr(part, "attr", None)) in _NAMESPACES for part in parts):
        yield ANYTHING


def _may_take_long(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While) or (isinstance(node, ast.Call) and called_name(node) in _SLOW_CALLS)


def _changed_by(node: ast.AST) -> Iterator[str]:
    targets: list[ast.AST] = []
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        targets = [node]
    elif isinstance(node, ast.AugAssign):
        targets = [node.target]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        # A method called for no result is called for its effect.
        if isinstance(node.value.func, ast.Attribute) and node.value.func.attr not in _LOOKING_METHODS:
            targets = [node.value.func]
    elif isinstance(node, ast.Call):
        targets = [keyword.value for keyword in node.keywords if keyword.arg == "out"]
        if isinstance(node.func, ast.Attribute) and node.func.attr in _CHANGING_METHODS:
            targets.append(node.func)
        if called_name(node) in _CHANGES_FIRST_ARGUMENT:
            targets += node.args[:1]
    for target in targets:
        if name := root_name(target):
            yield name
            if isinstance(getattr(target, "value", None), ast.Subscript):
                yield item_of(name)
