"""A learner's file, cut into one program for each exercise."""

from dataclasses import dataclass, replace
from pathlib import Path

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.definitions import is_result
from grader.reading.program import Program
from grader.reading.readings import Reader
from grader.reading.source import Source, Unreadable, read_source
from grader.reading.stubs import is_started, read_stubs
from grader.reading.written import written_answer


@dataclass(frozen=True)
class Work:
    """`programs` holds the first reading of each exercise, and `reader` gives the others."""

    source: Source
    reader: Reader
    programs: dict[str, Program]

    @classmethod
    def of(cls, source: Source, assignment: Assignment, stubs: dict[str, str] | None = None) -> "Work":
        """A caller that reads many files passes the `stubs`, which are otherwise read from the course."""
        reader = Reader(source, assignment.exercises)
        programs = {name: reader.first(name) for name in assignment.exercises}
        if questions := [name for name, exercise in assignment.exercises.items() if exercise.written_points]:
            stubs, statements = stubs or read_stubs(assignment), [*reader.top_level.whole, *reader.top_level.guards]
            for name in questions:
                text = written_answer(reader.narrow(name), source, statements, assignment, stubs)
                programs[name] = replace(programs[name], written=text)
        return cls(source, reader, programs)

    def answered(self, stubs: dict[str, str]) -> set[str]:
        """The exercises with an answer, as opposed to the stub, a similar name, or a variable of their name."""
        started = [program for name, program in self.programs.items() if is_started(program, stubs[name])]
        functions = {each.name for each in started if each.definition and not is_result(each.definition, each.name)}
        return functions | {each.name for each in started if each.written}

    def is_begun(self, stubs: dict[str, str]) -> bool:
        return any(is_started(program, stubs[name]) or program.lookalike for name, program in self.programs.items())


def read_solution(assignment: Assignment) -> Work:
    try:
        source = read_source(assignment.solution)
    except (OSError, Unreadable) as error:
        raise GraderFault(f"Cannot read the reference solution: {error}") from error
    reader = Reader(source, assignment.exercises)
    return Work(source, reader, {name: reader.wide(name) for name in assignment.exercises})


def holds_work(path: Path, assignment: Assignment, stubs: dict[str, str]) -> bool:
    """False for the untouched stub, and for a file that defines none of the exercises."""
    try:
        return Work.of(read_source(path), assignment, stubs).is_begun(stubs)
    except (OSError, Unreadable):
        return True
