"""What a check can do to an object of the learner's through its handle."""

import builtins
import operator
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from grader.running.child.tracebacks import MODULE_NAME

BINARY = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift")
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_OTHERS = ("neg", "pos", "abs", "invert", "contains", "getitem", "setitem", "delitem", "call")
_BUILTINS = ("bool", "float", "getattr", "int", "iter", "len", "reversed", "round", "setattr")


def _next(iterator: Iterator[Any]) -> list[Any]:
    """Empty at the end."""
    return list(islice(iterator, 1))


def _text(convert: Callable[[Any], str]) -> Callable[[Any], str | None]:
    """Only of the learner's own classes: a library's text can hold an address, which differs from run to run."""

    def text(value: Any) -> str | None:
        own = [vars(each) for each in type(value).__mro__ if each.__module__ == MODULE_NAME]
        return convert(value) if any("__repr__" in each or f"__{convert.__name__}__" in each for each in own) else None

    return text


PROBES: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, f"__{name}__") for name in (*BINARY, *COMPARISONS, *_OTHERS)},
    **{f"i{name}": getattr(operator, f"__i{name}__") for name in BINARY},
    **{name: getattr(builtins, name) for name in _BUILTINS},
    **{"next": _next, "repr": _text(repr), "str": _text(str)},
}
