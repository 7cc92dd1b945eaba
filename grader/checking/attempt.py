"""Runs an exercise's checks on one answer in one child: the public ones, then the hidden ones."""

import base64
import math
import re
import traceback
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
import numpy as np
import pytest

from grader.checking.assertions.arrays import Mismatch
from grader.checking.assertions.illustrations import compare_curves
from grader.checking.diagnosis.explain import explain
from grader.checking.diagnosis.mistakes import Symptoms, symptom_of
from grader.checking.failures import Raised, Undefined
from grader.checking.inspection import line_near
from grader.checking.reference import Outputs, Reference
from grader.checking.session import Learner, Session, derive_seed
from grader.checking.suite import Bench, Check
from grader.checking.verdict import CheckResult, Finding, Illustration, Outcome
from grader.errors import GraderFault
from grader.running.messages import Error
from grader.running.supervisor import Ended

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_MAX_PICTURE_BYTES = 1_000_000
_MAX_OUTPUT_CHARACTERS = 2000
_MAX_CURVE_POINTS = 2000
_CURVES = ("loss", "val_loss", "accuracy", "val_accuracy")
# They would make the reports of equal work differ.
_KERAS_TIMINGS = re.compile(r"(?: -)? \d+s(?: -)? \d+(?:ms|us|s)/(?:step|epoch)")
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Attempt:
    session: Session
    outcome: Outcome = "passed"
    finding: Finding | None = None
    results: list[CheckResult] = field(default_factory=list)
    symptoms: Symptoms = field(default_factory=dict)
    causes: set[str] = field(default_factory=set)
    picture: bytes | None = None
    illustration: Illustration | None = None
    curves: dict[str, list[float | None]] = field(default_factory=dict)
    output: str = ""
    passed_over: Error | None = None
    _figure: int | None = None
    _stopped: bool = False

    def run(self, checks: list[Check], outputs: Outputs, *, is_reference: bool, pictures: bool, reveal: bool) -> None:
        """With `reveal`, findings quote hidden inputs too. That is for the course's author alone."""
        try:
            for check in checks:
                if not check.hidden:
                    self._run_check(check, outputs, is_reference, may_quote=True)
            self._keep_evidence(pictures)
            for check in checks:
                if check.hidden:
                    self._run_check(check, outputs, is_reference, may_quote=reveal)
        finally:
            self.session.close()

    def _run_check(self, check: Check, outputs: Outputs, is_reference: bool, may_quote: bool) -> None:
        result = CheckResult(check.item.name, check.title, check.hidden, check.points, "not_run")
        self.results.append(result)
        if self._stopped:
            return
        session, is_first_failure = self.session, self.finding is None
        session.score = None
        rng = np.random.default_rng(derive_seed(session.setup.secret if check.hidden else "", check.name))
        reference = Reference(outputs, check.name, Learner(session) if is_reference else None)
        problem = _run(check, Bench(session, reference, rng))
        result.status, result.score = "failed" if problem else "passed", session.score
        if not check.hidden:
            self.symptoms[check.name] = symptom_of(problem) if problem else None
            if isinstance(problem, Mismatch) and is_first_failure and problem.can_be_drawn:
                self.illustration = compare_curves(problem.along, problem.seen, problem.expected)
            if session.figures and (self._figure is None or (problem and is_first_failure)):
                self._figure = max(session.figures, key=lambda figure: len(figure.axes)).number
        if problem:
            outcome, finding = explain(problem, session)
            self.causes.add(finding.cause)
            self._stopped = isinstance(problem, Ended) or outcome in ("not_started", "over_limit")
            if is_first_failure:
                self.outcome, self.finding = outcome, finding if may_quote else self._censored(finding, check)

    def _censored(self, finding: Finding, check: Check) -> Finding:
        """Keeps only our own words: anything from the child could carry a hidden input out."""
        seen = f"The hidden check “{check.title}” failed."
        if score := self.session.score:
            seen += f" The {score.name} was {score.value:.1%}, and {score.threshold:.1%} is needed."
        return msgspec.structs.replace(finding, seen=seen, expected="", line=line_near(self.session.program))

    def _keep_evidence(self, pictures: bool) -> None:
        """The last moment at which the child has seen nothing hidden."""
        session = self.session
        if session.supervisor is None:
            return
        printed = session.supervisor.without_scratch(session.supervisor.output(4 * _MAX_OUTPUT_CHARACTERS))
        self.output = _KERAS_TIMINGS.sub("", _TERMINAL_CODES.sub("", printed))[:_MAX_OUTPUT_CHARACTERS].rstrip()
        self.passed_over = session.passed_over
        last_run = session.fits[max(session.fits)] if session.fits else []
        for name in _CURVES:
            if values := [value for fit in last_run for value in fit.history.get(name, ())][:_MAX_CURVE_POINTS]:
                self.curves[name] = [value if math.isfinite(value) else None for value in values]
        if pictures and session.illustrate and not self._stopped:
            with suppress(AssertionError, Raised, Ended):
                self.illustration = session.illustrate()
        if pictures and self._figure is not None and not self._stopped:
            with suppress(Raised, Ended, TypeError, ValueError):
                png = base64.b64decode(session.probe("figures.picture", self._figure))
                self.picture = png if png.startswith(_PNG_SIGNATURE) and len(png) <= _MAX_PICTURE_BYTES else None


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
