"""Writes the class report."""

import io
from urllib.parse import quote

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
            address=lambda student: f"../reports/{quote(student)}/{quote(book.assignment)}/report.html",
        )
    )
    content = io.BytesIO()
    content.writelines(piece.encode() for piece in page)
    write_if_changed(book.folder.class_report_path(book.assignment), content.getvalue())
