"""A learner's file, cut into one program for each exercise."""

from dataclasses import dataclass, replace
from pathlib import Path

from grader.course import Assignment
from grader.reading.definitions import is_result
from grader.reading.program import Kind, Program
from grader.reading.readings import Reader
from grader.reading.source import Source, Unreadable, read_source
from grader.reading.stubs import Handout, is_started, read_handout
from grader.reading.uses import names_used
from grader.reading.worksheet import Worksheet
from grader.reading.written import written_answer


@dataclass(frozen=True)
class Work:
    """`programs` holds the first reading of each exercise. `reader` and `worksheet` give the others."""

    source: Source
    assignment: Assignment
    handout: Handout
    uses: dict[str, frozenset[str]]
    reader: Reader
    worksheet: Worksheet | None
    programs: dict[str, Program]

    @classmethod
    def of(
        cls, source: Source, assignment: Assignment, handout: Handout | None = None, *, is_live: bool = False
    ) -> "Work":
        """A caller that reads many files passes the `handout`, which is otherwise read from the course."""
        handout = handout or read_handout(assignment)
        sheet, uses = handout.sheet, names_used(assignment, "learner")
        kinds: dict[str, Kind] = {name: "text" for name, each in assignment.exercises.items() if each.written_points}
        kinds |= {name: part.kind for name, part in sheet.parts.items()} if sheet else {}
        reader = Reader(source, uses, kinds, sheet.definitions if sheet else ())
        worksheet = Worksheet(source, reader, sheet, uses, is_live=is_live) if sheet else None
        work = cls(source, assignment, handout, uses, reader, worksheet, {})
        cells = [name for name, kind in kinds.items() if kind in ("markdown", "code")]
        programs = work.programs
        programs |= {name: work._first_reading(name, kinds.get(name)) for name in uses if name not in cells}
        # Loose text and code may answer a cell, but not in a file that shows no sign of being this worksheet.
        is_recognised = bool(cells and work.answered())
        programs |= {name: work._cell(name, kinds[name], is_recognised) for name in cells}
        return replace(work, programs={name: programs[name] for name in assignment.exercises})

    def is_started(self, name: str) -> bool:
        return is_started(self.programs[name], self.handout.exercises[name].stub)

    def answered(self) -> set[str]:
        """The exercises with an answer, as opposed to the stub, a similar name, or a result under a function's name."""
        return {name for name, program in self.programs.items() if self.is_started(name) and _is_answer(program)}

    def is_begun(self) -> bool:
        return any(self.is_started(name) or program.lookalike for name, program in self.programs.items())

    def _first_reading(self, name: str, kind: Kind | None) -> Program:
        if kind == "text":
            return replace(self.reader.first(name), written=self._text_by_name(name))
        is_in_order = self.worksheet and self.worksheet.sheet.parts[name].runs_in_order
        return self.worksheet.program(name) if self.worksheet and is_in_order else self.reader.first(name)

    def _cell(self, name: str, kind: Kind, is_recognised: bool) -> Program:
        worksheet = self.worksheet
        assert worksheet
        may_guess = is_recognised or worksheet.landmarks.stretch(name) is not None
        if kind == "code":
            return worksheet.program(name) if may_guess else Program(name, kind=kind, is_untouched=True)
        text = worksheet.text(name) or self._text_by_name(name) or worksheet.stray_text(name) * may_guess
        return Program(name, written=text, kind=kind)

    def _text_by_name(self, name: str) -> str:
        statements = [*self.reader.top_level.whole, *self.reader.top_level.guards]
        return written_answer(self.reader.narrow(name), self.source, statements, self.assignment, self.handout)


def _is_answer(program: Program) -> bool:
    if program.kind in ("function", "class"):
        return bool(program.definition and not is_result(program.definition, program.name))
    return program.kind != "variable" or bool(program.definition)


def holds_work(path: Path, assignment: Assignment, handout: Handout) -> bool:
    """False for the untouched stub, and for a file that defines none of the exercises."""
    try:
        return Work.of(read_source(path), assignment, handout).is_begun()
    except (OSError, Unreadable):
        return True
