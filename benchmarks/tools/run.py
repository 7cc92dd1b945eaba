"""What a tool did with a cohort."""

from dataclasses import dataclass

from benchmarks.measuring import Usage


@dataclass(frozen=True)
class Run:
    usage: Usage
    passed: dict[str, int]  # exercises, by student
    reports: int
    # The two parts of a peer's time, from which a sample is scaled up. `seconds_each` is within one process.
    start_up: float = 0
    seconds_each: float = 0
    processes: int = 1

    def seconds_for(self, size: int) -> float:
        """The measured time, or from a sample an estimate: one start-up, and the work spread evenly."""
        if size == len(self.passed):
            return self.usage.seconds
        return self.start_up + self.seconds_each * size / min(self.processes, size)
