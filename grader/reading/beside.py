"""Finds the data files beside a learner's own file, so that self-check sees what grading would."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from grader.course import Assignment, Course
from grader.reading.handed_in import Offered, Released, is_data, with_files
from grader.reading.source import Source, Unreadable

# A notebook may be run in a home folder, which is too large to search at each check.
_MAX_ENTRIES = 5000
_CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "site-packages", "venv", "Thumbs.db", "desktop.ini")


def with_files_in(folder: Path, source: Source, assignment: Assignment | None) -> Source:
    """Without an `assignment`, that is the one whose folder this is."""
    folder = folder.resolve()
    assignment = assignment or _assignment_in(folder)
    offered = []
    for path in _data_files_in(folder, assignment.data if assignment else None):
        with suppress(OSError):
            offered.append(Offered(path.relative_to(folder).as_posix(), path.stat().st_size, partial(_read, path)))
    return with_files(source, offered, Released(assignment, folder)) if offered else source


def _data_files_in(folder: Path, course_data: Path | None) -> list[Path]:
    """The nearest first. As in a submission, links are not followed."""
    entries = islice(_entries(folder, course_data), _MAX_ENTRIES)
    return [Path(each.path) for each in entries if is_data(each.name) and each.is_file(follow_symlinks=False)]


def is_clutter(name: str) -> bool:
    """Whether programs make a file or folder of this name, which is then nobody's work."""
    return name.startswith(".") or name in _CLUTTER


def _entries(top: Path, course_data: Path | None) -> Iterator[os.DirEntry[str]]:
    folders = [str(top)]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in (each for each in entries if not is_clutter(each.name) and Path(each) != course_data):
                yield entry
                if entry.is_dir(follow_symlinks=False) and not Path(entry.path, "course.toml").exists():
                    folders.append(entry.path)


def _assignment_in(folder: Path) -> Assignment | None:
    course = Course.around(folder)
    assignment = course and Assignment(course, folder.name)
    return assignment if assignment and assignment.folder == folder else None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from error
