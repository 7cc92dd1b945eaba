"""Finds what people have entered through formgrader or nbgrader that the history does not hold yet."""

from collections.abc import Iterator
from datetime import timedelta

from msgspec.structs import replace

from grader.classroom.gradebook.course_folder.database import Entered, Snapshot, StudentRows, Written
from grader.classroom.gradebook.events import Change, Commented, Event, Extended, Marked, Penalised, Ruled
from grader.classroom.gradebook.facts import Facts
from grader.classroom.gradebook.history import FORMGRADER

_NOTHING = Entered()


def edits_in(snapshot: Snapshot, history: list[Change], facts: Facts) -> list[Event]:
    edits = list(_due_date(snapshot, history))
    for student, rows in snapshot.students.items():
        if written := snapshot.written.get(student):
            edits += _changed(student, rows, written, snapshot, facts)
            edits += _saved_late(student, written, snapshot)
        elif facts.dossier(student).attempts:
            edits += _found(student, rows, snapshot, facts)
    # After a kill, or beside a command that writes, the history can be ahead of the gradebook.
    ahead = history[snapshot.terms.changes if snapshot.terms else 0 :]
    taken = {repr(event) for change in ahead if change.by == FORMGRADER for event in change.events}
    return [edit for edit in _for_whole_groups(edits, facts) if not taken or repr(edit) not in taken]


def _due_date(snapshot: Snapshot, history: list[Change]) -> Iterator[Event]:
    if snapshot.terms:
        is_edited = snapshot.due != snapshot.terms.due
    else:
        rules = (event for change in history for event in change.events if isinstance(event, Ruled))
        is_edited = bool(snapshot.due) and not any("due" in rule.values for rule in rules)
    if is_edited:
        yield Ruled({"due": snapshot.due and snapshot.due.isoformat()})


def _changed(student: str, rows: StudentRows, written: Written, snapshot: Snapshot, facts: Facts) -> Iterator[Event]:
    if rows.notebook is None:
        return
    for name in sorted((rows.entered.keys() | written.entered.keys()) & snapshot.grade_cells.keys()):
        before, now = written.entered.get(name, _NOTHING), rows.entered.get(name, _NOTHING)
        if (now.points, now.extra) != (before.points, before.extra) or (before.waits and not now.waits):
            yield Marked((student,), name, written.work, now.points, now.extra or 0, snapshot.maxima[name])
    for name in sorted((rows.comments.keys() | written.comments.keys()) & snapshot.solution_cells.keys()):
        if rows.comments.get(name) != written.comments.get(name):
            yield Commented((student,), name, written.work, rows.comments.get(name, ""))
    if (extension := rows.submission.extension or None) != written.extension:
        yield Extended(student, seconds=(extension or timedelta()).total_seconds())
    penalty = rows.notebook.late_submission_penalty or None
    if penalty != written.penalty and facts.policy.percent_per_day is None:
        yield Penalised(student, written.work, penalty or 0)


def _saved_late(student: str, written: Written, snapshot: Snapshot) -> Iterator[Event]:
    """A page that was opened before a resubmission saves into the rows of the answer that it shows."""
    for row_id, (name, work) in written.retired.items():
        if row := snapshot.retired_grades.get(row_id):
            yield Marked((student,), name, work, row.manual_score, row.extra_credit or 0, snapshot.maxima.get(name, 0))
        elif text := snapshot.retired_comments.get(row_id):
            yield Commented((student,), name, work, text)


def _found(student: str, rows: StudentRows, snapshot: Snapshot, facts: Facts) -> Iterator[Event]:
    """Rows that we have never written count only where the history says nothing."""
    dossier = facts.dossier(student)
    first = dossier.attempts[0]
    for edit in _changed(student, rows, Written(first.work if first.was_in_folder else ""), snapshot, facts):
        if isinstance(edit, Marked | Commented):
            entries = dossier.marks if isinstance(edit, Marked) else dossier.comments
            is_known = any(entry.exercise == edit.exercise for _, entry in entries)
        else:
            is_known = (
                any(each.who == student for each in facts.extensions)
                if isinstance(edit, Extended)
                else bool(dossier.penalised)
            )
        if not is_known:
            yield edit


def _for_whole_groups(edits: list[Event], facts: Facts) -> Iterator[Event]:
    """formgrader lists each member. A mark for one is the group's, unless a partner has been given their own."""
    edited = {(type(each), *each.students, each.exercise) for each in edits if isinstance(each, Marked | Commented)}
    for edit in edits:
        if isinstance(edit, Marked | Commented):
            groups = [each.group for each in facts.dossier(edit.students[0]).attempts if each.work == edit.work]
            partners = [
                name for group in groups[-1:] for name in group if (type(edit), name, edit.exercise) not in edited
            ]
            edit = replace(edit, students=(*edit.students, *partners))
        yield edit
