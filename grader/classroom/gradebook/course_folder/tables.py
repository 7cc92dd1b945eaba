"""The columns of nbgrader's gradebook that we use, and the one table that we add to it."""

from sqlalchemy import Boolean, Column, DateTime, Float, Interval, MetaData, String, Table, Text
from sqlalchemy.types import TypeEngine

_SCHEMA = MetaData()


def _table(name: str, *texts: str, **others: type[TypeEngine]) -> Table:  # type: ignore[type-arg]
    kinds = dict.fromkeys(texts, String) | others
    return Table(name, _SCHEMA, Column("id", String, primary_key=True), *(Column(*each) for each in kinds.items()))


COURSES = _table("course")
STUDENTS = _table("student", "first_name", "last_name", "email", "lms_user_id")
ASSIGNMENTS = _table("assignment", "name", "course_id", duedate=DateTime)
NOTEBOOKS = _table("notebook", "name", "assignment_id", "kernelspec")
CELLS = _table("base_cell", "name", "notebook_id", "type")
GRADE_CELLS = _table("grade_cells", "cell_type", max_score=Float)
SOLUTION_CELLS = _table("solution_cells")
SOURCE_CELLS = _table("source_cell", "name", "notebook_id", "cell_type", locked=Boolean)
SUBMISSIONS = _table("submitted_assignment", "assignment_id", "student_id", timestamp=DateTime, extension=Interval)
SUBMITTED_NOTEBOOKS = _table("submitted_notebook", "assignment_id", "notebook_id", late_submission_penalty=Float)
GRADES = _table(
    "grade",
    "notebook_id",
    "cell_id",
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
    needs_manual_grade=Boolean,
)
COMMENTS = _table("comment", "notebook_id", "cell_id", "manual_comment")
# What we last wrote for each student, and under the empty name for the assignment. It changes in the same
# transaction as the rows, so whatever differs from it is somebody's edit.
WRITTEN = Table(
    "tensorgrade_written",
    _SCHEMA,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(256), primary_key=True),
    Column("content", Text),
)
