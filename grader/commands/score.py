from argparse import Namespace
from pathlib import Path

from grader.authoring.releasing import read_manifest
from grader.commands.grade import grade
from grader.course import Assignment, Course
from grader.errors import UsageError
from grader.learning.progress import last_saved, states_of
from grader.learning.workspace import both_edited_note, open_workspace, working_file
from grader.reading.discovery import Submission
from grader.recording.folder import OutputFolder

STUDENT = "me"


def run(options: Namespace) -> int:
    workspace = open_workspace(options.course)
    own = (
        workspace.assignment(options.assignment) if options.assignment else max(workspace.assignments([]), key=_recency)
    )
    path, both_edited = working_file(own)
    if both_edited:
        print(both_edited_note(path))
    # It is the learner's own code, so it needs no confinement, and this works on any system.
    faults = grade(full_assignment(own), [Submission(STUDENT, path)], own_grades(workspace), None, own_code=True)
    return 1 if faults else 0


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
