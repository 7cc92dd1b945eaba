"""Runs an exercise's checks on one answer: the public ones, then the hidden ones."""

from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pytest

from grader.checking.diagnosis.explain import Diagnosis, explain, ready_made
from grader.checking.diagnosis.mistakes import Symptoms, symptom_of
from grader.checking.evidence import Evidence
from grader.checking.failures import Failure, Raised, Undefined
from grader.checking.faults import check_fault, is_about_the_result
from grader.checking.inspection import line_near
from grader.checking.process import Process, Setup, derive_seed
from grader.checking.reference import Reference, replay_of
from grader.checking.replay import Outputs
from grader.checking.session import Remarks, Session
from grader.checking.suite import Bench, Check
from grader.checking.tries import Tries
from grader.checking.verdict import CheckResult
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.running.supervisor import Ended


@dataclass(frozen=True)
class Miss:
    """A check that failed."""

    result: CheckResult
    problem: BaseException
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Options:
    is_reference: bool = False
    pictures: bool = False
    reveal: bool = False  # findings quote hidden inputs too, which is for the course's author alone
    is_worksheet: bool = False


class Attempt:
    """Given a `shared` process, it leaves the stages and that process to its caller."""

    def __init__(
        self,
        setup: Setup,
        program: Program,
        checks: list[Check],
        outputs: Outputs,
        options: Options,
        shared: Process | None = None,
    ) -> None:
        self.setup, self.program, self.outputs = setup, program, outputs
        self._checks, self._options, self._is_shared = checks, options, shared is not None
        self._session = Session(setup, program, Tries(), shared)
        self.processes: list[Process] = [self._session.process]
        self.results: list[CheckResult] = []
        self.misses: list[Miss] = []
        self.symptoms: Symptoms = {}
        self.evidence = Evidence()
        self.forfeit: Diagnosis | None = None  # why nothing is earned, whatever passed
        self.passed_integers = False

    def run(self) -> "Attempt":
        try:
            self.load()
            self.run_public()
            self.run_hidden()
        finally:
            self._session.process.close()
        return self

    def load(self) -> None:
        """Takes the variables before any later statement can change them. A check that needs one meets its failure."""
        session, program = self._session, self.program
        if program.kind in ("function", "class"):
            if self._is_shared:
                with suppress(Raised, Ended, Undefined):
                    session.process.load(program, 0)
            return
        try:
            self.evidence.note_variable(session, with_picture=self._options.pictures and not self._checks)
            for name in sorted(self.setup.uses):
                session.take(name)
        except (Raised, Ended, Undefined) as problem:
            if not self._checks:
                result = CheckResult(program.name, program.name, False, 0, "failed")
                self.misses.append(Miss(result, problem, explain(problem, program.focused, self.setup.limits)))

    def run_public(self) -> None:
        self._restart_clock()
        for check in (each for each in self._checks if not each.hidden):
            self._run_check(check)
        self.evidence.collect(self._session, pictures=self._options.pictures)
        if self.program.loans:
            self.evidence = Evidence()

    def run_hidden(self) -> None:
        self._restart_clock()
        for check in (each for each in self._checks if each.hidden):
            self._replace_ended_child()
            self._run_check(check)

    @property
    def stalled_at(self) -> int | None:
        return self.processes[0].stalled_at(self.program)

    @property
    def has_used_objects(self) -> bool:
        return self._session.has_used_objects

    def _restart_clock(self) -> None:
        if self._is_shared and (supervisor := self._session.process.supervisor):
            supervisor.restart_clock()

    def _replace_ended_child(self) -> None:
        """An ending costs only its own check. Each new child has half the time of the last."""
        last = self._session
        if last.process.has_ended and not (self.forfeit or self.stalled_at or self._is_shared):
            last.process.close()
            seconds = max(last.setup.limits.seconds / 2, self.setup.least_seconds)
            setup = replace(last.setup, limits=msgspec.structs.replace(last.setup.limits, seconds=seconds))
            self._session = Session(setup, self.program, last.tries.for_next_child())
            self.processes.append(self._session.process)

    def _run_check(self, check: Check) -> None:
        result = CheckResult(check.item.name, check.title, check.hidden, check.points, "not_run")
        self.results.append(result)
        session = self._session
        if self.forfeit or (self.misses and (self.stalled_at or session.process.has_ended)):
            return
        rng = np.random.default_rng(derive_seed(self.setup.secret if check.hidden else "", check.name))
        reference = Reference(
            self.outputs, check.name, session, is_live=self._options.is_reference, is_hidden=check.hidden
        )
        session.remarks, session.allows, session.has_given_result = Remarks(), replay_of(reference).allows, False
        problem = self._run(check, Bench(session, reference, rng))
        call = session.last_call
        arrays = (each for each in call.arguments if isinstance(each, np.ndarray))
        self.passed_integers |= any(each.dtype == np.int64 for each in arrays)
        if not check.hidden:
            self.symptoms[check.name] = symptom_of(problem) if problem else None
            self.evidence.note_check(session, None if self.misses else problem)
        result.status, result.score = "failed" if problem else "passed", session.remarks.score
        if name := session.process.ready_made:
            result.status, self.forfeit = "failed", self._fit_to_show(ready_made(name, self.program.focused), result)
        elif problem:
            diagnosis = explain(problem, self.program.focused, session.setup.limits, call.name, call.arguments)
            self.misses.append(Miss(result, problem, self._fit_to_show(diagnosis, result)))

    def _fit_to_show(self, diagnosis: Diagnosis, result: CheckResult) -> Diagnosis:
        """Keeps only our own words where the child could carry a hidden input out, or the reference's code."""
        if not (result.hidden or self.program.loans) or self._options.reveal:
            return diagnosis
        seen = f"The {'hidden ' * result.hidden}check “{result.title}” failed." if diagnosis.outcome != "held" else ""
        if (score := result.score) and not score.is_enough:
            seen += f" The {score.name} was {score.value:.1%}, and {score.threshold:.1%} is needed."
        line = line_near(self.program.focused)
        return replace(diagnosis, finding=msgspec.structs.replace(diagnosis.finding, seen=seen, expected="", line=line))

    def _run(self, check: Check, bench: Bench) -> BaseException | None:
        try:
            check.run(bench)
        except (AssertionError, Raised, Ended, Undefined, pytest.fail.Exception) as problem:
            return problem
        except GraderFault:
            raise
        except (Exception, pytest.skip.Exception) as error:
            options = self._options
            # The reference has passed this check, so what trips it up is the learner's result.
            is_learners = options.is_worksheet and not options.is_reference and bench.session.has_given_result
            if is_learners and is_about_the_result(error):
                return Failure(
                    "unusable-result",
                    "Your answer is not the kind of thing that the task asks for, or it lacks a part.",
                    "Compare its type, its shape and the names of its parts with the task.",
                    seen=f"When the check used it, Python raised {type(error).__name__}: {str(error)[:200]}.",
                )
            raise check_fault(check, error, with_message=options.reveal) from error
        return None
