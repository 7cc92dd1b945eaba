"""The `learner` and `helpers` fixtures, and `once`."""

from collections.abc import Callable, Hashable
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
import numpy as np

from grader.checking.handles import Handle
from grader.checking.session import Session
from grader.running.messages import ANSWER, HELPER
from grader.running.values import Pointer, pack

Result = TypeVar("Result")


class Fixture:
    """Something that pytest hands to a check."""


class Learner(Fixture):
    """The `learner` fixture. A function or a class is called, and a variable is its value."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        program = self._session.program
        if name == program.name and program.kind in ("function", "class"):
            return _Answer(self._session, Pointer(ANSWER, name))
        return self._session.variable(name)


class Helpers(Fixture):
    """The `helpers` fixture: the functions of the assignment's helpers.py, run in the learner's child."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Handle:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Helper(self._session, Pointer(HELPER, name))


class _Definition(Handle):
    """Each use of a fixture makes a new one, and they count as the same."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Definition) and other._pointer == self._pointer

    def __hash__(self) -> int:
        return hash(self._kind)


class _Answer(_Definition):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._session.call_answer(*arguments, **keywords)


class _Helper(_Definition):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._session.call_helper(self._kind, *arguments, **keywords)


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
