"""Tells an installed library from a file of the learner's."""

import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from grader.course import Course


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
