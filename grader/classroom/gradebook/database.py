"""One assignment in nbgrader's gradebook: a notebook with one graded cell for each exercise.

A submission's rows are read and written as plain rows in one transaction, which a kill cannot cut in two.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, create_engine, insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from grader.classroom.gradebook.library import ALEMBIC_DIR, api
from grader.errors import GraderFault, UsageError

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class Row:
    """Writes only what differs, so that an unchanged class costs no writing."""

    def __init__(self, session: Any, table: Any, values: dict[str, Any]) -> None:
        self._session, self._table, self._values = session, table, values

    def __getitem__(self, column: str) -> Any:
        return self._values.get(column)

    def set(self, **values: Any) -> None:
        if changed := {column: value for column, value in values.items() if self[column] != value}:
            self._session.execute(update(self._table).where(self._table.c.id == self["id"]), changed)
            self._values |= changed


@dataclass(frozen=True)
class Rows:
    student: Row
    submission: Row
    notebook: Row
    grades: dict[str, Row]
    comments: dict[str, Row]


@contextmanager
def open_database(url: URL, course_id: str, assignment: str) -> Iterator["Database"]:
    try:
        if url.get_backend_name() == "sqlite" and url.database and not Path(url.database).exists():
            _create(Path(url.database))
        with api.Gradebook(url, course_id) as gradebook:
            yield Database(gradebook, assignment)
    except (SQLAlchemyError, api.InvalidEntry) as error:
        raise GraderFault(f"Cannot use the gradebook {url.database}: {getattr(error, 'orig', error)}") from error


class Database:
    def __init__(self, gradebook: Any, assignment: str) -> None:
        self._gradebook, self._session, self._name = gradebook, gradebook.db(), assignment
        self._load()

    @property
    def due(self) -> datetime | None:
        return self._due

    def set_due(self, due: datetime | None) -> None:
        self._gradebook.update_or_create_assignment(self._name, duedate=due)
        self._load()

    def define(self, maxima: dict[str, float]) -> None:
        """Makes the graded cells those of `maxima`, in every submission too."""
        if maxima == self.maxima:
            return
        gradebook, place = self._gradebook, (self._name, self._name)
        gradebook.update_or_create_assignment(self._name)
        notebook = gradebook.update_or_create_notebook(*place, kernelspec=json.dumps(KERNEL))
        for cell in [cell for cell in notebook.grade_cells if cell.name not in maxima]:
            if any(grade.manual_score is not None for grade in cell.grades):
                raise UsageError(
                    f"The gradebook has marks for {cell.name}, which is no longer an exercise. "
                    "Clear them, or grade into another folder."
                )
        for cell in (*notebook.grade_cells, *notebook.solution_cells, *notebook.source_cells):
            if cell.name not in maxima:
                for row in (*(getattr(cell, "grades", None) or ()), *(getattr(cell, "comments", None) or ()), cell):
                    self._session.delete(row)
        # The graded cell comes last: once it is there, a later run takes the exercise as defined.
        for name, points in maxima.items():
            gradebook.update_or_create_source_cell(name, *place, cell_type="code")
            gradebook.update_or_create_solution_cell(name, *place)
            gradebook.update_or_create_grade_cell(name, *place, cell_type="code", max_score=points)
        self._session.commit()
        self._load()

    @contextmanager
    def rows(self, student: str) -> Iterator[Rows]:
        """Makes whichever are missing. Changes are committed at the end, all or none."""
        try:
            own = self._row(api.Student, id=student)
            submission = self._row(api.SubmittedAssignment, assignment_id=self._assignment_id, student_id=student)
            notebook = self._row(api.SubmittedNotebook, notebook_id=self._notebook_id, assignment_id=submission["id"])
            grades = self._by_cell(api.Grade, self._grade_cells, notebook["id"])
            yield Rows(
                own, submission, notebook, grades, self._by_cell(api.Comment, self._comment_cells, notebook["id"])
            )
            self._session.commit()
        except BaseException:
            self._session.rollback()
            raise

    def _load(self) -> None:
        self._session.expire_all()
        assignment = self._session.query(api.Assignment).filter_by(name=self._name).one_or_none()
        notebooks = assignment.notebooks if assignment else []
        if foreign := [notebook.name for notebook in notebooks if notebook.name != self._name]:
            raise UsageError(f"The gradebook's assignment {self._name} is another one, with a notebook {foreign[0]}.")
        graded = [cell for notebook in notebooks for cell in notebook.grade_cells]
        self.maxima: dict[str, float] = {cell.name: cell.max_score for cell in graded}
        self._due: datetime | None = assignment and assignment.duedate and assignment.duedate.replace(tzinfo=UTC)
        self._assignment_id, self._notebook_id = assignment and assignment.id, notebooks and notebooks[0].id
        self._grade_cells = {cell.id: cell.name for cell in graded}
        self._comment_cells = {cell.id: cell.name for notebook in notebooks for cell in notebook.solution_cells}
        self._session.commit()

    def _row(self, model: Any, **keys: Any) -> Row:
        table = model.__table__
        found = self._session.execute(select(table).filter_by(**keys)).mappings().first()
        return Row(self._session, table, dict(found)) if found else self._new_row(table, keys)

    def _new_row(self, table: Any, keys: dict[str, Any]) -> Row:
        values = {"id": api.new_uuid()} | keys
        self._session.execute(insert(table), values)
        return Row(self._session, table, values)

    def _by_cell(self, model: Any, cells: dict[str, str], notebook: str) -> dict[str, Row]:
        table = model.__table__
        # Only the index on both columns makes this quick.
        query = select(table).where(table.c.cell_id.in_(list(cells)), table.c.notebook_id == notebook)
        found = {
            row["cell_id"]: Row(self._session, table, dict(row)) for row in self._session.execute(query).mappings()
        }
        return {
            name: found.get(cell) or self._new_row(table, {"cell_id": cell, "notebook_id": notebook})
            for cell, name in cells.items()
        }


def _create(path: Path) -> None:
    """nbgrader would start the `alembic` program for this, which only an activated environment has on its path."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    partial = path.with_name(f".{path.name}.partial")
    for leftover in path.parent.glob(f"{partial.name}*"):
        leftover.unlink()
    engine = create_engine(URL.create("sqlite", database=str(partial)))
    with engine.begin() as connection:
        api.Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    engine.dispose()
    partial.replace(path)
