from argparse import Namespace

from grader.commands.access import editing, record
from grader.commands.printing import print_blanks, say


def run(options: Namespace) -> int:
    with editing(options) as editor:
        book = record(editor, options, [])
    print_blanks(book)
    say([f"Class report: {book.folder.class_report_path(book.assignment)}"])
    return 0
