"""The work that a worker can be given, and what it sends back."""

from dataclasses import dataclass

import msgspec

from grader.checking.diagnosis.mistakes import Symptoms
from grader.checking.recorded import RecordedExercise
from grader.checking.reference import Outputs
from grader.checking.verdict import Verdict
from grader.reading.program import Program


@dataclass(frozen=True)
class Job:
    """Judges `program` against `recorded`. Without `recorded`, it is the reference, run for its outputs."""

    assignment: str
    program: Program
    secret: str
    recorded: RecordedExercise | None = None
    public: bool = True
    hidden: bool = True
    pictures: bool = False
    reveal: bool = False


class Done(msgspec.Struct):
    verdict: Verdict
    symptoms: Symptoms = {}
    outputs: Outputs = {}

    @property
    def fault(self) -> str | None:
        return self.verdict.findings[0].message if self.verdict.outcome == "grader_fault" else None
