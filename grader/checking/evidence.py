"""What a report shows of a run. All of it is taken before the child has seen a hidden input."""

import base64
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from grader.checking.assertions.illustrations import compare_curves
from grader.checking.failures import Mismatch, Raised
from grader.checking.session import Session
from grader.checking.verdict import Illustration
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
class Evidence:
    picture: bytes | None = None
    illustration: Illustration | None = None
    curves: dict[str, list[float | None]] = field(default_factory=dict)
    output: str = ""
    passed_over: Error | None = None
    _printed: tuple[int, int] | None = None  # the start and the length of a variable's own output
    _figure: int | None = None
    _illustrate: Callable[[], Illustration | None] | None = None

    def note_variable(self, session: Session, *, with_picture: bool) -> None:
        """Called as soon as the statements down to the exercise's end have run."""
        reply = session.take(session.program.name)
        assert session.process.supervisor
        start = session.process.trace_of(session.program).first_output
        self._printed = start, session.process.supervisor.output_size - start
        self._figure = reply.figures[-1].number if reply.figures else None
        if with_picture:
            self._take_picture(session)

    def note_check(self, session: Session, first_problem: BaseException | None) -> None:
        """Called after each public check. The first failure is what the pictures should show."""
        if isinstance(first_problem, Mismatch) and first_problem.can_be_drawn:
            self.illustration = compare_curves(first_problem.along, first_problem.seen, first_problem.expected)
        if (figures := session.last_call.figures) and (self._figure is None or first_problem):
            self._figure = max(figures, key=lambda figure: len(figure.axes)).number
        self._illustrate = session.remarks.illustrate or self._illustrate

    def collect(self, session: Session, *, pictures: bool) -> None:
        if (supervisor := session.process.supervisor) is None:
            return
        # What a worksheet prints further up belongs to other exercises.
        start, length = self._printed or (0, 0 if session.program.order else 4 * _MAX_OUTPUT_CHARACTERS)
        printed = supervisor.without_scratch(supervisor.output(start, min(length, 4 * _MAX_OUTPUT_CHARACTERS)))
        self.output = _KERAS_TIMINGS.sub("", _TERMINAL_CODES.sub("", printed))[:_MAX_OUTPUT_CHARACTERS].rstrip()
        self.passed_over = session.process.passed_over(session.program)
        for name in _CURVES:
            fits = session.tries.latest_fits
            if values := [value for fit in fits for value in fit.history.get(name, ())][:_MAX_CURVE_POINTS]:
                self.curves[name] = [value if math.isfinite(value) else None for value in values]
        if pictures and self._illustrate:
            with suppress(AssertionError, Raised, Ended):
                self.illustration = self._illustrate()
        if pictures and not self.picture:
            self._take_picture(session)

    def _take_picture(self, session: Session) -> None:
        if self._figure is not None:
            with suppress(Raised, Ended, TypeError, ValueError):
                png = base64.b64decode(session.probe("figures.picture", self._figure))
                self.picture = png if png.startswith(_PNG_SIGNATURE) and len(png) <= _MAX_PICTURE_BYTES else None
