"""Runs the public checks on the learner's own code, with TensorFlow kept loaded between runs."""

from collections.abc import Callable, Iterable

from grader.batch.jobs import Job
from grader.batch.pool import Pool
from grader.checking.examining import examine, run_rounds, sitting_of
from grader.checking.recorded import read_recorded
from grader.checking.search import at_own_lines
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
        due: Iterable[str] = (),
        on_run: Callable[[], None] = lambda: None,
    ) -> ExerciseResult:
        """Code that has only moved since it was checked is not run again. `on_run` is told when some is.

        Those of the exercises that are `due` and need the same statements are judged too, ready for their turn.
        """
        recorded = read_recorded(assignment)
        # The learner may add to their copy of data/, or change it.
        data = hash(tuple(list_data(assignment.data).items()))

        def judge(sitting: list[Program]) -> list[Verdict]:
            canonicals = {(assignment.name, data, each.digest): each for each in map(Canonical.of, sitting)}
            verdicts = {key: self._verdicts[key] for key in canonicals if key in self._verdicts}
            if new := {key: each.program for key, each in canonicals.items() if key not in verdicts}:
                on_run()
                jobs = [
                    Job(assignment.name, each, "", recorded[each.name], hidden=False, pictures=pictures)
                    for each in new.values()
                ]
                verdicts |= zip(new, self._run(Job.together(jobs)), strict=True)
            self._verdicts |= {key: each for key, each in verdicts.items() if each.score is not None}
            return [at_own_lines(verdicts[key], each) for key, each in canonicals.items()]

        judged = run_rounds(examine(work, sitting_of(work, name, due), None), assignment, judge)[name]
        Progress(assignment).record(work, judged[1])
        return exercise_result(judged, work.source)

    def _run(self, job: Job) -> list[Verdict]:
        try:
            [(_, done)] = self.warm_up().run([(None, job)])
        except BaseException:
            # After an interruption, the worker's next reply would be taken for that of the next job.
            self.close()
            raise
        return [each.verdict for each in done.each]

    def close(self) -> None:
        if self._pool:
            self._pool.close(abort=True)
        self._pool = None
