"""Reads an author's known mistakes and alternative right answers. The files are parsed, never imported."""

import ast
import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.in_order import works_on
from grader.reading.program import Program
from grader.reading.solution import Solution, read_solution
from grader.reading.source import Source, read_source
from grader.reading.statements import Statement, split_statements

_CELL = "# %%"


@dataclass(frozen=True)
class Mistake:
    """The arguments of `@mistake`. Without `why`, the general diagnoses must name the cause."""

    cause: str
    why: str = ""
    step: str = ""
    near: str = ""


@dataclass(frozen=True)
class Answer:
    label: str
    program: Program
    mistake: Mistake | None = None
    text: str = ""  # as it stands in its file, without what it shares with others


@dataclass
class _Block:
    name: str
    marker: Statement | None
    statements: list[Statement] = field(default_factory=list)


def read_alternatives(assignment: Assignment) -> list[Answer]:
    return _read(assignment, assignment.alternatives)


def read_mistakes(assignment: Assignment) -> list[Answer]:
    answers = _read(assignment, assignment.mistakes)
    if unmarked := next((answer for answer in answers if answer.mistake is None), None):
        raise GraderFault(f'{unmarked.label} needs a first decorator such as @mistake("its-cause").')
    return answers


def _read(assignment: Assignment, path: Path) -> list[Answer]:
    if not path.is_file():
        return []
    where, solution = path.relative_to(assignment.course.root), read_solution(assignment)
    # As a statement of its own, the decorator can stand above an assignment too.
    lines = [re.sub(r"^@(?=mistake\()", "", line) for line in read_source(path).cells[0].lines]
    statements = split_statements(Source.from_text(path.name, "\n".join(lines)))
    if broken := next((statement for statement in statements if statement.error), None):
        raise GraderFault(f"{where}:{broken.error_line} has a syntax error: {broken.error}.")
    cells = [number for number, line in enumerate(lines, start=1) if line.startswith(_CELL) and solution.is_worksheet]
    blocks = _by_cell(statements, cells, assignment) if cells else _by_definition(statements, assignment)
    own = {each for block in blocks for each in block.statements}
    shared = [each for each in statements if each not in own and not _is_marker(each)]
    answers = []
    for block in blocks:
        label = f"{where}:{(block.marker or block.statements[0]).line} ({block.name})"
        text = "\n".join(each.text for each in block.statements)
        program = _program(
            block.name, sorted(shared + block.statements, key=lambda each: each.line), solution, assignment
        )
        program = replace(program, written=text if program.kind in ("text", "markdown") else "")
        answers.append(Answer(label, program, _mistake(block.marker, label) if block.marker else None, text))
    return answers


def _by_definition(statements: list[Statement], assignment: Assignment) -> list[_Block]:
    """Each definition of an exercise's name is one answer, with the statements right after it that work on it."""
    blocks: list[_Block] = []
    for previous, each in zip([None, *statements], statements, strict=False):
        names = each.names.binds & assignment.exercises.keys()
        is_fresh = each.names.has_definition or not names <= each.names.reads
        if blocks and previous is blocks[-1].statements[-1] and works_on(blocks[-1].name, each) and not is_fresh:
            blocks[-1].statements.append(each)
        else:
            blocks += [_Block(name, previous if _is_marker(previous) else None, [each]) for name in sorted(names)]
    return blocks


def _by_cell(statements: list[Statement], starts: list[int], assignment: Assignment) -> list[_Block]:
    """Each cell that defines an exercise's name is one answer to it."""
    cells: dict[int, list[Statement]] = {}
    for each in statements:
        cells.setdefault(bisect_right(starts, each.line), []).append(each)
    blocks = []
    for cell in cells.values():
        names = [name for each in cell for name in sorted(each.names.binds) if name in assignment.exercises]
        code = [each for each in cell if not _is_marker(each)]
        blocks += [_Block(name, next(filter(_is_marker, cell), None), code) for name in names[-1:]]
    return blocks


def _program(name: str, statements: list[Statement], solution: Solution, assignment: Assignment) -> Program:
    """In a worksheet, the answer runs after the solution's statements, less those that give the solution's own."""
    right, above = solution.programs[name], []
    if name in solution.extents:
        first, end = solution.extents[name]
        for each in split_statements(solution.source):
            is_replaced = first <= each.line < end and name in each.names.binds | each.names.reads
            if not is_replaced and (each.line < end or right.kind != "variable"):
                above += [_CELL] * (each.line in solution.cell_starts) + [each.text]
    text = "\n".join([*above, _CELL, *(each.text for each in statements)])
    found = Solution.of(Source.from_text("answer.py", text), assignment, is_worksheet=solution.is_worksheet)
    return replace(found.programs[name], kind=right.kind)


def _is_marker(statement: Statement | None) -> bool:
    return bool(statement and isinstance(statement.node, ast.Expr) and statement.text.startswith("mistake("))


def _mistake(marker: Statement, label: str) -> Mistake:
    call = marker.node.value  # type: ignore[union-attr]
    try:
        keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        return Mistake(*map(ast.literal_eval, call.args), **keywords)
    except (TypeError, ValueError, AttributeError) as error:
        raise GraderFault(
            f'{label}: write @mistake("cause", "why", "next step", near="pattern"), in plain text.'
        ) from error
