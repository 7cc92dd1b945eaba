"""Generates an assignment's `.py` and `.ipynb` stubs from its solution."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from grader.course import Assignment, Exercise
from grader.errors import GraderFault
from grader.quick_import import without_iri_grammar
from grader.reading.statements import Statement, split_statements
from grader.reading.stubs import TRY_IT_NOTE
from grader.reading.solution import read_solution

with without_iri_grammar():
    import nbformat

_BUG = re.compile(r"^( *)# stub:(?: (.*))?\n.*$", re.M)
_INTRODUCTION = """# {title}

Read [the lesson](README.md), and run the next two cells. Then write each answer, run its cell,
and run the check below it. If you are stuck, run `hint("{exercise}")` with the exercise's name."""
_SETUP = """# On Colab, upload the course's zip in the Files panel, and remove the # from the next line.
# !unzip -qn "*.zip" && pip install -q msgspec "pytest>=8.4"
import sys
from pathlib import Path

folders = [Path.cwd(), *Path.cwd().parents, *Path.cwd().iterdir()]
sys.path[:0] = [str(folder) for folder in folders if (folder / "course.toml").is_file()][:1]
from grader.notebook import check, hint"""


@dataclass(frozen=True)
class Stubs:
    exercises: dict[str, str]
    script: str
    notebook: str


def generate_stubs(assignment: Assignment) -> Stubs:
    solution = read_solution(assignment)
    exercises = {}
    for name, exercise in assignment.exercises.items():
        definition = solution.programs[name].definition
        if definition is None or definition.node is None:
            raise GraderFault(f"{assignment.solution} does not define {name}, or has a syntax error in it.")
        exercises[name] = _stub(exercise, definition, solution.source.cells[0].lines)
    imports = _imports(split_statements(solution.source))
    title = assignment.settings.title
    check = f"pytest assignments/{assignment.name}"
    header = f'"""{title}\n\nRead README.md, write each answer, and check your work with: {check}\n"""\n\n{imports}'
    script = "\n\n\n".join([header.rstrip(), *exercises.values()]) + "\n"
    return Stubs(exercises, script, _notebook(assignment, imports, exercises))


def _stub(exercise: Exercise, definition: Statement, lines: list[str]) -> str:
    if exercise.written_points:
        question: list[str] = []
        while (line := lines[definition.line - 2 - len(question)]).startswith("#"):
            question.insert(0, line)
        return "\n".join([*question, f'{exercise.name} = """\n\n"""'])
    node = definition.node
    if not isinstance(node, ast.FunctionDef) or not ast.get_docstring(node):
        raise GraderFault(f"The solution of {exercise.name} must be a function whose docstring states the task.")
    if _BUG.search(definition.text):
        buggy = _BUG.sub(lambda marker: f"{marker[1]}{marker[2]}" if marker[2] else "\0", definition.text)
        return buggy.replace("\n\0", "")
    return "\n".join([*lines[node.lineno - 1 : node.body[0].end_lineno], "    raise NotImplementedError"])


def _imports(statements: list[Statement]) -> str:
    text, last_line = "", None
    for statement in statements:
        if isinstance(statement.node, ast.Import | ast.ImportFrom):
            text += "\n" * (last_line is not None and statement.line > last_line + 1) + statement.text + "\n"
            last_line = statement.node.end_lineno
    return text.rstrip()


def _notebook(assignment: Assignment, imports: str, exercises: dict[str, str]) -> str:
    text: Any = nbformat.v4.new_markdown_cell
    code: Any = nbformat.v4.new_code_cell
    introduction = _INTRODUCTION.format(title=assignment.settings.title, exercise=next(iter(exercises)))
    cells = [text(introduction, id="title"), code(_SETUP, id="setup"), code(imports, id="imports")]
    for number, (name, stub) in enumerate(exercises.items(), start=1):
        cells += [text(f"## {number}. `{name}`", id=f"heading-{number}"), code(stub, id=f"answer-{number}")]
        cells.append(code(f'check("{name}")', id=f"check-{number}"))
        if try_it := assignment.exercises[name].try_it.strip():
            cells.append(code(f"{TRY_IT_NOTE}\n{try_it}", id=f"try-{number}"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))) + "\n"
