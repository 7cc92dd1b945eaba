"""The reference solution as a check sees it: outputs that were kept from one run through the same boundary."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from grader.checking.concealed import Concealed
from grader.checking.fixtures import Fixture, Learner
from grader.checking.handles import Handle
from grader.checking.replay import Outputs, Replay, portable
from grader.checking.session import Session

_encode = msgspec.msgpack.encode
_KINDS_OF_CODE = ("ABCMeta", "Function", "function", "partial", "type", "ufunc")


class Reference(Fixture):
    """The `reference` fixture. If `is_live`, the session is the solution's, and it fills `outputs`."""

    def __init__(self, outputs: Outputs, check: str, session: Session, *, is_live: bool, is_hidden: bool) -> None:
        self._replay, self._solution = Replay(outputs, check, session, is_live=is_live), Learner(session)
        self._program, self._is_hidden = session.program, is_hidden
        self._measurements = 0
        self._calls: dict[str, list[str]] = {}  # by key: the different exact inputs that this check has passed

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == self._program.name and self._program.kind == "function":
            return partial(self._call, name)
        replay = self._replay
        real = getattr(self._solution, name) if replay.is_live else None
        is_class = name == self._program.name and self._program.kind == "class"
        is_code = is_class or (isinstance(real, Handle) and real._kind in _KINDS_OF_CODE)
        if self._is_hidden or replay.step(f"whether {name} is code", lambda: is_code):
            return replay.step(f"the value of {name}", lambda: real)
        return Concealed(replay, name, real)

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Finds an output by its rounded inputs, which are the same on every processor.

        Inputs that round alike are told apart by their check and their order in it. Such a call has a key of its own
        only where its output differs. A call that takes or gives an object is a step of its check.
        """
        replay, outputs = self._replay, self._replay.outputs
        given = [*arguments, *keywords.values()]
        key = f"{name} {replay.digest([*map(portable, given), *keywords])}"
        # The types count, since `as_float64` marks an array by its type.
        exact, calls = replay.digest([(type(each).__name__, each) for each in given]), self._calls.setdefault(key, [])
        if is_new := exact not in calls:
            calls.append(exact)
        own_key, step_key = f"{key} {replay.check} {calls.index(exact)}", replay.next_key(key)
        if replay.is_live and (is_new or key not in outputs):
            result = getattr(self._solution, name)(*replay.real(arguments), **replay.real(keywords))
            output, is_data = replay.packed(result)
            if not is_data or not _is_data(given):
                outputs[step_key] = output
            elif _encode(outputs.setdefault(key, output)) != _encode(output):
                outputs[own_key] = output
        return replay.kept(next((each for each in (step_key, own_key) if each in outputs), key))


def _is_data(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return not callable(value) and all(map(_is_data, parts))


def replay_of(reference: Reference) -> Replay:
    return reference._replay


def measure(reference: Reference, measurement: Callable[[Learner], Any]) -> Any:
    """What `measurement` gives for the reference solution. Of a variable, a public check may only compare it."""
    if reference._is_hidden or reference._program.kind != "variable":
        return measure_openly(reference, measurement)
    real = measurement(reference._solution) if reference._replay.is_live else None
    return Concealed(reference._replay, "a measurement", real)


def measure_openly(reference: Reference, measurement: Callable[[Learner], Any]) -> Any:
    """For what the learner is told anyway, such as a threshold."""
    replay = reference._replay
    reference._measurements += 1
    key = f"{replay.check} {reference._measurements}"
    if replay.is_live:
        replay.outputs[key] = replay.packed(measurement(reference._solution))[0]
    return replay.kept(key)
