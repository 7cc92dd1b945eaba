"""Keeps what the reference does in one check, step by step, and plays it back when the check meets an answer."""

from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from typing import Any, NoReturn

import msgspec
import numpy as np

from grader.checking.failures import Raised
from grader.checking.handles import Handle
from grader.checking.session import Session
from grader.errors import GraderFault
from grader.running.messages import Error
from grader.running.values import Packed, Pointer, Remote, pack, unpack

Outputs = dict[str, Packed]


class Replay:
    """Stands in for the reference's session. If `is_live`, that is `session`, and `outputs` are being filled."""

    def __init__(self, outputs: Outputs, check: str, session: Session, *, is_live: bool) -> None:
        self.outputs, self.check, self.program, self._live = (
            outputs,
            check,
            session.program,
            session if is_live else None,
        )
        self._counts: Counter[str] = Counter()
        self._real: list[Any] = []  # by the number of a handle

    @property
    def is_live(self) -> bool:
        return self._live is not None

    def allows(self, what: str) -> bool:
        """Whether the reference did this too. It is asked of the reference first, which may do anything."""
        if self.is_live:
            self.outputs[f"{self.check} allows {what}"] = True
        return f"{self.check} allows {what}" in self.outputs

    def step(self, label: str, compute: Callable[[], Any]) -> Any:
        key = self.next_key(label)
        if self.is_live:
            try:
                self.outputs[key] = self.packed(compute(), labelled=True)[0]
            except Raised as raised:
                # The check may expect that. The message could quote the solution, so only the kind is kept.
                self.outputs[f"{key} raised"] = raised.error.kind
                raise
        if kind := self.outputs.get(f"{key} raised"):
            raise Raised(Error(str(kind), ""), "The reference")
        return self.kept(key)

    def next_key(self, label: str) -> str:
        """An object can change, so the same step may give something else the second time."""
        self._counts[label] += 1
        return f"{self.check} {label} #{self._counts[label]}"

    def packed(self, value: Any, *, labelled: bool = False) -> tuple[Packed, bool]:
        """With whether it is all data."""
        count = len(self._real)

        def refer(handle: Any) -> Pointer:
            if not isinstance(handle, Handle):
                raise GraderFault(
                    f"{self.check} measures a {type(handle).__name__} of the reference, which is not data."
                )
            self._real.append(handle)
            return Pointer(len(self._real) - 1, handle._kind)

        return pack(value, refer, labelled=labelled), len(self._real) == count

    def kept(self, key: str) -> Any:
        if key not in self.outputs:
            raise GraderFault(
                f"No output of the reference is kept for an input of {self.check}. A check must draw its inputs "
                "from `rng` alone, and its author must run `grader build` after changing it."
            )
        return unpack(self.outputs[key], lambda pointer: Handle(self, pointer))  # type: ignore[arg-type]

    def digest(self, arguments: list[Any]) -> str:
        def refer(value: Any) -> Pointer:
            if isinstance(value, Handle) and value._session is self:  # type: ignore[comparison-overlap]
                return value._pointer
            if isinstance(value, Remote) or not callable(value):
                raise GraderFault(
                    f"{self.check} hands the reference a {type(value).__name__}. It takes data, functions of the "
                    "check's, and what it has given in the same check. For a model, use `assert_learns`."
                )
            return Pointer(-1, "function")

        return sha256(msgspec.msgpack.encode(pack(arguments, refer))).hexdigest()[:24]

    def real(self, value: Any) -> Any:
        """The same arguments, with the live objects in place of their handles."""
        if isinstance(value, list | tuple):
            return (tuple if isinstance(value, tuple) else list)(map(self.real, value))
        if isinstance(value, dict):
            return {key: self.real(each) for key, each in value.items()}
        return self._real[value._pointer.number] if isinstance(value, Handle) else value

    def probe(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        def compute() -> Any:
            assert self._live
            return self._live.probe(name, *self.real(arguments), **self.real(keywords))

        return self.step(f"{name} {self.digest([*map(portable, arguments), keywords])}", compute)

    operate = probe

    def text_of(self, handle: Handle, conversion: str) -> str:
        """pytest asks for it to show a failure, which the reference never had."""
        try:
            return self.probe(conversion, handle) or ""
        except GraderFault:
            return ""

    def refuse_reply(self) -> NoReturn:
        raise GraderFault(f"In {self.check}, an object of the reference is not what the check takes it for.")


def portable(argument: Any) -> Any:
    """The last bits of a float64 can differ from one machine to the next."""
    is_precise = isinstance(argument, np.ndarray) and argument.dtype == np.float64
    return argument.astype(np.float32) if is_precise else argument
