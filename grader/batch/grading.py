"""Grades a class: one job for each distinct answer to an exercise, and one result for each student."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import sha256

import msgspec

from grader.batch.cache import REFERENCE, Cache
from grader.batch.jobs import Done, Job, Runner, take_finished
from grader.batch.keys import exercise_keys
from grader.checking.examining import Rounds, examine, in_sittings
from grader.checking.recorded import read_recorded
from grader.checking.search import Judged, at_own_lines
from grader.checking.verdict import Finding, Verdict
from grader.course import Assignment
from grader.reading.canonical import Canonical
from grader.reading.program import PlainProgram, Program
from grader.reading.solution import Solution, read_solution
from grader.reading.stubs import read_handout
from grader.reading.submission import Submission
from grader.reading.work import Work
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
    rounds: Rounds | None = None
    # The programs of the round that is under way, and their verdicts so far.
    readings: dict[str, Canonical] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)  # of the first round's
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)

    def next_round(self, solution: Solution) -> list[Program]:
        """Empty once the exercises are settled, or if the file cannot be read."""
        try:
            if self.work is None:
                return []
            verdicts = [at_own_lines(self.verdicts[name], each) for name, each in self.readings.items()]
            self.rounds = self.rounds or examine(self.work, self.work.programs, solution)
            try:
                programs = self.rounds.send(verdicts) if verdicts else next(self.rounds)
            except StopIteration as finished:
                self.exercises = {name: self._result(each) for name, each in finished.value.items()}
                return []
            self.readings, self.verdicts = {each.name: Canonical.of(each) for each in programs}, {}
            self.digests = self.digests or {name: each.digest for name, each in self.readings.items()}
            return programs
        except Exception:  # One file must not stop the class.
            self.fault = _reading_fault(self.submission)
            return []

    def _result(self, judged: Judged) -> ExerciseResult:
        assert self.work
        result = exercise_result(judged, self.work.source)
        first = self.work.programs[result.name]
        result.answer_digest = Canonical.of(first.focused).digest if first.order else self.digests[result.name]
        return result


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
        self._handout, self._solution = read_handout(assignment), read_solution(assignment)
        keys = exercise_keys(assignment, self._recorded, folder.secret, confined=confined)
        # A result also hangs on how a file is read, and on how its verdicts are joined.
        settings = keys, self._handout.sheet, assignment.settings.follow_through
        self.checks_digest = sha256(repr(settings).encode()).hexdigest()
        self._cache = Cache(folder.cache(assignment.name), keys)
        self._references = {name: done for name in keys if (done := self._cached((name, REFERENCE)))}
        self._running: dict[Future[Done], tuple[tuple[_Answer, ...], list[_InProgress]]] = {}
        self._waiting_for: dict[tuple[_Answer, ...], list[_InProgress]] = {}
        self._finished: list[_InProgress] = []
        lacking = (each for name, each in self._solution.programs.items() if name not in self._references)
        self._unstarted = in_sittings(lacking, assignment)
        self._deferred: list[Callable[[], None]] = []  # until another reference has run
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
        for sitting in sorted(self._unstarted, key=lambda each: each[0].name in heavy):
            firsts = (answers[0] for answers, _ in self._running.values())
            under_way = sum(name in heavy and answer == REFERENCE for name, answer in firsts)
            has_room = under_way < max(self._runner.cores - 1, 1) or len(self._running) < self._runner.cores
            if sitting[0].name not in heavy or has_room:
                self._unstarted.remove(sitting)
                job = Job.together([Job(self._assignment.name, each, self._folder.secret) for each in sitting])
                self._running[self._runner.submit(job)] = tuple((each.name, REFERENCE) for each in sitting), []

    def _begin(self, submission: Submission) -> None:
        student = _InProgress(submission)
        try:
            student.work = Work.of(submission.source, self._assignment, self._handout) if submission.source else None
        except Exception:  # One file must not stop the class.
            student.fault = _reading_fault(submission)
        self._advance(student)

    def _advance(self, student: _InProgress) -> None:
        if not (programs := student.next_round(self._solution)):
            self._finish(student)
        for sitting in in_sittings(programs, self._assignment):
            self._judge(student, sitting)

    def _finish(self, student: _InProgress) -> None:
        """Without exercises, the file could not be read."""
        if self._lacks_references:
            self._deferred.append(partial(self._finish, student))
            return
        for name in self._assignment.exercises.keys() - student.exercises.keys():
            reference = self._references[name]
            finding = Finding(cause="unreadable-file", why=student.submission.problem, subject="file")
            maximum = reference.verdict.max_score
            verdict = Verdict(name=name, outcome="crashed", score=0, max_score=maximum, findings=[finding])
            if fault := reference.fault or student.fault:
                verdict = Verdict.fault(name, maximum, fault)
            student.exercises[name] = msgspec.convert(verdict, ExerciseResult, from_attributes=True)
        self._finished.append(student)

    def _judge(self, student: _InProgress, sitting: list[Program]) -> None:
        if any(each.name not in self._references for each in sitting):
            self._deferred.append(partial(self._judge, student, sitting))
            return
        # All that runs in a child can have a part in its verdicts.
        longest, *others = (student.readings[each.name] for each in sitting)
        answers = [(longest.program.name, longest.digest)]
        answers += [(each.program.name, sha256((longest.digest + each.digest).encode()).hexdigest()) for each in others]
        known = {name: found for name, digest in answers if (found := self._known_verdict(name, digest))}
        wanted = tuple(sorted(each for each in answers if each[0] not in known))
        packages = {*sitting[0].packages, *self._recorded[sitting[0].name].packages}
        if wanted and self._use_cache and wanted in self._waiting_for:
            self._waiting_for[wanted].append(student)
        elif wanted and self._lacks_references and TENSORFLOW & packages:
            self._deferred.append(partial(self._judge, student, sitting))
            return
        elif wanted:
            self._waiting_for[wanted] = [student]
            job = Job.together([self._job(student.readings[name].program) for name, _ in wanted])
            self._running[self._runner.submit(job)] = wanted, self._waiting_for[wanted]
        for verdict in known.values():
            self._give(student, verdict)

    def _known_verdict(self, name: str, digest: str) -> Verdict | None:
        if fault := (reference := self._references[name]).fault:
            return Verdict.fault(name, reference.verdict.max_score, fault)
        return done.verdict if (done := self._cached((name, digest))) else None

    def _job(self, program: PlainProgram) -> Job:
        reference = self._references[program.name]
        recorded = self._recorded[program.name].with_outputs(reference.outputs)
        secret, seconds = self._folder.secret, reference.seconds
        return Job(self._assignment.name, program, secret, recorded, pictures=True, reference_seconds=seconds)

    def _give(self, student: _InProgress, verdict: Verdict) -> None:
        student.verdicts[verdict.name] = verdict
        if len(student.verdicts) == len(student.readings):
            self._advance(student)

    def _collect(self) -> None:
        self._start_references()
        for (answers, students), finished in take_finished(self._running):
            self._waiting_for.pop(answers, None)
            for (name, digest), done in zip(answers, finished.each, strict=True):
                if digest == REFERENCE:
                    self._take_reference(name, done)
                    continue
                done.verdict.max_score = self._references[name].verdict.max_score
                self._cache.put(name, digest, done)
                for student in students:
                    self._give(student, done.verdict)

    def _take_reference(self, name: str, done: Done) -> None:
        self._references[name] = done
        self._cache.put(name, REFERENCE, done)
        if not done.fault:
            self._cache.drop_outdated(name)
        deferred, self._deferred = self._deferred, []
        for resume in deferred:
            resume()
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
