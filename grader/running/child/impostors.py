"""Raises the guard's alarm for an object that answers a probe with the learner's code in place of its library's."""

import sys
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from grader.running.child import guard

# A model of the learner's own may compute what it likes, but its weights are read and set through these.
MODEL_ACCESSORS = {"count_params", "get_weights", "layers", "non_trainable_weights", "set_weights"}
MODEL_ACCESSORS |= {"trainable_variables", "trainable_weights", "weights"}


def look_for(things: Iterable[Any], names: Collection[str] | None = None) -> None:
    """Hands the guard whatever overrides one of the `names`, or without them any method, of a library's class."""
    for thing in things:
        kind: type = type(thing)
        own, library = _ancestry(kind)
        for space in (getattr(thing, "__dict__", {}), *own):
            for name in space.keys() & library:
                value = space[name]
                if _is_method(value) and (name in names if names else not name.startswith("__")):
                    sys.audit(guard.OVERRIDE, value)


@cache
def _ancestry(kind: type) -> tuple[tuple[Any, ...], frozenset[str]]:
    """The namespaces of the classes that no library has, and the methods of those that one has."""
    installed = [each for each in kind.__mro__ if _is_installed(each)]
    methods = frozenset(name for each in installed for name, value in vars(each).items() if _is_method(value))
    return tuple(vars(each) for each in kind.__mro__[:-1] if each not in installed), methods


def _is_installed(kind: type) -> bool:
    is_there = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    return is_there and kind.__module__.startswith(("keras.", "matplotlib.", "mpl_toolkits."))


def _is_method(value: object) -> bool:
    return callable(value) or isinstance(value, property)
