"""Generates an assignment's `.py` and `.ipynb` stubs from its solution."""

import ast
import re
from dataclasses import dataclass

import nbformat

from grader.checking.work import read_solution
from grader.course import Assignment, Exercise
from grader.errors import GraderFault
from grader.reading.statements import Statement, split_statements

_BUG = re.compile(r"^( *)# stub:(?: (.*))?\n.*$", re.M)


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
    introduction = (
        f"# {title}\n\nRead [the lesson](README.md), write each answer, save, and check your work with `{check}`."
    )
    return Stubs(exercises, script, _notebook(introduction, imports, exercises))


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


def _notebook(introduction: str, imports: str, exercises: dict[str, str]) -> str:
    cells = [nbformat.v4.new_markdown_cell(introduction, id="title"), nbformat.v4.new_code_cell(imports, id="imports")]
    for number, (name, stub) in enumerate(exercises.items(), start=1):
        cells.append(nbformat.v4.new_markdown_cell(f"## {number}. `{name}`", id=f"heading-{number}"))
        cells.append(nbformat.v4.new_code_cell(stub, id=f"answer-{number}"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))) + "\n"
