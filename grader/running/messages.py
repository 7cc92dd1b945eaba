"""What the supervisor and the child say to each other."""

from typing import Annotated, Literal

import msgspec

from grader.running.descriptions import MAX_FIGURES, Figure, Fit
from grader.running.values import Packed

Form = Literal["arrays", "tensors", "tensors64"]
Scope = Literal["answer", "variable", "helper", "probe"]
MAX_MESSAGE_CHARACTERS = 4000
PROGRESS_FILE = ".line"  # in the scratch folder: the line of the top-level statement that is running
MAX_PASSED_OVER = 200
# A pointer with one of these numbers stands for the learner's or the helpers' definition that its `kind` names.
ANSWER, HELPER = -1, -2
FIRST_CALLBACK = -3  # and from here downwards, for a function of the check's, which stays with the supervisor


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
    starts_cell: bool = False
    lends: tuple[str, ...] = ()  # the names that are given the reference's values after it


class Lent(msgspec.Struct, array_like=True):
    """The reference's statements for an earlier exercise, and the names to delete once they have run."""

    names: tuple[str, ...]
    statements: tuple[str, ...]
    withheld: tuple[str, ...]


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
    lent: tuple[Lent, ...] = ()


class Resume(msgspec.Struct, tag=True):
    """Runs further statements in the same namespace. They are the answer `name` itself if `is_own`."""

    name: str
    steps: list[Step]
    is_own: bool


class Call(msgspec.Struct, tag=True):
    scope: Scope
    name: str
    arguments: list[Packed]
    keywords: dict[str, Packed] = {}
    form: Form = "arrays"
    shared: list[int] = []  # the arguments whose data follows as files


class Callback(msgspec.Struct):
    """The child asks for the result of one of the check's functions. It is the one message without a seal."""

    number: int
    arguments: list[Packed]
    keywords: dict[str, Packed]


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
    # After a load: each statement that raised, by its line, which did not stop the others.
    passed_over: Annotated[list[tuple[int, Error]], msgspec.Meta(max_length=MAX_PASSED_OVER)] = []
    figures_drawn: int = 0  # by the top-level statements so far
    took_shortcuts: bool = False
    ready_made: Annotated[str, msgspec.Meta(max_length=80)] = (
        ""  # the library function that did a by-hand answer's work
    )


Request = Prepare | Load | Resume | Call
