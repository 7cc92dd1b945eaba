"""Runs the public checks on the learner's own code, with TensorFlow kept loaded between runs."""

from grader.batch.jobs import Job
from grader.batch.pool import Pool
from grader.checking.recorded import read_recorded
from grader.checking.verdict import Verdict
from grader.course import Assignment, Course
from grader.learning.progress import Progress
from grader.reading.program import Program


class Checker:
    def __init__(self, course: Course, packages: set[str]) -> None:
        self._course, self._packages = course, packages
        self._pool: Pool | None = None

    def warm_up(self) -> Pool:
        self._pool = self._pool or Pool(
            self._course.assignments([]), 1, sandbox=None, own_code=True, packages=self._packages
        )
        return self._pool

    def check(self, assignment: Assignment, program: Program, *, pictures: bool) -> Verdict:
        job = Job(
            assignment.name, program, "", read_recorded(assignment)[program.name], hidden=False, pictures=pictures
        )
        try:
            [(_, done)] = self.warm_up().run([(None, job)])
        except BaseException:
            # After an interruption, the worker's next reply would be taken for that of the next job.
            self.close()
            raise
        Progress(assignment).record(program, done.verdict)
        return done.verdict

    def close(self) -> None:
        if self._pool:
            self._pool.close(abort=True)
        self._pool = None
