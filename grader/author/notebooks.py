"""The cells that every generated notebook has."""

from dataclasses import dataclass
from typing import Any

from grader.course import Exercise
from grader.quick_import import without_iri_grammar
from grader.reading.stubs import TRY_IT_NOTE, Sheet

with without_iri_grammar():
    import nbformat

text_cell: Any = nbformat.v4.new_markdown_cell
code_cell: Any = nbformat.v4.new_code_cell
new_notebook: Any = nbformat.v4.new_notebook


@dataclass(frozen=True)
class Stubs:
    exercises: dict[str, str]
    script: str
    notebook: str
    sheet: Sheet | None = None


def cells_after(exercise: Exercise, number: int) -> list[Any]:
    cells = [code_cell(f'check("{exercise.name}")', id=f"check-{number}")]
    if try_it := exercise.try_it.strip():
        cells.append(code_cell(f"{TRY_IT_NOTE}\n{try_it}", id=f"try-{number}"))
    return cells


def notebook_text(cells: list[Any]) -> str:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))) + "\n"
