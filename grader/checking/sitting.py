"""Checks several of a worksheet's exercises in one child, so that the statements above them run only once."""

from dataclasses import dataclass, replace

from grader.checking.attempt import Attempt
from grader.checking.judge import Judge
from grader.checking.process import Process, Setup
from grader.checking.recorded import RecordedExercise
from grader.course import Limits
from grader.errors import GraderFault
from grader.reading.in_order import works_on
from grader.reading.program import Program


@dataclass(frozen=True)
class Case:
    """Without `recorded`, the program is the reference."""

    judge: Judge
    program: Program
    recorded: RecordedExercise | None


def attempt_together(cases: list[Case]) -> list[Attempt | None]:
    """An attempt for each case, or None where it must be made in a child of its own.

    Every public check comes before any hidden one, so nothing that a report shows can hold a hidden input.
    """
    if len(cases) < 2:
        return [None] * len(cases)
    try:
        setups = [each.judge.setup(each.program, each.recorded) for each in cases]
        process = Process(_for_all(setups), [each.program for each in cases])
        attempts = [
            each.judge.attempt(setup, each.program, each.recorded, process)
            for each, setup in zip(cases, setups, strict=True)
        ]
        try:
            for stage in (Attempt.load, Attempt.run_public, Attempt.run_hidden):
                for attempt in sorted(attempts, key=lambda each: len(each.program.statements)):
                    stage(attempt)
        finally:
            process.close()
    except GraderFault:
        # Alone, each shows whether the fault is its own.
        return [None] * len(cases)
    longest = max((each.program for each in cases), key=lambda each: len(each.statements))
    return [
        each if _is_as_if_alone(each, process) and (case.recorded or not _is_changed_below(each, longest)) else None
        for case, each in zip(cases, attempts, strict=True)
    ]


def _for_all(setups: list[Setup]) -> Setup:
    return replace(
        setups[0],
        limits=Limits(*(max(getattr(each.limits, name) for each in setups) for name in Limits.__struct_fields__)),
        helper_source=max(each.helper_source for each in setups),
        packages=frozenset().union(*(each.packages for each in setups)),
    )


def _is_as_if_alone(attempt: Attempt, process: Process) -> bool:
    """A later statement or another exercise's check may have changed an object, and that must not cost a point."""
    if attempt.stalled_at or not attempt.misses:
        return True
    # A model that scores too low has had further tries, from fresh statements.
    has_had_tries = all(miss.result.score and miss.result.score.tries > 1 for miss in attempt.misses)
    return not process.has_ended and (has_had_tries or not attempt.has_used_objects)


def _is_changed_below(reference: Attempt, longest: Program) -> bool:
    """What the reference's objects give is recorded as right, so they must be as they were at the exercise's end."""
    program = reference.program
    names = {name for each in program.focused.statements if not each.names.imports for name in each.names.binds}
    later = longest.statements[len(program.statements) :]
    return reference.has_used_objects and any(works_on(name, each) for each in later for name in names)
