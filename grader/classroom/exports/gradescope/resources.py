"""Which time-out, CPU and memory an assignment needs, among those that Gradescope offers."""

import math

from grader.batch.references import packages_of
from grader.checking.recorded import read_recorded
from grader.course import Assignment
from grader.running.child.libraries import TENSORFLOW

_TIMEOUT_MINUTES = (10, 20, 40)
_CPUS_BY_GIGABYTES = {0.75: 0.5, 1.5: 1.0, 3.0: 2.0, 6.0: 4.0}
# The grader's own processes, with their libraries loaded.
_MB_WITH_TENSORFLOW, _MB_WITHOUT_TENSORFLOW = 1200, 500
_SECONDS_TO_START = 30
_SECONDS_FOR_A_REFERENCE = 10
# After a stop, the remaining checks get half the limit, then a quarter, and so on.
_LIMITS_FOR_AN_ENDLESS_ANSWER = 2
# The rest of the time-out is for starting Python, ending the last exercise and Gradescope's own work.
_SHARE_FOR_GRADING = 0.9


def grading_seconds(timeout_minutes: float) -> float:
    """How long the autograder may grade, if it is to end before Gradescope ends it."""
    return timeout_minutes * 60 * _SHARE_FOR_GRADING


def recommended_timeout(assignment: Assignment) -> int:
    """In minutes: the least that fits a submission whose every answer is endless, or else the most there is."""
    return next((each for each in _TIMEOUT_MINUTES if each >= _minutes_needed(assignment)), _TIMEOUT_MINUTES[-1])


def quickest_first(assignment: Assignment) -> list[str]:
    """The exercises that checks can score, by their time limit and then by whether they wait for TensorFlow."""
    heavy = {name for name, each in read_recorded(assignment).items() if TENSORFLOW.intersection(each.packages)}
    checked = [name for name, each in assignment.exercises.items() if not each.written_points]
    return sorted(checked, key=lambda name: (assignment.limits(assignment.exercises[name]).seconds, name in heavy))


def advice(assignment: Assignment, timeout_minutes: float) -> str:
    """What to enter on Gradescope, in the words of its settings page."""
    minutes, needed = _minutes_needed(assignment), _gigabytes_needed(assignment)
    gigabytes = next((each for each in _CPUS_BY_GIGABYTES if each >= needed), max(_CPUS_BY_GIGABYTES))
    lines = [
        "In the assignment's settings on Gradescope, under Autograder Settings, choose:",
        f"  Container Specifications: {_CPUS_BY_GIGABYTES[gigabytes]} CPU, {gigabytes}GB RAM",
        f"  Autograder Timeout: {timeout_minutes:g} minutes",
        f"The autograder stops itself after {grading_seconds(timeout_minutes) / 60:g} minutes and keeps what is graded."
        " With a shorter time-out, Gradescope may end it first and give 0.",
    ]
    if minutes > timeout_minutes:
        lines.append(
            f"The exercises' time limits call for {minutes} minutes, so a very slow answer may be left unfinished."
        )
    if needed > gigabytes:
        lines.append(
            f"The exercises' memory limits call for {needed:.1f} GB, so an answer that uses it all fails the run."
            " Lower memory_mb to prevent that."
        )
    return "\n".join(lines)


def _minutes_needed(assignment: Assignment) -> int:
    """On one whole core, which every container that can hold TensorFlow has."""
    limits = [assignment.limits(each).seconds for each in assignment.exercises.values() if not each.written_points]
    seconds = sum(_SECONDS_FOR_A_REFERENCE + _LIMITS_FOR_AN_ENDLESS_ANSWER * each for each in limits)
    return math.ceil((_SECONDS_TO_START + seconds) / grading_seconds(1))


def _gigabytes_needed(assignment: Assignment) -> float:
    """Exercises run one at a time. Any answer may import TensorFlow, even where the solution does not."""
    libraries = _MB_WITH_TENSORFLOW if TENSORFLOW & packages_of([assignment]) else _MB_WITHOUT_TENSORFLOW
    answer = max(assignment.limits(each).memory_mb for each in assignment.exercises.values())
    return max(libraries + answer, _MB_WITH_TENSORFLOW) / 1024
