"""Sorts the files of one download into attempts: by a system's naming if they follow one, else by their folders."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime

from dateutil.tz import gettz

from grader.classroom.intake.deliveries import Delivery, Skipped, is_document, is_named_after, may_hold_work, stem
from grader.classroom.intake.files import MAX_INNER_ZIP_BYTES, File, Refused, files_in_zip
from grader.classroom.intake.systems import Claims, recognise
from grader.classroom.intake.times import parse_time
from grader.reading.handed_in import is_data
from grader.reading.submission import HandIn

Found = Iterator[Delivery | Skipped]
TIMESTAMP = "timestamp.txt"
_MAX_WRAPPERS = 4
_NBGRADER_PARTS = {"autograded", "feedback", "release", "source", "submitted"}
_HELPER_NAME = re.compile(r"(my_?)?(helpers?|utils?|utilities|tools|common|config|constants)(_\w+)?\.py", re.I)


def sort_download(files: list[File], name: str, assignment: str, opened: ExitStack, *, is_zip: bool) -> Found:
    """`name` is that of the folder or the zip."""
    inner, inner_name = files, name
    beside: list[File] = []
    for _ in range(_MAX_WRAPPERS):
        if (found := _by_convention(inner, inner_name, assignment)) is not None:
            yield from (_stray(file) for file in beside)
            yield from found
            return
        work = [file for file in inner if len(file.parts) > 1 or may_hold_work(file)]
        if not work or len({file.parts[0] for file in work}) > 1:
            break
        beside += [file for file in inner if file.parts[0] != work[0].parts[0]]
        inner_name, inner = _unwrapped(work, opened, is_zip)
    if is_zip and _is_class_folder(files, assignment):
        name, files = files[0].parts[0], [file.moved(*file.parts[1:]) for file in files]
    yield from by_own_names(files, name, assignment, is_zip=is_zip)


def sort_loose_files(files: list[tuple[str, File]], assignment: str) -> Found:
    """Files that were named one by one, each with the name of its folder."""
    claims = recognise([file for _, file in files], assignment) or {}
    named = [file for index, (_, file) in enumerate(files) if index in claims]
    yield from _by_claims(named, dict(enumerate(claims[index] for index in sorted(claims))))
    for index, (folder, file) in enumerate(files):
        if index not in claims:
            yield from by_own_names([file], folder, assignment)


def _unwrapped(files: list[File], opened: ExitStack, is_packed: bool) -> tuple[str, list[File]]:
    """The contents of the one folder or zip that a download may be wrapped in."""
    first = files[0]
    if len(first.parts) > 1:
        return first.parts[0], [file.moved(*file.parts[1:]) for file in files if len(file.parts) > 1]
    if first.is_zip and not first.problem and (not is_packed or first.size < MAX_INNER_ZIP_BYTES):
        with suppress(Refused):
            return stem(first.name), files_in_zip(first, opened)
    return "", []


def _is_class_folder(files: list[File], assignment: str) -> bool:
    """Zipping a folder puts that folder at the top. It is one student's if their own files are right in it."""
    if len({file.parts[0] for file in files}) != 1 or any(len(file.parts) == 1 for file in files):
        return False
    inside = [file.moved(*file.parts[1:]) for file in files]
    entries = {file.parts[0] for file in inside if len(file.parts) > 1 or may_hold_work(file)}
    named = any(len(file.parts) == 1 and is_named_after(assignment, file) for file in inside)
    return len(entries) > 1 and not named and not _is_handout(inside)


def _is_handout(files: list[File]) -> bool:
    return any(file.parts == ("course.toml",) for file in files) and any(
        file.parts[0] == "assignments" and file.name == "assignment.toml" for file in files
    )


def _by_convention(files: list[File], name: str, assignment: str) -> Found | None:
    if claims := recognise(files, assignment):
        return _by_claims(files, claims)
    submitted = [file.moved(*file.parts[1:]) for file in files if file.parts[0] == "submitted" and file.parts[1:]]
    # A student may be named so too, and must not make the others vanish.
    others = {file.parts[0] for file in files if len(file.parts) > 1 or may_hold_work(file)} - _NBGRADER_PARTS
    is_course = not others or any(file.parts == ("nbgrader_config.py",) for file in files)
    if is_course and _is_nbgrader(submitted, "submitted", assignment):
        return by_nbgrader(submitted, assignment)
    if _is_nbgrader(files, name, assignment):
        return by_nbgrader(files, assignment)
    if name.endswith("-submissions") and any(len(file.parts) > 1 for file in files):
        slug = name.removesuffix("submissions")
        renamed = [file.moved(file.parts[0].removeprefix(slug), *file.parts[1:]) for file in files]
        return by_own_names(renamed, name, assignment)
    return None


def _by_claims(files: list[File], claims: Claims) -> Found:
    attempts: dict[tuple[str, str, str, datetime | None], Delivery] = {}
    for index, file in enumerate(files):
        if index not in claims:
            reason = file.problem or "it is not named like the download's other files, so its student is unknown"
            yield Skipped(file.where, reason, is_work=may_hold_work(file))
        for student, hand_in, own in claims.get(index, ()):
            key = student, hand_in.key, hand_in.name, hand_in.at
            attempt = attempts.setdefault(key, Delivery(student, _top_of(file), [], hand_in))
            attempt.files.append(own)
            attempt.hand_in = max(attempt.hand_in, hand_in, key=lambda each: each.attempt)
    yield from attempts.values()


def _is_nbgrader(files: list[File], name: str, assignment: str) -> bool:
    inside = [file for file in files if len(file.parts) > 2 and file.parts[1] == assignment]
    stamped = {file.parts[0] for file in files if file.parts[2:] == (TIMESTAMP,)}
    return bool(inside) and (name == "submitted" or 2 * len(stamped) > len({file.parts[0] for file in files}))


def by_nbgrader(files: list[File], assignment: str) -> Found:
    folders: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if len(file.parts) == 1:
            yield Skipped(file.where, file.problem or "it is in no student's folder", is_work=may_hold_work(file))
        else:
            folders[file.parts[0]].append(file)
    for student, own in folders.items():
        if inside := [
            file for file in own if len(file.parts) > 2 and file.parts[1].casefold() == assignment.casefold()
        ]:
            yield collected(student, [file.moved(*file.parts[2:]) for file in inside])
        elif loose := [file.moved(file.name) for file in own if len(file.parts) == 2]:
            yield Delivery(student, _top_of(own[0]), loose)
        else:
            yield Skipped(_top_of(own[0]), f"it has no folder named {assignment}", student=student)


def collected(student: str, files: list[File]) -> Delivery | Skipped:
    """The files of one folder that nbgrader has collected."""
    at = None
    for file in (file for file in files if file.parts == (TIMESTAMP,) and not file.problem):
        try:
            at = stamped_time(file.read(10**6))
        except (Refused, ValueError) as error:
            return Skipped(file.where, f"the time {error}", is_work=True, student=student)
    where = _top_of(files[0]).removesuffix(f"/{files[0].parts[0]}")
    return Delivery(student, where, files, HandIn(at=at))


def stamped_time(content: bytes) -> datetime | None:
    """As nbgrader reads it: without a zone, or with an abbreviation that is not known, it is in UTC."""
    if not (text := content.decode("utf-8-sig", errors="replace").strip()[:100]):
        return None
    abbreviation = re.search(r" ([A-Z]{3,5})$", text)
    time = parse_time(text[: abbreviation.start()] if abbreviation else text)
    zone = time.tzinfo or (abbreviation and gettz(abbreviation[1])) or UTC
    return time.replace(tzinfo=zone).astimezone(UTC)


def by_own_names(files: list[File], name: str, assignment: str, *, is_zip: bool = False) -> Found:
    """Each folder, file or zip is a student. A file named after the assignment stands for the folder it is in."""
    if _is_handout(files):
        yield Delivery(name, _top_of(files[0]).rpartition("/")[0], files)
        return
    named = [
        file for file in files if len(file.parts) == 1 and may_hold_work(file) and is_named_after(assignment, file)
    ]
    folders: dict[str, list[File]] = defaultdict(list)
    helpers = [file for file in files if named and _is_helper(file, named)]
    data = _data_of_one_student(files, helpers) if named or is_zip else []
    taken = set(map(id, data))
    for file in (file for file in files if id(file) not in taken):
        if len(file.parts) > 1:
            folders[file.parts[0]].append(file)
        elif is_document(file.name) and not (file.problem or named or is_named_after(assignment, file)):
            yield Delivery(stem(file.name), file.where, [file])
        elif file.problem or not may_hold_work(file):
            yield _stray(file)
        elif file in named and name:
            yield Delivery(name, file.where, [file, *helpers, *data])
        elif file not in helpers:
            yield Delivery(stem(file.name), file.where, [file, *data])
    for student, own in folders.items():
        yield Delivery(student, _top_of(own[0]), [file.moved(*file.parts[1:]) for file in own])


def _data_of_one_student(files: list[File], helpers: list[File]) -> list[File]:
    """Data files belong to a loose file of work only where there is nobody else whose they could be."""
    work = [file for file in files if may_hold_work(file) and file not in helpers]
    is_alone = len({stem(file.name) for file in work}) == 1 and all(len(file.parts) == 1 for file in work)
    return [file for file in files if is_data(file.name) and not file.problem] if is_alone else []


def _is_helper(file: File, named: list[File]) -> bool:
    """A loose file is another student's, unless it has a name such as utils.py."""
    return len(file.parts) == 1 and file not in named and bool(_HELPER_NAME.fullmatch(file.name))


def _stray(file: File) -> Skipped:
    return Skipped(file.where, file.problem or "not a .py, .ipynb or .zip file")


def _top_of(file: File) -> str:
    """Where the first part of its path is."""
    return file.where.rsplit("/", len([part for part in file.parts if part]) - 1)[0]
