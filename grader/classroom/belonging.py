"""Notices work, and whole downloads, that belong to another assignment or another course."""

import re
from contextlib import suppress

from grader.classroom.gradebook.events import Defined
from grader.course import Assignment
from grader.errors import GraderFault, UsageError
from grader.reading.submission import Submission

_DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=", re.M)


class Belonging:
    """Goes by the names that a file defines. It can hold a grade or refuse a run, and never gives or takes a point."""

    def __init__(self, assignment: Assignment) -> None:
        self._name, self._own, self._others = assignment.name, set(assignment.exercises), {}
        for name in assignment.course.assignment_names():
            with suppress(GraderFault):
                self._others[name] = set(Assignment(assignment.course, name).exercises)
        self._fitting = self._from_a_system = 0
        self._resembled: list[str] = []

    def resembles(self, submission: Submission) -> str:
        """The assignment that it has most of the exercises of, if it lacks most of ours."""
        if not (source := submission.source):
            return ""
        texts = (*(cell.text for cell in source.cells), *source.modules.values())
        names = {found[1] or found[2] for text in texts for found in _DEFINITION.finditer(text)}
        shares = {name: len(names & own) / len(own) for name, own in self._others.items()}
        other = max(shares, key=shares.__getitem__)
        if shares[other] > 0.5 > len(names & self._own) / len(self._own):
            self._resembled.append(other)
            return other
        self._fitting += any(name in text for name in self._own for text in texts)
        self._from_a_system += bool(submission.hand_in.system)
        return ""

    def refuse_wrong_download(self) -> None:
        if not self._fitting and (self._resembled or self._from_a_system > 1):
            guess = (
                f"It looks like work for {self._resembled[0]}"
                if self._resembled
                else "No file has one of its exercises"
            )
            raise UsageError(f"This is not work for {self._name}. {guess}. No grade has changed.")


def refuse_another_course(name: str, earlier: Defined, now: Defined, *, is_new_class: bool, is_regrade: bool) -> None:
    """A course may be edited, moved or copied. A regrade is how the instructor says that it is still the same one."""
    if not earlier.maxima or (is_regrade and earlier.course == now.course):
        return
    shared = earlier.maxima.keys() & now.maxima.keys()
    is_other = 2 * len(shared) < min(len(earlier.maxima), len(now.maxima)) or not shared
    is_retitled = earlier.course_title not in ("", now.course_title) or earlier.title not in (name, now.title)
    is_doubtful = earlier.course != now.course and (is_retitled or (is_new_class and earlier.maxima != now.maxima))
    if is_other or (is_doubtful and not is_regrade):
        advice = (
            ""
            if is_other and earlier.course != now.course
            else f" If it is the same course, run `grader regrade {name} --course DIR` first."
        )
        first, second = (each.course or "the bundled course" for each in (earlier, now))
        raise UsageError(
            f"This folder's {name} was graded with {first}, and {second} has a different {name}. "
            f"Name the right course with --course, or use another --out.{advice}"
        )
