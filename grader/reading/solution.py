"""Reads the reference solution, and from it what kind of thing each exercise asks for."""

import ast
from bisect import bisect_right
from dataclasses import dataclass, replace

from grader.course import SOLUTION_MARKER, Assignment
from grader.errors import GraderFault
from grader.reading.in_order import InOrder, trained_by, works_on
from grader.reading.names import FUNCTIONS
from grader.reading.program import Kind, Program
from grader.reading.readings import Reader
from grader.reading.source import Source, Unreadable, read_source
from grader.reading.statements import Statement
from grader.reading.uses import judged_as_trained, names_used


@dataclass(frozen=True)
class Solution:
    source: Source
    programs: dict[str, Program]
    is_worksheet: bool
    # For each of a worksheet's exercises that has a Python name: the first line of its cells, and the line after them.
    extents: dict[str, tuple[int, int]]
    cell_starts: frozenset[int] = frozenset()  # the line of each cell's first statement

    @classmethod
    def of(cls, source: Source, assignment: Assignment, *, is_worksheet: bool) -> "Solution":
        uses = names_used(assignment, "reference")
        if not is_worksheet:
            kinds: dict[str, Kind] = {
                name: "text" for name, each in assignment.exercises.items() if each.written_points
            }
            reader = Reader(source, uses, kinds)
            return cls(source, {name: reader.wide(name) for name in uses}, False, {})
        reader = Reader(source, uses)
        in_order = InOrder(source, reader)
        definitions = {name: found for name in uses if (found := _definition(name, reader, in_order))}
        extents = _extents(definitions, in_order, source, judged_as_trained(assignment))
        kinds = {
            name: _kind(each, bool(assignment.exercises[name].written_points)) for name, each in definitions.items()
        }
        variables = {name for name, kind in kinds.items() if kind == "variable"}
        programs = {}
        for name in uses:
            if name not in definitions:
                programs[name] = Program(name, kind="markdown")
            elif name in variables or _needs_results(reader.narrow(name), variables):
                own = in_order.between(*extents[name])
                neighbours = [other for other in extents if other != name and extents[other][0] == extents[name][0]]
                programs[name] = in_order.program(name, kinds[name], extents[name][1], own, uses[name], neighbours)
            else:
                programs[name] = replace(reader.wide(name), kind=kinds[name])
        return cls(source, programs, True, extents, frozenset(each.line for each in in_order.cell_starts))

    def whole(self) -> Program:
        """All of a worksheet, as a learner who runs every cell has it. It goes under the first exercise's name."""
        in_order = InOrder(self.source, Reader(self.source))
        return in_order.program(next(iter(self.programs)), "code", None, in_order.statements, ())


def read_solution(assignment: Assignment) -> Solution:
    try:
        source = read_source(assignment.solution)
    except (OSError, Unreadable) as error:
        raise GraderFault(f"Cannot read the reference solution: {error}") from error
    texts = (*(cell.text for cell in source.cells), *source.text_cells.values())
    return Solution.of(source, assignment, is_worksheet=any(map(SOLUTION_MARKER.search, texts)))


def _definition(name: str, reader: Reader, in_order: InOrder) -> Statement | None:
    likely = reader.narrow(name).definition
    return likely if likely and likely.names.has_definition else in_order.assignment_of(name)


def _kind(definition: Statement, is_marked_by_hand: bool) -> Kind:
    node = definition.node
    if isinstance(node, FUNCTIONS) or node is None:
        return "function"
    if isinstance(node, ast.ClassDef):
        return "class"
    is_string = isinstance(getattr(getattr(node, "value", None), "value", None), str)
    return "text" if is_string and is_marked_by_hand else "variable"


def _needs_results(program: Program, variables: set[str]) -> bool:
    """Whether a function works with what the file has computed, which should then be computed only once."""
    computing = [each for each in program.statements if not each.names.has_definition]
    return any(trained_by(each) or not variables.isdisjoint(each.names.binds) for each in computing)


def _extents(
    definitions: dict[str, Statement], in_order: InOrder, source: Source, trained: set[str]
) -> dict[str, tuple[int, int]]:
    """An exercise runs from the cell that defines it to the last that changes it before the next exercise begins.

    A model that is judged as `trained` also takes in the later cell that first trains it.
    """
    bounds = [*in_order.cell_lines, source.cells[-1].first_line + len(source.cells[-1].lines)] if source.cells else []
    cells = {name: bisect_right(bounds, each.line) - 1 for name, each in definitions.items()}
    extents = {}
    for name, cell in cells.items():
        following = bounds[min((other for other in cells.values() if other > cell), default=-1)]
        lines = [definitions[name].line]
        if not definitions[name].names.has_definition:
            lines += [each.line for each in in_order.between(lines[0], following) if works_on(name, each)]
            training = [each.line for each in in_order.between(lines[0], None) if name in trained_by(each)]
            lines += training[:1] * (name in trained)
        extents[name] = bounds[cell], bounds[bisect_right(bounds, max(lines))]
    return extents
