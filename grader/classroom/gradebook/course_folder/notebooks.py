"""The notebooks that nbgrader shows: the assignment's source, and a student's graded work."""

import base64
import json
import textwrap
from pathlib import Path
from typing import Any

import msgspec

from grader.reporting.text import LABELS, WIDTH, finding_text, printable
from grader.results.result import ExerciseResult, Result

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_MARKER = "tensorgrade_source"


def source_notebook(stub_notebook: str, stubs: dict[str, str], maxima: dict[str, float]) -> bytes:
    """The learner's own stub, with each answer's cell graded. It holds no solution and no hidden check."""
    notebook, names = json.loads(stub_notebook), {stub: name for name, stub in stubs.items()}
    notebook["metadata"][_MARKER] = True
    for cell in notebook["cells"]:
        if name := names.get("".join(cell["source"])):
            cell["metadata"] = _graded(name, maxima[name])
    return json.dumps(notebook, indent=1).encode()


def is_our_source(path: Path) -> bool:
    return path.is_file() and f'"{_MARKER}"'.encode() in path.read_bytes()


def graded_notebook(result: Result) -> bytes:
    """Whatever the learner wrote is code or printed output here, since nbgrader would run the HTML in a text cell."""
    cells: list[dict[str, Any]] = []
    for exercise in result.exercises:
        heading = f"### `{exercise.name}`: {LABELS[exercise.outcome][1]}"
        cells.append({"cell_type": "markdown", "metadata": {}, "source": heading})
        cell = {"cell_type": "code", "execution_count": None, "metadata": _graded(exercise.name, exercise.max_score)}
        cells.append(cell | {"source": _answer(exercise), "outputs": _outputs(exercise, result.file)})
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python", "pygments_lexer": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1)


def _graded(name: str, points: float) -> dict[str, Any]:
    kind = {"grade": True, "solution": True, "locked": False, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": name, "points": points, **kind}}


def _answer(exercise: ExerciseResult) -> str:
    if not exercise.written_answer:
        return "\n".join(line.text for line in exercise.code)
    lines = (textwrap.fill(line, WIDTH) for line in exercise.written_answer.split("\n"))
    return "\n".join([f'{exercise.name} = """', *lines, '"""'])


def _outputs(exercise: ExerciseResult, file: str) -> list[dict[str, Any]]:
    # A fault's details can quote a check, and `generate_feedback` shows this notebook to the learner.
    text = "The grader could not check this." if exercise.outcome == "grader_fault" else finding_text(exercise, file)
    outputs: list[dict[str, Any]] = (
        [{"output_type": "stream", "name": "stdout", "text": printable(text)}] if text else []
    )
    if exercise.picture:
        data = {"image/png": base64.b64encode(exercise.picture).decode()}
        outputs.append({"output_type": "display_data", "metadata": {}, "data": data})
    return outputs
