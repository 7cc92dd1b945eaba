"""Reads an author's known mistakes and alternative right answers. The files are parsed, never imported."""

import ast
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.reading.readings import Reader
from grader.reading.source import Source, read_source
from grader.reading.statements import Statement, split_statements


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


def read_alternatives(assignment: Assignment) -> list[Answer]:
    return _read(assignment, assignment.alternatives)


def read_mistakes(assignment: Assignment) -> list[Answer]:
    answers = _read(assignment, assignment.mistakes)
    if unmarked := next((answer for answer in answers if answer.mistake is None), None):
        raise GraderFault(f'{unmarked.label} needs a first decorator such as @mistake("its-cause").')
    return answers


def _read(assignment: Assignment, path: Path) -> list[Answer]:
    """Each definition of an exercise's name is one answer. All other statements are shared."""
    if not path.is_file():
        return []
    source, where = read_source(path), path.relative_to(assignment.course.root)
    lines, statements = source.cells[0].lines, split_statements(source)
    if broken := next((statement for statement in statements if statement.error), None):
        raise GraderFault(f"{where}:{broken.error_line} has a syntax error: {broken.error}.")
    definitions = [(name, each) for each in statements for name in each.names.binds & assignment.exercises.keys()]
    answer_lines = {line for _, definition in definitions for line in definition.span}
    answers = []
    for name, definition in definitions:
        label = f"{where}:{definition.line} ({name})"
        mistake, marker_lines = _marker(definition, label)
        blank = answer_lines - set(definition.span) | set(marker_lines)
        text = "\n".join("" if number in blank else line for number, line in enumerate(lines, start=1))
        program = Reader(Source.from_text(path.name, text)).wide(name)
        written = definition.text if assignment.exercises[name].written_points else ""
        answers.append(Answer(label, replace(program, written=written), mistake))
    return answers


def _marker(definition: Statement, label: str) -> tuple[Mistake | None, range]:
    call = next(iter(getattr(definition.node, "decorator_list", [])), None)
    if not (isinstance(call, ast.Call) and getattr(call.func, "id", "") == "mistake"):
        return None, range(0)
    try:
        keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        mistake = Mistake(*map(ast.literal_eval, call.args), **keywords)
    except (TypeError, ValueError) as error:
        raise GraderFault(
            f'{label}: write @mistake("cause", "why", "next step", near="pattern"), in plain text.'
        ) from error
    return mistake, range(call.lineno, (call.end_lineno or call.lineno) + 1)
