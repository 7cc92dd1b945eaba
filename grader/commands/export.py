import sys
from argparse import Namespace

from grader.classroom.class_report.page import write_class_report
from grader.classroom.exports.grades import canvas_sheet, moodle_sheet, plain_sheet
from grader.classroom.exports.spreadsheet import csv_bytes
from grader.commands.access import ledger_in
from grader.commands.printing import print_blanks, warn

_SHEETS = {"csv": plain_sheet, "canvas": canvas_sheet, "moodle": moodle_sheet}


def run(options: Namespace) -> int:
    with ledger_in(options.out, options.assignment) as ledger:
        ledger.roster = ledger.records.keep_rosters(options.roster)
        standings = write_class_report(ledger)
        sheet = _SHEETS[options.format](standings, options.out_of, options.column)
    sys.stdout.buffer.write(csv_bytes(sheet.rows))
    print_blanks(standings)
    warn(sheet.notes)
    return 0
