"""One assignment's records as they stand at one moment. Opening and reading them writes nothing."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

import msgspec

from grader.classroom.gradebook.archive import Archive
from grader.classroom.gradebook.course_folder.database import Snapshot, read_snapshot
from grader.classroom.gradebook.course_folder.directory import Directory
from grader.classroom.gradebook.course_folder.edits import edits_in
from grader.classroom.gradebook.course_folder.submitted import SubmittedFolder
from grader.classroom.gradebook.events import Change, Event
from grader.classroom.gradebook.facts import Facts, replay
from grader.classroom.gradebook.grades import Grade, Grades, grade_class
from grader.classroom.gradebook.history import FORMGRADER, history_path, next_change, read_history
from grader.classroom.gradebook.migration import history_from_format_1
from grader.classroom.gradebook.people import People
from grader.classroom.intake.class_list import ClassList
from grader.classroom.intake.deliveries import Skipped
from grader.classroom.intake.roster import Roster
from grader.classroom.intake.worksheet import Worksheet
from grader.errors import UsageError
from grader.results.folder import Damaged, OutputFolder
from grader.results.result import ExerciseResult, Result, total


@dataclass(frozen=True)
class Book:
    folder: OutputFolder
    assignment: str
    directory: Directory
    archive: Archive
    history: list[Change]
    class_list: ClassList

    @cached_property
    def facts(self) -> Facts:
        return replay(self.history)

    @cached_property
    def roster(self) -> Roster:
        key = self.facts.worksheet
        return Roster(self.class_list, self.archive.get(key, Worksheet) if key else None)

    @cached_property
    def people(self) -> People:
        return People(self.facts, self.roster)

    @cached_property
    def grades(self) -> Grades:
        return grade_class(self.facts, self.roster, self.people)

    @cached_property
    def graded(self) -> list[Grade]:
        """The grades of those whose work has been through the checks."""
        return [grade for grade in self.grades.by_student.values() if grade.scored]

    @property
    def not_graded(self) -> list[Skipped]:
        return [each for each in self.facts.not_graded if not self.is_settled(each)]

    def is_settled(self, skipped: Skipped) -> bool:
        """Whether a person has dealt with the student whose file this is."""
        grade = self.grades.by_student.get(skipped.student)
        is_marked = grade and not grade.scored and not grade.standing.pending
        return self.facts.dossier(skipped.student).is_removed or bool(is_marked)

    def grade_of(self, name: str, attempt: int | None = None) -> Grade:
        """For a name on the command line: the grade that counts, or that of one attempt."""
        student = self.people.require(name)
        if not (grade := self.grades.by_student.get(student)):
            raise UsageError(f"{student} has been removed. `grader history` shows which change to undo.")
        if attempt and attempt > len(grade.tried):
            raise UsageError(f"{student} has no attempt {attempt}. `grader attempts` lists those that there are.")
        return grade.tried[attempt - 1] if attempt else grade

    def after(self, command: str, events: list[Event], by: str = "") -> "Book":
        """The book as it would be. Nothing is stored, and a command that changes nothing leaves no trace."""
        if not any(map(self.facts.is_changed_by, events)):
            return self
        return replace(self, history=[*self.history, next_change(self.history, command, events, by)])

    def with_edits(self, snapshot: Snapshot) -> "Book":
        return self.after("edits in nbgrader's gradebook", edits_in(snapshot, self.history, self.facts), FORMGRADER)

    def is_copy(self, student: str, submitted: SubmittedFolder) -> bool:
        """Whether the folder holds one of the student's attempts just as the archive has it."""
        content = submitted.notebook.read_bytes() if submitted.notebook.is_file() else None
        return bool(content) and any(
            self.archive.notebook(each.work) == content for each in self.facts.ever.get(student, ())
        )

    def handed_in(self, grade: Grade) -> datetime | None:
        return grade.timing.at and self.facts.policy.aware(grade.timing.at)

    def result(self, grade: Grade) -> Result:
        """The whole record of a graded student."""
        assert grade.scored and grade.attempt
        try:
            exercises = self.archive.get(grade.scored.verdicts, list[ExerciseResult])
        except Damaged as damage:
            raise Damaged(f"{damage} Run `grader regrade {self.assignment}`.") from damage
        own, timing = grade.attempt.members[grade.student.id], grade.timing
        return Result(
            student=grade.student.id,
            assignment=self.assignment,
            title=self.facts.defined.title,
            file=grade.attempt.file,
            score=total(exercises),
            max_score=round(sum(each.max_score for each in exercises), 6),
            exercises=exercises,
            hand_in=msgspec.structs.replace(
                own if own.system else grade.student.hand_in, at=timing.at, marked_late=timing.marked_late
            ),
            standing=grade.standing,
            work_digest=grade.work,
            checks_digest=grade.scored.checks_digest,
            seal=grade.scored.verdicts,
        )


def has_assignment(folder: OutputFolder, assignment: str) -> bool:
    is_plain = Path(assignment).name == assignment
    return is_plain and (history_path(folder, assignment).is_file() or assignment in folder.assignments())


def open_book(folder: OutputFolder, assignment: str) -> Book:
    """With whatever has been entered in formgrader since the last command."""
    directory, archive = Directory(folder, assignment), Archive(folder.records(assignment))
    # The gradebook is written after the history, so read in this order it is never the newer of the two.
    snapshot, path = read_snapshot(directory.database_url, assignment), history_path(folder, assignment)
    history = (
        read_history(path) if path.exists() else history_from_format_1(folder, assignment, directory, archive, snapshot)
    )
    class_list = folder.read(folder.class_list_path, ClassList) or ClassList()
    return Book(folder, assignment, directory, archive, history, class_list).with_edits(snapshot)
