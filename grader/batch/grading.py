"""Grades a class: one job for each distinct answer to an exercise, and one result for each student."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

import msgspec

from grader.batch.cache import REFERENCE, Cache, is_lasting
from grader.batch.jobs import Done, Job, Runner, take_finished
from grader.batch.keys import exercise_keys
from grader.checking.recorded import read_recorded
from grader.checking.verdict import Finding, Verdict
from grader.course import Assignment
from grader.reading.canonical import Canonical
from grader.reading.source import Unreadable
from grader.reading.submission import Submission
from grader.reading.work import Work, read_solution
from grader.recording.folder import OutputFolder
from grader.recording.result import ExerciseResult, Result, exercise_result, total

_Answer = tuple[str, str]  # an exercise, and the digest of the code for it
_MAX_WAITING_STUDENTS = 200


@dataclass
class _InProgress:
    submission: Submission
    work: Work | None = None
    answers: dict[str, Canonical] = field(default_factory=dict)
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)

    def add(self, verdict: Verdict) -> None:
        # A copy of the student's own, in which a 0 is 0.0 whether it is fresh or from the cache.
        verdict = msgspec.msgpack.decode(msgspec.msgpack.encode(verdict), type=Verdict)
        if answer := self.answers.get(verdict.name):
            for finding in verdict.findings:
                finding.line = answer.own_lines.get(finding.line or 0)
        self.exercises[verdict.name] = exercise_result(verdict, self.work)
        self.exercises[verdict.name].answer_digest = answer.digest if answer else ""


class Grading:
    """Starts on the reference at once. The runner is started only if the cache lacks something."""

    def __init__(
        self,
        assignment: Assignment,
        folder: OutputFolder,
        start: Callable[[], Runner],
        *,
        confined: bool,
        use_cache: bool,
    ) -> None:
        self._assignment, self._folder, self._start, self._use_cache = assignment, folder, start, use_cache
        self._recorded = read_recorded(assignment)
        keys = exercise_keys(assignment, self._recorded, folder.secret, confined=confined)
        self.checks_digest = sha256(repr(keys).encode()).hexdigest()
        self._cache = Cache(folder.private / "cache" / assignment.name, keys)
        self._references = {name: done for name in keys if (done := self._cached((name, REFERENCE)))}
        self._running_references = {
            self._runner.submit(Job(assignment.name, program, folder.secret)): name
            for name, program in reversed(read_solution(assignment).programs.items())
            if name not in self._references
        }
        self._running: dict[Future[Done], tuple[_Answer, list[_InProgress]]] = {}
        self._sharing: dict[_Answer, list[_InProgress]] = {}
        self.jobs_run = 0

    @cached_property
    def references(self) -> dict[str, Done]:
        while self._running_references:
            for name, done in take_finished(self._running_references):
                self._references[name] = done
                self._cache.put(name, REFERENCE, done)
                if not done.fault:
                    self._cache.drop_outdated(name)
        return {name: self._references[name] for name in self._assignment.exercises}

    def results(self, submissions: Iterable[Submission]) -> Iterator[tuple[Submission, Result]]:
        """Yields each result as soon as it is whole."""
        waiting = 0
        for submission in submissions:
            student = self._begin(submission)
            if self._is_whole(student):
                yield self._result(student)
                continue
            waiting += 1
            while self._running and self._is_busy(waiting):
                waiting -= len(finished := self._collect())
                yield from map(self._result, finished)
        while self._running:
            yield from map(self._result, self._collect())

    @cached_property
    def _runner(self) -> Runner:
        return self._start()

    def _is_busy(self, waiting: int) -> bool:
        capacity = self._runner.capacity
        return len(self._running) >= capacity or waiting > capacity + _MAX_WAITING_STUDENTS

    def _is_whole(self, student: _InProgress) -> bool:
        return len(student.exercises) == len(self._assignment.exercises)

    def _cached(self, answer: _Answer) -> Done | None:
        return self._cache.get(*answer) if self._use_cache else None

    def _begin(self, submission: Submission) -> _InProgress:
        student = _InProgress(submission)
        if unchanged := self._use_cache and self._unchanged(submission):
            student.exercises = {exercise.name: exercise for exercise in unchanged}
            return student
        problem, fault = submission.problem, ""
        try:
            if submission.source:
                student.work = Work.of(submission.source, self._assignment)
                student.answers = {name: Canonical.of(program) for name, program in student.work.programs.items()}
                programs = {name: answer.program.parsed() for name, answer in student.answers.items()}
        except Unreadable as error:
            student, problem = _InProgress(submission), str(error)
        except Exception:  # One file must not stop the class.
            student, fault = (
                _InProgress(submission),
                f"Cannot read {submission.file}.\n{traceback.format_exc(limit=-3)}",
            )
        for name, reference in self.references.items():
            maximum = reference.verdict.max_score
            if reference.fault or fault:
                student.add(Verdict.fault(name, maximum, reference.fault or fault))
            elif student.work is None:
                findings = [Finding(cause="unreadable-file", why=problem)]
                student.add(Verdict(name=name, outcome="crashed", score=0, max_score=maximum, findings=findings))
            elif done := self._cached(answer := (name, student.answers[name].digest)):
                student.add(done.verdict)
            elif self._use_cache and answer in self._sharing:
                self._sharing[answer].append(student)
            else:
                recorded = self._recorded[name].with_outputs(reference.outputs)
                job = Job(
                    self._assignment.name,
                    programs[name],
                    self._folder.secret,
                    recorded,
                    pictures=True,
                    reference_seconds=reference.seconds,
                )
                self._sharing[answer] = [student]
                self._running[self._runner.submit(job)] = answer, self._sharing[answer]
                self.jobs_run += 1
        return student

    def _collect(self) -> list[_InProgress]:
        finished = []
        for (answer, students), done in take_finished(self._running):
            self._sharing.pop(answer, None)
            done.verdict.max_score = self.references[answer[0]].verdict.max_score
            self._cache.put(*answer, done)
            for student in students:
                student.add(done.verdict)
                finished += [student] if self._is_whole(student) else []
        return finished

    def _unchanged(self, submission: Submission) -> list[ExerciseResult]:
        """The stored verdicts, if nothing that they came from has changed. That spares reading the code."""
        stored = self._folder.load_if_whole(submission.student, self._assignment.name)
        if (
            stored
            and stored.seal == self._seal(submission, stored.exercises)
            and all(map(is_lasting, stored.exercises))
        ):
            return stored.exercises
        return []

    def _seal(self, submission: Submission, exercises: list[ExerciseResult]) -> str:
        return sha256(msgspec.json.encode((self.checks_digest, submission.digest, exercises))).hexdigest()

    def _result(self, student: _InProgress) -> tuple[Submission, Result]:
        submission, exercises = student.submission, [student.exercises[name] for name in self._assignment.exercises]
        return submission, Result(
            student=submission.student,
            assignment=self._assignment.name,
            title=self._assignment.settings.title,
            file=submission.file,
            score=total(exercises),
            max_score=round(sum(exercise.max_score for exercise in exercises), 6),
            exercises=exercises,
            hand_in=submission.hand_in,
            work_digest=submission.digest,
            checks_digest=self.checks_digest,
            seal=self._seal(submission, exercises),
        )
