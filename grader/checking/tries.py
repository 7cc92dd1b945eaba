"""Training tries: which one is running, what each has given, and how its models were fitted."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from grader.checking.failures import Failure, Raised
from grader.running.descriptions import Fit
from grader.running.supervisor import Ended

Result = TypeVar("Result")


class Tries:
    """Try 0 is the ordinary run. A further one loads the answer again, with other seeds."""

    def __init__(self) -> None:
        self.number = 0
        self._results: dict[tuple[Hashable, int], Any] = {}
        self._fits: dict[int, list[Fit]] = {}

    @contextmanager
    def running(self, number: int) -> Iterator[None]:
        self.number = number
        try:
            yield
        finally:
            self.number = 0

    def once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Computes it once for each try. A failure is kept too, and raised again."""
        if (key, self.number) not in self._results:
            try:
                self._results[key, self.number] = compute()
            except (Failure, Raised, Ended) as failure:
                self._results[key, self.number] = failure
        if isinstance(result := self._results[key, self.number], Failure | Raised | Ended):
            raise result
        return result  # type: ignore[no-any-return]

    def made_of(self, key: Hashable) -> list[int]:
        return [number for each, number in self._results if each == key]

    def for_next_child(self) -> "Tries":
        """Results may be objects of a child that has gone. What ended that child need not be run again."""
        following = Tries()
        following._results = {key: result for key, result in self._results.items() if isinstance(result, Ended)}
        return following

    def add_fits(self, fits: list[Fit]) -> None:
        self._fits.setdefault(self.number, []).extend(fits)

    @property
    def fits(self) -> list[Fit]:
        return self._fits.get(self.number, [])

    @property
    def latest_fits(self) -> list[Fit]:
        return self._fits[max(self._fits)] if self._fits else []
