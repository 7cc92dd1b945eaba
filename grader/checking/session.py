"""One answer in one child, as a check sees it: functions to call, and handles to what they return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from types import MethodType
from typing import Any, TypeVar

import numpy as np

from grader.checking import phrases
from grader.checking.failures import Failure, Raised, Undefined
from grader.checking.verdict import Illustration, Score
from grader.course import Exercise, Limits
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.running.descriptions import Figure, Fit
from grader.running.launchers import Launcher
from grader.running.messages import ANSWER, Call, Error, Form, Load, Reply, Scope
from grader.running.supervisor import Ended, Supervisor
from grader.running.values import Reference, pack, unpack

Result = TypeVar("Result")
_DOING = {
    "keras.models.fit": "Training your model",
    "keras.models.predict": "Running your model on the inputs",
    "keras.models.outputs_with_other_weights": "Running your model on the inputs",
}


def derive_seed(*parts: object) -> int:
    """One-way, so that a seed handed to the child reveals nothing of the secret."""
    return int.from_bytes(sha256(repr(parts).encode()).digest()[:16])


@dataclass(frozen=True)
class Setup:
    exercise: Exercise
    limits: Limits
    launcher: Launcher
    secret: str
    helper_source: str
    packages: frozenset[str]


@dataclass
class Session:
    setup: Setup
    program: Program
    form: Form = "arrays"
    try_number: int = 0
    last_arguments: tuple[Any, ...] = ()
    figures: list[Figure] = field(default_factory=list)
    fits: dict[int, list[Fit]] = field(default_factory=dict)
    score: Score | None = None
    illustrate: Callable[[], Illustration | None] | None = None
    passed_integers: bool = False
    remembered: dict[Any, Any] = field(default_factory=dict)
    supervisor: Supervisor | None = None
    passed_over: Error | None = None
    _loaded_try: int | None = None

    def call_answer(self, *arguments: Any) -> Any:
        if self.setup.exercise.either:
            arguments = tuple(map(_as_float32, arguments))
        self.passed_integers |= any(isinstance(each, np.ndarray) and each.dtype == np.int64 for each in arguments)
        self.last_arguments = arguments
        self._load()
        reply = self._request("answer", self.program.name, arguments, {})
        self.figures = reply.figures
        if changed := [index for index in reply.changed_arguments if 0 <= index < len(arguments)]:
            raise Failure(
                "argument-changed",
                "Your function changes its argument in place, so the caller's own data is overwritten.",
                "Build a new value instead: write `x = x / 2` for `x /= 2`, and copy before you assign to a part.",
                seen=f"After the call, argument {changed[0] + 1} was no longer what had been passed in.",
                near=r"[-+*/]=|\]\s*=[^=]|out=|inplace|\.(pop|sort|shuffle)\(|\.shape\s*=[^=]",
            )
        return self._result(reply, f"Calling {phrases.call(self.program.name, arguments)}")

    def call_helper(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        self._load()
        return self._result(self._request("helper", name, arguments, keywords), "Putting your answer to use")

    def probe(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        doing = _DOING.get(name, "Using what your function returned")
        return self._result(self._request("probe", name, arguments, keywords), doing)

    def close(self) -> None:
        if self.supervisor:
            self.supervisor.close()

    def _load(self) -> None:
        if self._loaded_try == self.try_number:
            return
        if self.supervisor is None:
            packages = {*self.program.packages, *self.setup.packages}
            packages |= set() if self.form == "arrays" else {"tensorflow"}
            self.supervisor = Supervisor(self.setup.launcher, packages, self.setup.limits)
        self.supervisor.restart_clock()
        seed = derive_seed(self.setup.secret, "child", self.program.name, self.try_number) % (2**31 - 1) + 1
        statements = [(statement.line, statement.text) for statement in self.program.statements if statement.node]
        offset = seed if self.try_number else 0
        program, helpers = self.program, self.setup.helper_source
        reply = self.supervisor.request(
            Load(program.name, program.text, statements, program.modules, helpers, seed, offset)
        )
        self.passed_over = reply.passed_over
        if self._result(reply, "Running the code that your function needs") is not True:
            raise Undefined
        self._loaded_try = self.try_number

    def _request(self, scope: Scope, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Reply:
        assert self.supervisor
        packed = [pack(argument, reference_to) for argument in arguments]
        packed_keywords = {key: pack(value, reference_to) for key, value in keywords.items()}
        form = self.form if scope == "answer" else "arrays"
        reply = self.supervisor.request(Call(scope, name, packed, packed_keywords, form))
        self.fits.setdefault(self.try_number, []).extend(reply.fits)
        return reply

    def _result(self, reply: Reply, doing: str) -> Any:
        assert self.supervisor
        if reply.error:
            reply.error.message = self.supervisor.without_scratch(reply.error.message)
            raise Raised(reply.error, doing)
        try:
            return unpack(reply.value, lambda reference: Handle(self, reference))
        except (ValueError, RecursionError):
            self.supervisor.end(Ended("bad-reply"))


class Handle:
    """An object in the child. Its attributes can be read and its methods called; only data comes back."""

    def __init__(self, session: Session, reference: Reference) -> None:
        self._session, self._reference, self._kind = session, reference, reference.kind

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._session.probe("getattr", self, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._session.probe("call", self, *arguments, **keywords)

    def __repr__(self) -> str:
        return f"<{self._kind}>"


class Learner:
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


class Helpers:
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
    session = session_of(learner)
    key = (step, session.try_number)
    if key not in session.remembered:
        try:
            session.remembered[key] = step(learner, *arguments)
        except (Failure, Raised) as failure:
            session.remembered[key] = failure
    if isinstance(result := session.remembered[key], Failure | Raised):
        raise result
    return result  # type: ignore[no-any-return]


class _Precise(np.ndarray):
    pass


def as_float64(array: np.ndarray) -> np.ndarray:
    """Keeps an argument of an `either` exercise from being made float32."""
    return array.astype(np.float64).view(_Precise)


def reference_to(value: Any) -> Reference:
    if isinstance(value, MethodType) and value.__func__ is Session.call_answer:
        return ANSWER
    if not isinstance(value, Handle):
        raise GraderFault(f"A check passes a {type(value).__name__}, which is neither data nor a helper's result.")
    return value._reference


def _as_float32(argument: Any) -> Any:
    return argument.astype(np.float32) if type(argument) is np.ndarray and argument.dtype.kind == "f" else argument
