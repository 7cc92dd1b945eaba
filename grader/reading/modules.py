"""Adds to a program what it needs from the learner's other files."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from grader.course import Course
from grader.reading.cells import written_modules
from grader.reading.program import Program
from grader.reading.slicing import Slicer
from grader.reading.source import Source, Unreadable, read_source

_MAX_MODULES = 100


class Modules:
    def __init__(self, source: Source) -> None:
        self._texts = source.modules | written_modules(source)
        self._slicers: dict[str, Slicer] = {}

    def complete(self, program: Program) -> Program:
        """A module is cut down as the main file is, to whatever the code that imports it names."""
        if not self._texts:
            return program
        needed: dict[str, Program] = {}
        while True:
            parts = {"": program} | needed
            mentioned = {program.name} | {word for part in parts.values() for word in _words(part.nodes)}
            names = {name for key, part in parts.items() for name in _imports(key, part.nodes)}
            keys = {
                key
                for name in names
                for key in (name, f"{name}.__init__")
                if key in self._texts and not is_library(key)
            }
            if len(keys) > _MAX_MODULES:
                raise Unreadable(f"An answer imports more than {_MAX_MODULES} of your own files.")
            now = {key: Program(key, self._slicer(key).statements_for(mentioned)) for key in sorted(keys)}
            if now == needed:
                files = tuple((f"{key.replace('.', '/')}.py", part.text) for key, part in needed.items())
                return replace(program, modules=files)
            needed = now

    def _slicer(self, key: str) -> Slicer:
        if key not in self._slicers:
            self._slicers[key] = Slicer(Source.from_text(f"{key}.py", self._texts[key]))
        return self._slicers[key]


def with_modules_in(folder: Path, source: Source) -> Source:
    """For a learner's own work, where the files beside it are theirs too."""
    modules = {}
    for path in folder.glob("*.py"):
        if path.name != source.name:
            with suppress(OSError, Unreadable):
                modules[path.stem] = "\n".join(cell.text for cell in read_source(path).cells)
    return replace(source, modules=modules)


def _words(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for part in (part for node in nodes for part in ast.walk(node)):
        for field in ("id", "attr", "name", "value"):
            if isinstance(word := getattr(part, field, None), str) and word.isidentifier():
                yield word


def _imports(importer: str, nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Every module that the import statements could load, packages included."""
    for part in (part for node in nodes for part in ast.walk(node)):
        if isinstance(part, ast.Import):
            paths = [alias.name.split(".") for alias in part.names]
        elif isinstance(part, ast.ImportFrom):
            base = importer.split(".")[: -part.level] if part.level else []
            paths = [[*base, *filter(None, (part.module or "").split(".")), alias.name] for alias in part.names]
        else:
            continue
        yield from (".".join(path[:length]) for path in paths for length in range(1, len(path) + 1))


@cache
def is_library(module: str) -> bool:
    """A library wins over a file of its name, so that a file cannot pass a library's work off as the learner's."""
    top, here = module.split(".")[0], Path.cwd()
    installed = [
        each
        for each in sys.path
        if each.endswith("-packages") or not (here == Path(each).absolute() or Course.around(Path(each)))
    ]
    found = PathFinder.find_spec(top, installed)
    return top in (*sys.stdlib_module_names, "grader", "submission") or bool(found and found.loader)
