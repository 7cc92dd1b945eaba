"""Grades a class: one job for each distinct answer to an exercise, and one result for each student."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

import msgspec

from grader.batch.cache import REFERENCE, Cache
from grader.batch.jobs import Done, Job, Runner, take_finished
from grader.batch.keys import exercise_keys
from grader.checking.recorded import read_recorded
from grader.checking.search import Search, at_own_lines, search_readings
from grader.checking.verdict import Finding, Verdict
from grader.course import Assignment
from grader.reading.canonical import Canonical
from grader.reading.program import Program
from grader.reading.submission import Submission
from grader.reading.work import Work, read_solution
from grader.results.folder import OutputFolder
from grader.results.result import ExerciseResult, Result, exercise_result, total
from grader.running.child.libraries import TENSORFLOW

_Answer = tuple[str, str]  # an exercise, and the digest of the code for it
_MAX_WAITING_STUDENTS = 200


@dataclass
class _InProgress:
    submission: Submission
    fault: str = ""
    work: Work | None = None
    searches: dict[str, Search] = field(default_factory=dict)
    # For each exercise, the reading that waits for its verdict; and the digest of the first.
    readings: dict[str, tuple[Program, Canonical]] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)

    def begin(self, work: Work) -> None:
        for name in work.programs:
            self.searches[name] = search_readings(work, name)
            self.readings[name] = (program := next(self.searches[name])), Canonical.of(program)
            self.digests[name] = self.readings[name][1].digest
        self.work = work

    def take(self, verdict: Verdict) -> bool:
        """Whether that settles the exercise. If not, another of its readings now waits."""
        name = verdict.name
        if self.work is None:
            self.exercises[name] = msgspec.convert(verdict, ExerciseResult, from_attributes=True)
            return True
        verdict = at_own_lines(verdict, self.readings[name][1])
        try:
            self.readings[name] = (program := self.searches[name].send(verdict)), Canonical.of(program)
        except StopIteration as finished:
            self.exercises[name] = exercise_result(finished.value, self.work.source)
            self.exercises[name].answer_digest = self.digests[name]
        except Exception:  # One file must not stop the class.
            fault = Verdict.fault(name, verdict.max_score, _reading_fault(self.submission))
            self.exercises[name] = msgspec.convert(fault, ExerciseResult, from_attributes=True)
        return name in self.exercises


def _reading_fault(submission: Submission) -> str:
    return f"Cannot read {submission.file}.\n{traceback.format_exc(limit=-3)}"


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
        self._stubs = {name: each.stub for name, each in self._recorded.items()}
        keys = exercise_keys(assignment, self._recorded, folder.secret, confined=confined)
        self.checks_digest = sha256(repr(keys).encode()).hexdigest()
        self._cache = Cache(folder.cache(assignment.name), keys)
        self._references = {name: done for name in keys if (done := self._cached((name, REFERENCE)))}
        self._running: dict[Future[Done], tuple[_Answer, list[_InProgress]]] = {}
        self._waiting_for: dict[_Answer, list[_InProgress]] = {}
        self._finished: list[_InProgress] = []
        self._unstarted = [
            each for name, each in read_solution(assignment).programs.items() if name not in self._references
        ]
        self._deferred: list[tuple[_InProgress, str]] = []
        self._start_references()

    def references(self) -> dict[str, Done]:
        """Waits for them, unless a result has come already."""
        while self._lacks_references:
            self._collect()
        return {name: self._references[name] for name in self._assignment.exercises}

    def results(self, submissions: Iterable[Submission]) -> Iterator[tuple[Submission, Result]]:
        """Yields each result as soon as it is whole."""
        waiting = 0
        for submission in submissions:
            self._begin(submission)
            waiting += 1
            while self._finished or (self._running and self._is_busy(waiting)):
                waiting -= len(self._finished)
                yield from self._take_results()
        while self._finished or self._running:
            yield from self._take_results()

    @cached_property
    def _runner(self) -> Runner:
        return self._start()

    @property
    def _lacks_references(self) -> bool:
        return len(self._references) < len(self._assignment.exercises)

    def _is_busy(self, waiting: int) -> bool:
        capacity = self._runner.capacity
        if len(self._running) >= capacity or waiting > capacity + _MAX_WAITING_STUDENTS:
            return True
        return self._lacks_references and any(future.done() for future in self._running)

    def _take_results(self) -> list[tuple[Submission, Result]]:
        finished, self._finished = self._finished, []
        if not finished:
            self._collect()
        return [self._result(student) for student in finished]

    def _cached(self, answer: _Answer) -> Done | None:
        return self._cache.get(*answer) if self._use_cache else None

    def _start_references(self) -> None:
        """Those that must wait for TensorFlow to load leave a core to the answers that need not."""
        heavy = {name for name, each in self._recorded.items() if TENSORFLOW.intersection(each.packages)}
        for program in sorted(self._unstarted, key=lambda each: each.name in heavy):
            under_way = sum(name in heavy and answer == REFERENCE for (name, answer), _ in self._running.values())
            has_room = under_way < max(self._runner.cores - 1, 1) or len(self._running) < self._runner.cores
            if program.name not in heavy or has_room:
                self._unstarted.remove(program)
                job = Job(self._assignment.name, program, self._folder.secret)
                self._running[self._runner.submit(job)] = (program.name, REFERENCE), []

    def _begin(self, submission: Submission) -> None:
        student = _InProgress(submission)
        try:
            if submission.source:
                student.begin(Work.of(submission.source, self._assignment, self._stubs))
        except Exception:  # One file must not stop the class.
            student.fault = _reading_fault(submission)
        for name in self._assignment.exercises:
            self._judge(student, name)

    def _judge(self, student: _InProgress, name: str) -> None:
        if not (reference := self._references.get(name)):
            self._deferred.append((student, name))
        elif fault := reference.fault or student.fault:
            self._give(student, Verdict.fault(name, reference.verdict.max_score, fault))
        elif student.work is None:
            findings = [Finding(cause="unreadable-file", why=student.submission.problem, subject="file")]
            maximum = reference.verdict.max_score
            self._give(student, Verdict(name=name, outcome="crashed", score=0, max_score=maximum, findings=findings))
        elif done := self._cached(answer := (name, student.readings[name][1].digest)):
            self._give(student, done.verdict)
        elif self._use_cache and answer in self._waiting_for:
            self._waiting_for[answer].append(student)
        elif self._lacks_references and TENSORFLOW & {
            *student.readings[name][0].packages,
            *self._recorded[name].packages,
        }:
            self._deferred.append((student, name))
        else:
            recorded, program = self._recorded[name].with_outputs(reference.outputs), student.readings[name][1].program
            job = Job(
                self._assignment.name,
                program,
                self._folder.secret,
                recorded,
                pictures=True,
                reference_seconds=reference.seconds,
            )
            self._waiting_for[answer] = [student]
            self._running[self._runner.submit(job)] = answer, self._waiting_for[answer]

    def _give(self, student: _InProgress, verdict: Verdict) -> None:
        if not student.take(verdict):
            self._judge(student, verdict.name)
        elif len(student.exercises) == len(self._assignment.exercises):
            self._finished.append(student)

    def _collect(self) -> None:
        self._start_references()
        for (answer, students), done in take_finished(self._running):
            self._waiting_for.pop(answer, None)
            if answer[1] == REFERENCE:
                self._take_reference(answer[0], done)
                continue
            done.verdict.max_score = self._references[answer[0]].verdict.max_score
            self._cache.put(*answer, done)
            for student in students:
                self._give(student, done.verdict)

    def _take_reference(self, name: str, done: Done) -> None:
        self._references[name] = done
        self._cache.put(name, REFERENCE, done)
        if not done.fault:
            self._cache.drop_outdated(name)
        deferred, self._deferred = self._deferred, []
        for student, exercise in deferred:
            self._judge(student, exercise)
        self._start_references()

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
        )
