"""Puts an exercise's stub back in the learner's file, and leaves everything else as it is."""

import json
import re
import shutil
from datetime import datetime
from itertools import count
from pathlib import Path

from grader.course import Assignment
from grader.reading.source import Source, read_source
from grader.reading.statements import split_statements
from grader.reading.stubs import TEXT_BLANK, gist
from grader.reading.work import Work
from grader.results.files import write_whole

Place = tuple[int | None, int]  # a cell, and a line's offset in it


def reset_exercise(assignment: Assignment, name: str, path: Path) -> Path:
    """Gives the path of the backup."""
    work = Work.of(read_source(path), assignment)
    backup, stub = _back_up(assignment, path), work.handout.exercises[name].stub
    is_markdown = work.programs[name].kind == "markdown"
    if is_markdown:
        stub = TEXT_BLANK if path.suffix == ".ipynb" else f"# {TEXT_BLANK}"
    pieces = _text_of(work, name) if is_markdown else _code_of(work, name)
    if path.suffix == ".py":
        lines = _replaced(work.source.cells[0].lines, None, pieces, stub)
        text = "\n".join(lines) if pieces or is_markdown else "\n".join(lines).rstrip() + f"\n\n\n{stub}\n"
    else:
        notebook = json.loads(path.read_text(encoding="utf-8-sig"))
        for number in {number for piece in pieces for number, _ in piece if number}:
            cell = notebook["cells"][number - 1]
            lines = _replaced(re.split(r"\r\n|\r|\n", "".join(cell["source"])), number, pieces, stub)
            cell["source"] = "\n".join(lines).splitlines(keepends=True)
        if not (pieces or is_markdown):
            cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": stub}
            notebook["cells"].append(
                cell | ({"id": backup.stem[-40:]} if notebook.get("nbformat_minor", 0) >= 5 else {})
            )
        text = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    write_whole(path, text.encode())
    return backup


def _code_of(work: Work, name: str) -> list[list[Place]]:
    """The lines of each statement that the stub takes the place of."""
    statements = [definition] if (definition := work.reader.narrow(name).definition) else []
    if (worksheet := work.worksheet) and (program := work.programs[name]).kind in ("variable", "code"):
        stub = set(map(gist, split_statements(Source.from_text("stub.py", work.handout.exercises[name].stub))))
        # What another exercise of the same cells needs stays.
        others = (each for each in work.programs.values() if each is not program and each.kind in ("variable", "code"))
        shared = {each for other in others for each in other.shown.statements if name not in each.names.binds}
        own = {*program.shown.statements} - shared
        own.update(filter(None, [program.definition, worksheet.in_order.blanks.get(name)]))
        statements = [each for each in own if worksheet.is_new(each) or gist(each) in stub]
    places = ([work.source.locate(line) for line in each.span] for each in sorted(statements, key=lambda s: s.line))
    return [[(cell, line - 1) for cell, line in piece] for piece in places]


def _text_of(work: Work, name: str) -> list[list[Place]]:
    assert work.worksheet
    added = [(line.cell, line.offset) for line in work.worksheet.landmarks.added(name)]
    return [added] if added else []


def _replaced(lines: list[str], cell: int | None, pieces: list[list[Place]], stub: str) -> list[str]:
    """Takes the pieces out of one cell. The stub goes where the last one began."""
    removed, kept = {place for piece in pieces for place in piece}, list[str]()
    for offset, line in enumerate(lines):
        if pieces and (cell, offset) == pieces[-1][0]:
            # A blank's own comment is often still there.
            kept += [each for place, each in enumerate(stub.split("\n")) if place or [each] != kept[-1:]]
        elif (cell, offset) not in removed:
            kept.append(line)
    return kept


def _back_up(assignment: Assignment, path: Path) -> Path:
    folder = assignment.course.root / "backups"
    folder.mkdir(exist_ok=True)
    stem = f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S}"
    candidates = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{path.suffix}" for number in count(1))
    return Path(shutil.copy2(path, next(candidate for candidate in candidates if not candidate.exists())))
