"""The ways in which a check can fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.running.messages import Error


class Failure(AssertionError):
    """A wrong answer, explained.

    `why` and `step` must not quote the inputs or the learner's values: they are shown even after a hidden check. Put
    values in `seen` and `expected`. The finding points at the last line of the answer that matches the pattern `near`.
    `evidence` is numbers that tell this failure from others, by which a known mistake can be recognised.
    """

    def __init__(
        self,
        cause: str,
        why: str = "",
        step: str = "",
        *,
        seen: str = "",
        expected: str = "",
        near: str = "",
        evidence: Any = None,
    ) -> None:
        super().__init__(cause)
        self.cause, self.why, self.step = cause, why, step
        self.seen, self.expected, self.near, self.evidence = seen, expected, near, evidence


class Raised(Exception):
    """The learner's code, or something that it returned, raised an exception in the child."""

    def __init__(self, error: Error, doing: str) -> None:
        super().__init__(error.kind)
        self.error, self.doing = error, doing


class Undefined(Exception):
    """The statements ran, and none of them defined the exercise's name."""


@contextmanager
def edge_case(cause: str, why: str, step: str) -> Iterator[None]:
    """Decorates a check, or wraps part of one, that tries a special case after the ordinary ones have passed.

    Failing only there is a cause in itself, so this explains what nothing more specific does.
    """
    try:
        yield
    except (AssertionError, Raised) as problem:
        vars(problem).setdefault("edge_case", (cause, why, step))
        raise
