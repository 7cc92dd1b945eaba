"""Generates an assignment's `.py` and `.ipynb` stubs from its solution."""

import ast

from grader.author.blanks import BadStub, body_of, lost_names, planted_bugs
from grader.author.notebooks import Stubs, cells_after, code_cell, notebook_text, text_cell
from grader.checking.faults import place_in_solution
from grader.course import Assignment, Exercise
from grader.errors import GraderFault
from grader.reading.solution import Solution, read_solution
from grader.reading.source import Source
from grader.reading.statements import Statement, split_statements
from grader.reading.stubs import NOTEBOOK_SETUP, read_handout

_INTRODUCTION = """# {title}

Read [the lesson](README.md), and run the next two cells. Then write each answer, run its cell,
and run the check below it. If you are stuck, run `hint("{exercise}")` with the exercise's name."""


def generate_stubs(assignment: Assignment) -> Stubs:
    if (solution := read_solution(assignment)).is_worksheet:
        # nbgrader takes a second to import.
        from grader.author.worksheet import worksheet_stubs

        return worksheet_stubs(assignment)
    try:
        return _functions_alone(assignment, solution)
    except BadStub as fault:
        raise GraderFault(f"{place_in_solution(assignment, fault.line)}: {fault}") from None


def stubs_by_cell(assignment: Assignment) -> tuple[str, dict[str, str]]:
    """A notebook with one cell for each exercise, as formgrader needs it, and the text of each such cell."""
    if not read_solution(assignment).is_worksheet:
        return (stubs := generate_stubs(assignment)).notebook, stubs.exercises
    cells = {name: f"# {name}\n{stub}" for name, stub in read_handout(assignment).stubs.items()}
    return _notebook(assignment, "", cells), cells


def solved_cell(assignment: Assignment, name: str) -> str:
    """What a worksheet's solution has between the markers of an exercise's cell."""
    from grader.author.worksheet import blanked

    layout = blanked(assignment).layout
    cell = layout.cells.all[layout.cell_ranges[name][0] - 1]
    return "\n".join(cell.lines[offset] for region in cell.regions for offset in region[1:-1])


def _functions_alone(assignment: Assignment, solution: Solution) -> Stubs:
    """Without markers, learners get the solution's imports and each exercise's heading, and nothing else."""
    lines = solution.source.numbered_lines()
    statements, exercises = split_statements(solution.source), {}
    imports = _imports(statements)
    for name, exercise in assignment.exercises.items():
        if (definition := solution.programs[name].definition) is None:
            raise GraderFault(f"{place_in_solution(assignment, None)} does not define {name}.")
        if definition.error:
            raise BadStub(definition.error_line, f"Python cannot read this line: {definition.error}.")
        exercises[name] = _stub(exercise, definition, lines)
        stub = split_statements(Source.from_text("stub.py", "\n".join([imports, exercises[name]])))
        if broken := next((each for each in stub if each.error), None):
            raise BadStub(definition.line, f"the stub of {name} would not be valid Python: {broken.error}.")
        for lost, _ in lost_names(stub, statements):
            if lost not in assignment.exercises:
                advice = "Move it into the function, or use solution markers, which hand out all that is outside them."
                raise BadStub(definition.line, f"the stub of {name} uses `{lost}`, which learners do not get. {advice}")
    title = assignment.settings.title
    check = f"pytest assignments/{assignment.name}"
    header = f'"""{title}\n\nRead README.md, write each answer, and check your work with: {check}\n"""\n\n{imports}'
    script = "\n\n\n".join([header.rstrip(), *exercises.values()]) + "\n"
    return Stubs(exercises, script, _notebook(assignment, imports, exercises))


def _stub(exercise: Exercise, definition: Statement, lines: dict[int, str]) -> str:
    if exercise.written_points:
        question: list[str] = []
        while (line := lines.get(definition.line - 1 - len(question), "")).startswith("#"):
            question.insert(0, line)
        return "\n".join([*question, f'{exercise.name} = """\n\n"""'])
    node = definition.node
    if not isinstance(node, ast.FunctionDef) or not ast.get_docstring(node):
        raise BadStub(
            definition.line,
            f"{exercise.name} must be a function whose docstring states the task. For any other kind of answer, put "
            "`### BEGIN SOLUTION` and `### END SOLUTION` around what the learner is to write.",
        )
    own = dict(zip(definition.span, definition.text.split("\n"), strict=True))
    if bugs := planted_bugs(own, [definition]):
        return "\n".join(text for number in own for text in bugs.get(number, [own[number]]))
    heading = (lines[number] for number in range(node.lineno, body_of(node, lines).start))
    return "\n".join([*heading, lines[node.body[0].lineno][: node.body[0].col_offset] + "raise NotImplementedError"])


def _imports(statements: list[Statement]) -> str:
    text, last_line = "", None
    for statement in statements:
        if isinstance(statement.node, ast.Import | ast.ImportFrom):
            text += "\n" * (last_line is not None and statement.line > last_line + 1) + statement.text + "\n"
            last_line = statement.node.end_lineno
    return text.rstrip()


def _notebook(assignment: Assignment, imports: str, exercises: dict[str, str]) -> str:
    """With a cell for each exercise's stub."""
    introduction = _INTRODUCTION.format(title=assignment.settings.title, exercise=next(iter(exercises)))
    cells = [
        text_cell(introduction, id="title"),
        code_cell(NOTEBOOK_SETUP, id="setup"),
        code_cell(imports, id="imports"),
    ]
    for number, (name, stub) in enumerate(exercises.items(), start=1):
        cells += [text_cell(f"## {number}. `{name}`", id=f"heading-{number}"), code_cell(stub, id=f"answer-{number}")]
        cells += cells_after(assignment.exercises[name], number)
    return notebook_text(cells)
