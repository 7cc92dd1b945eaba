import sys
from argparse import Namespace

from grader.classroom.exports.canvas import canvas_sheet
from grader.classroom.exports.moodle import moodle_sheet
from grader.classroom.exports.plain import plain_sheet, term_sheet
from grader.classroom.exports.sheet import Sheet
from grader.classroom.exports.spreadsheet import csv_bytes
from grader.classroom.gradebook.book import open_book
from grader.commands.access import reading
from grader.commands.printing import print_blanks, warn
from grader.errors import UsageError
from grader.results.folder import OutputFolder


def run(options: Namespace) -> int:
    if options.out_of == 0:
        raise UsageError("--out-of must be more than 0.")
    sheet = _assignment(options) if options.assignment else _term(options)
    warn(sheet.notes)
    sys.stdout.buffer.write(csv_bytes(sheet.rows))
    return 0


def _assignment(options: Namespace) -> Sheet:
    with reading(options) as book:
        if options.format == "canvas":
            sheet = canvas_sheet(book, options.out_of, options.column)
        else:
            sheet = (moodle_sheet if options.format == "moodle" else plain_sheet)(book, options.out_of)
    print_blanks(book)
    return sheet


def _term(options: Namespace) -> Sheet:
    if options.format != "csv" or options.out_of or options.roster:
        raise UsageError("Name the assignment. Only a plain `export csv` covers the whole term.")
    folder = OutputFolder(options.out)
    if not (names := folder.assignments()):
        raise UsageError(f"{options.out} holds no grades. Name the folder that `grader grade` wrote with --out.")
    return term_sheet(open_book(folder, name) for name in names)
