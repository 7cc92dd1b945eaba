"""What a public check gets for a variable of the reference. The handout must not hold its value, so nor does this."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from grader.checking.replay import Replay
from grader.checking.seals import fits, seal
from grader.errors import GraderFault
from grader.running.values import Remote

# `==` allows for the last bits, which differ from one processor to the next.
_EQUAL = 1e-9, 1e-12


class Concealed(Remote):
    """It can be compared, and so can its attributes and items. `real` is there only while the reference runs."""

    # Makes NumPy and pandas leave `array == concealed` to this class.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, replay: Replay, key: str, real: Any) -> None:
        self._replay, self._key, self._real = replay, key, real

    def __getattr__(self, name: str) -> "Concealed":
        if name.startswith("_"):
            raise AttributeError(name)
        may_lack = not (self._replay.is_live and hasattr(self._real, name))
        if may_lack and self._replay.allows(f"no {name} in {self._key}"):
            raise AttributeError(f"the reference's value has no attribute {name!r}")
        return self._derived(("attribute", name), lambda value: getattr(value, name))

    def __getitem__(self, index: Any) -> "Concealed":
        return self._derived(("item", index), lambda value: value[index])

    def __call__(self, *arguments: Any, **keywords: Any) -> "Concealed":
        return self._derived(("call", arguments, keywords), lambda value: value(*arguments, **keywords))

    def __len__(self) -> int:
        return int(summary_of(self, "length", lambda value: str(len(value))))

    def __eq__(self, other: object) -> Any:
        return self._is_close(other, *_EQUAL)

    def __ne__(self, other: object) -> Any:
        return ~self._is_close(other, *_EQUAL)

    def __array_function__(self, function: Any, _: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if function not in (np.allclose, np.isclose, np.array_equal):
            _refuse()
        given = {"rtol": 1e-5, "atol": 1e-8} | dict(zip(("rtol", "atol"), arguments[2:], strict=False)) | keywords
        tolerances = _EQUAL if function is np.array_equal else (given["rtol"], given["atol"])
        return self._is_close(arguments[arguments[0] is self], *tolerances)

    def __repr__(self) -> str:
        return "<the right value>"

    def _is_close(self, other: Any, rtol: float, atol: float) -> np.bool_:
        return np.bool_(fits(other, summary_of(self, f"seal {rtol} {atol}", lambda value: seal(value, rtol, atol))))

    def _derived(self, step: tuple[Any, ...], derive: Callable[[Any], Any]) -> "Concealed":
        real = derive(self._real) if self._replay.is_live else None
        return Concealed(self._replay, self._replay.digest([self._key, step]), real)


def summary_of(value: Concealed, label: str, summarise: Callable[[Any], str]) -> str:
    """What `summarise` gave for the real value when the reference ran. It goes into the handout, under `label`."""
    return str(value._replay.step(f"{value._key} {label}", lambda: summarise(value._real)))


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise GraderFault(
        "A public check may only compare a variable of the reference, as `assert_matches` and `==` do, since the "
        "handout must not hold its value. Compute with the learner's own variable, or move this to a hidden check."
    )


for _name in """abs add and array bool contains float ge gt index int iter le lt matmul mul neg or pow radd rmatmul rmul
    round rsub rtruediv sub truediv""".split():  # noqa: SIM905
    setattr(Concealed, f"__{_name}__", _refuse)
