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
_encode = msgspec.msgpack.encode


class Reference(Fixture):
    """The `reference` fixture. Given a `solution` it fills `outputs`; otherwise it only reads them."""

    def __init__(self, outputs: Outputs, check: str, solution: Learner | None) -> None:
        self._outputs, self._check, self._solution = outputs, check, solution
        self._measurements = 0
        self._calls: dict[str, list[str]] = {}  # by key: the different exact inputs that this check has passed

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        return lambda *arguments: self._call(name, arguments)

    def _call(self, name: str, arguments: tuple[Any, ...]) -> Any:
        """Finds an output by its rounded inputs, which are the same on every processor.

        Inputs that round alike are told apart by their check and their order in it. Such a call has a key of its own
        only where its output differs, so a recording without those keys is still read.
        """

        def compute(solution: Learner) -> Any:
            return getattr(solution, name)(*arguments)

        key = f"{name} {_digest([*map(_portable, arguments)])}"
        # The types count, since `as_float64` marks an array by its type.
        exact, calls = _digest([(type(each).__name__, each) for each in arguments]), self._calls.setdefault(key, [])
        if is_new := exact not in calls:
            calls.append(exact)
        own_key = f"{key} {self._check} {calls.index(exact)}"
        if is_new and self._solution is not None:
            output = pack(compute(self._solution), _not_data)
            if _encode(self._outputs.setdefault(key, output)) != _encode(output):
                self._outputs[own_key] = output
        return self._kept(own_key if own_key in self._outputs else key, compute)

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


def _digest(arguments: list[Any]) -> str:
    return sha256(_encode(pack(arguments, _not_data))).hexdigest()[:24]


def _portable(argument: Any) -> Any:
    """The last bits of a float64 can differ from one machine to the next."""
    return (
        argument.astype(np.float32) if isinstance(argument, np.ndarray) and argument.dtype == np.float64 else argument
    )


def _not_data(value: Any) -> NoReturn:
    raise GraderFault(f"`reference` takes and gives only data, not {value!r}. For a model, use `assert_learns`.")
