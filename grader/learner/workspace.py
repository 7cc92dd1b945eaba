"""Finds the learner's course, exercises and files."""

from difflib import get_close_matches
from pathlib import Path

from grader.course import Assignment, Course
from grader.errors import UsageError
from grader.reading.modules import with_modules_in
from grader.reading.source import Unreadable, read_source
from grader.reading.stubs import read_handout
from grader.reading.work import Work, holds_work


def open_workspace(folder: Path | None) -> Course:
    """Never the copy inside the installed package: nobody works there."""
    if folder is None and Course.around(Path.cwd()) is None:
        raise UsageError("Run this in your course's folder. If you study alone, make one with `grader start FOLDER`.")
    return Course.open(folder)


def working_file(assignment: Assignment) -> tuple[Path, bool]:
    """The script or the notebook, whichever has been edited, and whether both have. Of two, the newer counts."""
    present = [path for path in assignment.stubs if path.is_file()]
    if not present:
        raise Unreadable(f"Neither {' nor '.join(path.name for path in assignment.stubs)} is in {assignment.folder}.")
    handout = read_handout(assignment)
    edited = [path for path in present if holds_work(path, assignment, handout)]
    return max(edited, key=lambda path: path.stat().st_mtime, default=present[0]), len(edited) > 1


def read_work(assignment: Assignment) -> Work:
    return own_work(working_file(assignment)[0], assignment)


def own_work(path: Path, assignment: Assignment) -> Work:
    return Work.of(with_modules_in(path.parent, read_source(path)), assignment)


def both_edited_note(checked: Path) -> str:
    return f"You have edited both the script and the notebook. Checked the newer one: {checked.name}"


def find_exercise(course: Course, wanted: str) -> tuple[Assignment, str]:
    """`wanted` is an exercise's name or, where two assignments share that, `assignment/exercise`."""
    places = [(assignment, name) for assignment in course.assignments([]) for name in assignment.exercises]
    found = [(assignment, name) for assignment, name in places if wanted in (name, f"{assignment.name}/{name}")]
    found = [place for place in found if place[0].folder == Path.cwd().resolve()] or found
    if len(found) > 1:
        raise UsageError(f"Which {wanted}? Write {' or '.join(f'{each.name}/{name}' for each, name in found)}.")
    if not found:
        close = get_close_matches(wanted, [name for _, name in places], n=1)
        raise UsageError(f"There is no exercise named {wanted!r}." + (f" Did you mean {close[0]}?" if close else ""))
    return found[0]
