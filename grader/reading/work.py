"""A learner's file, cut into one program for each exercise."""

from dataclasses import dataclass
from pathlib import Path

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.modules import Modules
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
        slicer, modules = Slicer(source), Modules(source)
        names = assignment.exercises
        return cls(source, {name: modules.complete(slicer.program(name, names)) for name in names})

    def answered(self, stubs: dict[str, str]) -> set[str]:
        """The exercises with an answer, as opposed to the stub, a similar name, or a variable of their name."""
        started = (program for name, program in self.programs.items() if is_started(program, stubs[name]))
        return {each.name for each in started if each.definition and not is_result(each.definition, each.name)}

    def is_begun(self, stubs: dict[str, str]) -> bool:
        return any(is_started(program, stubs[name]) or program.lookalike for name, program in self.programs.items())


def read_solution(assignment: Assignment) -> Work:
    try:
        return Work.of(read_source(assignment.solution), assignment)
    except (OSError, Unreadable) as error:
        raise GraderFault(f"Cannot read the reference solution: {error}") from error


def holds_work(path: Path, assignment: Assignment, stubs: dict[str, str]) -> bool:
    """False for the untouched stub, and for a file that defines none of the exercises."""
    try:
        return Work.of(read_source(path), assignment).is_begun(stubs)
    except (OSError, Unreadable):
        return True
