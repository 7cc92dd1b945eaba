"""Does what the supervisor asks of one exercise: loads the answer, and calls it, a helper or a probe."""

import copy
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from grader.running import child
from grader.running.channel import Channel
from grader.running.child import guard, keras, libraries, objects, seeding, snapshots
from grader.running.child.by_hand import CallWatch
from grader.running.child.callbacks import Callbacks
from grader.running.child.keras import shortcuts
from grader.running.child.loading import Loaded, lent_values
from grader.running.child.tracebacks import describe_error
from grader.running.descriptions import Fit
from grader.running.messages import ANSWER, HELPER, MAX_PASSED_OVER, Call, Form, Load, Reply, Resume
from grader.running.values import Array, Packed, Pointer, pack, unpack


class Calls:
    def __init__(self, scratch: str, channel: Channel) -> None:
        self._scratch, self._callbacks = scratch, Callbacks(channel)
        self._objects: list[Any] = []
        self._helpers: dict[str, Any] = {}
        self._by_hand: CallWatch | None = None
        self._drawn: list[Any] = []  # the figures of the top-level statements

    def load(self, request: Load) -> Reply:
        if not self._helpers:
            self._set_up(request)
        shortcuts.begin(stock=request.stock)
        seeding.reseed(request.seed, request.offset, keras.is_ready())
        with self._watching(counts=False):
            self._loaded = Loaded(request, Path(self._scratch), lent_values(request.lent))
        if request.lent:
            self._take_traces()
            seeding.reseed(request.seed, request.offset, keras.is_ready())
        self._drawn = []
        return self.resume(Resume(request.name, request.steps, is_own=False))

    def resume(self, request: Resume) -> Reply:
        """Replies whether the exercise's name is defined."""
        with self._watching(counts=request.is_own):
            self._loaded.run(request.steps, request.name)
        reply = Reply(request.name in self._loaded.namespace, fits=self._take_traces(), figures_drawn=len(self._drawn))
        reply.passed_over = [
            (step.line, describe_error(error)) for step, error in self._loaded.errors[:MAX_PASSED_OVER]
        ]
        if not reply.value and (cause := self._loaded.why_undefined(request.name)):
            reply.error = describe_error(cause)
        return reply

    def call(self, request: Call, shared: dict[int, np.ndarray]) -> Reply:
        values = (shared[n] if n in shared else unpack(each, self._resolve) for n, each in enumerate(request.arguments))
        arguments = [_in_form(value, request.form) for value in values]
        keywords = {
            name: _in_form(unpack(each, self._resolve), request.form) for name, each in request.keywords.items()
        }
        is_answer, audit, given = request.scope == "answer", sys.audit, [*arguments, *keywords.values()]
        packed = (*request.arguments, *request.keywords.values())
        originals = tuple(map(_snapshot, given, packed)) if is_answer else ()
        try:
            with self._watching(is_answer=is_answer):
                result = self._function(request)(*arguments, **keywords)
            reply = Reply(pack(result, self._refer, labelled=request.scope == "variable"))
            if request.scope == "variable" and libraries.matplotlib_is_ready():
                reply.figures = _child_module("figures").describe_those_of(result)
        except BaseException as error:
            cause = self._loaded.why_undefined(error.name) if isinstance(error, NameError) else None
            reply = Reply(error=describe_error(cause or error))
        # What has replaced a function below could put it back before the reply is sealed.
        audit(guard.LOOK)
        reply.changed_arguments = [n for n, original in enumerate(originals) if _differs(original, given[n])]
        reply.ready_made = self._by_hand.found[:80] if self._by_hand else ""
        if keras.is_ready():
            reply.fits = _child_module("keras.training").take_fits()
        if is_answer and libraries.matplotlib_is_ready():
            reply.figures = _child_module("figures").take_figures()
        return reply

    def _take_traces(self) -> list[Fit]:
        """What the top-level statements have drawn or trained must not pass for the work of a later call."""
        if libraries.matplotlib_is_ready():
            self._drawn += _child_module("figures").take_undescribed()
        return _child_module("keras.training").take_fits() if keras.is_ready() else []

    def _set_up(self, request: Load) -> None:
        """The last moment at which no learner code has run."""
        os.environ.update(child.SPARE_THREADS if request.spare_threads else {})
        self._helpers["__name__"] = "helpers"
        exec(compile(request.helpers, guard.HELPERS_FILE, "exec"), self._helpers)
        self._by_hand = CallWatch(request.by_hand, self._scratch) if request.by_hand else None
        # The watch may have put stand-ins into NumPy.
        measuring = snapshots.take(request.watched_libraries, outdated=["numpy"] if self._by_hand else [])
        sys.audit(guard.WATCH, [*snapshots.take([snapshots.ENGINE]), snapshots.of(objects.PROBES)], True)
        sys.audit(guard.WATCH, [*measuring, snapshots.of(self._helpers)], False)

    def _watching(self, **settings: bool) -> AbstractContextManager[None]:
        return self._by_hand.watching(**settings) if self._by_hand else nullcontext()

    def _function(self, request: Call) -> Any:
        if request.scope == "answer":
            return self._loaded.value_of(request.name)
        if request.scope == "variable":
            # A cell that has no name is known by what it has drawn.
            return partial(self._loaded.value_of, request.name) if request.name else lambda first: self._drawn[first:]
        if request.scope == "helper":
            return self._helpers[request.name]
        module, _, name = request.name.rpartition(".")
        return getattr(_child_module(module), name) if module else objects.PROBES[name]

    def _resolve(self, pointer: Pointer) -> Any:
        if pointer.number == ANSWER:
            return self._loaded.value_of(pointer.kind)
        if pointer.number == HELPER:
            return self._helpers[pointer.kind]
        return self._callbacks.stand_in(pointer.number) if pointer.number < 0 else self._objects[pointer.number]

    def _refer(self, value: Any) -> Pointer:
        self._objects.append(value)
        return Pointer(len(self._objects) - 1, type(value).__name__[:80])


def _in_form(value: Any, form: Form) -> Any:
    if form == "arrays" or not isinstance(value, np.ndarray):
        return value
    import tensorflow as tf

    return tf.constant(value.astype(np.int32) if form == "tensors" and value.dtype == np.int64 else value)


def _child_module(name: str) -> Any:
    """Already imported: a confined child cannot read this package."""
    return attrgetter(name)(child)


def _snapshot(argument: Any, packed: Packed) -> Any:
    if isinstance(packed, Array) and isinstance(argument, np.ndarray):
        # The request still holds it, so nothing need be copied.
        return np.frombuffer(packed.data, packed.dtype).reshape(packed.shape)
    is_data = isinstance(argument, np.ndarray | list | dict) or type(argument).__name__ == "DataFrame"
    return copy.copy(argument) if is_data else None


def _differs(original: Any, argument: Any) -> bool:
    if original is None:
        return False
    if isinstance(original, np.ndarray):
        same_kind = (original.shape, original.dtype) == (argument.shape, argument.dtype)
        return not same_kind or not ((original == argument).all() or original.tobytes() == argument.tobytes())
    if isinstance(original, list | dict):
        return repr(original) != repr(argument)
    return not original.equals(argument)
