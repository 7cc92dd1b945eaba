"""Keeps results, gradebook and reports in step. Results hold the checks' scores, the gradebook people's marks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import msgspec

from grader.classroom.gradebook.database import Database, Rows, open_database
from grader.classroom.gradebook.deadlines import Extension, Policy
from grader.classroom.gradebook.directory import Directory
from grader.classroom.gradebook.notebooks import graded_notebook
from grader.classroom.gradebook.records import Records
from grader.classroom.intake.class_list import Person
from grader.classroom.intake.roster import Roster
from grader.reading.submission import Submission
from grader.reporting.html import render_report
from grader.results.folder import OutputFolder
from grader.results.names import gradebook_id
from grader.results.result import ExerciseResult, Lateness, Mark, Result, Standing

# formgrader puts names into its pages unescaped.
_HARMLESS = str.maketrans({"<": "\u2039", ">": "\u203a"})


@contextmanager
def open_ledger(folder: OutputFolder, assignment: str) -> Iterator["Ledger"]:
    """The folder must be locked."""
    records, directory = Records(folder, assignment), Directory(folder, assignment)
    with open_database(directory.database_url, directory.course_id, assignment) as database:
        yield Ledger(folder, assignment, records, directory, database, records.policy())


@dataclass
class Ledger:
    folder: OutputFolder
    assignment: str
    records: Records
    directory: Directory
    database: Database
    policy: Policy

    @cached_property
    def roster(self) -> Roster:
        return self.records.roster()

    def record(self, submission: Submission, result: Result, stored: Result | None) -> Result:
        """Enters what has just been graded, in place of the `stored` result."""
        if not submission.is_kept:
            self.directory.keep(submission)
            self.directory.stamp_submitted(result.student, self.handed_in(result))
        is_lost = stored is None and self.folder.has_result(result.student, self.assignment)
        earlier = {each.name: each for each in stored.exercises} if stored else {}
        is_new_work = is_lost or bool(stored and stored.work_digest != result.work_digest)
        changed = {
            each.name for each in result.exercises if is_new_work and not each.has_answer_of(earlier.get(each.name))
        }
        return self._settle(result, stored, changed)

    def settled(self, student: str) -> Result | None:
        """The stored result, with the marks and deadlines as they are now."""
        stored = self.folder.load(student, self.assignment)
        return stored and self._settle(stored, stored, set())

    def person(self, result: Result) -> Person | None:
        return self.roster.find(result.student, result.hand_in)

    def names_of(self, result: Result) -> list[str]:
        person, hand_in = self.person(result) or Person(result.student), result.hand_in
        names = (result.student, person.id, person.email, hand_in.email, hand_in.key, hand_in.name)
        return [name.casefold() for name in names if name]

    def handed_in(self, result: Result) -> datetime | None:
        participant = (
            self.roster.participant(result.student, result.hand_in) if result.hand_in.system == "moodle" else None
        )
        at = result.hand_in.at or (participant.handed_in if participant else None)
        return at and self.policy.aware(at)

    def _settle(self, result: Result, stored: Result | None, changed: set[str]) -> Result:
        # A folder from before the gradebook has only its results to define the exercises.
        if not self.database.maxima:
            self.database.define({exercise.name: exercise.max_score for exercise in result.exercises})
        with self.database.rows(gradebook_id(result.student)) as rows:
            self._describe_student(result, rows)
            earlier = stored.standing.marks if stored and stored.standing else {}
            marks = {
                each.name: _mark(each, rows, earlier.get(each.name, Mark()), each.name in changed)
                for each in result.exercises
                if each.name in rows.grades
            }
            standing = Standing(None, marks={name: mark for name, mark in marks.items() if mark != Mark()})
            standing.name = self._name(result)
            result = msgspec.structs.replace(result, standing=standing)
            standing.pending = self._pending(result)
            earned = sum(result.earned(each) or 0 for each in result.exercises)
            self._apply_deadline(result, standing, rows, earned)
            standing.score = None if standing.pending else result.score_so_far
        self._write(result, is_changed=result != stored)
        return result

    def _write(self, result: Result, is_changed: bool) -> None:
        student = result.student
        if is_changed or not self.directory.autograded(student).exists():
            self.directory.show(student, graded_notebook(result))
        self.directory.stamp_autograded(student, self.handed_in(result))
        if is_changed or not self.folder.report_path(student, self.assignment).exists():
            self.folder.save(result, render_report(result))

    def _name(self, result: Result) -> str:
        """Canvas' file names run a name together, so those are no name to show."""
        person, hand_in = self.person(result), result.hand_in
        return (person and person.name) or ("" if hand_in.system == "canvas" else hand_in.name)

    def _describe_student(self, result: Result, rows: Rows) -> None:
        """Fills in only what is missing: an existing course knows its students better."""
        person, hand_in = self.person(result) or Person(result.student), result.hand_in
        name = self._name(result).translate(_HARMLESS)
        last, comma, first = name.partition(", ")
        first, _, last = (first, comma, last) if comma else name.rpartition(" ")
        known = {"first_name": first, "last_name": last} if first and last else {}
        known["email"] = (person.email or hand_in.email).translate(_HARMLESS)
        known["lms_user_id"] = person.lms_id or (hand_in.key if hand_in.system == "canvas" else "")
        rows.student.set(
            **{column: value[:128] for column, value in known.items() if value and not rows.student[column]}
        )

    def _pending(self, result: Result) -> list[str]:
        reasons = []
        for exercise in (each for each in result.exercises if result.earned(each) is None):
            if result.mark(exercise).is_stale:
                reasons.append(f"{exercise.name} was handed in again after it was marked")
            elif exercise.outcome == "held":
                reasons.append(f"{exercise.name} is held. {exercise.findings[0].message.removesuffix('.')}")
            else:
                reasons.append(f"{exercise.name} {'had a grader fault' if exercise.score is None else 'is not marked'}")
        maxima = {exercise.name: exercise.max_score for exercise in result.exercises}
        if not reasons and maxima != self.database.maxima and result.score is not None:
            reasons.append("the exercises or their points have changed since it was graded")
        return reasons

    def _apply_deadline(self, result: Result, standing: Standing, rows: Rows, earned: float) -> None:
        at, due = self.handed_in(result), self.database.due
        # A time there that is not the gradebook's has been put there since, and waits for a regrade.
        known = rows.submission["timestamp"]
        self.directory.stamp_submitted(result.student, at, only_over=[known and known.replace(tzinfo=UTC)])
        rows.submission.set(timestamp=at and at.replace(tzinfo=None))
        if due:
            if extension := self._extension(result):
                rows.submission.set(extension=self.policy.extended(due, extension) - due or None)
            more: timedelta = rows.submission["extension"] or timedelta()
            lateness = self.policy.lateness(msgspec.structs.replace(result.hand_in, at=at), due + more, bool(more))
            standing.lateness = lateness if lateness.days or lateness.is_extended else None
            standing.notes = _doubts(result, lateness) if self.policy.percent_per_day else []
        else:
            # nbgrader fails on an extension of no due date.
            rows.submission.set(extension=None)
        if self.policy.percent_per_day is not None:
            penalty = self.policy.penalty(standing.lateness.days if standing.lateness else 0, result.max_score)
            rows.notebook.set(late_submission_penalty=min(penalty, max(earned, 0)) or None)
        standing.late_penalty = rows.notebook["late_submission_penalty"] or 0

    def _extension(self, result: Result) -> Extension | None:
        """It may have been granted before the student was known by this name."""
        return next(filter(None, map(self.policy.extensions.get, self.names_of(result))), None)


def _mark(exercise: ExerciseResult, rows: Rows, earlier: Mark, is_new_answer: bool) -> Mark:
    """As in formgrader, a mark that needs a second look has `needs_manual_grade`, and saving it clears that."""
    grade, comment = rows.grades[exercise.name], rows.comments[exercise.name]["manual_comment"]
    points = grade["manual_score"]
    is_still_stale = earlier.is_stale and earlier.points == points and bool(grade["needs_manual_grade"])
    is_stale = points is not None and (is_new_answer or is_still_stale)
    waits = is_stale or (points is None and exercise.automatic_score is None)
    grade.set(auto_score=exercise.automatic_score, needs_manual_grade=waits)
    return Mark(points, grade["extra_credit"] or 0, comment or "", is_stale)


def _doubts(result: Result, lateness: Lateness) -> list[str]:
    if result.hand_in.time_is_old:
        return ["the work is newer than the worksheet that gives its time; grade it again with a fresh worksheet"]
    if lateness.handed_in:
        return []
    if not result.hand_in.marked_late:
        return [] if result.hand_in.system == "canvas" else ["it has no hand-in time, so it counts as on time"]
    counted = "as within the extension" if lateness.is_extended else "as one day late"
    return [f"Canvas marks it late but gives no time, so it counts {counted}"]
