"""The file for Canvas' gradebook import. A blank cell there clears a grade, so only those with a grade get a row."""

from grader.classroom.exports.sheet import Scale, Sheet, number
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.grades import Grade
from grader.classroom.intake.identity import is_same_name
from grader.classroom.intake.tables import column_key

_GRADEBOOK = "Give Canvas' gradebook export with --roster"


def canvas_sheet(book: Book, out_of: float | None, column: str | None) -> Sheet:
    sheet, ours = Sheet(), book.facts.defined.max_score
    heading, points = _column(book, column)
    scale = Scale(ours, out_of or points or ours)
    sheet.notes += scale.notes + _about_column(book, heading, points, out_of)
    grades = list(book.grades.by_student.values())
    anonymous = [each for each in grades if each.student.hand_in.is_anonymous]
    if anonymous and len(anonymous) == sum(bool(each.attempt) for each in grades):
        return _anonymous_sheet(anonymous, heading, scale, sheet)
    sheet.rows += [["Student", "ID", "Section", heading], ["    Points Possible", None, None, number(scale.theirs)]]
    by_id: dict[str, list[Grade]] = {}
    for grade in grades:
        if user := _user_id(grade, book, sheet):
            by_id.setdefault(user, []).append(grade)
        elif grade.student.hand_in.is_anonymous:
            sheet.notes.append(f"Left out: {grade.student.id} is anonymous. Download again once Canvas shows names.")
        elif book.class_list.canvas_columns:
            sheet.notes += [f"Left out: {grade.student.id} is not in Canvas' gradebook."] * (not grade.standing.pending)
        elif (cell := _cell(grade, scale)) is not None:
            sheet.notes.append(f"{grade.student.id} has no id in Canvas, which will go by the name. {_GRADEBOOK}.")
            sheet.rows.append([grade.student.name or grade.student.id, None, None, cell])
    for user, own in by_id.items():
        if (only := sheet.only(own)) and (cell := _cell(only, scale)) is not None:
            student = only.student
            sheet.rows.append([student.name or student.id, user, student.person and student.person.section, cell])
    sheet.notes += _about_groups(book)
    return sheet


def _cell(grade: Grade, scale: Scale) -> object:
    return "EX" if grade.standing.is_excused else scale.of(grade.standing.score)


def _user_id(grade: Grade, book: Book, sheet: Sheet) -> str:
    student = grade.student
    if student.hand_in.system == "canvas":
        return "" if student.hand_in.is_anonymous else student.hand_in.key
    if student.person and student.person.lms_id:
        return student.person.lms_id
    if student.id.isdecimal() and not student.hand_in.system and grade.attempt and not book.class_list.canvas_columns:
        sheet.notes.append(f"{student.id} is taken to be a user id in Canvas. If it is not: {_GRADEBOOK}.")
        return student.id
    return ""


def _column(book: Book, given: str | None) -> tuple[str, float | None]:
    """Under a heading that it does not know, Canvas would offer to make a new assignment."""
    columns = book.class_list.canvas_columns
    wanted = {column_key(name) for name in ([given] if given else [book.assignment, book.facts.defined.title])}
    fitting = [name for name in columns if not wanted.isdisjoint(map(column_key, (name, name.rpartition(" (")[0])))]
    return (fitting[0], columns[fitting[0]]) if len(fitting) == 1 else (given or book.assignment, None)


def _about_column(book: Book, heading: str, points: float | None, out_of: float | None) -> list[str]:
    if points is not None:
        is_other = out_of and out_of != points
        return (
            [f"Canvas has {heading} out of {points:g}, and will not scale these from {out_of:g}."] if is_other else []
        )
    columns, notes = book.class_list.canvas_columns, []
    if columns:
        notes.append(
            f"No one column of Canvas' gradebook is named {heading}. Choose with --column: {', '.join(columns)}."
        )
    if not out_of:
        notes.append(
            f"These scores are out of {book.facts.defined.max_score:g}, and Canvas will not scale them to the "
            f"assignment's points. {_GRADEBOOK}, or give those points with --out-of."
        )
    return notes


def _about_groups(book: Book) -> list[str]:
    """Canvas names a group's file after the group, and gives no sign but that."""
    if not book.grades.absent():
        return []
    students = (each.student for each in book.graded if each.attempt and not each.attempt.group)
    names = [
        each.hand_in.name
        for each in students
        if each.hand_in.system == "canvas" and each.person and not is_same_name(each.hand_in.name, each.person.name)
    ]
    advice = "To grade every member, give Canvas' export of the groups with --roster."
    return (
        [f"{', '.join(names[:5])} may be groups, of which only one member has a grade here. {advice}"] if names else []
    )


def _anonymous_sheet(grades: list[Grade], heading: str, scale: Scale, sheet: Sheet) -> Sheet:
    sheet.rows.append(["Anonymous ID", heading])
    cells = ((each.student.hand_in.key.removeprefix("anon_"), _cell(each, scale)) for each in grades)
    sheet.rows += [[code, cell] for code, cell in cells if cell is not None]
    sheet.notes.append(
        "This download is anonymous, and Canvas' import needs user ids, so do not import this file. Type its "
        "grades into SpeedGrader, whose address shows each anonymous id. Or, once Canvas shows the names, download "
        "again and grade that zip here: your marks carry over, and the export can then be imported."
    )
    return sheet
