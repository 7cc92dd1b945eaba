"""Moodle's offline grading worksheet, filled in. The rows of those without a grade stay as they were."""

from grader.classroom.exports.sheet import Scale, Sheet
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.grades import Grade
from grader.classroom.intake.worksheet import Participant, Worksheet
from grader.errors import UsageError


def moodle_sheet(book: Book, out_of: float | None) -> Sheet:
    worksheet, sheet = book.roster.worksheet, Sheet()
    if worksheet and worksheet.scale:
        raise UsageError(
            f"Moodle grades this assignment on a scale ({', '.join(worksheet.scale)}), and would import no points. "
            "Set its grade type to Point and give a fresh worksheet with --roster, or choose each student's item "
            "yourself from `grader export csv`."
        )
    grades = _by_participant(book, sheet)
    if worksheet:
        return _filled_in(worksheet, grades, book.facts.defined.max_score, out_of, sheet)
    scale = Scale(book.facts.defined.max_score, out_of or book.facts.defined.max_score)
    sheet.notes.append(
        "Without a worksheet the headings are English, and the points are not scaled to the maximum in Moodle. "
        "If groups handed this in, do not upload it: their numbers would be taken for students'. "
        "Give the worksheet with --roster."
    )
    sheet.rows.append(["Identifier", "Full name", "Grade", "Last modified (grade)"])
    for number, grade in grades.items():
        sheet.rows.append([f"Participant {number}", grade.student.name, scale.of(grade.standing.score), "-"])
    return sheet


def participant_number(book: Book, grade: Grade) -> str:
    student = grade.student
    if participant := book.roster.participant(student.id, student.hand_in):
        return participant.number
    return student.hand_in.key if student.hand_in.system == "moodle" and not book.roster.worksheet else ""


def _by_participant(book: Book, sheet: Sheet) -> dict[str, Grade]:
    by_number: dict[str, list[Grade]] = {}
    for grade in (each for each in book.grades.by_student.values() if each.attempt or not each.standing.pending):
        if number := participant_number(book, grade):
            by_number.setdefault(number, []).append(grade)
        else:
            place = "the worksheet" if book.roster.worksheet else "a Moodle download"
            sheet.notes.append(f"Left out: {grade.student.id} is not in {place}.")
        if grade.standing.is_excused:
            sheet.notes.append(f"Left out: {grade.student.id} is excused. Exclude the grade in Moodle's gradebook.")
    if not by_number:
        raise UsageError(
            "None of these students is a participant in Moodle. Give this assignment's worksheet with --roster."
        )
    return {number: only for number, own in by_number.items() if (only := sheet.only(own))}


def _filled_in(
    worksheet: Worksheet, grades: dict[str, Grade], ours: float, out_of: float | None, sheet: Sheet
) -> Sheet:
    most = worksheet.participants[0].maximum
    if most and out_of and out_of > most:
        raise UsageError(f"Moodle's maximum is {most:g}, and it takes no grade above that. Leave out --out-of.")
    scale = Scale(ours, out_of or most or ours)
    sheet.notes += scale.notes
    sheet.rows.append([*worksheet.header])
    for participant in worksheet.participants:
        if not participant.cells:
            name = participant.name or participant.number
            sheet.notes.append(f"Left out: {name} is only in an earlier worksheet, which had other columns.")
            continue
        row: list[object] = [*participant.cells]
        sheet.rows.append(row)
        if (grade := grades.get(participant.number)) and (score := scale.of(grade.standing.score)) is not None:
            row[worksheet.grade_column] = _accepted(score, participant, grade.student.id, sheet)
    return sheet


def _accepted(score: float, participant: Participant, student: str, sheet: Sheet) -> float:
    if participant.is_locked:
        sheet.notes.append(f"Moodle has locked the grade of {student}, and will pass over that row.")
    if score > participant.maximum > 0:
        sheet.notes.append(f"{student} has {score:g} with extra credit, and gets Moodle's maximum.")
        return participant.maximum
    return score
