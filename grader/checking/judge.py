"""Decides one reading of one exercise: its outcome, its score and the one finding that explains them."""

import math
from dataclasses import dataclass, replace

import msgspec

from grader.checking.attempt import Attempt, Options
from grader.checking.diagnosis.errors import is_self_contained
from grader.checking.diagnosis.explain import (
    Diagnosis,
    explain,
    ignored_argument,
    missing_definition,
    not_started,
    statement_passed_over,
    syntax_error,
)
from grader.checking.diagnosis.mistakes import Symptoms, recognise
from grader.checking.failures import ArgumentChanged, Raised, is_stop
from grader.checking.faults import reference_fault
from grader.checking.inspection import line_near
from grader.checking.process import Process, Setup
from grader.checking.recorded import RecordedExercise
from grader.checking.replay import Outputs
from grader.checking.scoring import conclude
from grader.checking.suite import Check
from grader.checking.verdict import Finding, Outcome, Verdict
from grader.course import Assignment, Exercise
from grader.errors import GraderFault
from grader.reading.cells import parse_quietly
from grader.reading.names import imported_packages
from grader.reading.program import Program
from grader.reading.stubs import CODE_BLANK, is_blank, is_unchanged, parameter_count
from grader.reading.uses import Side, names_used
from grader.running.child.libraries import TENSORFLOW
from grader.running.launchers import Launcher
from grader.running.messages import Form
from grader.running.supervisor import Ended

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

    def run_reference(self, solution: Program, tried: Attempt | None = None) -> Outputs:
        """The reference's outputs for every check. It must pass them all. `tried` is an attempt made already."""
        if self.exercise.written_points and not solution.order:
            return {}
        if solution.definition is None and solution.kind != "code":
            raise GraderFault(f"{self.assignment.solution.name} does not define {solution.name}.")
        if solution.definition and solution.definition.error:
            raise reference_fault(self.assignment, solution, "is broken", syntax_error(solution.definition))
        attempt = self._best_attempt(solution, None, tried)
        supervisor = attempt.processes[0].supervisor
        self.reference_seconds = supervisor.longest_seconds if supervisor else 0
        if miss := next(iter(attempt.misses), None):
            finding = (self._error_on_the_way(attempt) or miss.diagnosis).finding
            raise reference_fault(
                self.assignment,
                solution,
                f"fails {miss.result.name}" if self.checks else "is broken",
                finding,
                miss.problem,
            )
        if not self.checks and (error := self._error_on_the_way(attempt)):
            raise reference_fault(self.assignment, solution, "is broken", error.finding)
        return attempt.outputs

    def judge(
        self, program: Program, recorded: RecordedExercise, tried: Attempt | None = None
    ) -> tuple[Verdict, Symptoms]:
        unchanged = is_unchanged(program, recorded.stub)
        # Only a stub with a bug to fix has anything to show by being run.
        is_unanswered = unchanged and bool(CODE_BLANK in recorded.stub or self.exercise.written_points)
        if settled := self._from_text_alone(program, is_unanswered):
            return settled, {}
        attempt = self._best_attempt(program, recorded, tried)
        diagnosis, score = conclude(attempt)
        if diagnosis and not attempt.forfeit and diagnosis.outcome != "held":
            diagnosis = self._error_on_the_way(attempt) or _refined(diagnosis, attempt, program.focused, recorded)
        if unchanged:
            finding = diagnosis.finding if diagnosis and not program.lookalike else not_started(program)
            diagnosis, score = Diagnosis("not_started", finding), 0.0
        if self.exercise.written_points:
            diagnosis, score = diagnosis or self._error_on_the_way(attempt), 0.0
        verdict = self._verdict(diagnosis.outcome, diagnosis.finding) if diagnosis else self._verdict("passed")
        verdict.outcome = "needs_marking" if self.exercise.written_points else verdict.outcome
        if recorded.is_form_only and not diagnosis and not any(each.hidden for each in self.checks):
            why = "Only the form of this answer is checked here. You learn whether it is right when it is graded."
            verdict.findings = [Finding(cause="form-only", why=why)]
        evidence = attempt.evidence
        if diagnosis and evidence.passed_over and evidence.passed_over.line not in (None, diagnosis.finding.line):
            verdict.findings += statement_passed_over(evidence.passed_over, program)
        verdict.score, verdict.checks, verdict.output = score, attempt.results, evidence.output
        verdict.picture, verdict.curves, verdict.illustration = evidence.picture, evidence.curves, evidence.illustration
        verdict.is_repeatable = score is not None and not any(is_stop(miss.problem) for miss in attempt.misses)
        errors = [miss.problem.error for miss in attempt.misses if isinstance(miss.problem, Raised)]
        verdict.may_lack_code = not unchanged and bool(evidence.passed_over or not all(map(is_self_contained, errors)))
        verdict.top_level = "stalled" if attempt.stalled_at else "raised" if evidence.passed_over else "ran"
        return verdict, attempt.symptoms

    def attempt(
        self, setup: Setup, program: Program, recorded: RecordedExercise | None, shared: Process | None = None
    ) -> Attempt:
        """Without `recorded`, the program is the reference."""
        is_reference, unchanged = recorded is None, recorded and is_unchanged(program, recorded.stub)
        checks = [each for each in self.checks if not (unchanged and each.hidden)]
        is_worksheet = bool(recorded and recorded.is_in_worksheet)
        options = Options(is_reference, self.pictures, self.reveal or is_reference, is_worksheet)
        return Attempt(setup, program, checks, recorded.outputs if recorded else {}, options, shared)

    def _error_on_the_way(self, attempt: Attempt) -> Diagnosis | None:
        """A statement that failed while a variable was computed explains more than the value that it left."""
        error, program = attempt.evidence.passed_over, attempt.program.focused
        if attempt.stalled_at or program.kind not in ("variable", "code"):
            return None
        if broken := next((each for each in program.statements if each.error), None):
            return Diagnosis("crashed", syntax_error(broken))
        return explain(Raised(error, "Running your code"), program, attempt.setup.limits) if error else None

    def _from_text_alone(self, program: Program, is_unanswered: bool) -> Verdict | None:
        is_marked_by_hand = self.exercise.written_points
        if program.kind in ("text", "markdown"):
            if program.written:
                return msgspec.structs.replace(self._verdict("needs_marking"), written_answer=program.written)
            is_there = program.definition or program.kind == "markdown"
            return self._verdict("not_started", (not_started if is_there else missing_definition)(program))
        if is_unanswered or is_blank(program):
            return self._verdict("not_started", not_started(program))
        if not program.statements:
            return self._verdict("not_started", missing_definition(program))
        if program.definition and program.definition.error:
            return self._verdict("needs_marking" if is_marked_by_hand else "crashed", syntax_error(program.definition))
        return self._verdict("needs_marking") if is_marked_by_hand and program.kind in ("function", "class") else None

    def _verdict(self, outcome: Outcome, *findings: Finding) -> Verdict:
        name, maximum = self.exercise.name, self.max_score
        return Verdict(name=name, outcome=outcome, score=0.0, max_score=maximum, findings=list(findings))

    def _best_attempt(self, program: Program, recorded: RecordedExercise | None, tried: Attempt | None) -> Attempt:
        def run(setup: Setup, tried: Attempt | None = None) -> Attempt:
            attempt = tried or self.attempt(setup, program, recorded).run()
            is_in_doubt = not setup.stock_keras and _may_be_due_to_shortcuts(attempt, program)
            return run(replace(setup, stock_keras=True)) if is_in_doubt else attempt

        attempts = [run(tried.setup if tried else self.setup(program, recorded), tried)]
        while self.exercise.either and (form := _form_to_try_after(attempts[-1], program)):
            attempts.append(run(replace(attempts[-1].setup, form=form)))
        return max(attempts, key=lambda attempt: _merit(attempt, program))

    def setup(self, program: Program, recorded: RecordedExercise | None) -> Setup:
        uses_helpers = any("helpers" in check.item.fixturenames for check in self.checks)
        try:
            source = self.assignment.helpers.read_text(encoding="utf-8") if uses_helpers else ""
            needed = frozenset({*(recorded.packages if recorded else ()), *imported_packages(parse_quietly(source))})
        except (OSError, SyntaxError) as error:
            raise GraderFault(f"Cannot load {self.assignment.helpers}: {error}") from error
        limits = self.assignment.limits(self.exercise)
        if program.order or program.kind == "variable":
            # The statements of other exercises may have to run first.
            longest = max(self.assignment.limits(each).seconds for each in self.assignment.exercises.values())
            limits = msgspec.structs.replace(limits, seconds=longest)
        # On a slow machine the limit grows with the reference's own time.
        least = math.floor(_TIMES_THE_REFERENCE * (self.reference_seconds if recorded else limits.seconds))
        limits = msgspec.structs.replace(limits, seconds=max(limits.seconds, least))
        by_hand = self.exercise.by_hand if recorded else ()
        tentative = min(self.assignment.course.settings.limits.seconds, limits.seconds)
        side: Side = "learner" if recorded else "reference"
        uses = names_used(self.assignment, side)[program.name] if program.kind == "variable" else frozenset()
        rest = source, needed, by_hand, uses, self.assignment.data
        return Setup(self.exercise, limits, least, tentative, self.launcher, self.secret, *rest)


def _refined(diagnosis: Diagnosis, attempt: Attempt, program: Program, recorded: RecordedExercise) -> Diagnosis:
    if attempt.stalled_at:
        return diagnosis.reworded(line=attempt.stalled_at)
    if diagnosis.outcome == "not_started":
        return diagnosis
    if mistake := recognise(attempt.symptoms, recorded.mistakes):
        line = line_near(program, mistake.near) if mistake.near else diagnosis.finding.line
        diagnosis = diagnosis.reworded(cause=mistake.cause, why=mistake.why, step=mistake.step, line=line)
    if program.kind != "function":
        # A public check knows too little of a variable's right value to say how it differs, but a hidden one may.
        better = next((each.diagnosis.finding for each in attempt.misses if each.diagnosis.depth == "cause"), None)
        if better and diagnosis.depth == "symptom" and program.kind == "variable":
            return diagnosis.reworded(cause=better.cause, why=better.why, step=better.step)
        return diagnosis
    # A parameter that the learner has added may well go unused.
    if better := ignored_argument(program, diagnosis.depth, parameter_count(recorded.stub)):
        return diagnosis.reworded(cause=better.cause, why=better.why, step=better.step, line=better.line)
    return diagnosis


def _may_be_due_to_shortcuts(attempt: Attempt, program: Program) -> bool:
    """Stock Keras is the definition of right, so such a failure counts only once it has happened there too."""
    took_shortcuts = any(process.took_shortcuts for process in attempt.processes)
    uses_keras = bool(TENSORFLOW & (program.packages | attempt.setup.packages))
    if took_shortcuts and attempt.misses and attempt.program.order and attempt.processes[0].passed_over(program):
        return True
    return not attempt.forfeit and any(
        (took_shortcuts or problem.error.is_ours)
        if isinstance(problem, Raised)
        else uses_keras and _has_exited(problem)
        for problem in (miss.problem for miss in attempt.misses)
    )


def _has_exited(problem: BaseException) -> bool:
    return isinstance(problem, Ended) and problem.how == "exited"


def _form_to_try_after(attempt: Attempt, program: Program) -> Form | None:
    """An answer may be for tensors alone. Changing an array stays a mistake, though a tensor would hide it."""
    problems = [miss.problem for miss in attempt.misses]
    if attempt.forfeit or not problems or any(is_stop(each) or isinstance(each, ArgumentChanged) for each in problems):
        return None
    errors = [each.error for each in problems if isinstance(each, Raised)]
    if attempt.setup.form == "arrays":
        # Without TensorFlow, an answer for tensors asks an array for an attribute that only they have.
        lacks_attribute = any(error.kind == "AttributeError" for error in errors)
        return "tensors" if TENSORFLOW & program.packages or lacks_attribute else None
    return "tensors64" if attempt.setup.form == "tensors" and attempt.passed_integers and errors else None


def _merit(attempt: Attempt, program: Program) -> tuple[bool, float, int, bool, bool]:
    """Of equally wrong attempts, the one in the form that the learner wrote for has the more useful finding."""
    problems = [miss.problem for miss in attempt.misses]
    passed = [result for result in attempt.results if result.status == "passed"]
    is_decisive = bool(attempt.forfeit) or any(isinstance(each, ArgumentChanged) for each in problems)
    has_run = not (problems and isinstance(problems[0], Raised | Ended))
    is_meant = bool(TENSORFLOW & program.packages) and attempt.setup.form == "tensors"
    return is_decisive, sum(result.points for result in passed), len(passed), has_run, is_meant
