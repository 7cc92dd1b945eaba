"""Watches what an answer calls, to tell whether a library did the work of a by-hand exercise."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

import numpy as np

from grader.running.child import guard
from grader.running.child.families import Forbidden, plain

_HOLD_UFUNCS = ("numpy", "scipy.special", "scipy.special._ufuncs")


class CallWatch:
    """A member of a forbidden family counts at any depth. Any other listed name counts when the learner calls it."""

    def __init__(self, names: tuple[str, ...], scratch: str) -> None:
        self._names, self._scratch = names, scratch
        self._forbidden = Forbidden(names)
        self._suspects: dict[CodeType, bool] = {}
        self._importing: list[
            FrameType
        ] = []  # what a library calls while it is imported is none of the learner's doing
        self._counts = self._is_answer = False
        self.found = ""
        self._expose_ufuncs()

    @contextmanager
    def watching(self, *, counts: bool = True, is_answer: bool = False) -> Iterator[None]:
        """Unless the answer itself is being called, only calls that come from the learner's code count."""
        self._counts, self._is_answer, hear = counts, is_answer, self._hear
        threading.setprofile(hear)
        sys.setprofile(hear)
        try:
            yield
        finally:
            if sys.getprofile() is not hear:
                sys.audit(guard.RAISE_ALARM)
            sys.setprofile(None)
            threading.setprofile(None)
            self._counts = False

    def _hear(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "call":
            if (is_suspect := self._suspects.get(code := frame.f_code)) is None:
                is_suspect = self._suspects[code] = self._is_suspect(frame)
            if is_suspect and code.co_name == "<module>":
                self._importing.append(frame)
            elif is_suspect and (name := self._forbidden_in(frame)):
                self._note(name, frame)
        elif event == "c_call":
            if called is sys.getprofile and self._is_learners(frame):
                sys.audit(guard.RAISE_ALARM)
            elif called.__name__ in self._names and self._is_learners(frame):
                self._note(called.__name__, frame)
        elif self._importing and frame is self._importing[-1] and event == "return":
            self._end_import()

    def _end_import(self) -> None:
        if self._importing.pop().f_globals.get("__name__") in _HOLD_UFUNCS:
            self._expose_ufuncs()

    def _is_suspect(self, frame: FrameType) -> bool:
        code = frame.f_code
        if self._is_learners(frame):
            return False
        if not code.co_flags & CO_OPTIMIZED:
            return code.co_name == "<module>"
        is_ours = code is _Ufunc.run.__code__
        return is_ours or code.co_name == "_call_flat" or self._is_member(frame) or bool(self._listed_in(code))

    def _forbidden_in(self, frame: FrameType) -> str:
        code, caller = frame.f_code, frame.f_back
        if code is _Ufunc.run.__code__:
            name = frame.f_locals["self"].__name__
            return name if name in self._forbidden.ufuncs or self._is_direct(caller and caller.f_back) else ""
        if code.co_name == "_call_flat":
            # A graph that was traced before the call runs no Python.
            return next((op for op in _ops_of(frame.f_locals["self"]) if self._forbidden.includes("graph", op)), "")
        if self._is_member(frame):
            return code.co_qualname.partition(".")[0]
        for name in self._listed_in(code) if self._is_direct(caller) else ():
            # A parameter, such as `negative_slope`, counts where it is given a value.
            if name not in code.co_varnames or _is_set(frame.f_locals.get(name)):
                return name
        return ""

    def _is_member(self, frame: FrameType) -> bool:
        head = frame.f_code.co_qualname.partition(".")[0]
        return not head.startswith("_") and self._forbidden.includes(str(frame.f_globals.get("__name__")), head)

    def _listed_in(self, code: CodeType) -> list[str]:
        own = [
            part for part in code.co_qualname.split(".") if part[0] != "_" and plain(part) in self._forbidden.spellings
        ]
        return own + [
            name for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if name in self._names
        ]

    def _is_direct(self, caller: FrameType | None) -> bool:
        """Only decorators, AutoGraph and the engine may stand between the learner's code and the function."""
        while caller and not self._is_learners(caller):
            module = str(caller.f_globals.get("__name__"))
            if module.startswith("grader."):
                return self._is_answer and caller.f_code.co_qualname == "Calls.call"
            if "<locals>" not in caller.f_code.co_qualname and ".autograph." not in module:
                return False
            caller = caller.f_back
        return True

    def _is_learners(self, frame: FrameType) -> bool:
        return guard.is_learners(frame.f_code.co_filename, self._scratch)

    def _note(self, name: str, frame: FrameType | None) -> None:
        if self._counts and not self._importing and not self.found:
            while frame and not self._is_learners(frame):
                frame = frame.f_back
            self.found = name if frame or self._is_answer else ""

    def _expose_ufuncs(self) -> None:
        for space in (vars(sys.modules[name]) for name in _HOLD_UFUNCS if name in sys.modules):
            for name in (*self._names, *self._forbidden.ufuncs):
                if type(space.get(name)) is np.ufunc:
                    space[name] = _Ufunc(space[name], name)


class _Ufunc:
    """Stands in for a function written in C, whose calls Python would not report."""

    def __init__(self, ufunc: np.ufunc, name: str) -> None:
        self._ufunc, self.__name__ = ufunc, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.run(self._ufunc, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        part = getattr(object.__getattribute__(self, "_ufunc"), name)
        return (lambda *arguments, **keywords: self.run(part, arguments, keywords)) if callable(part) else part

    def run(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return function(*arguments, **keywords)


def _ops_of(function: Any) -> set[str]:
    with suppress(AttributeError):
        graph = function.graph.as_graph_def()
        return {
            node.op for nodes in (graph.node, *(each.node_def for each in graph.library.function)) for node in nodes
        }
    return set()


def _is_set(value: object) -> bool:
    return value is not None and not (isinstance(value, int | float) and value == 0)
