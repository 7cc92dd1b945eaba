from argparse import Namespace
from pathlib import Path

from grader.classroom.class_report.page import write_class_report
from grader.classroom.exports.feedback import write_feedback
from grader.commands.access import ledger_in
from grader.commands.printing import warn
from grader.reporting.text import printable


def run(options: Namespace) -> int:
    suffix = "" if options.format == "files" else f"-{options.format}.zip"
    target = options.to or Path(f"{options.assignment}-feedback{suffix}")
    with ledger_in(options.out, options.assignment) as ledger:
        ledger.roster = ledger.records.keep_rosters(options.roster)
        standings = write_class_report(ledger)
        warn(f"Held back: {entry.student}: {'; '.join(entry.pending)}" for entry in standings.entries if entry.pending)
        count, notes = write_feedback(options.format, standings, ledger.folder, target)
    warn(notes)
    print(printable(f"{count} report{'s' * (count != 1)} in {target}"))
    return 0
