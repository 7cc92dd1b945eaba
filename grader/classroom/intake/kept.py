"""The copy of a student's code that the output folder keeps, as the notebook that nbgrader expects there."""

from dataclasses import replace
from typing import Any

import msgspec

from grader.reading import handed_in
from grader.reading.source import MAX_CODE_CHARACTERS, Source, Unreadable
from grader.reading.submission import Submission

_MARKER = b'"tensorgrade_kept"'
_MAX_BYTES = 20 * MAX_CODE_CHARACTERS + 2 * handed_in.MAX_BYTES


class _Kept(msgspec.Struct):
    file: str
    problem: str = ""
    modules: dict[str, str] = {}
    text_cells: dict[int, str] = {}
    # Unset where there are none, so that such work is kept byte for byte as earlier versions kept it.
    files: dict[str, bytes] | msgspec.UnsetType = msgspec.UNSET
    left_out: dict[str, str] | msgspec.UnsetType = msgspec.UNSET


class _Metadata(msgspec.Struct):
    tensorgrade_kept: _Kept


class _Place(msgspec.Struct):
    original_number: int | None = 0


class _Cell(msgspec.Struct):
    cell_type: str
    metadata: _Place
    source: str | list[str]


class _Notebook(msgspec.Struct):
    metadata: _Metadata
    cells: list[_Cell]


def kept_notebook(submission: Submission) -> bytes:
    source = submission.source
    cells: list[dict[str, Any]] = []
    for cell in source.cells if source else ():
        # The tag keeps nbgrader from running the cell, should it ever be started without the folder's settings.
        metadata = {"original_number": cell.number, "tags": ["skip-execution"]}
        kind: dict[str, Any] = (
            {"cell_type": "raw"} if cell.is_spare else {"cell_type": "code", "execution_count": None, "outputs": []}
        )
        cells.append({**kind, "metadata": metadata, "source": cell.text})
    kept = _Kept(submission.file, submission.problem)
    if source:
        kept.modules, kept.text_cells = source.modules, source.text_cells
        kept.files, kept.left_out = source.files or msgspec.UNSET, source.left_out or msgspec.UNSET
    notebook = {"metadata": _Metadata(kept), "nbformat": 4, "nbformat_minor": 4, "cells": cells}
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1)


def is_kept_notebook(content: bytes) -> bool:
    return len(content) < _MAX_BYTES and _MARKER in content


def read_kept(content: bytes, empty: Submission) -> Submission | None:
    """Anyone can write such a file, so it holds nothing that a student could not choose anyway."""
    try:
        if not is_kept_notebook(content):
            return None
        notebook = msgspec.json.decode(content, type=_Notebook)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    kept = notebook.metadata.tensorgrade_kept
    name = kept.file[:255]
    if kept.problem and not notebook.cells:
        return replace(empty, file=name, problem=kept.problem[:1000])
    if sum(map(len, kept.modules.values())) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"The files that {name} imports hold more than {MAX_CODE_CHARACTERS:,} characters.")
    if sum(map(len, kept.text_cells.values())) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"{name} holds more than {MAX_CODE_CHARACTERS:,} characters of text.")
    numbers = [cell.metadata.original_number for cell in notebook.cells]
    numbers = [number if number is None or 0 < number < 10**9 else place for place, number in enumerate(numbers, 1)]
    texts = [(number, "".join(cell.source)) for number, cell in zip(numbers, notebook.cells, strict=True)]
    spare = {number for number, cell in zip(numbers, notebook.cells, strict=True) if cell.cell_type != "code"}
    source = replace(Source.from_cells(name, texts, spare), modules=kept.modules, text_cells=kept.text_cells)
    return replace(empty, file=name, source=_with_files(source, kept))


def _with_files(source: Source, kept: _Kept) -> Source:
    files, left_out = kept.files or {}, kept.left_out or {}
    is_small = len(files) <= handed_in.MAX_FILES and sum(map(len, files.values())) <= handed_in.MAX_BYTES
    if not (is_small and len(left_out) <= handed_in.MAX_LEFT_OUT and all(map(handed_in.is_safe, (*files, *left_out)))):
        raise Unreadable(f"{source.name} holds data files that cannot be kept.")
    return replace(source, files=files, left_out={path: reason[:1000] for path, reason in left_out.items()})
