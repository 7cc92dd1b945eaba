"""What can be told from an answer's text alone."""

import ast
import re
from collections.abc import Iterator

from grader.checking.verdict import Finding
from grader.reading.modules import is_library
from grader.reading.names import FUNCTIONS, called_name, root_name
from grader.reading.program import Program
from grader.reading.stubs import is_bare_constant

_NEVER_LOOKS_UP = {"debug", "info", "name_scope", "print", "title", "ValueError", "TypeError"}


def written_answer(program: Program) -> str:
    node = program.node
    texts = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)] if node else []
    return "\n".join(text.strip() for text in texts if isinstance(text, str)).strip()


def ready_made_use(program: Program, banned: tuple[str, ...]) -> Finding | None:
    """Finds a library's own version of a by-hand exercise: by attribute, by import or by a name passed as text."""
    in_modules = [part for node in program.module_nodes for part in ast.walk(node)]
    parts = [*(part for node in program.nodes for part in ast.walk(node)), *in_modules]
    own = {part.name for part in parts if isinstance(part, (*FUNCTIONS, ast.ClassDef))}
    own |= {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    own |= {part.arg for part in parts if isinstance(part, ast.arg)}
    own_attributes = {
        part.attr for part in parts if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
    }
    own_attributes |= {
        method.name
        for part in parts
        if isinstance(part, ast.ClassDef)
        for method in part.body
        if hasattr(method, "name")
    }
    imported = {(part.asname or part.name).split(".")[0] for part in parts if isinstance(part, ast.alias)}
    for name, part in _library_names(program, parts, own, own_attributes, imported):
        if name in banned:
            line = line_near(program) if part in in_modules else getattr(part, "lineno", None)
            return Finding(
                cause="ready-made",
                line=line,
                seen=f"Your code uses a library's `{name}`.",
                why="This exercise is to be done by hand, so that you see how the function works.",
                step="Write the formula yourself, from basic operations.",
            )
    return None


def _library_names(
    program: Program, parts: list[ast.AST], own: set[str], own_attributes: set[str], imported: set[str]
) -> Iterator[tuple[str, ast.AST]]:
    used = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
    final = program.node
    from_module = _OwnModules(program, parts)
    for part in parts:
        if from_module.covers(part):
            continue
        if isinstance(part, ast.Attribute) and (part.attr not in own_attributes or root_name(part) in imported):
            yield part.attr, part
        elif isinstance(part, ast.Name) and part.id not in own | imported:
            yield part.id, part
        elif isinstance(part, ast.ImportFrom):
            for alias in part.names:
                bound = alias.asname or alias.name
                is_answer = part is final if bound == program.name else bound in used
                if is_answer or bound in from_module.taken or (bound == "*" and final is None):
                    yield program.name if bound == "*" else alias.name, part
        elif isinstance(part, ast.Call) and called_name(part) not in _NEVER_LOOKS_UP:
            yield from ((each.arg, each) for each in part.keywords if each.arg and each.arg not in own)
            for argument in [*part.args, *(keyword.value for keyword in part.keywords if keyword.arg != "name")]:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    yield argument.value, argument


class _OwnModules:
    """What the learner takes from their own files is judged by the code there, whatever it is called."""

    def __init__(self, program: Program, parts: list[ast.AST]) -> None:
        paths = (file.removesuffix(".py").removesuffix("/__init__") for file, _ in program.modules)
        self._modules = {path.replace("/", ".") for path in paths}
        self._has_files = bool(program.modules)
        stars = (part for node in program.module_nodes for part in ast.walk(node) if isinstance(part, ast.ImportFrom))
        # With `from library import *` in one of them, any of its names could be the library's.
        if any(part.names[0].name == "*" and not self._is_own(part) for part in stars):
            self._modules = set()
        aliases = [each for part in parts if isinstance(part, ast.Import) for each in part.names]
        self._names = {each.asname or each.name for each in aliases if each.name in self._modules}
        self._names -= {each.asname or each.name for each in aliases if each.name not in self._modules}
        self._names -= {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        covered = [part for part in parts if self.covers(part)]
        self.taken = {part.attr for part in covered if isinstance(part, ast.Attribute)}
        names = {each.name for part in covered if isinstance(part, ast.ImportFrom) for each in part.names}
        self.taken |= {program.name if name == "*" else name for name in names}

    def covers(self, part: ast.AST) -> bool:
        if isinstance(part, ast.Attribute):
            return bool(self._names) and root_name(part) is not None and ast.unparse(part.value) in self._names
        # A file that was not handed in is missing, and no library's.
        return isinstance(part, ast.ImportFrom) and (self._is_own(part) or self._is_absent(part))

    def _is_absent(self, part: ast.ImportFrom) -> bool:
        return not (self._has_files or is_library(part.module or ""))

    def _is_own(self, part: ast.ImportFrom) -> bool:
        return part.module in self._modules or (part.level > 0 and bool(self._modules))


def unused_parameters(program: Program) -> list[tuple[str, bool]]:
    """Each parameter that the function never reads, and whether it is optional."""
    node = program.node
    if not isinstance(node, FUNCTIONS):
        return []
    read = {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
    names = [argument.arg for argument in node.args.args]
    return [(name, n >= len(names) - len(node.args.defaults)) for n, name in enumerate(names) if name not in read]


def line_near(program: Program, pattern: str = "") -> int | None:
    """The last line that matches, in the definition if possible; else its last `return`; else its first line."""
    definition = program.definition
    if definition is None:
        return None
    if hits := lines_matching(program, pattern) if pattern else []:
        return max(hits, key=lambda line: (line in definition.span, line))
    returns = (
        [part.lineno for part in ast.walk(definition.node) if isinstance(part, ast.Return)] if definition.node else []
    )
    return max(returns, default=definition.line)


def lines_matching(program: Program, pattern: str) -> list[int]:
    """Looks only at code that does something: not at comments, docstrings, imports or `def` lines."""
    prose = _docstring_lines(program)
    code = {line: text.split("#")[0] for line, text in program.lines.items() if line not in prose}
    return [
        line for line, text in code.items() if re.search(pattern, text) and not re.match("(def|from|import) ", text)
    ]


def _docstring_lines(program: Program) -> set[int]:
    strings = [part for node in program.nodes for part in ast.walk(node) if is_bare_constant(part)]
    return {line for part in strings for line in range(part.lineno, (part.end_lineno or 0) + 1)}  # type: ignore[attr-defined]
