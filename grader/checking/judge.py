"""Decides one exercise: its outcome, its score and the one finding that explains them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from grader.checking import inspection
from grader.checking.attempt import Attempt
from grader.checking.diagnosis.explain import (
    ignored_argument,
    missing_definition,
    not_started,
    statement_passed_over,
    syntax_error,
)
from grader.checking.diagnosis.mistakes import Symptoms, recognise
from grader.checking.recorded import RecordedExercise
from grader.checking.reference import Outputs
from grader.checking.session import Session, Setup
from grader.checking.suite import Check
from grader.checking.verdict import Finding, Outcome, Verdict
from grader.course import Assignment, Exercise
from grader.errors import GraderFault
from grader.reading.cells import parse_quietly
from grader.reading.names import imported_packages
from grader.reading.program import Program
from grader.reading.stubs import is_blank, is_unchanged
from grader.running.launchers import Launcher
from grader.running.messages import Form

_TIMES_THE_REFERENCE = 10


@dataclass
class Judge:
    assignment: Assignment
    exercise: Exercise
    checks: list[Check]
    launcher: Launcher
    secret: str
    pictures: bool = False
    reveal: bool = False
    # What the reference took on this machine; after `run_reference`, what it has just taken.
    reference_seconds: float = 0

    @property
    def max_score(self) -> float:
        return self.exercise.written_points or sum(check.points for check in self.checks)

    def run_reference(self, solution: Program) -> Outputs:
        """The reference's outputs for every check. It must pass them all."""
        if self.exercise.written_points:
            return {}
        if solution.definition is None:
            raise GraderFault(f"{self.assignment.solution.name} does not define {solution.name}.")
        if solution.definition.error:
            raise GraderFault(f"The reference solution of {solution.name} is broken: {solution.definition.error}.")
        outputs: Outputs = {}
        attempt = self._best_attempt(solution, self.checks, outputs, (), is_reference=True)
        self.reference_seconds = attempt.session.supervisor.longest_seconds if attempt.session.supervisor else 0
        if attempt.finding:
            failed = next(result.name for result in attempt.results if result.status == "failed")
            raise GraderFault(f"The reference solution of {solution.name} fails {failed}. {attempt.finding.message}")
        return outputs

    def judge(self, program: Program, recorded: RecordedExercise) -> tuple[Verdict, Symptoms]:
        if settled := self._from_text_alone(program, recorded.stub):
            return settled, {}
        unchanged = is_unchanged(program, recorded.stub)
        checks = [check for check in self.checks if not (unchanged and check.hidden)]
        attempt = self._best_attempt(program, checks, recorded.outputs, recorded.packages, is_reference=False)
        outcome, finding = attempt.outcome, self._refined(attempt, program, recorded)
        if unchanged:
            outcome, finding = "not_started", not_started(program) if program.lookalike or not finding else finding
        verdict = self._verdict(outcome, finding)
        verdict.score = 0.0 if outcome in ("not_started", "over_limit") else _score(attempt)
        if finding and attempt.passed_over and attempt.passed_over.line not in (None, finding.line):
            verdict.findings += statement_passed_over(attempt.passed_over, program)
        verdict.checks, verdict.output = attempt.results, attempt.output
        verdict.picture, verdict.curves, verdict.illustration = attempt.picture, attempt.curves, attempt.illustration
        return verdict, attempt.symptoms

    def _from_text_alone(self, program: Program, stub: str) -> Verdict | None:
        if not program.statements or (self.exercise.written_points and not program.definition):
            return self._verdict("not_started", missing_definition(program))
        if program.definition and program.definition.error:
            return self._verdict("crashed", syntax_error(program.definition))
        if self.exercise.written_points:
            if not (text := inspection.written_answer(program)) or is_unchanged(program, stub):
                return self._verdict("not_started", not_started(program))
            return msgspec.structs.replace(self._verdict("needs_marking", None), written_answer=text)
        if is_blank(program):
            return self._verdict("not_started", not_started(program))
        if self.exercise.by_hand and (finding := inspection.ready_made_use(program, self.exercise.by_hand)):
            return self._verdict("wrong", finding)
        return None

    def _verdict(self, outcome: Outcome, finding: Finding | None) -> Verdict:
        findings = [finding] if finding else []
        return Verdict(name=self.exercise.name, outcome=outcome, score=0.0, max_score=self.max_score, findings=findings)

    def _best_attempt(
        self, program: Program, checks: list[Check], outputs: Outputs, packages: Iterable[str], is_reference: bool
    ) -> Attempt:
        setup = self._setup(packages, is_reference)
        attempts: list[Attempt] = []
        for form in ("arrays", "tensors", "tensors64"):
            if attempts and not (self.exercise.either and _may_do_better(attempts[-1], form, program)):
                break
            if is_reference:
                outputs.clear()
            attempts.append(Attempt(Session(setup, program, form)))
            attempts[-1].run(checks, outputs, is_reference=is_reference, pictures=self.pictures, reveal=self.reveal)
        uses_tensors = _uses_tensorflow(program)
        return max(attempts, key=lambda attempt: _merit(attempt, uses_tensors))

    def _refined(self, attempt: Attempt, program: Program, recorded: RecordedExercise) -> Finding | None:
        finding = attempt.finding
        if finding is None or attempt.outcome == "not_started":
            return finding
        if mistake := recognise(attempt.symptoms, recorded.mistakes):
            line = inspection.line_near(program, mistake.near) if mistake.near else finding.line
            finding = msgspec.structs.replace(
                finding, cause=mistake.cause, why=mistake.why, step=mistake.step, line=line
            )
        if better := ignored_argument(program, finding.cause):
            return msgspec.structs.replace(better, seen=finding.seen, expected=finding.expected)
        return finding

    def _setup(self, packages: Iterable[str], is_reference: bool) -> Setup:
        uses_helpers = any("helpers" in check.item.fixturenames for check in self.checks)
        try:
            source = self.assignment.helpers.read_text(encoding="utf-8") if uses_helpers else ""
            needed = frozenset({*packages, *imported_packages(parse_quietly(source))})
        except (OSError, SyntaxError) as error:
            raise GraderFault(f"Cannot load {self.assignment.helpers}: {error}") from error
        limits = self.assignment.limits(self.exercise)
        # On a slow machine the limit grows with the reference's own time.
        scaled = _TIMES_THE_REFERENCE * (limits.seconds if is_reference else self.reference_seconds)
        limits = msgspec.structs.replace(limits, seconds=max(limits.seconds, math.floor(scaled)))
        return Setup(self.exercise, limits, self.launcher, self.secret, source, needed)


def _uses_tensorflow(program: Program) -> bool:
    return bool(program.packages & {"keras", "tensorflow"})


def _may_do_better(last: Attempt, form: Form, program: Program) -> bool:
    """An answer may be for tensors alone. Changing an array stays a mistake, though a tensor would hide it."""
    if last.outcome not in ("wrong", "crashed") or last.causes & {"argument-changed", "process-ended", "bad-reply"}:
        return False
    if form == "tensors64":
        return last.session.passed_integers and last.outcome == "crashed"
    return _uses_tensorflow(program) or bool(re.search(r"\.(numpy|as_list|get_shape|rank)\b", program.text))


def _merit(attempt: Attempt, uses_tensors: bool) -> tuple[bool, int, bool, bool]:
    """Of equally wrong attempts, the one in the form that the learner wrote for has the more useful finding."""
    passed = sum(result.status == "passed" for result in attempt.results)
    changes_argument = "argument-changed" in attempt.causes
    return changes_argument, passed, attempt.outcome == "wrong", uses_tensors and attempt.session.form == "tensors"


def _score(attempt: Attempt) -> float:
    hidden = [result for result in attempt.results if result.hidden]
    earned = [result.points for result in hidden if result.status == "passed"]
    if attempt.finding and hidden and len(earned) == len(hidden):
        # Only a public check failed. They hold no points, but a wrong answer never gets full marks.
        earned.remove(min(earned))
    return float(sum(earned))
