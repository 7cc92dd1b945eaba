"""What an author is told when a check or the reference goes wrong: their own file and line, and the error's text."""

import traceback
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from grader.checking.suite import Check
from grader.checking.verdict import Finding
from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.reading.source import Unreadable, read_source

_ENGINE = Path(__file__).resolve().parents[1]
_ABOUT_VALUES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def check_fault(check: Check, error: BaseException, *, with_message: bool) -> GraderFault:
    """After a learner's code has run, the message is left out: that code could have put anything in it."""
    raised = type(error).__name__ + (f": {error}" if with_message and str(error) else "")
    return GraderFault(f"The check {check.name} itself raised {raised}, in {place_in_check(error)}")


def place_in_check(error: BaseException) -> str:
    """Empty if no check was running."""
    if not (frames := [each for each in traceback.extract_tb(error.__traceback__) if _is_checks(each)]):
        return ""
    return f"{'/'.join(Path(frames[-1].filename).parts[-2:])}, line {frames[-1].lineno}: `{frames[-1].line}`"


def is_about_the_result(error: BaseException) -> bool:
    """Whether the check's own code stumbled on a value, as opposed to ours failing, or the machine."""
    deeper = takewhile(lambda each: not _is_checks(each), reversed(traceback.extract_tb(error.__traceback__)))
    return isinstance(error, _ABOUT_VALUES) and not any(Path(each.filename).is_relative_to(_ENGINE) for each in deeper)


def reference_fault(
    assignment: Assignment, solution: Program, what: str, finding: Finding, problem: BaseException | None = None
) -> GraderFault:
    """The advice in a finding is for learners, so it is given only where nothing was seen."""
    said = f"{finding.seen} {finding.expected}".strip() or finding.why or "An assertion of the check fails."
    text = f": `{solution.lines[finding.line].strip()}`" if finding.line in solution.lines else ""
    where = place_in_solution(assignment, finding.line)
    check = f"\n  The check stopped in {place}" if problem and (place := place_in_check(problem)) else ""
    return GraderFault(f"The reference solution of {solution.name} {what}. {said} See {where}{text}{check}")


def place_in_solution(assignment: Assignment, line: int | None) -> str:
    file, cell = assignment.solution.relative_to(assignment.course.root).as_posix(), None
    # A cluster's workers are not sent the file.
    with suppress(OSError, Unreadable):
        cell, line = read_source(assignment.solution).locate(line) if line else (None, None)
    return file + (f", cell {cell}" if cell else "") + (f", line {line}" if line else "")


def _is_checks(frame: traceback.FrameSummary) -> bool:
    return Path(frame.filename).name.startswith("test_")
