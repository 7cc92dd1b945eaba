"""Turns the paths on the command line into one file for each student."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError

_SUFFIXES = (".py", ".ipynb")
_CLUTTER = ("__MACOSX", "__pycache__", "venv", "site-packages")


@dataclass(frozen=True)
class Submission:
    student: str
    path: Path


@dataclass(frozen=True)
class Skipped:
    """Something that was handed in and is not graded."""

    path: Path
    reason: str
    is_work: bool = False


def find_submissions(
    paths: list[Path], assignment: str, effort_in: Callable[[Path], int], answers: Path
) -> tuple[list[Submission], list[Skipped]]:
    """`effort_in` ranks a student's files, with 0 for one that holds no work. No link may lead into `answers`."""
    claims: dict[str, dict[Path, Submission]] = defaultdict(dict)
    skipped: list[Skipped] = []
    for path in paths:
        for found in _search(Path(os.path.normpath(path.absolute())), assignment):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif found.path.is_symlink() or _is_linked_into(answers, found.path):
                skipped.append(Skipped(found.path, "links are not followed"))
            elif not found.student.strip("."):
                skipped.append(Skipped(found.path, "its name cannot be a student's", is_work=True))
            else:
                student = unicodedata.normalize("NFC", os.fsencode(found.student).decode(errors="replace"))
                # Many file systems cannot keep `Ada` and `ada` apart.
                claims[student.casefold()].setdefault(found.path.resolve(), Submission(student, found.path))
    submissions = []
    for _, by_path in sorted(claims.items()):
        chosen = rivals = list(by_path.values())
        if len(rivals) > 1:
            efforts = {rival: effort_in(rival.path) for rival in rivals}
            working = [rival for rival in rivals if efforts[rival] == max(efforts.values()) > 0]
            chosen = working or [max(rivals, key=lambda rival: _is_named(rival.path, assignment))]
        if len(chosen) == 1:
            submissions += chosen
        else:
            reason = f"{len(chosen)} files with answers claim the student {chosen[0].student!r}; keep only one"
            skipped += [Skipped(rival.path, reason, is_work=True) for rival in chosen]
    return submissions, skipped


def _search(path: Path, assignment: str) -> Iterator[Submission | Skipped]:
    if path.is_file():
        if path.suffix.lower() not in _SUFFIXES:
            raise UsageError(f"{path} is not a .py or .ipynb file. If it is an archive, unpack it first.")
        yield Submission(_student_of(path, assignment), path)
    elif not path.is_dir():
        raise UsageError(f"{path} does not exist.")
    else:
        for entry in _entries(path):
            if entry.is_symlink():
                yield Skipped(entry, "links are not followed")
            elif entry.is_dir():
                files = list(_code_files(entry))
                yield from (Submission(entry.name, file) for file in files)
                if not files:
                    yield Skipped(entry, "the folder holds no .py or .ipynb file")
            elif _is_code(entry):
                yield Submission(_student_of(entry, assignment), entry)
            else:
                yield Skipped(entry, "not a .py or .ipynb file")


def _is_linked_into(folder: Path, path: Path) -> bool:
    """A shell pattern such as class/*/lab.py follows a student's link before we can see it."""
    return path.resolve().is_relative_to(folder) and not any(
        each.resolve() == folder.parent for each in path.parents[1:]
    )


def _student_of(file: Path, assignment: str) -> str:
    return file.parent.name if _is_named(file, assignment) and file.parent.name else file.stem


def _is_named(file: Path, assignment: str) -> bool:
    return file.stem.casefold() == assignment.casefold()


def _is_code(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file()


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(".") and entry.name not in _CLUTTER)


def _code_files(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        # A link could point at the solutions, and we would read them on the student's behalf.
        if entry.is_symlink():
            continue
        if entry.is_dir():
            yield from _code_files(entry)
        elif _is_code(entry):
            yield entry
