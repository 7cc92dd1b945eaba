"""A worksheet's cells, read by jupytext, with the solution regions that nbgrader finds in them."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.errors import GraderFault
from grader.quick_import import without_iri_grammar
from grader.reading.source import Source

with without_iri_grammar():
    import jupytext
    import nbformat
    from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

PRIVATE_TAG = "private"
_BLANK, _NUMBER = "\0", "\1"
_MARKER = re.compile("(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
# Misspelt markers, and those of other tools.
_EDGE, _SUBJECT = "(begin|start|end)", r"(of )?(your )?(sol\w*|answer|code here|hidden.test\w*)"
_OTHER_MARKER = re.compile(
    rf"(?i:\s*[#=<][#=<!\s-]*({_EDGE}[\s_-]*{_SUBJECT}|{_SUBJECT}[\s_-]*{_EDGE})[\s#=>:.-]*)"
    r"|.*\S\s*# SOLUTION( NO PROMPT)?\s*"
)


@dataclass
class SolutionCell:
    """`given` and `regions` hold offsets into `lines`. Any other line, such as a hidden test's, is just left out."""

    number: int
    kind: str
    lines: list[str]
    labels: set[str]  # its tags, and whatever else may name it
    attachments: dict[str, Any]
    given: list[int] = field(default_factory=list)
    regions: list[range] = field(default_factory=list)
    first_line: int = 0  # lines of code are numbered straight through the code cells

    @property
    def prose(self) -> str:
        """What learners get of its text, or of its comments."""
        lines = (self.lines[offset] for offset in self.given)
        return "\n".join(line.partition("#")[2] if self.kind == "code" else line for line in lines)


class Cells:
    def __init__(self, path: Path, shown_as: str) -> None:
        self._path, self._shown_as = path, shown_as
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            notebook = jupytext.reads(self._text, fmt="ipynb" if path.suffix == ".ipynb" else "py:percent")
        except (ValueError, nbformat.ValidationError) as error:
            raise GraderFault(f"Cannot read {shown_as}: {error}") from error
        self.all: list[SolutionCell] = []
        for number, each in enumerate(notebook.cells, start=1):
            self.all.append(self._read(number, each))
        code = [each for each in self.all if each.kind == "code"]
        self.code = Source.from_cells(path.name, [(each.number, "\n".join(each.lines)) for each in code])
        for cell, numbered in zip(code, self.code.cells, strict=True):
            cell.first_line = numbered.first_line

    def fault(self, cell: SolutionCell, offset: int, message: str) -> GraderFault:
        """At the place that the author's editor shows."""
        if self._path.suffix == ".ipynb":
            return GraderFault(f"{self._shown_as}, cell {cell.number}, line {offset + 1}: {message}")
        # jupytext keeps no line numbers, but it keeps the lines' order.
        lines, number = self._text.split("\n"), 0
        earlier = [text for each in self.all[: cell.number - 1] for text in each.lines]
        for text in filter(str.strip, (*earlier, *cell.lines[: offset + 1])):
            number = next(
                (n + 1 for n in range(number, len(lines)) if lines[n].rstrip().endswith(text.strip())), number
            )
        return GraderFault(f"{self._shown_as}, line {number}: {message}")

    def _read(self, number: int, original: Any) -> SolutionCell:
        metadata = original.metadata
        labels = {*metadata.get("tags", ()), metadata.get("nbgrader", {}).get("grade_id"), metadata.get("name")}
        lines = original.source.split("\n")
        cell = SolutionCell(number, original.cell_type, lines, labels - {None}, original.get("attachments", {}))
        if PRIVATE_TAG not in labels:
            self._check_markers(cell)
            self._find_regions(cell, original)
        return cell

    def _check_markers(self, cell: SolutionCell) -> None:
        """nbgrader passes over an END with no BEGIN, and the solution above it would be handed out."""
        unclosed: dict[str, int] = {}
        for offset, line in enumerate(cell.lines):
            if marker := _MARKER.search(line):
                if (marker[1] == "BEGIN") == (marker[2] in unclosed):
                    lacking = "END" if marker[1] == "BEGIN" else "BEGIN"
                    raise self.fault(cell, offset, f"there is no `{lacking} {marker[2]}` above this in its cell.")
                unclosed.pop(marker[2]) if marker[1] == "END" else unclosed.update({marker[2]: offset})
            elif _OTHER_MARKER.fullmatch(line) and not unclosed and not _is_beside_marker(cell.lines, offset):
                raise self.fault(cell, offset, "write this marker as `### BEGIN SOLUTION` or `### END SOLUTION`.")
        for name, offset in unclosed.items():
            raise self.fault(cell, offset, f"there is no `END {name}` below this in its cell.")

    def _find_regions(self, cell: SolutionCell, original: Any) -> None:
        """Each line carries its offset through nbgrader, which shows what that has taken out."""
        numbered = "\n".join(f"{line}{_NUMBER}{offset}" for offset, line in enumerate(cell.lines))
        probe = nbformat.from_dict({"cell_type": cell.kind, "source": numbered, "metadata": original.metadata})
        quiet = {"enforce_metadata": False, "log": logging.getLogger(__name__)}
        ClearSolutions(code_stub={"python": _BLANK}, text_stub=_BLANK, **quiet).preprocess_cell(
            probe, {"language": "python"}, 0
        )
        start, is_blank = 0, False
        for offset in (*_offsets(probe.source), len(cell.lines)):
            if offset is not None and is_blank:
                # One region may follow directly on another.
                starts = [start, *(n for n in range(start + 1, offset) if "BEGIN SOLUTION" in cell.lines[n])]
                cell.regions += map(range, starts, [*starts[1:], offset])
            start, is_blank = (start, True) if offset is None else (offset + 1, False)
        ClearHiddenTests(**quiet).preprocess_cell(probe, {}, 0)
        ClearMarkScheme(**quiet).preprocess_cell(probe, {}, 0)
        cell.given = [offset for offset in _offsets(probe.source) if offset is not None]


def _is_beside_marker(lines: list[str], offset: int) -> bool:
    """Then it only frames the blank for the learner."""
    is_opening = "end" not in lines[offset].lower()
    beside = next(filter(str.strip, lines[offset + 1 :] if is_opening else reversed(lines[:offset])), "")
    return f"{'BEGIN' if is_opening else 'END'} SOLUTION" in beside


def _offsets(text: str) -> list[int | None]:
    return [None if line.endswith(_BLANK) else int(line.rpartition(_NUMBER)[2]) for line in text.split("\n") if line]
