"""What the supervisor and the child say to each other."""

from typing import Annotated, Literal

import msgspec

from grader.running.descriptions import MAX_FIGURES, Figure, Fit
from grader.running.values import Packed, Reference

Form = Literal["arrays", "tensors", "tensors64"]
Scope = Literal["answer", "helper", "probe"]
MAX_MESSAGE_CHARACTERS = 4000
ANSWER = Reference(-1, "function")  # stands for the learner's function itself


class Prepare(msgspec.Struct, tag=True):
    """The first request for each exercise. It is answered before any learner code has run."""

    scratch: str
    packages: list[str]


class Load(msgspec.Struct, tag=True):
    """Runs the statements in a new namespace. `offset` is added to every seed that the learner sets."""

    name: str
    text: str
    statements: list[tuple[int, str]]
    modules: tuple[tuple[str, str], ...]
    helpers: str
    seed: int
    offset: int
    stock: bool = False  # Keras takes none of our shortcuts


class Call(msgspec.Struct, tag=True):
    scope: Scope
    name: str
    arguments: list[Packed]
    keywords: dict[str, Packed] = {}
    form: Form = "arrays"
    shared: list[int] = []  # the arguments whose data follows as files


class Error(msgspec.Struct):
    kind: Annotated[str, msgspec.Meta(max_length=80)]
    message: Annotated[str, msgspec.Meta(max_length=MAX_MESSAGE_CHARACTERS)]
    line: int | None = None
    is_ours: bool = False  # a probe failed in a step of its own


class Reply(msgspec.Struct):
    value: Packed = None
    error: Error | None = None
    changed_arguments: list[int] = []
    figures: Annotated[list[Figure], msgspec.Meta(max_length=MAX_FIGURES)] = []
    fits: list[Fit] = []
    # After a load: the first error of a statement, which did not stop the others.
    passed_over: Error | None = None
    took_shortcuts: bool = False


Request = Prepare | Load | Call
