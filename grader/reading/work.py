"""A learner's file, cut into one program for each exercise."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.reading.slicing import Slicer, is_result
from grader.reading.source import Source, Unreadable, read_source
from grader.reading.stubs import is_started


@dataclass(frozen=True)
class Work:
    source: Source
    programs: dict[str, Program]

    @classmethod
    def of(cls, source: Source, assignment: Assignment) -> "Work":
        slicer = Slicer(source)
        return cls(source, {name: slicer.program(name, assignment.exercises) for name in assignment.exercises})


def read_solution(assignment: Assignment) -> Work:
    try:
        return Work.of(read_source(assignment.solution), assignment)
    except (OSError, Unreadable) as error:
        raise GraderFault(f"Cannot read the reference solution: {error}") from error


class Effort(IntEnum):
    NONE = 0  # the untouched stub, or a file that defines none of the exercises
    PERHAPS = 1  # only a similar name, or a variable of an exercise's name
    ANSWERS = 2


def effort_in(path: Path, assignment: Assignment, stubs: dict[str, str]) -> Effort:
    try:
        programs = Work.of(read_source(path), assignment).programs
    except (OSError, Unreadable):
        return Effort.ANSWERS if path.stem.casefold() == assignment.name.casefold() else Effort.PERHAPS
    started = [program for name, program in programs.items() if is_started(program, stubs[name])]
    if any(each.definition and not is_result(each.definition, each.name) for each in started):
        return Effort.ANSWERS
    return Effort.PERHAPS if started else Effort.NONE
