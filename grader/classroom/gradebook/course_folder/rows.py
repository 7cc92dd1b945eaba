"""Writes the grades into nbgrader's gradebook: a notebook with one graded cell for each exercise."""

import json
from collections import defaultdict
from datetime import UTC, datetime
from itertools import product
from typing import Any
from uuid import uuid4

import msgspec
from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update

from grader.classroom.gradebook.archive import key_of
from grader.classroom.gradebook.course_folder import tables
from grader.classroom.gradebook.course_folder.database import Entered, Snapshot, StudentRows, Written, WrittenTerms
from grader.classroom.gradebook.course_folder.notebooks import KERNEL
from grader.classroom.gradebook.facts import Facts
from grader.classroom.gradebook.grades import Grade
from grader.results.names import gradebook_id
from grader.results.result import Mark

# formgrader puts names into its pages unescaped.
_HARMLESS = str.maketrans({"<": "\u2039", ">": "\u203a"})
_NO_MARK = Mark()
_ROWS_OF_A_NOTEBOOK = [
    select(table).where(
        table.c.notebook_id == bindparam("notebook"), table.c.cell_id.in_(bindparam("cells", expanding=True))
    )
    for table in (tables.GRADES, tables.COMMENTS)
]


class RowWriter:
    """Writes only what differs from the snapshot, whose edits must be in the history already."""

    def __init__(self, connection: Connection, snapshot: Snapshot, assignment: str, facts: Facts) -> None:
        self._connection, self._snapshot, self._name, self._facts = connection, snapshot, assignment, facts
        self._cells: list[str] = []
        self._inserts: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._updates: dict[Table, list[dict[str, Any]]] = defaultdict(list)

    def write(self, grades: list[Grade], course_id: str, changes: int) -> None:
        """`grades` are those with work to show, and `changes` is the length of the history that they come from."""
        snapshot = self._snapshot
        self._define_assignment(course_id)
        self._define_cells()
        self._cells = sorted([*snapshot.grade_cells.values(), *snapshot.solution_cells.values()])
        known = {row.id: row for row in self._connection.execute(select(tables.STUDENTS))}
        written: dict[str, Written | WrittenTerms] = {"": WrittenTerms(changes, self._facts.policy.due)}
        for grade in grades:
            self._describe(grade, known.get(gradebook_id(grade.student.id)))
            written[grade.student.id] = self._enter(grade)
        for student in snapshot.written.keys() - written.keys():
            self._take_out(student)
        self._flush()
        self._remember({name: each for name, each in written.items() if each != snapshot.written.get(name)})

    def _define_assignment(self, course_id: str) -> None:
        snapshot, due = self._snapshot, _naive(self._facts.policy.due)
        if not snapshot.assignment_id:
            if not self._connection.execute(select(tables.COURSES).filter_by(id=course_id)).first():
                self._insert(tables.COURSES, id=course_id)
            snapshot.assignment_id = self._insert(tables.ASSIGNMENTS, name=self._name, course_id=course_id, duedate=due)
        elif snapshot.due != self._facts.policy.due:
            self._update(tables.ASSIGNMENTS, snapshot.assignment_id, duedate=due)
        if not snapshot.notebook_id and self._facts.defined.maxima:
            place = {"name": self._name, "assignment_id": snapshot.assignment_id}
            snapshot.notebook_id = self._insert(tables.NOTEBOOKS, **place, kernelspec=json.dumps(KERNEL))

    def _define_cells(self) -> None:
        snapshot, maxima = self._snapshot, self._facts.defined.maxima
        for name in snapshot.grade_cells.keys() - maxima.keys():
            self._drop_cell(snapshot.grade_cells.pop(name), tables.GRADES, tables.GRADE_CELLS)
            self._delete(tables.SOURCE_CELLS, name=name, notebook_id=snapshot.notebook_id)
        for name in snapshot.solution_cells.keys() - maxima.keys():
            # A cell that gives no points can stay, with its comments.
            if not any(name in rows.comments for rows in snapshot.students.values()):
                self._drop_cell(snapshot.solution_cells.pop(name), tables.COMMENTS, tables.SOLUTION_CELLS)
        for name, points in maxima.items():
            place = {"name": name, "notebook_id": snapshot.notebook_id}
            if name not in snapshot.solution_cells:
                snapshot.solution_cells[name] = self._insert(tables.CELLS, **place, type="SolutionCell")
                self._insert(tables.SOLUTION_CELLS, id=snapshot.solution_cells[name])
            if name not in snapshot.grade_cells:
                snapshot.grade_cells[name] = self._insert(tables.CELLS, **place, type="GradeCell")
                self._insert(tables.GRADE_CELLS, id=snapshot.grade_cells[name], cell_type="code", max_score=points)
                self._delete(tables.SOURCE_CELLS, **place)
                self._insert(tables.SOURCE_CELLS, **place, cell_type="code", locked=False)
            elif snapshot.maxima[name] != points:
                self._update(tables.GRADE_CELLS, snapshot.grade_cells[name], max_score=points)

    def _drop_cell(self, cell: str, rows: Table, kind: Table) -> None:
        self._delete(rows, cell_id=cell)
        self._delete(kind, id=cell)
        self._delete(tables.CELLS, id=cell)

    def _describe(self, grade: Grade, row: Any) -> None:
        """Fills in only what is missing: an existing course knows its students better."""
        student, name = grade.student, grade.standing.name.translate(_HARMLESS)
        last, comma, first = name.partition(", ")
        first, _, last = (first, comma, last) if comma else name.rpartition(" ")
        own_key = student.hand_in.key if student.hand_in.system == "canvas" else ""
        details = {
            "first_name": last and first,
            "last_name": first and last,
            "email": student.email.translate(_HARMLESS),
            "lms_user_id": (student.person and student.person.lms_id) or own_key,
        }
        values = {column: (row and getattr(row, column)) or value[:128] or None for column, value in details.items()}
        self._set(tables.STUDENTS, row, {} if row else {"id": gradebook_id(student.id)}, **values)

    def _enter(self, grade: Grade) -> Written:
        assert grade.scored
        snapshot, student, standing = self._snapshot, grade.student.id, grade.standing
        rows, before = snapshot.students.get(student, StudentRows(None)), snapshot.written.get(student, Written())
        extension, penalty = grade.extension or None, standing.late_penalty or None
        at = grade.timing.at and _naive(self._facts.policy.aware(grade.timing.at))
        keys = {"assignment_id": snapshot.assignment_id, "student_id": gradebook_id(student)}
        submission = self._set(tables.SUBMISSIONS, rows.submission, keys, timestamp=at, extension=extension)
        keys = {"assignment_id": submission, "notebook_id": snapshot.notebook_id}
        notebook = self._set(tables.SUBMITTED_NOTEBOOKS, rows.notebook, keys, late_submission_penalty=penalty)
        self._empty_retired(before)
        digest = key_of((grade.work, grade.scored.verdicts, standing.marks, notebook, self._cells))
        if (digest, rows.entered, rows.comments) == (before.digest, before.entered, before.comments):
            return msgspec.structs.replace(before, extension=extension, penalty=penalty)
        written = Written(grade.work, digest, extension, penalty, {}, {}, dict(before.retired))
        self._enter_exercises(grade, notebook, before, written, is_new=rows.notebook is None)
        return written

    def _enter_exercises(self, grade: Grade, notebook: str, before: Written, written: Written, *, is_new: bool) -> None:
        """Fills `written` in on the way."""
        assert grade.scored
        snapshot, standing = self._snapshot, grade.standing
        rows = {} if is_new else self._rows_by_cell(notebook)
        for name, cell in snapshot.solution_cells.items():
            mark, own = (
                standing.marks.get(name, _NO_MARK),
                [rows.get(snapshot.grade_cells.get(name, "")), rows.get(cell)],
            )
            if before.work and not self._facts.is_same_answer(name, before.work, grade.work) and name in grade.earned:
                written.retired |= {row.id: (name, before.work) for row in own if row}
                own = self._retire(*own)
            keys = {"notebook_id": notebook, "cell_id": cell}
            self._set(tables.COMMENTS, own[1], keys, manual_comment=mark.comment or None)
            if mark.comment:
                written.comments[name] = mark.comment
            if name in grade.earned:
                score, waits = grade.scored.exercises.get(name), grade.earned[name] is None
                values = {"manual_score": mark.points, "extra_credit": mark.extra or None, "needs_manual_grade": waits}
                keys = {"notebook_id": notebook, "cell_id": snapshot.grade_cells[name]}
                self._set(tables.GRADES, own[0], keys, auto_score=score.points if score else None, **values)
                if mark.points is not None or mark.extra:
                    written.entered[name] = Entered(mark.points, mark.extra or None, waits and mark.points is not None)

    def _rows_by_cell(self, notebook: str) -> dict[str, Any]:
        """Only the index on both columns makes this quick."""
        keys = {"notebook": notebook, "cells": self._cells}
        return {row.cell_id: row for query in _ROWS_OF_A_NOTEBOOK for row in self._connection.execute(query, keys)}

    def _retire(self, grade: Any, comment: Any) -> list[Any]:
        """A new answer gets new rows. The old ones stay apart, for a page that shows the old answer to save into."""
        loose = {"notebook_id": None, "cell_id": None}
        if grade:
            self._update(tables.GRADES, grade.id, **loose, auto_score=None, manual_score=None, extra_credit=None)
        if comment:
            self._update(tables.COMMENTS, comment.id, **loose, manual_comment=None)
        return [None, None]

    def _empty_retired(self, before: Written) -> None:
        for row_id in before.retired:
            if row_id in self._snapshot.retired_grades:
                self._update(tables.GRADES, row_id, manual_score=None, extra_credit=None)
            elif row_id in self._snapshot.retired_comments:
                self._update(tables.COMMENTS, row_id, manual_comment=None)

    def _take_out(self, student: str) -> None:
        if rows := self._snapshot.students.get(student):
            if rows.notebook:
                for table, cell in product((tables.GRADES, tables.COMMENTS), self._cells):
                    self._delete(table, cell_id=cell, notebook_id=rows.notebook.id)
                self._delete(tables.SUBMITTED_NOTEBOOKS, id=rows.notebook.id)
            self._delete(tables.SUBMISSIONS, id=rows.submission.id)
        self._delete(tables.WRITTEN, assignment=self._name, student=student)

    def _remember(self, written: dict[str, Written | WrittenTerms]) -> None:
        table = tables.WRITTEN
        table.create(self._connection, checkfirst=True)
        rows = [{"who": name, "text": msgspec.json.encode(each).decode()} for name, each in written.items()]
        self._connection.execute(delete(table).filter_by(assignment=self._name, student=bindparam("who")), rows)
        values = {"assignment": self._name, "student": bindparam("who"), "content": bindparam("text")}
        self._connection.execute(insert(table).values(values), rows)

    def _set(self, table: Table, row: Any, keys: dict[str, Any], **values: Any) -> str:
        """Makes the row from `keys` if it is missing, and gives its id."""
        if row is None:
            return self._insert(table, **keys, **values)
        if any(getattr(row, column) != value for column, value in values.items()):
            self._update(table, row.id, **values)
        return str(row.id)

    def _insert(self, table: Table, **values: Any) -> str:
        self._inserts[table].append(row := {"id": uuid4().hex} | values)
        return str(row["id"])

    def _update(self, table: Table, row_id: str, **values: Any) -> None:
        self._updates[table].append(values | {"row_id": row_id})

    def _delete(self, table: Table, **keys: Any) -> None:
        self._connection.execute(delete(table).filter_by(**keys))

    def _flush(self) -> None:
        for table, rows in self._updates.items():
            alike = defaultdict(list)
            for row in rows:
                alike[tuple(row)].append(row)
            for batch in alike.values():
                self._connection.execute(update(table).where(table.c.id == bindparam("row_id")), batch)
        # A table is defined after those that it points to.
        for table in tables.WRITTEN.metadata.tables.values():
            if self._inserts[table]:
                self._connection.execute(insert(table), self._inserts[table])


def _naive(time: datetime | None) -> datetime | None:
    return time and time.astimezone(UTC).replace(tzinfo=None)
