"""One answer in one child, as a check sees it: functions to call, and handles to what they return."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from grader.checking import phrases
from grader.checking.failures import ArgumentChanged, Failure, Raised, Undefined
from grader.checking.handles import Handle
from grader.checking.process import Process, Setup
from grader.checking.tries import Tries
from grader.checking.verdict import Illustration, Score
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.running.descriptions import Figure
from grader.running.messages import FIRST_CALLBACK, MAX_MESSAGE_CHARACTERS, Call, Callback, Error, Reply, Scope
from grader.running.supervisor import Ended
from grader.running.values import Pointer, Remote, pack, unpack

_DOING = {
    "estimators.call": "Running your model on the inputs",
    "keras.callbacks.run": "Training with your callback",
    "keras.layers.route": "Running your model on the inputs",
    "keras.models.fit": "Training your model",
    "keras.models.losses": "Calling your model's loss",
    "keras.models.predict": "Running your model on the inputs",
    "keras.models.outputs_with_other_weights": "Running your model on the inputs",
}


@dataclass(frozen=True)
class AnswerCall:
    """What the answer was given, and what it drew. `name` is what was called, and empty if that was nothing."""

    arguments: tuple[Any, ...] = ()
    figures: list[Figure] = field(default_factory=list)
    name: str = ""


@dataclass
class Remarks:
    """What the assertions of one check leave for the report."""

    score: Score | None = None
    illustrate: Callable[[], Illustration | None] | None = None


class Session:
    """Several exercises of a worksheet may share one `process`."""

    def __init__(self, setup: Setup, program: Program, tries: Tries, process: Process | None = None) -> None:
        self.setup, self.program, self.tries = setup, program, tries
        self.process = process or Process(setup, [program])
        self.last_call = AnswerCall()
        self.remarks = Remarks()
        # Whether the reference did the same thing in the check that is running.
        self.allows: Callable[[str], bool] = lambda _: False
        self.has_given_result = False  # in that check
        self.has_used_objects = False
        self._handles: dict[int, Handle] = {}
        self._callbacks: list[Callable[..., Any]] = []

    def call_answer(self, *arguments: Any, **keywords: Any) -> Any:
        if self.setup.exercise.either:
            arguments, keywords = tuple(map(_as_float32, arguments)), {k: _as_float32(v) for k, v in keywords.items()}
        given = (*arguments, *keywords.values())
        self.last_call = AnswerCall(given)
        reply = self._request("answer", self.program.name, arguments, keywords)
        self.last_call = AnswerCall(given, reply.figures, self.program.name)
        changed = [index for index in reply.changed_arguments if 0 <= index < len(given)]
        if changed and not self.allows("changing an argument"):
            raise ArgumentChanged(changed[0] + 1)
        return self._result(reply, f"Calling {phrases.call(self.program.name, given)}")

    def variable(self, name: str) -> Any:
        """Each use gives a copy of its own."""
        reply = self.take(name)
        if name == self.program.name:
            self.last_call = AnswerCall((), reply.figures)
        value = self._result(reply, f"Reading `{name}`")
        if value is None and not self.allows(f"no value in {name}"):
            why = f"`{name}` holds `None`, which is what `print`, `sort` and a function without `return` give back."
            raise Failure("holds-nothing", why, "Assign the value itself.")
        # An object could claim to equal anything.
        if isinstance(value, Handle) and not self.allows(f"an object in {name}"):
            step = "Compute the value itself. A method needs its brackets, as in `table.mean()`."
            seen = f"`{name}` is {phrases.value(value)}."
            raise Failure(
                "wrong-type", f"`{name}` should hold data, such as a number, text or a table.", step, seen=seen
            )
        return value

    def take(self, name: str) -> Reply:
        """The variable as it stands at the exercise's end. A cell with no name gives what it has drawn."""

        def fetch() -> Reply:
            self.process.load(self.program, self.tries.number)
            trace, is_own = self.process.trace_of(self.program), name == self.program.name
            self.tries.add_fits(trace.fits * is_own)
            is_cell = is_own and self.program.kind == "code"
            call = Call("variable", "" if is_cell else name, [trace.first_figure] * is_cell)
            return self.process.request(self.program, call)

        return self.tries.once(("variable", name), fetch)

    def call_helper(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._result(self._request("helper", name, arguments, keywords), "Putting your answer to use")

    def probe(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        doing = _DOING.get(name, "Using your answer")
        if name == "call" and arguments[0]._label:
            doing = f"Calling {phrases.call(arguments[0]._label, arguments[1:])}"
        if self.program.kind == "class" and name == "call":
            self.last_call = AnswerCall(arguments[1:], name=arguments[0]._label or f"{arguments[0]._kind}(...)")
        return self._result(self._request("probe", name, arguments, keywords), doing)

    def operate(self, name: str, left: Any, right: Any) -> Any:
        """An object could claim to equal anything, so its operators count only where the reference's were used too."""
        with_data = not (isinstance(left, Handle) and isinstance(right, Handle))
        if self.allows(f"{name} with {'data' if with_data else 'an object'}"):
            self.last_call = AnswerCall() if self.program.kind == "class" else self.last_call
            return self.probe(name, left, right)
        if name in ("eq", "ne"):
            return name == "ne"
        seen = f"Your answer gave {phrases.value(left if isinstance(left, Handle) else right)}."
        raise Failure("wrong-type", "Data is wanted here, and not an object.", "Give the values themselves.", seen=seen)

    def text_of(self, handle: Handle, conversion: str) -> str:
        """Empty where the object has none of its own. It never raises, since pytest asks for it to show a failure."""
        with suppress(Raised, Ended, Undefined):
            if isinstance(text := self.probe(conversion, handle), str):
                return text
        return ""

    def refuse_reply(self) -> NoReturn:
        """Ends a child that has sent what no honest one would."""
        assert self.process.supervisor
        self.process.supervisor.end(Ended("bad-reply"))

    def _request(self, scope: Scope, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Reply:
        packed = [pack(argument, self._pointer_to) for argument in arguments]
        packed_keywords = {key: pack(value, self._pointer_to) for key, value in keywords.items()}
        if self.program.kind in ("variable", "code"):
            self.take(self.program.name)
        elif scope != "probe" or any(isinstance(each, Pointer) and each.number < 0 for each in packed):
            self.process.load(self.program, self.tries.number)
        self.has_used_objects = True
        call = Call(scope, name, packed, packed_keywords, self.setup.form if scope == "answer" else "arrays")
        reply = self.process.request(self.program, call, self._call_back)
        self.tries.add_fits(reply.fits)
        return reply

    def _result(self, reply: Reply, doing: str) -> Any:
        if reply.error:
            raise Raised(reply.error, doing)
        self.has_given_result = True
        try:
            return unpack(reply.value, self._handle_for)
        except (ValueError, RecursionError):
            self.refuse_reply()

    def _handle_for(self, pointer: Pointer) -> Handle:
        if pointer.number < 0:
            raise ValueError("not an object of the child's")
        return self._handles.setdefault(pointer.number, Handle(self, pointer))

    def _pointer_to(self, value: Any) -> Pointer:
        if isinstance(value, Handle) and value._session is self:
            return value._pointer
        if isinstance(value, Remote):
            raise GraderFault(
                "A check hands the learner something of the reference's that is not plain data. Pass data made in the "
                "check, or the learner's own variable, and compare the data that the two sides give."
            )
        if not callable(value):
            raise GraderFault(f"A check passes a {type(value).__name__}, which is neither data nor a helper's result.")
        self._callbacks.append(value)
        return Pointer(FIRST_CALLBACK - len(self._callbacks) + 1, "function")

    def _call_back(self, request: Callback) -> Reply:
        """Runs one of the check's functions on the answer's data."""
        if not 0 <= (index := FIRST_CALLBACK - request.number) < len(self._callbacks):
            raise Ended("bad-reply")
        try:
            arguments = [unpack(each, _not_data) for each in request.arguments]
            keywords = {name: unpack(each, _not_data) for name, each in request.keywords.items()}
            return Reply(pack(self._callbacks[index](*arguments, **keywords), _not_data))
        except Exception as error:
            return Reply(error=Error(type(error).__name__[:80], str(error)[:MAX_MESSAGE_CHARACTERS]))


class _Precise(np.ndarray):
    pass


def as_float64(array: np.ndarray) -> np.ndarray:
    """Keeps an argument of an `either` exercise from being made float32."""
    return array.astype(np.float64).view(_Precise)


def _not_data(value: Any) -> NoReturn:
    raise TypeError(f"it can take and give only data, not a {type(value).__name__}")


def _as_float32(argument: Any) -> Any:
    return argument.astype(np.float32) if type(argument) is np.ndarray and argument.dtype.kind == "f" else argument
