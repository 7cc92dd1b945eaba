"""What a public check gets for a variable of the reference. The handout must not hold its value, so nor does this."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any


class Concealed(ABC):
    @abstractmethod
    def _summary(self, label: str, summarise: Callable[[Any], str]) -> str: ...

    def __repr__(self) -> str:
        return "<the right value>"


def summary_of(value: Concealed, label: str, summarise: Callable[[Any], str]) -> str:
    """What `summarise` gave for the real value when the reference ran. It goes into the handout, under `label`."""
    return value._summary(label, summarise)
