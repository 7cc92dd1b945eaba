"""Tells which of the learner's data files a program names."""

import ast
import posixpath
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from grader.reading.program import Program

_MAX_NAME_CHARACTERS = 300


def named_by(program: Program, paths: Collection[str]) -> list[str]:
    """The paths that a string of the program names: whole, by their file or folder, or by a pattern such as *.csv."""
    if not paths:
        return []
    strings = {posixpath.normpath(text) for text in _strings(program) if 0 < len(text) <= _MAX_NAME_CHARACTERS}
    # The fixed end of f"{name}.csv" or "*.csv" stands for every file that ends so.
    endings = tuple(text.rpartition("*")[2] for text in strings if "*" in text or text.startswith((".", "_", "-")))
    endings = tuple(ending for ending in endings if "." in ending[:-1])
    return [path for path in paths if path.endswith(endings) or not strings.isdisjoint(_names_for(path))]


def _names_for(path: str) -> set[str]:
    pure = PurePosixPath(path)
    folders = [each.as_posix() for each in pure.parents[:-1]]
    return {path, pure.name, f"/{pure.name}", pure.stem, *folders, *(f"{folder}/*" for folder in folders)}


def _strings(program: Program) -> Iterator[str]:
    for statement in (*program.statements, *program.module_statements):
        for node in ast.walk(statement.node) if statement.node else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
