"""Adds to a program what it needs from the learner's other files."""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.course import Assignment
from grader.reading.beside import with_files_in
from grader.reading.cells import written_modules
from grader.reading.file_names import named_by
from grader.reading.libraries import is_library
from grader.reading.program import Program
from grader.reading.slicing import Slicer
from grader.reading.source import Source, Unreadable, read_source
from grader.reading.statements import Statement
from grader.reading.top_level import TopLevel

Slice = Callable[[Slicer, Iterable[tuple[str, int]]], set[int]]
_MAX_ROUNDS = 6


class Modules:
    def __init__(self, source: Source) -> None:
        texts = source.modules | written_modules(source)
        self._texts = {key: text for key, text in texts.items() if not is_library(key)}
        self.packages = {key.partition(".")[0] for key in self._texts}
        self._slicers: dict[str, Slicer] = {}
        self._data = source.files

    def complete(self, program: Program, cut: Slice | None) -> Program:
        """A module is `cut` down as the main file is, to whatever the code that imports it names; or left whole.

        Likewise a cut program gets the data files that it names, so that equal answers stay equal; a whole one, all.
        """
        needed: dict[str, tuple[Statement, ...]] = {}
        for _ in range(_MAX_ROUNDS if cut and self._texts else 0):
            parts = {"": program.statements} | needed
            words = {program.name} | {word for part in parts.values() for word in _words(part)}
            before, needed = needed, {key: self._part(key, words, cut) for key in sorted(self._imported_by(parts))}
            if needed == before:
                break
        else:
            needed = self._whole(program) if self._texts else {}
        files = tuple((f"{key.replace('.', '/')}.py", Program(key, part).text) for key, part in needed.items())
        program = replace(program, modules=files)
        paths = named_by(program, self._data) if cut else self._data
        return replace(program, files=tuple((path, self._data[path]) for path in paths))

    def _whole(self, program: Program) -> dict[str, tuple[Statement, ...]]:
        whole: dict[str, tuple[Statement, ...]] = {}
        latest = {"": program.statements}
        while keys := [key for key in self._imported_by(latest) if key not in whole]:
            whole |= (latest := {key: self._part(key, set(), None) for key in keys})
        return dict(sorted(whole.items()))

    def _imported_by(self, parts: dict[str, tuple[Statement, ...]]) -> set[str]:
        names = {name for key, part in parts.items() for name in _imports(key, part)}
        return {key for name in names for key in (name, f"{name}.__init__") if key in self._texts}

    def _part(self, key: str, words: set[str], cut: Slice | None) -> tuple[Statement, ...]:
        if key not in self._slicers:
            statements = TopLevel.of(Source.from_text(f"{key}.py", self._texts[key])).counted
            self._slicers[key] = Slicer(statements, self.packages)
        slicer = self._slicers[key]
        if cut is None:
            return tuple(each for each in slicer.statements if each.node)
        return slicer.at(cut(slicer, [(name, len(slicer.statements)) for name in slicer.binders if name in words]))


def with_modules_in(folder: Path, source: Source, assignment: Assignment | None = None) -> Source:
    """For a learner's own work, where the modules and data files beside it are theirs too."""
    modules = {}
    for path in folder.glob("*.py"):
        if path.name != source.name:
            with suppress(OSError, Unreadable):
                modules[path.stem] = "\n".join(cell.text for cell in read_source(path).cells)
    return with_files_in(folder, replace(source, modules=modules), assignment)


def _words(statements: Iterable[Statement]) -> Iterator[str]:
    for part in (part for each in statements if each.node for part in ast.walk(each.node)):
        for field in ("id", "attr", "name", "value"):
            if isinstance(word := getattr(part, field, None), str) and word.isidentifier():
                yield word


def _imports(importer: str, statements: Iterable[Statement]) -> Iterator[str]:
    """Every module that the import statements could load, packages included."""
    for part in (part for each in statements if each.node and each.names.imports for part in ast.walk(each.node)):
        if isinstance(part, ast.Import):
            paths = [alias.name.split(".") for alias in part.names]
        elif isinstance(part, ast.ImportFrom):
            base = importer.split(".")[: -part.level] if part.level else []
            paths = [[*base, *filter(None, (part.module or "").split(".")), alias.name] for alias in part.names]
        else:
            continue
        yield from (".".join(path[:length]) for path in paths for length in range(1, len(path) + 1))
