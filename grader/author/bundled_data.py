"""Copies the bundled data sets: into a handout whose checks need them, and into an assignment's data/ folder."""

import re
from pathlib import Path

from grader import datasets
from grader.course import Assignment
from grader.errors import UsageError
from grader.results.files import write_whole

_CIRCLES, _CIRCLE_POINTS = "circles", 1000
_CREDITS = "CREDITS.md"
_IMPORTS_ANY = re.compile(rb"\bgrader\.datasets\b|\bfrom grader import\b[\w\s,(]*\bdatasets\b")
_IMPORTS_HIDDEN = re.compile(rb"\bgrader\.datasets(\.| import (\([\w\s,]*|[\w ,]*))\bhidden\b")


def needed_by(handout: dict[str, bytes]) -> list[Path]:
    """The files of `grader.datasets` that a handout's code and lessons use."""
    texts = {name: text for name, text in handout.items() if name.endswith((".py", ".ipynb", ".md"))}
    if telling := [name for name, text in texts.items() if _IMPORTS_HIDDEN.search(text)]:
        raise UsageError(f"{telling[0]} uses grader.datasets.hidden, which no handout has. Use it in hidden checks.")
    if not any(map(_IMPORTS_ANY.search, texts.values())):
        return []
    words = {word.decode() for text in texts.values() if b"datasets" in text for word in re.findall(rb"\w+", text)}
    files = [file for name, file in datasets.FILES.items() if name in words]
    return [datasets.DATA / file for file in ("__init__.py", _CREDITS, *files)]


def files_of(names: list[str]) -> dict[str, bytes]:
    """The named sets as files for a data/ folder, with the credits that their licences ask for."""
    files = {}
    for name in names:
        if name == _CIRCLES:
            rows = (
                f"{x:.6f},{y:.6f},{label}\n" for (x, y), label in zip(*datasets.circles(_CIRCLE_POINTS), strict=True)
            )
            files[f"{name}.csv"] = "".join(["x,y,label\n", *rows]).encode()
        elif name in datasets.FILES:
            files |= {file: (datasets.DATA / file).read_bytes() for file in (datasets.FILES[name], _CREDITS)}
        else:
            raise UsageError(f"There is no data set {name!r}. There are: {', '.join([_CIRCLES, *datasets.FILES])}.")
    return files


def add_data(assignment: Assignment, files: dict[str, bytes]) -> None:
    """Writes the files into the assignment's data/ folder, unless that would replace one of the author's."""
    for name, content in files.items():
        if (path := assignment.data / name).exists() and path.read_bytes() != content:
            raise UsageError(f"{path} is already there, and differs. Move it away.")
    for name, content in files.items():
        write_whole(assignment.data / name, content)
