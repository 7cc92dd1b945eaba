"""Grades for a spreadsheet: those of one assignment by exercise, or those of the term by assignment."""

from collections.abc import Iterable

from grader.classroom.exports.sheet import Scale, Sheet, number
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.grades import NOTHING, Grade
from grader.classroom.intake.identity import Index, only

_COLUMNS = ("student", "name", "email", "score", "max_score", "late_penalty", "handed_in", "status")


def plain_sheet(book: Book, out_of: float | None) -> Sheet:
    defined = book.facts.defined
    sheet, scale = Sheet([[*_COLUMNS, *defined.maxima]]), Scale(defined.max_score, out_of or defined.max_score)
    for grade in book.grades.by_student.values():
        student, standing, at = grade.student, grade.standing, book.handed_in(grade)
        has_zone = book.facts.policy.zone or (grade.timing.at and grade.timing.at.tzinfo)
        handed_in = f"{at:%Y-%m-%dT%H:%M:%S}{'Z' if has_zone else ''}" if at else None
        scores = (
            scale.of(standing.score),
            number(scale.theirs),
            scale.of(standing.late_penalty if grade.scored else None),
        )
        sheet.rows.append(
            [
                student.id,
                student.name,
                student.email,
                *scores,
                handed_in,
                grade.status,
                *map(number, grade.earned.values()),
            ]
        )
    return sheet


def term_sheet(books: Iterable[Book]) -> Sheet:
    """What was not handed in adds nothing to the total, and what is excused is left out of its maximum too."""
    sheet, graded = Sheet(), [book for book in books if book.facts.defined.maxima]
    maxima = {book.assignment: book.facts.defined.max_score for book in graded}
    known = [person for book in graded for person in book.roster.people.values()]
    index = Index((each.id, (each.id, each.email, *each.aliases), [each.name]) for each in known)
    people: dict[str, dict[str, list[Grade]]] = {}
    for book in graded:
        for grade in book.grades.by_student.values():
            student = grade.student
            # An assignment with no roster of its own, such as one from Moodle, goes by those of the others.
            clues = (
                []
                if book.roster.people
                else [index.with_id(student.id), index.with_id(student.email), index.with_very_name(student.name)]
            )
            person = student.person.id if student.person else only(*clues) or student.id
            if any(clues) and not only(*clues):
                sheet.notes.append(f"{student.id} in {book.assignment} could be several people. Give its roster.")
            people.setdefault(person.casefold(), {}).setdefault(book.assignment, []).append(grade)
    sheet.rows.append(["student", "name", "email", *maxima, "total", "max_total", "status"])
    sheet.rows += [_term_row(people[person], maxima, sheet) for person in sorted(people)]
    return sheet


def _term_row(grades: dict[str, list[Grade]], maxima: dict[str, float], sheet: Sheet) -> list[object]:
    cells: list[object] = []
    total, most, remarks, is_final = 0.0, 0.0, [], True
    for name, maximum in maxima.items():
        own = grades.get(name, [])
        grade = sheet.only(own)
        if grade and grade.standing.is_excused:
            cells.append("EX")
            continue
        cells.append(number(grade.standing.score) if grade else None)
        total, most = total + ((grade and grade.standing.score) or 0), most + maximum
        if cells[-1] is None:
            is_missing = not grade and not any(each.attempt for each in own)
            remarks.append(
                f"{name}: {NOTHING if is_missing else grade.status if grade else 'handed in under two names'}"
            )
            is_final = is_final and is_missing
    students = [each.student for own in grades.values() for each in own]
    person = next((each.person for each in students if each.person), students[0]).id
    name, email = (
        next(filter(None, values), "") for values in zip(*((each.name, each.email) for each in students), strict=True)
    )
    return [
        person,
        name,
        email,
        *cells,
        number(total) if is_final else None,
        number(most),
        "; ".join(remarks) or "graded",
    ]
