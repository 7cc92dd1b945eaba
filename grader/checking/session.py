"""One answer in one child, as a check sees it: functions to call, and handles to what they return."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from hashlib import sha256
from types import MethodType
from typing import Any, NoReturn, TypeVar

import msgspec
import numpy as np

from grader.checking import phrases
from grader.checking.failures import ArgumentChanged, Raised
from grader.checking.process import Process, Setup
from grader.checking.tries import Tries
from grader.checking.verdict import Illustration, Score
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.running.descriptions import Figure
from grader.running.messages import ANSWER, Call, Reply, Scope
from grader.running.supervisor import Ended
from grader.running.values import Pointer, pack, unpack

Result = TypeVar("Result")
_DOING = {
    "keras.models.fit": "Training your model",
    "keras.models.losses": "Calling your model's loss",
    "keras.models.predict": "Running your model on the inputs",
    "keras.models.outputs_with_other_weights": "Running your model on the inputs",
}


@dataclass(frozen=True)
class AnswerCall:
    """What the answer was given, and what it drew."""

    arguments: tuple[Any, ...] = ()
    figures: list[Figure] = field(default_factory=list)


@dataclass
class Remarks:
    """What the assertions of one check leave for the report."""

    score: Score | None = None
    illustrate: Callable[[], Illustration | None] | None = None


class Session:
    def __init__(self, setup: Setup, program: Program, tries: Tries) -> None:
        self.setup, self.program, self.tries = setup, program, tries
        self.process = Process(setup, program)
        self.last_call = AnswerCall()
        self.remarks = Remarks()

    def call_answer(self, *arguments: Any) -> Any:
        if self.setup.exercise.either:
            arguments = tuple(map(_as_float32, arguments))
        self.last_call = AnswerCall(arguments)
        self.process.load(self.tries.number)
        reply = self._request("answer", self.program.name, arguments, {})
        self.last_call = AnswerCall(arguments, reply.figures)
        if changed := [index for index in reply.changed_arguments if 0 <= index < len(arguments)]:
            raise ArgumentChanged(changed[0] + 1)
        return self._result(reply, f"Calling {phrases.call(self.program.name, arguments)}")

    def call_helper(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        self.process.load(self.tries.number)
        return self._result(self._request("helper", name, arguments, keywords), "Putting your answer to use")

    def probe(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        doing = _DOING.get(name, "Using what your function returned")
        return self._result(self._request("probe", name, arguments, keywords), doing)

    def refuse_reply(self) -> NoReturn:
        """Ends a child that has sent what no honest one would."""
        assert self.process.supervisor
        self.process.supervisor.end(Ended("bad-reply"))

    def _request(self, scope: Scope, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Reply:
        packed = [pack(argument, pointer_to) for argument in arguments]
        packed_keywords = {key: pack(value, pointer_to) for key, value in keywords.items()}
        form = self.setup.form if scope == "answer" else "arrays"
        reply = self.process.request(Call(scope, name, packed, packed_keywords, form))
        self.tries.add_fits(reply.fits)
        return reply

    def _result(self, reply: Reply, doing: str) -> Any:
        if reply.error:
            raise Raised(reply.error, doing)
        try:
            return unpack(reply.value, lambda reference: Handle(self, reference))
        except (ValueError, RecursionError):
            self.refuse_reply()


class Handle:
    """An object in the child. Its attributes can be read and its methods called; only data comes back."""

    def __init__(self, session: Session, reference: Pointer) -> None:
        self._session, self._reference, self._kind = session, reference, reference.kind

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._session.probe("getattr", self, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._session.probe("call", self, *arguments, **keywords)

    def __repr__(self) -> str:
        return f"<{self._kind}>"


class Fixture:
    """Something that pytest hands to a check."""


class Learner(Fixture):
    """The `learner` fixture. Its one attribute is the exercise's function."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name != self._session.program.name:
            raise GraderFault(
                f"A check of {self._session.program.name} calls {name}. It may call only its own exercise."
            )
        return self._session.call_answer


class Helpers(Fixture):
    """The `helpers` fixture: the functions of the assignment's helpers.py, run in the learner's child."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *arguments, **keywords: self._session.call_helper(name, *arguments, **keywords)


def session_of(thing: Learner | Handle) -> Session:
    return thing._session


def once(learner: Learner, step: Callable[..., Result], *arguments: Any) -> Result:
    """The result of `step(learner, *arguments)`, shared by all of the exercise's checks. So is its failure."""
    return session_of(learner).tries.once(once_key(step, *arguments), lambda: step(learner, *arguments))


def once_key(*parts: Any) -> Hashable:
    """Data counts by its value. A fixture is made anew for each check, and counts as the same one."""
    others: list[Any] = []

    def refer(part: Any) -> Pointer:
        is_fixture = isinstance(part, Fixture | np.random.Generator)
        others.append(type(part) if is_fixture else part if isinstance(part, Hashable) else repr(part))
        return Pointer(len(others), "")

    return sha256(msgspec.msgpack.encode(pack(parts, refer))).digest(), *others


class _Precise(np.ndarray):
    pass


def as_float64(array: np.ndarray) -> np.ndarray:
    """Keeps an argument of an `either` exercise from being made float32."""
    return array.astype(np.float64).view(_Precise)


def pointer_to(value: Any) -> Pointer:
    if isinstance(value, MethodType) and value.__func__ is Session.call_answer:
        return ANSWER
    if not isinstance(value, Handle):
        raise GraderFault(f"A check passes a {type(value).__name__}, which is neither data nor a helper's result.")
    return value._reference


def _as_float32(argument: Any) -> Any:
    return argument.astype(np.float32) if type(argument) is np.ndarray and argument.dtype.kind == "f" else argument
