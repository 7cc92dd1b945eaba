from argparse import Namespace

from grader.commands.access import ledger_in, require_student
from grader.errors import UsageError
from grader.reporting.text import grade_line, points, printable
from grader.results.names import gradebook_id


def run(options: Namespace) -> int:
    if options.clear == (options.points is not None or options.comment is not None):
        raise UsageError("Give POINTS, --comment or both; or else --clear.")
    with ledger_in(options.out, options.assignment) as ledger:
        student = require_student(ledger, options.student)
        ledger.settled(student)
        maxima, exercise = ledger.database.maxima, options.exercise
        if exercise not in maxima:
            raise UsageError(f"{ledger.assignment} has no exercise {exercise!r}. It has: {', '.join(maxima)}.")
        if (options.points or 0) > maxima[exercise]:
            raise UsageError(f"{exercise} is worth at most {points(maxima[exercise])} points.")
        with ledger.database.rows(gradebook_id(student)) as rows:
            if options.clear:
                rows.grades[exercise].set(extra_credit=None)
            if options.clear or options.points is not None:
                rows.grades[exercise].set(manual_score=options.points, needs_manual_grade=False)
            if options.clear or options.comment is not None:
                rows.comments[exercise].set(manual_comment=options.comment or None)
        result = ledger.settled(student)
    assert result
    print(printable(grade_line(result)))
    return 0
