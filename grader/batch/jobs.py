"""The work that a worker can be given, and what it sends back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import msgspec

from grader.checking.diagnosis.mistakes import Symptoms
from grader.checking.recorded import RecordedExercise
from grader.checking.replay import Outputs
from grader.checking.verdict import Verdict
from grader.reading.program import PlainProgram, Program

Key = TypeVar("Key")
_JOBS_IN_HAND = 12


@dataclass(frozen=True)
class Job:
    """Judges `program` against `recorded`. Without `recorded`, it is the reference, run for its outputs."""

    assignment: str
    program: Program | PlainProgram
    secret: str
    recorded: RecordedExercise | None = None
    public: bool = True
    hidden: bool = True
    pictures: bool = False
    reveal: bool = False
    reference_seconds: float = 0
    companions: tuple["Job", ...] = ()  # other exercises of the same file, to be judged in the same child

    @classmethod
    def together(cls, jobs: list["Job"]) -> "Job":
        return replace(jobs[0], companions=tuple(jobs[1:]))


class Done(msgspec.Struct):
    """`outputs` and `seconds` are the reference's."""

    verdict: Verdict
    symptoms: Symptoms = {}
    outputs: Outputs = {}
    seconds: float = 0
    companions: list["Done"] = []

    @classmethod
    def failed(cls, job: Job, message: str) -> "Done":
        first, *rest = (cls(Verdict.fault(each.program.name, 0, message)) for each in (job, *job.companions))
        return cls(first.verdict, companions=rest)

    @property
    def each(self) -> list["Done"]:
        """One for the job, and one for each of its companions."""
        return [msgspec.structs.replace(self, companions=[]), *self.companions]

    @property
    def fault(self) -> str | None:
        return self.verdict.findings[0].message if self.verdict.outcome == "grader_fault" else None


class Runner(ABC):
    """Somewhere to run jobs: this machine's cores, or a cluster."""

    @property
    @abstractmethod
    def cores(self) -> int: ...

    @property
    def capacity(self) -> int:
        """How many jobs to have submitted at a time, so that no core waits for the next."""
        return _JOBS_IN_HAND * self.cores

    @abstractmethod
    def submit(self, job: Job) -> Future[Done]: ...

    @abstractmethod
    def close(self, abort: bool = False) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(abort=error is not None)

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Done]]:
        """Yields results as they finish."""
        running: dict[Future[Done], Key] = {}
        for key, job in jobs:
            running[self.submit(job)] = key
            if len(running) >= self.capacity:
                yield from take_finished(running)
        while running:
            yield from take_finished(running)


def take_finished(running: dict[Future[Done], Key]) -> list[tuple[Key, Done]]:
    """Waits for at least one."""
    # Without a time-out, Ctrl-C could not end the wait on Windows.
    while not (finished := wait(running, 1, FIRST_COMPLETED).done):
        pass
    return [(running.pop(future), future.result()) for future in list(running) if future in finished]
