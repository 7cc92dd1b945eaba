"""Runs the learner's top-level statements, as a notebook would: one that raises does not stop the next."""

import __future__

import ast
import re
import sys
import types
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.running.child.handed_in import write_files
from grader.running.child.tracebacks import FILE_NAME, MODULE_NAME
from grader.running.messages import PROGRESS_FILE, Lent, Load, Step

_own_modules: set[str] = set()


class Loaded:
    """The learner's statements, run in a new namespace."""

    def __init__(self, request: Load, scratch: Path, lent: dict[str, Any]) -> None:
        self._scratch, self._path, self._flags, self._lent = scratch, scratch / FILE_NAME, 0, lent
        # `tf.function` reads the source from the file.
        self._path.write_text(request.text, encoding="utf-8")
        module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
        module.__file__, self.namespace = str(self._path), vars(module)
        # Jupyter has `display` ready.
        self.namespace.update(lent, display=lambda *values, **_: print(*values))
        _install_modules(request.modules, scratch / "modules")
        write_files(request.files, scratch)
        self.errors: list[tuple[Step, BaseException]] = []

    def run(self, steps: list[Step], answer: str) -> None:
        with (self._scratch / PROGRESS_FILE).open("wb", buffering=0) as self._progress:
            outcomes = [*self.errors, *((step, self._run(step, answer)) for step in steps)]
            self.errors = []
            for step, error in outcomes:
                # A cell may stand above the one that it needs.
                is_early = isinstance(error, NameError) and error.name in self.namespace
                if (error := self._run(step, answer) if is_early else error) is not None:
                    self.errors.append((step, error))

    def value_of(self, name: str) -> Any:
        if name not in self.namespace:
            raise self.why_undefined(name) or NameError(f"name {name!r} is not defined")
        return self.namespace[name]

    def why_undefined(self, name: str | None) -> BaseException | None:
        """The error of the statement that should have defined the name, traced back to the first cause."""
        cause = None
        for step, error in reversed(self.errors):
            if name and re.search(rf"\b{re.escape(name)}\b|import \*", step.text):
                cause, name = error, error.name if isinstance(error, NameError) else None
        return cause

    def _run(self, step: Step, answer: str) -> BaseException | None:
        kept = {answer: self.namespace[answer]} if step.spares_answer and answer in self.namespace else {}
        try:
            if step.starts_cell and (pyplot := sys.modules.get("matplotlib.pyplot")):
                pyplot.close("all")
            self._progress.seek(0)
            self._progress.write(step.line.to_bytes(8))
            tree = ast.increment_lineno(ast.parse(step.text), step.line - 1)
            code = compile(tree, self._path, "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self.namespace)
        except MemoryError:
            raise
        except BaseException as error:
            return error
        finally:
            self.namespace.update(kept)
            self._lend(step.lends)
        return None

    def _lend(self, names: tuple[str, ...]) -> None:
        for name in filter(self._lent.__contains__, names):
            modules = (vars(sys.modules[each]) for each in _own_modules if each in sys.modules)
            for namespace in (self.namespace, *(each for each in modules if name in each)):
                namespace[name] = self._lent[name]


def lent_values(loans: tuple[Lent, ...]) -> dict[str, Any]:
    """Runs the reference's code apart from the learner's, and leaves no text of it behind."""
    values: dict[str, Any] = {}
    for loan in loans:
        namespace: dict[str, Any] = {"__name__": "lent"}
        for text in loan.statements:
            with suppress(Exception):
                exec(compile(text, "<lent>", "exec", dont_inherit=True, optimize=2), namespace)
        values |= {name: namespace[name] for name in loan.names if name in namespace}
        for name in loan.withheld:
            namespace.pop(name, None)
    return values


def _install_modules(modules: tuple[tuple[str, str], ...], folder: Path) -> None:
    """Writes the learner's other files where an import finds them, and forgets those of an earlier load."""
    for name in _own_modules:
        sys.modules.pop(name, None)
    _own_modules.clear()
    for file, text in modules:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")
        parts = Path(file).with_suffix("").parts
        _own_modules.update(".".join(parts[:length]) for length in range(1, len(parts) + 1))
    if modules:
        sys.path.insert(0, str(folder))
        sys.path_importer_cache.pop(str(folder), None)
