"""Brings a result that an earlier release has stored up to the present format."""

from grader.checking.verdict import Subject
from grader.results.result import FORMAT_VERSION, Result

# Format 1 told these apart by their cause alone.
_SUBJECTS: dict[str, Subject] = {"misspelt-name": "name", "replaced-by-stub": "name", "unreadable-file": "file"}


def migrated(result: Result) -> Result:
    if result.format == 1:
        for finding in (finding for exercise in result.exercises for finding in exercise.findings):
            finding.subject = _SUBJECTS.get(finding.cause, "answer")
    result.format = FORMAT_VERSION
    return result
