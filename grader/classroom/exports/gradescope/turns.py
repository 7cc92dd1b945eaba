"""Grades one submission against the clock: an exercise at a time, each in a turn that can be cut short."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from grader.batch.cache import REFERENCE
from grader.batch.jobs import Done, Job
from grader.batch.pool import Pool
from grader.batch.references import packages_of
from grader.checking.examining import examine, in_sittings, run_rounds, sitting_of
from grader.checking.recorded import read_recorded
from grader.checking.search import at_own_lines
from grader.checking.verdict import Verdict
from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.canonical import Canonical
from grader.reading.program import Program
from grader.reading.solution import read_solution
from grader.reading.work import Work
from grader.results.result import ExerciseResult, exercise_result
from grader.running.confinement import Sandbox

Graded = TypeVar("Graded")


def take_turns(
    names: Iterable[str], grade: Callable[[str, float], Graded | None], seconds_left: Callable[[], float]
) -> Iterator[Graded]:
    """Gives each exercise an equal share of the time that is left, so that none can starve another.

    `grade` gives None when its seconds run out. That exercise is tried again if the others leave it a longer turn.
    """
    last_turns = dict.fromkeys(names, 0.0)
    while last_turns:
        cut_short = {}
        for place, (name, last_turn) in enumerate(last_turns.items()):
            if (share := seconds_left() / (len(last_turns) - place)) <= last_turn:
                continue
            if (graded := grade(name, share)) is None:
                cut_short[name] = share
            else:
                yield graded
        last_turns = cut_short


class Examiner:
    """Judges one student's exercises as `grader grade` does, but singly and with a time for each."""

    def __init__(self, assignment: Assignment, work: Work, secret: str, sandbox: Sandbox) -> None:
        self._assignment, self._work, self._secret, self._sandbox = assignment, work, secret, sandbox
        self._recorded, self._solution = read_recorded(assignment), read_solution(assignment)
        self._checked = [name for name, each in assignment.exercises.items() if not each.written_points]
        self._pool: Pool | None = None
        # By exercise and digest of the code. A second turn goes on from the jobs that the first one finished.
        self._done: dict[tuple[str, str], Done] = {}

    def grade(self, name: str, seconds: float) -> ExerciseResult | None:
        """None if `seconds` on the wall clock were not enough."""
        deadline = time.monotonic() + seconds
        try:
            rounds = examine(self._work, sitting_of(self._work, name, self._checked), self._solution)
            judged = run_rounds(rounds, self._assignment, lambda sitting: self._judge(sitting, deadline))[name]
        except TimeoutError:
            self.close()
            return None
        return exercise_result(judged, self._work.source)

    def close(self) -> None:
        """Ends whatever is running. The next turn starts new processes."""
        if self._pool:
            self._pool.close(abort=True)
        self._pool = None

    def _judge(self, sitting: list[Program], deadline: float) -> list[Verdict]:
        assignment, secret, solution = self._assignment.name, self._secret, self._solution.programs
        for together in in_sittings([solution[each.name] for each in sitting], self._assignment):
            self._run({(each.name, REFERENCE): Job(assignment, each, secret) for each in together}, deadline)
        canonicals = {(each.program.name, each.digest): each for each in map(Canonical.of, sitting)}
        jobs = {}
        for key, canonical in canonicals.items():
            reference = self._done[key[0], REFERENCE]
            recorded = self._recorded[key[0]].with_outputs(reference.outputs)
            jobs[key] = Job(assignment, canonical.program, secret, recorded, reference_seconds=reference.seconds)
        self._run(jobs, deadline)
        return [at_own_lines(self._done[key].verdict, each) for key, each in canonicals.items()]

    def _run(self, jobs: dict[tuple[str, str], Job], deadline: float) -> None:
        if new := {key: job for key, job in jobs.items() if key not in self._done}:
            # One worker, since the container has memory for one exercise.
            self._pool = self._pool or Pool(
                [self._assignment], 1, self._sandbox, packages=packages_of([self._assignment])
            )
            done = self._pool.submit(Job.together(list(new.values()))).result(deadline - time.monotonic())
            self._done |= zip(new, done.each, strict=True)
        for name, digest in jobs:
            if fault := self._done[name, digest].fault:
                raise GraderFault(f"{name}: {fault}")
