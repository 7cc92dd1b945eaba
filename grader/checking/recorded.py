"""What `grader build` records beside a stub, so that self-check needs no solution and no mistake's code."""

import msgspec

from grader.checking.diagnosis.mistakes import KnownMistake
from grader.checking.reference import Outputs
from grader.course import Assignment
from grader.errors import GraderFault


class RecordedExercise(msgspec.Struct):
    stub: str
    outputs: Outputs = {}
    mistakes: list[KnownMistake] = []


class Recording(msgspec.Struct):
    exercises: dict[str, RecordedExercise]
    sources_digest: str
    stub_digests: dict[str, str]


def read_recording(assignment: Assignment) -> Recording:
    advice = f"The course's author should run `grader build {assignment.name}`."
    try:
        recording = msgspec.msgpack.decode(assignment.recording.read_bytes(), type=Recording)
    except (OSError, msgspec.DecodeError) as error:
        raise GraderFault(f"{assignment.recording} is missing or damaged. {advice}") from error
    if recording.exercises.keys() != assignment.exercises.keys():
        raise GraderFault(f"{assignment.recording} is for other exercises than assignment.toml lists. {advice}")
    return recording
