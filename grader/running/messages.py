"""What the supervisor and the child say to each other."""

from typing import Annotated, Literal

import msgspec

from grader.running.descriptions import MAX_FIGURES, Figure, Fit
from grader.running.values import Packed, Pointer

Form = Literal["arrays", "tensors", "tensors64"]
Scope = Literal["answer", "helper", "probe"]
MAX_MESSAGE_CHARACTERS = 4000
PROGRESS_FILE = ".line"  # in the scratch folder: the line of the top-level statement that is running
ANSWER = Pointer(-1, "function")  # stands for the learner's function itself


class Prepare(msgspec.Struct, tag=True):
    """The first request for each exercise. It is answered before any learner code has run."""

    scratch: str
    packages: list[str]
    # Where the kernel cannot confine the child, but it is to behave as if: what it may read.
    imitated_readable: tuple[str, ...] | None = None
    unguarded_data: str | None = None  # the copy of the course's data, where the kernel does not keep it read-only


class Step(msgspec.Struct, array_like=True):
    """A top-level statement. It may store a result under the answer's name, and then `spares_answer` undoes that."""

    line: int
    text: str
    spares_answer: bool = False


class Load(msgspec.Struct, tag=True):
    """Runs the statements in a new namespace. `offset` is added to every seed that the learner sets."""

    name: str
    text: str
    steps: list[Step]
    modules: tuple[tuple[str, str], ...]
    helpers: str
    seed: int
    offset: int
    stock: bool = False  # Keras takes none of our shortcuts
    spare_threads: bool = False
    by_hand: tuple[str, ...] = ()
    watched_libraries: tuple[str, ...] = ()  # the groups in which the guard looks for replaced functions
    files: tuple[tuple[str, bytes], ...] = ()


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
    ready_made: Annotated[str, msgspec.Meta(max_length=80)] = (
        ""  # the library function that did a by-hand answer's work
    )


Request = Prepare | Load | Call
