from argparse import Namespace

from grader.classroom.class_report.page import write_class_report
from grader.commands.access import ledger_in
from grader.commands.printing import print_blanks
from grader.reporting.text import printable


def run(options: Namespace) -> int:
    with ledger_in(options.out, options.assignment) as ledger:
        ledger.roster = ledger.records.keep_rosters(options.roster)
        print_blanks(write_class_report(ledger))
    print(printable(f"Class report: {ledger.folder.class_report_path(ledger.assignment)}"))
    return 0
