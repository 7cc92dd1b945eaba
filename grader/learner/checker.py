"""Runs the public checks on the learner's own code, with TensorFlow kept loaded between runs."""

from collections.abc import Callable

from grader.batch.jobs import Job
from grader.batch.pool import Pool
from grader.checking.recorded import read_recorded
from grader.checking.search import at_own_lines, best_reading
from grader.checking.verdict import Verdict
from grader.course import Assignment, Course
from grader.data_folder import list_data
from grader.learner.progress import Progress
from grader.reading.canonical import Canonical
from grader.reading.program import Program
from grader.reading.work import Work
from grader.results.result import ExerciseResult, exercise_result
from grader.running.confinement import plan_self_check


class Checker:
    def __init__(self, course: Course, packages: set[str]) -> None:
        self._course, self._packages = course, packages
        self._pool: Pool | None = None
        self._verdicts: dict[tuple[str, int, str], Verdict] = {}

    def warm_up(self) -> Pool:
        if self._pool is None:
            sandbox = plan_self_check([self._course.root])
            self._pool = Pool(self._course.assignments([]), 1, sandbox, own_code=True, packages=self._packages)
        return self._pool

    def check(
        self,
        assignment: Assignment,
        work: Work,
        name: str,
        *,
        pictures: bool,
        on_run: Callable[[], None] = lambda: None,
    ) -> ExerciseResult:
        """Code that has only moved since it was checked is not run again. `on_run` is told when some is."""
        recorded = read_recorded(assignment)[name]
        # The learner may add to their copy of data/, or change it.
        data = hash(tuple(list_data(assignment.data).items()))

        def judge(program: Program) -> Verdict:
            canonical = Canonical.of(program)
            if not (verdict := self._verdicts.get(key := (assignment.name, data, canonical.digest))):
                on_run()
                verdict = self._run(
                    Job(assignment.name, canonical.program, "", recorded, hidden=False, pictures=pictures)
                )
            if verdict.score is not None:
                self._verdicts[key] = verdict
            return at_own_lines(verdict, canonical)

        judged = best_reading(work, name, judge)
        Progress(assignment).record(work, judged[1])
        return exercise_result(judged, work.source)

    def _run(self, job: Job) -> Verdict:
        try:
            [(_, done)] = self.warm_up().run([(None, job)])
        except BaseException:
            # After an interruption, the worker's next reply would be taken for that of the next job.
            self.close()
            raise
        return done.verdict

    def close(self) -> None:
        if self._pool:
            self._pool.close(abort=True)
        self._pool = None
