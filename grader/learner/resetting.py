"""Puts an exercise's stub back in the learner's file, and leaves everything else as it is."""

import json
import shutil
from datetime import datetime
from itertools import count
from pathlib import Path

from grader.course import Assignment
from grader.reading.readings import Reader
from grader.reading.source import read_source
from grader.reading.stubs import read_stubs
from grader.results.files import write_whole


def reset_exercise(assignment: Assignment, name: str, path: Path) -> Path:
    """Gives the path of the backup."""
    source, stub = read_source(path), read_stubs(assignment)[name]
    backup = _back_up(assignment, path)
    definition = Reader(source).narrow(name).definition
    cells = {cell.number: list(cell.lines) for cell in source.cells}
    edited = None
    if definition:
        edited, first = source.locate(definition.line)
        cells[edited][first - 1 : first - 1 + len(definition.span)] = stub.split("\n")
    if path.suffix == ".py":
        text = "\n".join(cells[None]) if definition else "\n".join(cells[None]).rstrip() + f"\n\n\n{stub}\n"
    else:
        notebook = json.loads(path.read_text(encoding="utf-8-sig"))
        if edited:
            notebook["cells"][edited - 1]["source"] = "\n".join(cells[edited]).splitlines(keepends=True)
        else:
            cell: dict[str, object] = {
                "cell_type": "code",
                "execution_count": None,
                "metadata": {},
                "outputs": [],
                "source": stub,
            }
            notebook["cells"].append(
                cell | ({"id": backup.stem[-40:]} if notebook.get("nbformat_minor", 0) >= 5 else {})
            )
        text = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    write_whole(path, text.encode())
    return backup


def _back_up(assignment: Assignment, path: Path) -> Path:
    folder = assignment.course.root / "backups"
    folder.mkdir(exist_ok=True)
    stem = f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
    candidates = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{path.suffix}" for number in count(1))
    return Path(shutil.copy2(path, next(candidate for candidate in candidates if not candidate.exists())))
