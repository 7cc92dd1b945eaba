"""The reference solution as a check sees it: outputs that were kept from one run through the same boundary."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, NoReturn

import msgspec
import numpy as np

from grader.checking.session import Fixture, Learner
from grader.errors import GraderFault
from grader.running.values import Packed, pack, unpack

Outputs = dict[str, Packed]


class Reference(Fixture):
    """The `reference` fixture. Given a `solution` it fills `outputs`; otherwise it only reads them."""

    def __init__(self, outputs: Outputs, check: str, solution: Learner | None) -> None:
        self._outputs, self._check, self._solution = outputs, check, solution
        self._measurements = 0

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        def call(*arguments: Any) -> Any:
            inputs = msgspec.msgpack.encode(pack([*map(_portable, arguments)], _not_data))
            key = f"{name} {sha256(inputs).hexdigest()[:24]}"
            return self._kept(key, lambda solution: getattr(solution, name)(*arguments))

        return call

    def _kept(self, key: str, compute: Callable[[Learner], Any]) -> Any:
        if key not in self._outputs:
            if self._solution is None:
                raise GraderFault(
                    f"No output of the reference is kept for an input of {self._check}. A check must draw its inputs "
                    "from `rng` alone, and its author must run `grader build` after changing it."
                )
            self._outputs[key] = pack(compute(self._solution), _not_data)
        return unpack(self._outputs[key], _not_data)


def measure(reference: Reference, measurement: Callable[[Learner], Any]) -> Any:
    """What `measurement` gives for the reference solution. It must give data."""
    reference._measurements += 1
    return reference._kept(f"{reference._check} {reference._measurements}", measurement)


def _portable(argument: Any) -> Any:
    """The last bits of a float64 can differ from one machine to the next."""
    return (
        argument.astype(np.float32) if isinstance(argument, np.ndarray) and argument.dtype == np.float64 else argument
    )


def _not_data(value: Any) -> NoReturn:
    raise GraderFault(f"`reference` takes and gives only data, not {value!r}. For a model, use `assert_learns`.")
