from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from grader.batch.starting import assignment_with_answers
from grader.classroom.gradebook.book import has_assignment, open_book
from grader.classroom.gradebook.editing import edit_book
from grader.classroom.intake.deliveries import NO_CODE, may_hold_work
from grader.classroom.intake.discovery import find_deliveries
from grader.classroom.run import Run
from grader.commands.runs import carry_out, choices_in, print_run
from grader.course import Course
from grader.errors import UsageError
from grader.reporting.text import printable
from grader.results.folder import OutputFolder


def run(options: Namespace) -> int:
    folder = OutputFolder(options.out)
    course = options.course or _earlier_course(folder, options.assignment)
    assignment = assignment_with_answers(course, options.assignment)
    is_guessed = not course and assignment.course != Course.bundled()
    if is_guessed and any(assignment.course.root.is_relative_to(path.resolve()) for path in options.paths):
        raise UsageError(f"The course in {assignment.course.root} is among the submissions. Name yours with --course.")
    with ExitStack() as stack:
        deliveries, skipped = find_deliveries(options.paths, assignment, folder.root, stack)
        if not any(may_hold_work(file) for each in deliveries for file in each.files) and not any(
            each.hand_in.system for each in deliveries
        ):
            lines = [f"Not graded: {each.where}: {each.reason}" for each in skipped]
            lines += [f"Not graded: {each.where}: {NO_CODE}" for each in deliveries]
            raise UsageError(printable("\n".join(["Found no submission to grade.", *lines])))
        if any(Path(each.where).resolve() == folder.root / "nbgrader_config.py" for each in deliveries):
            raise UsageError(f"nbgrader would run the submission {folder.root}/nbgrader_config.py. Use another --out.")
        editor = stack.enter_context(edit_book(folder, assignment.name))
        graded, before = Run(assignment, editor, choices_in(options), options.paths, skipped=skipped), editor.book
        carry_out(graded, options, deliveries, options.roster)
        return print_run(graded, before, as_json=options.json)


def _earlier_course(folder: OutputFolder, assignment: str) -> Path | None:
    """A forgotten --course must not put the bundled course in the place of the instructor's own."""
    if Course.open(None) != Course.bundled() or not has_assignment(folder, assignment):
        return None
    course = open_book(folder, assignment).facts.defined.course
    return Path(course) if course and Path(course).is_dir() else None
