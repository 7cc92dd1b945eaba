"""Writes the class report."""

import io
from urllib.parse import quote

from markupsafe import Markup, escape

from grader.classroom.class_report.groups import similar_groups
from grader.classroom.class_report.tally import Tally
from grader.classroom.gradebook.book import Book
from grader.reporting.html import environment
from grader.results.files import write_if_changed


def write_class_report(book: Book) -> None:
    tally = Tally()
    for grade in book.graded:
        tally.add(grade)
    page = (
        environment()
        .get_template("class.html")
        .generate(
            defined=book.facts.defined,
            grades=book.grades,
            graded=book.graded,
            has_roster=bool(book.roster.people),
            not_graded=book.not_graded,
            tally=tally,
            waiting=book.grades.students_by(lambda grade: grade.standing.pending if grade.attempt else []),
            groups=similar_groups(book),
            links=_Links(book),
        )
    )
    content = io.BytesIO()
    content.writelines(piece.encode() for piece in page)
    write_if_changed(book.folder.class_report_path(book.assignment), content.getvalue())


class _Links:
    """A large class has tens of thousands, which the template would take long over."""

    def __init__(self, book: Book) -> None:
        grades = book.grades.by_student
        self._names = {student: str(escape(grade.student.name or student)) for student, grade in grades.items()}
        report = f"{quote(book.assignment)}/report.html"
        self._addresses = {each.student.id: f"../reports/{quote(each.student.id)}/{report}" for each in book.graded}

    def one(self, student: str) -> Markup:
        return Markup(self._link(student, ""))

    def items(self, students: list[str], exercise: str) -> Markup:
        anchor = exercise and f"#{quote(exercise)}"
        return Markup("".join(f"<li>{self._link(student, anchor)}</li>" for student in students))

    def _link(self, student: str, anchor: str) -> str:
        address, name = self._addresses.get(student), self._names[student]
        return f'<a href="{address}{anchor}">{name}</a>' if address else name
