"""Finds, among a student's files, the data files that go with the one to grade."""

import posixpath
from functools import partial

from grader.classroom.intake.files import File, Refused
from grader.reading.handed_in import Offered, is_data
from grader.reading.source import Unreadable

_NBGRADERS_OWN = (("timestamp.txt",), ("submission_secret.txt",))


def offered_with(main: File, files: list[File]) -> list[Offered]:
    """A zip stands for its contents, so that data.zip may be uploaded beside a notebook."""
    start, offered = _folder_of(main), []
    beside = {file.name for file in files if file.parts[:-1] == main.parts[:-1]}
    for file in files:
        if is_data(file.name) and not file.problem and file is not main and file.parts not in _NBGRADERS_OWN:
            # With the work in a zip of its own, a separate upload lies beside it.
            is_separate = len(file.parts) == 1 and file.name not in beside
            folder = "." if is_separate else posixpath.relpath(_folder_of(file), start)
            path, sent_as = (posixpath.normpath(f"{folder}/{name}") for name in (file.name, file.sent_as or file.name))
            offered.append(Offered(path, file.size, partial(_read, file), sent_as, file.attempt))
    return offered


def _folder_of(file: File) -> str:
    return "/" + "/".join(part for part in file.parts[:-1] if not part.lower().endswith(".zip"))


def _read(file: File) -> bytes:
    try:
        return file.read(file.size)
    except Refused as refusal:
        raise Unreadable(str(refusal)) from refusal
