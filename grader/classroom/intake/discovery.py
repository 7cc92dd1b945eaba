"""Turns the paths on the command line into attempts. Their files stay readable until `opened` is closed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from grader.classroom.intake.deliveries import Delivery, Skipped, may_hold_work, stem
from grader.classroom.intake.files import File, Refused, file_at, files_in_folder, files_in_zip
from grader.classroom.intake.layouts import Found, sort_download, sort_loose_files
from grader.classroom.intake.systems import recognise
from grader.course import Assignment
from grader.errors import UsageError
from grader.reading.handed_in import is_data
from grader.results.names import student_of

# More zips than this, as from class/*.zip, are students' own.
_MOST_DOWNLOADS = 20


def find_deliveries(
    paths: list[Path], assignment: Assignment, out: Path, opened: ExitStack
) -> tuple[list[Delivery], list[Skipped]]:
    found = list(_search(paths, assignment, out.resolve(), opened))
    for each in found:
        if isinstance(each, Delivery) and Path(each.where).resolve().parent.parent == out.resolve() / "submitted":
            each.student, each.is_kept = student_of(each.student), True
    deliveries = {(each.student, os.path.realpath(each.where)): each for each in found if isinstance(each, Delivery)}
    return list(deliveries.values()), [each for each in found if isinstance(each, Skipped)]


def _search(paths: list[Path], assignment: Assignment, out: Path, opened: ExitStack) -> Found:
    loose: list[tuple[str, File]] = []
    zips = sum(path.suffix.lower() == ".zip" for path in paths)
    for path in dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in paths):
        if path.is_dir():
            # The output folder may lie among the submissions, and is none of them.
            files = list(
                files_in_folder(path, lambda folder: Path(folder).name != out.name or Path(folder).resolve() != out)
            )
            yield from sort_download(files, path.name, assignment.name, opened, is_zip=False)
        elif not path.exists():
            raise UsageError(f"{path} does not exist.")
        elif _is_linked_into(assignment.solution.parent, path):
            yield Skipped(file_at(path).where, "links are not followed")
        elif (
            path.suffix.lower() == ".zip"
            and zips <= _MOST_DOWNLOADS
            and not recognise([file_at(path)], assignment.name)
        ):
            yield from _search_zip(path, assignment.name, opened, is_alone=len(paths) == 1)
        elif may_hold_work(file_at(path)) or (is_data(path.name) and recognise([file_at(path)], assignment.name)):
            loose.append((path.parent.name, file_at(path)))
        elif len(paths) == 1 or path.suffix.lower() == ".csv":
            advice = (
                "Give a class list with --roster." if path.suffix.lower() == ".csv" else "Unpack any other archive."
            )
            raise UsageError(f"{path} is not a .py, .ipynb or .zip file. {advice}")
        else:
            yield Skipped(file_at(path).where, "not a .py, .ipynb or .zip file")
    yield from sort_loose_files(loose, assignment.name)


def _search_zip(path: Path, assignment: str, opened: ExitStack, is_alone: bool) -> Iterator[Delivery | Skipped]:
    archive = file_at(path.resolve() if is_alone else path)
    try:
        if archive.problem:
            raise Refused(archive.problem)
        files = files_in_zip(archive, opened)
    except Refused as refusal:
        yield Skipped(file_at(path).where, str(refusal), is_work=True)
        return
    code = [file for file in files if may_hold_work(file)]
    if not is_alone and len(code) == 1 and not recognise(files, assignment):
        yield Delivery(stem(archive.name), archive.where, files)
        return
    yield from sort_download(files, stem(file_at(path).name), assignment, opened, is_zip=True)


def _is_linked_into(folder: Path, path: Path) -> bool:
    """A shell pattern such as class/*/lab.py follows a student's link before we can see it."""
    return path.resolve().is_relative_to(folder) and not any(
        each.resolve() == folder.parent for each in path.parents[1:]
    )
