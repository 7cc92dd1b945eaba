"""A learner's file, cut into one program for each exercise."""

from dataclasses import dataclass
from pathlib import Path

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.reading.slicing import Slicer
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


def holds_work(path: Path, assignment: Assignment, stubs: dict[str, str]) -> bool:
    """False for the untouched stub, and for a file that defines none of the exercises."""
    try:
        programs = Work.of(read_source(path), assignment).programs
    except (OSError, Unreadable):
        return path.stem.casefold() == assignment.name.casefold()
    return any(is_started(program, stubs[name]) for name, program in programs.items())
