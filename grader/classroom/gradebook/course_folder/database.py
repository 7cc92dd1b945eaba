"""Reads what people can change about one assignment in nbgrader's gradebook, at one moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import URL, Connection, NullPool, create_engine, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from grader.classroom.gradebook.course_folder import tables
from grader.errors import GraderFault, UsageError
from grader.results.names import student_of

_SECONDS_TO_WAIT = 120


class Entered(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What a person can change in a grade's row. Pressing Resolve ends `waits`."""

    points: float | None = None
    extra: float | None = None
    waits: bool = False


class Written(msgspec.Struct, omit_defaults=True, gc=False):
    """A student's rows as we left them. `retired` has the exercise and the work of each row for an earlier answer."""

    work: str = ""
    digest: str = ""  # of all that the rows of the exercises show
    extension: timedelta | None = None
    penalty: float | None = None
    entered: dict[str, Entered] = {}
    comments: dict[str, str] = {}
    retired: dict[str, tuple[str, str]] = {}


class WrittenTerms(msgspec.Struct):
    changes: int  # how long the history was
    due: datetime | None


@dataclass(slots=True)
class StudentRows:
    submission: Any
    notebook: Any = None
    # By exercise, where there is anything.
    entered: dict[str, Entered] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


@dataclass
class Snapshot:
    assignment_id: str = ""
    notebook_id: str = ""
    due: datetime | None = None
    maxima: dict[str, float] = field(default_factory=dict)
    grade_cells: dict[str, str] = field(default_factory=dict)  # their ids, by exercise
    solution_cells: dict[str, str] = field(default_factory=dict)
    students: dict[str, StudentRows] = field(default_factory=dict)
    terms: WrittenTerms | None = None
    written: dict[str, Written] = field(default_factory=dict)
    # What pages that were opened before a resubmission have saved, by the row's id.
    retired_grades: dict[str, Any] = field(default_factory=dict)
    retired_comments: dict[str, str] = field(default_factory=dict)


@contextmanager
def transaction(url: URL, *, is_writing: bool) -> Iterator[Connection]:
    """While one is writing, formgrader's own saves wait."""
    is_sqlite = url.get_backend_name() == "sqlite"
    try:
        engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": _SECONDS_TO_WAIT} if is_sqlite else {})
        with engine.begin() as connection:
            if is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if is_writing else "BEGIN")
            yield connection
    except SQLAlchemyError as error:
        raise GraderFault(f"Cannot use the gradebook {url.database}: {getattr(error, 'orig', error)}") from error


def exists(url: URL) -> bool:
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").exists():
        return False
    with transaction(url, is_writing=False) as connection:
        return inspect(connection).has_table(tables.ASSIGNMENTS.name)


def ensure_exists(url: URL) -> None:
    if not exists(url):
        from grader.classroom.gradebook.course_folder.library import create_gradebook

        create_gradebook(url)


def read_snapshot(url: URL, assignment: str) -> Snapshot:
    if not exists(url):
        return Snapshot()
    with transaction(url, is_writing=False) as connection:
        return take_snapshot(connection, assignment)


def take_snapshot(connection: Connection, name: str) -> Snapshot:
    if not (assignment := connection.execute(select(tables.ASSIGNMENTS).filter_by(name=name)).first()):
        return Snapshot()
    snapshot = Snapshot(assignment.id, due=assignment.duedate and assignment.duedate.replace(tzinfo=UTC))
    for notebook in connection.execute(select(tables.NOTEBOOKS).filter_by(assignment_id=assignment.id)):
        if notebook.name != name:
            raise UsageError(f"The gradebook's assignment {name} is another one, with a notebook {notebook.name}.")
        snapshot.notebook_id = notebook.id
    _read_cells(connection, snapshot)
    _read_students(connection, snapshot)
    if inspect(connection).has_table(tables.WRITTEN.name):
        _read_written(connection, snapshot, name)
    return snapshot


def _read_cells(connection: Connection, snapshot: Snapshot) -> None:
    cells, graded = tables.CELLS, tables.GRADE_CELLS
    query = select(cells, graded.c.max_score).outerjoin(graded, graded.c.id == cells.c.id)
    for cell in connection.execute(query.where(cells.c.notebook_id == snapshot.notebook_id)):
        if cell.max_score is not None:
            snapshot.grade_cells[cell.name], snapshot.maxima[cell.name] = cell.id, cell.max_score
        elif cell.type == "SolutionCell":
            snapshot.solution_cells[cell.name] = cell.id


def _read_students(connection: Connection, snapshot: Snapshot) -> None:
    submissions = connection.execute(select(tables.SUBMISSIONS).filter_by(assignment_id=snapshot.assignment_id))
    by_submission = {row.id: StudentRows(row) for row in submissions}
    snapshot.students = {student_of(rows.submission.student_id): rows for rows in by_submission.values()}
    by_notebook = {}
    for row in connection.execute(select(tables.SUBMITTED_NOTEBOOKS).filter_by(notebook_id=snapshot.notebook_id)):
        if rows := by_submission.get(row.assignment_id):
            rows.notebook, by_notebook[row.id] = row, rows
    names = {cell: name for name, cell in (*snapshot.grade_cells.items(), *snapshot.solution_cells.items())}
    grades, comments = tables.GRADES.c, tables.COMMENTS.c
    is_marked = grades.manual_score.is_not(None) | (grades.extra_credit != 0)
    for row in connection.execute(select(tables.GRADES).where(grades.cell_id.in_(names), is_marked)):
        if rows := by_notebook.get(row.notebook_id):
            waits = row.needs_manual_grade and row.manual_score is not None
            rows.entered[names[row.cell_id]] = Entered(row.manual_score, row.extra_credit or None, waits)
    for row in connection.execute(
        select(tables.COMMENTS).where(comments.cell_id.in_(names), comments.manual_comment != "")
    ):
        if rows := by_notebook.get(row.notebook_id):
            rows.comments[names[row.cell_id]] = row.manual_comment


def _read_written(connection: Connection, snapshot: Snapshot, name: str) -> None:
    for _, student, content in connection.execute(select(tables.WRITTEN).filter_by(assignment=name)).all():
        if student:
            snapshot.written[student] = msgspec.json.decode(content, type=Written)
        else:
            snapshot.terms = msgspec.json.decode(content, type=WrittenTerms)
    grades, comments = (select(table).filter_by(cell_id=None) for table in (tables.GRADES, tables.COMMENTS))
    snapshot.retired_grades = {
        row.id: row for row in connection.execute(grades) if row.manual_score is not None or row.extra_credit
    }
    snapshot.retired_comments = {
        row.id: row.manual_comment for row in connection.execute(comments) if row.manual_comment
    }
