from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from grader.author.releasing import read_manifest
from grader.batch.starting import Choices, start_grading
from grader.course import Assignment, Course
from grader.errors import UsageError
from grader.learner.progress import last_saved, states_of
from grader.learner.workspace import both_edited_note, open_workspace, working_file
from grader.packages import require_packages
from grader.reading.modules import with_modules_in
from grader.reading.source import Unreadable, read_source
from grader.reading.submission import Submission
from grader.reporting.html import render_report
from grader.reporting.terminal import Summary, console
from grader.reporting.text import printable
from grader.results.folder import OutputFolder

STUDENT = "me"


def run(options: Namespace) -> int:
    workspace = open_workspace(options.course)
    own = (
        workspace.assignment(options.assignment) if options.assignment else max(workspace.assignments([]), key=_recency)
    )
    path, both_edited = working_file(own)
    if both_edited:
        print(both_edited_note(path))
    assignment, summary = full_assignment(own), Summary()
    require_packages(assignment.course)
    try:
        submission = Submission(STUDENT, path.name, with_modules_in(path.parent, read_source(path), assignment))
    except Unreadable as error:
        submission = Submission(STUDENT, path.name, None, str(error))
    with own_grades(workspace).locked() as folder, ExitStack() as stack:
        grading = start_grading(assignment, folder, Choices(own_code=True), 1, [], stack)
        for _, result in grading.results([submission]):
            folder.save(result, render_report(result))
            summary.add(result)
    summary.show(console())
    print(printable(f"\nReport: {folder.report_path(STUDENT, assignment.name)}"))
    summary.show_faults()
    return 1 if summary.faults else 0


def full_assignment(own: Assignment) -> Assignment:
    """The same assignment in the course that has its solutions and hidden checks."""
    if own.course.has_answers:
        return own
    manifest = read_manifest(own.course.root)
    if manifest is None or manifest.origin is None:
        raise UsageError("This is a class's handout, so its grade comes from your instructor.")
    return (Course.open(Path(manifest.origin)) if manifest.origin else Course.bundled()).assignment(own.name)


def own_grades(workspace: Course) -> OutputFolder:
    return OutputFolder(workspace.root / "grades")


def _recency(assignment: Assignment) -> tuple[bool, int]:
    begun = set(states_of(assignment).values()) != {"not_started"}
    return begun, last_saved(assignment) if begun else 0
