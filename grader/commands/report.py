from argparse import Namespace

from grader.overview.page import write_class_report
from grader.reporting.text import printable
from grader.teaching.access import ledger_in
from grader.teaching.printing import print_blanks


def run(options: Namespace) -> int:
    with ledger_in(options.out, options.assignment) as ledger:
        ledger.roster = ledger.records.keep_rosters(options.roster)
        print_blanks(write_class_report(ledger))
    print(printable(f"Class report: {ledger.folder.class_report_path(ledger.assignment)}"))
    return 0
