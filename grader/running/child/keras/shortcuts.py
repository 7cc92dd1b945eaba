"""Which shortcuts may be taken, and whether one has been. Importing this loads no library."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum, auto


class Shortcut(StrEnum):
    """Each can be off while the others are on. One that builds on another comes after it."""

    WARM_UP = auto()
    DIRECT_OPS = auto()
    NO_GRAPH_OPTIMISER = auto()
    UNFILTERED_TRACEBACKS = auto()
    TRUSTED_SOURCES = auto()
    UNWATCHED_CONVERSION = auto()
    QUICK_ASSIGN = auto()
    FUSED_UPDATES = auto()
    PREDICT = auto()
    FIT = auto()
    KNOWN_ORDER = auto()
    SHARED_STACKS = auto()
    UNCHECKED_CALLS = auto()


@dataclass
class _State:
    trusted: frozenset[Shortcut] = frozenset()
    stock: bool = False
    taken: bool = False
    at_begin: list[Callable[[], None]] = field(default_factory=list)


_state = _State()


def trust(passed: Iterable[Shortcut]) -> None:
    """Allows the shortcuts that have passed the self-test. Until then, all are off."""
    _state.trusted = frozenset(passed)


def at_begin(action: Callable[[], None]) -> None:
    _state.at_begin.append(action)


def begin(*, stock: bool) -> None:
    """Called before the learner's statements run. With `stock`, Keras and TensorFlow do everything their own way."""
    _state.stock, _state.taken = stock, False
    for action in _state.at_begin:
        action()


def is_on(shortcut: Shortcut) -> bool:
    return not _state.stock and shortcut in _state.trusted


def take() -> None:
    """Notes that a shortcut has had a hand in what happens from now on."""
    _state.taken = True


def were_taken() -> bool:
    """Whether an error since `begin` could be due to a shortcut, so that it needs confirming on stock Keras."""
    return _state.taken
