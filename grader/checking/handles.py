"""An object that stays in the child, and that a check uses as if it were at hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.checking.failures import Raised
from grader.running.child.objects import BINARY, COMPARISONS
from grader.running.values import Pointer, Remote

if TYPE_CHECKING:
    from grader.checking.session import Session


class _NoLength(Raised, TypeError):
    """`list(handle)` asks for a length first, and goes on after a TypeError."""


class _NoAttribute(Raised, AttributeError):
    """For `hasattr`."""


@contextmanager
def _as_python_expects(kind: type[Raised]) -> Iterator[None]:
    try:
        yield
    except Raised as raised:
        raise kind(raised.error, raised.doing) if raised.error.kind == kind.__bases__[1].__name__ else raised from None


class Handle(Remote):
    """Its attributes, methods, operators, items and iteration all run in the child. Only data comes back."""

    # Makes NumPy and pandas leave `array + handle` to the handle.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, session: "Session", pointer: Pointer, label: str = "") -> None:
        self._session, self._pointer, self._kind, self._label = session, pointer, pointer.kind, label

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        with _as_python_expects(_NoAttribute):
            value = self._session.probe("getattr", self, name)
        if isinstance(value, Handle) and not value._label:
            value._label = name
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self._session.probe("setattr", self, name, value)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._session.probe("call", self, *arguments, **keywords)

    def __iter__(self) -> Iterator[Any]:
        iterator = self._session.probe("iter", self)
        while following := self._expect(list, "next", iterator):
            yield following[0]

    def __next__(self) -> Any:
        return next(iter(self._expect(list, "next", self)))

    def __len__(self) -> int:
        with _as_python_expects(_NoLength):
            return max(int(self._expect(int, "len", self)), 0)

    def __bool__(self) -> bool:
        return bool(self._expect(bool, "bool", self))

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        """An object that has an array comes as one. NumPy must not take any other apart, item by item."""
        (array := np.empty((), object))[()] = self
        return array

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return self._session.text_of(self, "repr") or f"<{self._kind}>"

    def __str__(self) -> str:
        return self._session.text_of(self, "str") or f"<{self._kind}>"

    def _expect(self, kind: type, probe: str, handle: Any) -> Any:
        if not isinstance(result := self._session.probe(probe, handle), kind):
            self._session.refuse_reply()
        return result


def _probing(name: str) -> Callable[..., Any]:
    return lambda handle, *arguments: handle._session.probe(name, handle, *arguments)


def _operating(name: str, *, reflected: bool = False) -> Callable[..., Any]:
    def operate(handle: Handle, other: Any) -> Any:
        # A dictionary compares its key with itself.
        if other is handle and name in ("eq", "ne"):
            return name == "eq"
        return handle._session.operate(name, *((other, handle) if reflected else (handle, other)))

    return operate


for _name in ("neg", "pos", "abs", "invert", "getitem", "setitem", "delitem", "float", "int", "reversed", "round"):
    setattr(Handle, f"__{_name}__", _probing(_name))
for _name in (*BINARY, *(f"i{each}" for each in BINARY), *COMPARISONS, "contains"):
    setattr(Handle, f"__{_name}__", _operating(_name))
for _name in BINARY:
    setattr(Handle, f"__r{_name}__", _operating(_name, reflected=True))
