"""Generates the stubs of a worksheet: all that is outside the solution's markers, and a check after each answer."""

from itertools import accumulate
from typing import Any

import jupytext

from grader.author.blanking import Blanking
from grader.author.notebooks import Stubs, cells_after, code_cell, new_notebook, notebook_text, text_cell
from grader.author.regions import Cell, Cells
from grader.checking.faults import place_in_solution
from grader.course import Assignment
from grader.reading.in_order import is_choice
from grader.reading.source import Source
from grader.reading.statements import split_statements
from grader.reading.stubs import END_NOTE, NOTEBOOK_SETUP, Part, Sheet, gist, words

_IN_NOTEBOOK = """Run the cells from the top. Write each answer, run its cell, and run the check below it.
If you are stuck, run `hint("{exercise}")` with the exercise's name."""
_IN_SCRIPT = "Write each answer, and check your work with: pytest assignments/{assignment}"
_WITHOUT_METADATA = {"jupytext": {"notebook_metadata_filter": "-all", "cell_metadata_filter": "-all"}}


def blanked(assignment: Assignment) -> Blanking:
    return Blanking(assignment, Cells(assignment.solution, place_in_solution(assignment, None)))


def worksheet_stubs(assignment: Assignment) -> Stubs:
    blanking = blanked(assignment)
    numbers = {name: number for number, name in enumerate(assignment.exercises, start=1)}
    setup = NOTEBOOK_SETUP + f', go_to\n\ngo_to("{assignment.name}")' * assignment.data.is_dir()
    notebook = [text_cell(_IN_NOTEBOOK.format(exercise=next(iter(numbers))), id="title"), code_cell(setup, id="setup")]
    script = [text_cell(_IN_SCRIPT.format(assignment=assignment.name))]
    if any("display" in each.names.reads for each in blanking.statements):
        script.append(code_cell("display = print  # as Jupyter has it"))
    # For each cell of the solution, the lines that it gives, and those that we add after it in either stub.
    own_lines, added_lines = [], []
    for cell in blanking.cells.all:
        text = blanking.text_of(cell)
        ending = [name for name in numbers if blanking.cell_ranges[name][-1] == cell.number]
        checks = [each for name in ending for each in cells_after(assignment.exercises[name], numbers[name])]
        notes = [END_NOTE.format(name) for name in ending if blanking.kinds[name] not in ("function", "class", "text")]
        if text.strip():
            notebook += [_like(cell, text), *checks]
            script.append(
                _like(cell, "\n".join([text, *(each if cell.kind != "code" else f"# {each}" for each in notes)]))
            )
        own_lines.append(_words_of(text))
        added_lines.append(_words_of("\n".join([*notes, *(each.source for each in checks)])))
    pairs = list(zip(own_lines, added_lines, strict=True))
    opening = _words_of("\n".join(each.source for each in (script[0], *notebook[:2])))
    starts = list(accumulate((len(own) + len(added) for own, added in pairs), initial=len(opening)))
    parts = {}
    for name, cells in blanking.cell_ranges.items():
        kind, program = blanking.kinds[name], blanking.solution.programs[name]
        span = starts[cells[0] - 1], starts[cells[-1] - 1] + len(own_lines[cells[-1] - 1])
        parts[name] = Part(
            kind,
            span,
            kind in ("variable", "code") or bool(program.order),
            is_choice(program),
            blanking.companions_of(name),
        )
    code = Source.from_cells(
        "stub", [(n, each.source) for n, each in enumerate(notebook + script, 1) if each.cell_type == "code"]
    )
    sheet = Sheet(
        opening + [line for own, added in pairs for line in own + added],
        sorted({*map(gist, split_statements(code))}),
        parts,
    )
    percent = jupytext.writes(new_notebook(cells=script, metadata=_WITHOUT_METADATA), fmt="py:percent")
    return Stubs({name: blanking.stub_of(name) for name in numbers}, percent, notebook_text(notebook), sheet)


def _like(cell: Cell, text: str) -> Any:
    """With no output and no metadata, either of which could hold an answer."""
    if cell.kind == "code":
        return code_cell(text, id=f"cell-{cell.number}")
    pictures = {
        name: each for name, each in cell.attachments.items() if f"attachment:{name}" in text.replace("%20", " ")
    }
    return text_cell(text, id=f"cell-{cell.number}", **{"attachments": pictures} if pictures else {})


def _words_of(text: str) -> list[str]:
    return list(filter(None, map(words, text.split("\n"))))
