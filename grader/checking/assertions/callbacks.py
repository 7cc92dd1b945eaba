"""Puts a Keras callback through a training run whose logs the check has written."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from grader.checking import phrases
from grader.checking.assertions.arrays import require_result
from grader.checking.assertions.probing import probe_data
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle


class CallbackRun(msgspec.Struct):
    learning_rates: list[float]  # of each epoch that ran
    weights_from: int | None  # the epoch, from 0, whose weights the model has at the end

    @property
    def epochs(self) -> int:
        return len(self.learning_rates)


def run_callback(callback: Any, logs: Sequence[Mapping[str, float]], *, learning_rate: float = 0.01) -> CallbackRun:
    """Runs a real `fit` with one epoch for each of `logs`, which the callback is given at that epoch's end."""
    require_callback(callback)
    script = [{name: float(value) for name, value in each.items()} for each in logs]
    return probe_data(CallbackRun, "keras.callbacks.run", session_of(callback), callback, script, learning_rate)


def require_callback(value: Any) -> None:
    require_result(value)
    if not (isinstance(value, Handle) and probe_data(bool, "keras.callbacks.is_callback", session_of(value), value)):
        raise Failure(
            "not-a-callback",
            "`fit` needs an object of a class that inherits from `keras.callbacks.Callback`.",
            "Name that class in brackets after the name of yours. Calling your class makes an object of it.",
            seen=f"The check got {phrases.value(value)}.",
            near=r"^\s*class ",
        )
