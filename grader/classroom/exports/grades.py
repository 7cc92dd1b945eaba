"""A class's grades as the rows of a file to upload. Whoever gets no grade in it is listed with the reason."""

from dataclasses import dataclass, field

from grader.classroom.gradebook.standings import Entry, Standings
from grader.classroom.intake.class_list import Person
from grader.classroom.intake.tables import column_key
from grader.errors import UsageError


@dataclass
class Sheet:
    rows: list[list[object]]
    notes: list[str] = field(default_factory=list)


def plain_sheet(standings: Standings, out_of: float | None, _: str | None) -> Sheet:
    header = [
        "student",
        "name",
        "email",
        "score",
        "max_score",
        "late_penalty",
        "handed_in",
        "status",
        *standings.maxima,
    ]
    sheet, most = Sheet([[*header]]), out_of or standings.max_score
    for entry in standings.entries:
        score, penalty = (_scaled(points, standings, most) for points in (entry.score, entry.late_penalty))
        status = "; ".join(entry.pending) or "graded"
        earned = map(_number, entry.earned)
        sheet.rows.append(
            [entry.student, entry.name, entry.email, score, _number(most), penalty, entry.handed_in, status, *earned]
        )
    for person, why in standings.absent():
        row = [person.id, person.name, person.email, None, _number(most), None, None, why]
        sheet.rows.append([*row, *[None] * len(standings.maxima)])
    return sheet


def canvas_sheet(standings: Standings, out_of: float | None, column: str | None) -> Sheet:
    heading, points = _canvas_column(standings, column)
    most = out_of or points or standings.max_score
    sheet = Sheet(
        [["Student", "ID", "Section", heading], ["    Points Possible", None, None, _number(most)]],
        _scaling(standings, most),
    )
    by_id: dict[str, list[Entry]] = {}
    for entry in standings.entries:
        own = entry.hand_in.key if entry.hand_in.system == "canvas" else ""
        number = own or (entry.person and entry.person.lms_id) or (entry.student if not entry.hand_in.system else "")
        if number.isdecimal():
            by_id.setdefault(number, []).append(entry)
        else:
            sheet.notes.append(f"{entry.student} has no id in Canvas. Give Canvas' gradebook export with --roster.")
            if not own:
                sheet.rows.append([entry.name or entry.student, None, None, _scaled(entry.score, standings, most)])
    for number, entries in by_id.items():
        section = (entries[0].person or Person("")).section
        score = _scaled(_only_score(entries, sheet), standings, most)
        sheet.rows.append([entries[0].name or entries[0].student, number, section, score])
    sheet.rows += [
        [person.name, person.lms_id, person.section, None] for person, _ in standings.absent() if person.lms_id
    ]
    return sheet


def moodle_sheet(standings: Standings, out_of: float | None, _: str | None) -> Sheet:
    worksheet, sheet = standings.roster.worksheet, Sheet([])
    by_number: dict[str, list[Entry]] = {}
    for entry in standings.entries:
        participant = standings.roster.participant(entry.student, entry.hand_in)
        if participant or (entry.hand_in.system == "moodle" and not worksheet):
            by_number.setdefault(participant.number if participant else entry.hand_in.key, []).append(entry)
        else:
            sheet.notes.append(
                f"Left out: {entry.student} is not in {'the worksheet' if worksheet else 'a Moodle download'}."
            )
    if not by_number:
        raise UsageError(
            "None of these students is a participant in Moodle. Give this assignment's worksheet with --roster."
        )
    if worksheet is None:
        sheet.notes.append(
            "Without a worksheet the headings are English, and the points are not scaled to the maximum in Moodle. "
            "Give it with --roster to have it filled in."
        )
        sheet.rows.append(["Identifier", "Full name", "Grade", "Last modified (grade)"])
        for number, entries in by_number.items():
            score = _scaled(_only_score(entries, sheet), standings, out_of or standings.max_score)
            sheet.rows.append([f"Participant {number}", entries[0].name, score, "-"])
        return sheet
    most = out_of or worksheet.participants[0].maximum or standings.max_score
    sheet.notes += _scaling(standings, most)
    sheet.rows.append([*worksheet.header])
    for participant in worksheet.participants:
        row: list[object] = [*participant.cells]
        if participant.number in by_number:
            row[worksheet.grade_column] = _scaled(_only_score(by_number[participant.number], sheet), standings, most)
        sheet.rows.append(row)
    return sheet


def _canvas_column(standings: Standings, given: str | None) -> tuple[str, float | None]:
    """Under a heading that it does not know, Canvas would offer to make a new assignment."""
    columns = standings.roster.listed.canvas_columns
    wanted = {column_key(name) for name in ([given] if given else [standings.assignment, standings.title])}
    fitting = [name for name in columns if not wanted.isdisjoint(map(column_key, (name, name.rpartition(" (")[0])))]
    return (fitting[0], columns[fitting[0]]) if len(fitting) == 1 else (given or standings.assignment, None)


def _only_score(entries: list[Entry], sheet: Sheet) -> float | None:
    if len(entries) == 1:
        return entries[0].score
    sheet.notes.append(
        f"Blank: {' and '.join(each.student for each in entries)} are one person. Delete one from results/."
    )
    return None


def _scaling(standings: Standings, most: float) -> list[str]:
    return (
        [] if most == standings.max_score else [f"Scores are scaled from {standings.max_score:g} points to {most:g}."]
    )


def _scaled(points: float | None, standings: Standings, most: float) -> float | None:
    return None if points is None else _number(points * most / (standings.max_score or 1))


def _number(points: float | None) -> float | None:
    if points is None:
        return None
    rounded = round(float(points), 4)
    return int(rounded) if rounded.is_integer() else rounded
