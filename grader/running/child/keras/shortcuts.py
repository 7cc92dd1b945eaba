"""Whether the shortcuts may be taken, and whether one has been."""

from dataclasses import dataclass


@dataclass
class _State:
    allowed: bool = True
    taken: bool = False


_state = _State()


def begin(*, stock: bool) -> None:
    """Called before the learner's statements run. With `stock`, Keras and TensorFlow do everything their own way."""
    _state.allowed, _state.taken = not stock, False


def were_taken() -> bool:
    """Whether an error since `begin` could be due to a shortcut, so that it needs confirming on stock Keras."""
    return _state.taken
