"""Runs the learner's top-level statements, as a notebook would: one that raises does not stop the next."""

import __future__

import ast
import re
import sys
import types
from pathlib import Path
from typing import Any

from grader.running.child.handed_in import write_files
from grader.running.child.tracebacks import FILE_NAME, MODULE_NAME
from grader.running.messages import PROGRESS_FILE, Load, Step

_own_modules: set[str] = set()


class Loaded:
    """The learner's statements, run in a new namespace."""

    def __init__(self, request: Load, scratch: Path) -> None:
        self._name, self._path, self._flags = request.name, scratch / FILE_NAME, 0
        # `tf.function` reads the source from the file.
        self._path.write_text(request.text, encoding="utf-8")
        module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
        module.__file__, self.namespace = str(self._path), vars(module)
        _install_modules(request.modules, scratch / "modules")
        write_files(request.files, scratch)
        self.errors: list[tuple[str, BaseException]] = []
        with (scratch / PROGRESS_FILE).open("wb", buffering=0) as self._progress:
            errors = [self._run(step) for step in request.steps]
            for step, error in zip(request.steps, errors, strict=True):
                # A cell may stand above the one that it needs.
                is_early = isinstance(error, NameError) and error.name in self.namespace
                if (error := self._run(step) if is_early else error) is not None:
                    self.errors.append((step.text, error))

    @property
    def answer(self) -> Any:
        return self.namespace[self._name]

    def why_undefined(self, name: str | None) -> BaseException | None:
        """The error of the statement that should have defined the name, traced back to the first cause."""
        cause = None
        for text, error in reversed(self.errors):
            if name and re.search(rf"\b{re.escape(name)}\b|import \*", text):
                cause, name = error, error.name if isinstance(error, NameError) else None
        return cause

    def _run(self, step: Step) -> BaseException | None:
        kept = {self._name: self.answer} if step.spares_answer and self._name in self.namespace else {}
        try:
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
        return None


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
