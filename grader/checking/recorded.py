"""What an answer is judged against."""

import msgspec

from grader.checking.diagnosis.mistakes import KnownMistake
from grader.checking.replay import Outputs
from grader.course import Assignment
from grader.reading.stubs import RecordedStub, read_recording


class RecordedExercise(RecordedStub):
    """As recorded, `outputs` covers the public checks. A run of the reference replaces it, to cover the hidden ones."""

    # What the solution imports. A confined child could not add our hooks to these later, so they are always loaded.
    packages: tuple[str, ...] = ()
    outputs: Outputs = msgspec.field(default_factory=dict)
    mistakes: list[KnownMistake] = msgspec.field(default_factory=list)
    is_in_worksheet: bool = False
    is_form_only: bool = False  # it is a choice, and the public checks do not ask whether it is the right one

    def with_outputs(self, outputs: Outputs) -> "RecordedExercise":
        return msgspec.structs.replace(self, outputs=outputs)


def read_recorded(assignment: Assignment) -> dict[str, RecordedExercise]:
    return read_recording(assignment, RecordedExercise).exercises
