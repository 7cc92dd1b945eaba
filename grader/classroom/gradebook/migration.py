"""Makes a history from an output folder in format 1, which kept only the present state."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from grader.classroom.gradebook import events
from grader.classroom.gradebook.archive import Archive, Texts, key_of
from grader.classroom.gradebook.course_folder.database import Snapshot
from grader.classroom.gradebook.course_folder.directory import CONFIG, Directory
from grader.classroom.gradebook.course_folder.submitted import SubmittedFolder
from grader.classroom.gradebook.events import Change, Event
from grader.classroom.gradebook.history import history_path, next_change
from grader.classroom.gradebook.scores import scored_from
from grader.classroom.intake.class_list import ClassList, Person
from grader.classroom.intake.deliveries import Skipped
from grader.classroom.intake.roster import Roster
from grader.classroom.intake.tables import Table
from grader.classroom.intake.worksheet import Worksheet, read_worksheet
from grader.errors import UsageError
from grader.results.files import new_zip
from grader.results.folder import Damaged, OutputFolder
from grader.results.result import ExerciseResult, Result

IMPORT = "taken over from format 1"
_OLD_FILES = ("setting.json", "policy.json", "worksheet.json")


class _Setting(msgspec.Struct):
    course: str = ""
    checks_digest: str = ""
    stubs: dict[str, str] = {}
    solutions: dict[str, str] = {}
    not_graded: list[Skipped] = []


class _Extension(msgspec.Struct):
    days: float = 0
    until: datetime | None = None


class _Policy(msgspec.Struct):
    zone: str = ""
    percent_per_day: float | None = None
    grace_minutes: float = 0
    max_percent: float = 100
    extensions: dict[str, _Extension] = {}


def history_from_format_1(
    folder: OutputFolder, assignment: str, directory: Directory, archive: Archive, snapshot: Snapshot
) -> list[Change]:
    """Writes nothing. The gradebook's marks, comments and due date follow, like any other edit made there."""
    if not (students := folder.students(assignment)) and not any(folder.records(assignment).glob("*.json")):
        return []
    old = _OldFolder(folder, assignment, directory, archive, snapshot)
    found = [event for number, student in enumerate(students, start=1) for event in old.student(number, student)]
    return [next_change([], IMPORT, [*old.assignment(), *found])]


class _OldFolder:
    def __init__(
        self, folder: OutputFolder, name: str, directory: Directory, archive: Archive, snapshot: Snapshot
    ) -> None:
        self._folder, self._name, self._directory, self._archive, self._snapshot = (
            folder,
            name,
            directory,
            archive,
            snapshot,
        )
        setting, policy, worksheet = (folder.records(name) / file for file in _OLD_FILES)
        self._setting = folder.read(setting, _Setting) or _Setting()
        self._policy = folder.read(policy, _Policy) or _Policy()
        self._roster = Roster(
            folder.read(folder.class_list_path, ClassList) or ClassList(),
            _read_again(folder.read(worksheet, Worksheet), worksheet),
        )
        self._unclaimed = dict(self._policy.extensions)
        self._last: Result | None = None

    def assignment(self) -> Iterator[Event]:
        """To be asked after the students, whose results may be all that defines it."""
        setting, last = self._setting, self._last
        maxima = self._snapshot.maxima or {each.name: each.max_score for each in (last.exercises if last else ())}
        yield events.Defined(
            course=setting.course,
            title=last.title if last else self._name,
            checks_digest=setting.checks_digest,
            maxima={name: maxima[name] for name in setting.stubs if name in maxima} | maxima,
            texts=self._archive.promise(partial(Texts, setting.stubs, setting.solutions)),
        )
        rules: dict[str, Any] = msgspec.structs.asdict(self._policy)
        yield events.Ruled({name: value for name, value in rules.items() if name != "extensions"})
        yield from (events.Extended(who, False, each.days, until=each.until) for who, each in self._unclaimed.items())
        yield events.PassedOver(setting.not_graded)
        if self._roster.worksheet:
            yield events.WorksheetGiven(self._archive.promise(lambda: self._roster.worksheet))

    def student(self, number: int, student: str) -> Iterator[Event]:
        try:
            self._last = result = self._load(student)
        except Damaged as damage:
            self._setting.not_graded.append(Skipped(student, str(damage), is_work=True, student=student))
            return
        work, hand_in = result.work_digest or key_of(result), result.hand_in
        if (kept := SubmittedFolder(self._directory.submitted(student), self._name)).is_ours:
            self._archive.promise_work(work, kept.notebook)
        if (
            hand_in.system == "moodle"
            and not hand_in.at
            and (participant := self._roster.participant(student, hand_in))
        ):
            hand_in = msgspec.structs.replace(hand_in, at=participant.handed_in)
        yield events.Attempt(number, student, str(kept.path), hand_in, result.file, work, was_in_folder=True)
        yield scored_from(result, work, self._archive.promise(partial(self._exercises, student)))
        yield from self._stale_marks(result)
        person = self._roster.find(student, hand_in) or Person(student)
        names = [
            each.casefold() for each in (student, person.id, person.email, hand_in.email, hand_in.key, hand_in.name)
        ]
        if name := next((each for each in names if each in self._policy.extensions), None):
            self._unclaimed.pop(name, None)
            yield events.Extended(
                student, days=self._policy.extensions[name].days, until=self._policy.extensions[name].until
            )

    def _stale_marks(self, result: Result) -> Iterator[Event]:
        """They are for an answer that was not kept."""
        rows = self._snapshot.students.get(result.student)
        for name, entered in rows.entered.items() if rows and result.standing else ():
            mark = result.standing and result.standing.marks.get(name)
            if mark and mark.is_stale and mark.points == entered.points and entered.waits:
                most = self._snapshot.maxima[name]
                yield events.Marked((result.student,), name, "", mark.points, entered.extra or 0, most)

    def _load(self, student: str) -> Result:
        result = self._folder.load(student, self._name)
        assert result
        return result

    def _exercises(self, student: str) -> list[ExerciseResult]:
        return self._load(student).exercises


def _read_again(sheet: Worksheet | None, path: Path) -> Worksheet | None:
    """Format 1 kept every cell, but did not know groups or scales. Due dates are left out, so that no grade moves."""
    if sheet:
        rows = {line: each.cells for line, each in enumerate(sheet.participants)}
        with suppress(UsageError):
            again = read_worksheet(Table(path, sheet.header, rows, sheet.header, rows))
            for old, new in zip(sheet.participants, again.participants, strict=True):
                new.handed_in, new.due = old.handed_in, None
            return again
    return sheet


def back_up_format_1(folder: OutputFolder, directory: Directory) -> None:
    """Packs all that cannot be made again, once for the whole folder. Unpacked, it is an output folder as it was."""
    target, root = folder.private / "format-1-backup.zip", folder.root
    old = [name for name in folder.assignments() if not history_path(folder, name).exists()]
    if target.exists() or not old:
        return
    files = [
        root / CONFIG,
        Path(directory.database_url.database or ""),
        folder.private / "secret",
        folder.class_list_path,
    ]
    for name in old:
        files += [*root.glob(f"results/*/{name}.json"), *folder.records(name).glob("*.json")]
        files += [file for place in Directory(folder, name).submitters().values() for file in place.rglob("*")]
    with new_zip(target, b"tensorgrade backup") as archive:
        for file in (each for each in files if each.is_file() and not each.is_symlink()):
            name = file.relative_to(root).as_posix() if file.is_relative_to(root) else file.name
            archive.writestr(zipfile.ZipInfo(name), file.read_bytes(), zipfile.ZIP_DEFLATED)


def drop_format_1(folder: OutputFolder, assignment: str) -> None:
    """The history and the backup hold all that these files did."""
    for name in _OLD_FILES:
        (folder.records(assignment) / name).unlink(missing_ok=True)
