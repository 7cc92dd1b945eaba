"""The ways in which a check can fail."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, Literal

import numpy as np

from grader.running.messages import Error
from grader.running.supervisor import Ended

# A pattern, such as a constant factor, would show in every case. Where only a special case fails, it is a symptom.
Depth = Literal["cause", "pattern", "symptom"]
Labels = tuple[list[Any] | None, ...]  # for each axis of an array, the names of its places


class Failure(AssertionError):
    """A wrong answer, explained.

    `why` and `step` must not quote the inputs or the learner's values: they are shown even after a hidden check. Put
    values in `seen` and `expected`. The finding points at the last line of the answer that matches the pattern `near`.
    `evidence` is numbers that tell this failure from others, by which a known mistake can be recognised. `depth` says
    how much it explains; without a `why`, it gives only the symptom.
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
        depth: Depth = "cause",
    ) -> None:
        super().__init__(cause)
        self.cause, self.why, self.step = cause, why, step
        self.seen, self.expected, self.near, self.evidence = seen, expected, near, evidence
        self.depth: Depth = depth if why else "symptom"


def text_evidence(texts: Iterable[str]) -> list[int]:
    """Numbers that stand for some texts, as a failure's `evidence`."""
    return list(sha256(repr(list(texts)).encode()).digest()[:8])


class ArgumentChanged(Failure):
    def __init__(self, number: int) -> None:
        super().__init__(
            "argument-changed",
            "Your function changes its argument in place, so the caller's own data is overwritten.",
            "Build a new value instead: write `x = x / 2` for `x /= 2`, and copy before you assign to a part.",
            seen=f"After the call, argument {number} was no longer what had been passed in.",
            near=r"[-+*/]=|\]\s*=[^=]|out=|inplace|\.(pop|sort|shuffle)\(|\.shape\s*=[^=]",
        )


class Mismatch(AssertionError):
    """Two arrays differ. The judge, who knows the call's arguments, works out how."""

    along: Any = None
    labels: Labels = ()
    remark = ""  # what may explain a wrong shape
    are_booleans = False

    def __init__(self, seen: np.ndarray, expected: np.ndarray, rtol: float, atol: float, what: str) -> None:
        super().__init__(what)
        self.seen, self.expected, self.rtol, self.atol, self.what = seen, expected, rtol, atol, what

    @property
    def can_be_drawn(self) -> bool:
        return self.along is not None and np.shape(self.along) == self.seen.shape == self.expected.shape

    def close(self, first: Any, second: Any) -> bool:
        same_shape = np.shape(first) == np.shape(second)
        return same_shape and bool(np.allclose(first, second, self.rtol, self.atol, equal_nan=True))


class Raised(Exception):
    """The learner's code, or something that it returned, raised an exception in the child."""

    def __init__(self, error: Error, doing: str) -> None:
        super().__init__(error.kind)
        self.error, self.doing = error, doing

    @property
    def is_out_of_memory(self) -> bool:
        return self.error.kind in ("MemoryError", "ResourceExhaustedError")


class Undefined(Exception):
    """The statements ran, and none of them defined the exercise's name."""


def is_stop(problem: BaseException) -> bool:
    """Whether the code passed a limit or ended its process, in which the machine may have had a part."""
    return isinstance(problem, Ended) or (isinstance(problem, Raised) and problem.is_out_of_memory)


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
