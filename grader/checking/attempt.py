"""Runs an exercise's checks on one answer: the public ones, then the hidden ones."""

import traceback
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pytest

from grader.checking.diagnosis.explain import Diagnosis, explain, ready_made
from grader.checking.diagnosis.mistakes import Symptoms, symptom_of
from grader.checking.evidence import Evidence
from grader.checking.failures import Raised, Undefined
from grader.checking.inspection import line_near
from grader.checking.process import Process, Setup, derive_seed
from grader.checking.reference import Outputs, Reference
from grader.checking.session import Learner, Remarks, Session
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


class Attempt:
    def __init__(self, setup: Setup, program: Program, outputs: Outputs, options: Options) -> None:
        self.setup, self._program, self.outputs, self._options = setup, program, outputs, options
        self._session = Session(setup, program, Tries())
        self.processes: list[Process] = [self._session.process]
        self.results: list[CheckResult] = []
        self.misses: list[Miss] = []
        self.symptoms: Symptoms = {}
        self.evidence = Evidence()
        self.forfeit: Diagnosis | None = None  # why nothing is earned, whatever passed
        self.passed_integers = False

    def run(self, checks: list[Check]) -> "Attempt":
        try:
            for check in (each for each in checks if not each.hidden):
                self._run_check(check)
            self.evidence.collect(self._session, pictures=self._options.pictures)
            for check in (each for each in checks if each.hidden):
                self._replace_ended_child()
                self._run_check(check)
        finally:
            self._session.process.close()
        return self

    @property
    def stalled_at(self) -> int | None:
        return self.processes[0].stalled_at

    def _replace_ended_child(self) -> None:
        """An ending costs only its own check. Each new child has half the time of the last."""
        last = self._session
        if last.process.has_ended and not (self.forfeit or self.stalled_at):
            last.process.close()
            seconds = max(last.setup.limits.seconds / 2, self.setup.least_seconds)
            setup = replace(last.setup, limits=msgspec.structs.replace(last.setup.limits, seconds=seconds))
            self._session = Session(setup, self._program, last.tries.for_next_child())
            self.processes.append(self._session.process)

    def _run_check(self, check: Check) -> None:
        result = CheckResult(check.item.name, check.title, check.hidden, check.points, "not_run")
        self.results.append(result)
        session = self._session
        if self.forfeit or self.stalled_at or session.process.has_ended:
            return
        session.remarks = Remarks()
        rng = np.random.default_rng(derive_seed(self.setup.secret if check.hidden else "", check.name))
        reference = Reference(self.outputs, check.name, Learner(session) if self._options.is_reference else None)
        problem = _run(check, Bench(session, reference, rng))
        arrays = (each for each in session.last_call.arguments if isinstance(each, np.ndarray))
        self.passed_integers |= any(each.dtype == np.int64 for each in arrays)
        if not check.hidden:
            self.symptoms[check.name] = symptom_of(problem) if problem else None
            self.evidence.note_check(session, None if self.misses else problem)
        result.status, result.score = "failed" if problem else "passed", session.remarks.score
        if name := session.process.ready_made:
            result.status, self.forfeit = "failed", self._fit_to_show(ready_made(name, self._program), result)
        elif problem:
            diagnosis = explain(problem, self._program, session.last_call.arguments, session.setup.limits)
            self.misses.append(Miss(result, problem, self._fit_to_show(diagnosis, result)))

    def _fit_to_show(self, diagnosis: Diagnosis, result: CheckResult) -> Diagnosis:
        """After a hidden check, keeps only our own words: anything from the child could carry a hidden input out."""
        if not result.hidden or self._options.reveal:
            return diagnosis
        seen = f"The hidden check “{result.title}” failed." if diagnosis.outcome != "held" else ""
        if (score := result.score) and not score.is_enough:
            seen += f" The {score.name} was {score.value:.1%}, and {score.threshold:.1%} is needed."
        censored = msgspec.structs.replace(diagnosis.finding, seen=seen, expected="", line=line_near(self._program))
        return replace(diagnosis, finding=censored)


def _run(check: Check, bench: Bench) -> BaseException | None:
    try:
        check.run(bench)
    except (AssertionError, Raised, Ended, Undefined, pytest.fail.Exception) as problem:
        return problem
    except GraderFault:
        raise
    except (Exception, pytest.skip.Exception) as error:
        # No message: it could quote a hidden input.
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{place.name}, line {place.lineno}"
        raise GraderFault(f"The check {check.name} itself raised {type(error).__name__} in {where}.") from error
    return None
