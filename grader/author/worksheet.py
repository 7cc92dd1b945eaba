"""Generates the stubs of a worksheet: all that is outside the solution's markers, and a check after each answer."""

from typing import Any

import jupytext

from grader.author.blanking import Blanking
from grader.author.blanks import BadStub
from grader.author.layout import Layout
from grader.author.notebooks import Stubs, cells_after, code_cell, new_notebook, notebook_text, text_cell
from grader.author.regions import Cells, SolutionCell
from grader.checking.faults import place_in_solution
from grader.course import Assignment
from grader.reading.in_order import is_choice
from grader.reading.source import Source
from grader.reading.statements import split_statements
from grader.reading.stubs import END_NOTE, NOTEBOOK_SETUP, Placing, Sheet, gist, words

_IN_NOTEBOOK = """Run the cells from the top. Write each answer, run its cell, and run the check below it.
If you are stuck, run `hint("{exercise}")` with the exercise's name."""
_IN_SCRIPT = "Write each answer, and check your work with: pytest assignments/{assignment}"
_WITHOUT_METADATA = {"jupytext": {"notebook_metadata_filter": "-all", "cell_metadata_filter": "-all"}}


def blanked(assignment: Assignment) -> Blanking:
    cells = Cells(assignment.solution, place_in_solution(assignment, None))
    try:
        return Blanking(Layout(assignment, cells))
    except BadStub as fault:
        number, line = cells.code.locate(fault.line)
        raise cells.fault(cells.all[(number or 1) - 1], line - 1, str(fault)) from None


def worksheet_stubs(assignment: Assignment) -> Stubs:
    blanking = blanked(assignment)
    numbers = {name: number for number, name in enumerate(assignment.exercises, start=1)}
    setup = NOTEBOOK_SETUP + f', go_to\n\ngo_to("{assignment.name}")' * assignment.data.is_dir()
    notebook = [text_cell(_IN_NOTEBOOK.format(exercise=next(iter(numbers))), id="title"), code_cell(setup, id="setup")]
    script = [text_cell(_IN_SCRIPT.format(assignment=assignment.name))]
    if any("display" in each.names.reads for each in blanking.statements):
        script.append(code_cell("display = print  # as Jupyter has it"))
    lines = _words_of(script[0].source, notebook[0].source, setup)
    spans = []  # of each of the solution's cells, among those lines
    for cell in blanking.layout.cells.all:
        text = blanking.text_of(cell)
        ending = [name for name in numbers if blanking.layout.cell_ranges[name][-1] == cell.number]
        checks = [each for name in ending for each in cells_after(assignment.exercises[name], numbers[name])]
        notes = [END_NOTE.format(name) for name in ending if cell.kind != "code" or _runs_in_order(blanking, name)]
        if text.strip():
            notebook += [_like(cell, text), *checks]
            script.append(_like(cell, "\n".join([text, *("# " * (cell.kind == "code") + each for each in notes)])))
        spans.append((len(lines), len(lines) + len(_words_of(text))))
        lines += _words_of(text, *notes, *(each.source for each in checks))
    code = [(number, each.source) for number, each in enumerate(notebook + script, 1) if each.cell_type == "code"]
    statements = sorted({*map(gist, split_statements(Source.from_cells("stub", [*code])))})
    sheet = Sheet(lines, statements, {name: _part(blanking, name, spans) for name in numbers})
    percent = jupytext.writes(new_notebook(cells=script, metadata=_WITHOUT_METADATA), fmt="py:percent")
    return Stubs({name: blanking.stub_of(name) for name in numbers}, percent, notebook_text(notebook), sheet)


def _part(blanking: Blanking, name: str, spans: list[tuple[int, int]]) -> Placing:
    cells = blanking.layout.cell_ranges[name]
    return Placing(
        blanking.layout.kinds[name],
        (spans[cells[0] - 1][0], spans[cells[-1] - 1][1]),
        _runs_in_order(blanking, name),
        is_choice(blanking.layout.solution.programs[name]),
        blanking.companions_of(name),
    )


def _runs_in_order(blanking: Blanking, name: str) -> bool:
    return blanking.layout.kinds[name] in ("variable", "code") or bool(blanking.layout.solution.programs[name].order)


def _like(cell: SolutionCell, text: str) -> Any:
    """With no output and no metadata, either of which could hold an answer."""
    if cell.kind == "code":
        return code_cell(text, id=f"cell-{cell.number}")
    pictures = {
        name: each for name, each in cell.attachments.items() if f"attachment:{name}" in text.replace("%20", " ")
    }
    return text_cell(text, id=f"cell-{cell.number}", **{"attachments": pictures} if pictures else {})


def _words_of(*texts: str) -> list[str]:
    return [said for text in texts for line in text.split("\n") if (said := words(line))]
