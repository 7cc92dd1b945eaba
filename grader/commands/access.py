"""How the commands after `grade` reach an output folder, and a student in it."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from grader.batch.starting import Choices
from grader.classroom.gradebook.ledger import Ledger, open_ledger
from grader.classroom.gradebook.records import Records
from grader.course import Course
from grader.errors import UsageError
from grader.results.folder import OutputFolder


def choices_in(options: Namespace) -> Choices:
    return Choices(options.jobs, not options.no_cache, not options.no_sandbox, options.scheduler)


@contextmanager
def ledger_in(out: Path, assignment: str, *, may_start: bool = False, course: Path | None = None) -> Iterator[Ledger]:
    """With `may_start`, the assignment need not have been graded there yet."""
    folder = OutputFolder(out)
    if Path(assignment).name != assignment or not (Records(folder, assignment).exist or folder.students(assignment)):
        if not may_start:
            graded = sorted({path.stem for path in folder.root.glob("results/*/*.json")})
            has = f"It has {', '.join(graded)}." if graded else "Name the folder that `grader grade` wrote with --out."
            raise UsageError(f"{out} holds no grades for {assignment!r}. {has}")
        Course.open(course).assignment(assignment)
    with folder.locked(), open_ledger(folder, assignment) as ledger:
        yield ledger


def graded_student(ledger: Ledger, wanted: str) -> str | None:
    """`wanted` is a student's id, or a name or an email that only one of them has."""
    if Path(wanted).name == wanted and ledger.folder.has_result(wanted, ledger.assignment):
        return wanted
    found = [student for student, names in _names(ledger).items() if wanted.casefold() in names]
    if len(found) > 1:
        raise UsageError(f"{wanted!r} could be {' or '.join(found)}. Give the id.")
    return found[0] if found else None


def require_student(ledger: Ledger, wanted: str) -> str:
    if not (student := graded_student(ledger, wanted)):
        raise UsageError(unknown_student(ledger, wanted))
    return student


def unknown_student(ledger: Ledger, wanted: str) -> str:
    names = sorted({name for names in _names(ledger).values() for name in names})
    close = get_close_matches(wanted.casefold(), names, n=1)
    return f"Nobody named {wanted!r} has handed in {ledger.assignment}." + (
        f" Did you mean {close[0]}?" if close else ""
    )


def _names(ledger: Ledger) -> dict[str, set[str]]:
    names = {}
    for student, hand_in in ledger.folder.hand_ins(ledger.assignment).items():
        person = ledger.roster.find(student, hand_in)
        own = [
            student,
            hand_in.name,
            hand_in.email,
            hand_in.key,
            *([person.id, person.name, person.email] if person else []),
        ]
        names[student] = {name.casefold() for name in own if name}
    return names
