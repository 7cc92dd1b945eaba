"""Finds a worksheet's own lines in a learner's copy of it, and by them the stretch where each exercise is answered."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from grader.reading.source import Source
from grader.reading.stubs import CODE_BLANK, TEXT_BLANK, Sheet, words
from grader.reading.written import TOOL_CALL

_BLANKS = {words(CODE_BLANK), words(TEXT_BLANK)}
_OPEN_ENDED = ("markdown", "code")  # such an answer may well go on below the cell that checks it
_SENTENCE_WORDS = 5
_span = attrgetter("span")


@dataclass(frozen=True)
class Line:
    cell: int | None
    offset: int  # in its cell
    number: int  # of the line of code, or for text that of the next one
    text: str
    is_code: bool


class _Landmark(NamedTuple):
    given: int  # its place among the worksheet's lines
    found: int  # and among the learner's


class Landmarks:
    def __init__(self, source: Source, sheet: Sheet) -> None:
        self._sheet, self._lines, self._text_cells = sheet, _lines_of(source), source.text_cells.keys()
        counts = Counter(sheet.lines)
        places = {each: place for place, each in enumerate(sheet.lines) if counts[each] == 1 and each not in _BLANKS}
        found = ((places.get(words(line.text)), place) for place, line in enumerate(self._lines))
        self._marks = _longest_rising([_Landmark(given, place) for given, place in found if given is not None])

    def end_after(self, name: str, line: int) -> int | None:
        """The number of the first line below `line` that belongs to what follows the exercise."""
        last = self._sheet.parts[name].span[1]
        numbers = (self._lines[mark.found].number for mark in self._marks if mark.given >= last)
        return next((number for number in numbers if number > line), None)

    def check_of(self, name: str) -> int | None:
        """The number of the line that checks the exercise, if that is still there."""
        last = self._sheet.parts[name].span[1]
        following = next((each for each in self._marks if each.given >= last), None)
        return self._lines[following.found].number if following and self._is_tool(following) else None

    def stretch(self, name: str, *, beyond_check: bool = True) -> list[Line] | None:
        """None where so many landmarks have gone that another exercise could be answered there too."""
        bounds = self._bounds(name, beyond_check=beyond_check)
        return self._lines[bounds[0].found + 1 : bounds[1].found] if bounds else None

    def code_in(self, name: str) -> range | None:
        """The numbers of the lines of code in its stretch."""
        if (lines := self.stretch(name)) is None:
            return None
        return range(lines[0].number, lines[-1].number + lines[-1].is_code) if lines else range(0)

    def added(self, name: str) -> list[Line]:
        """The lines of its stretch that the learner wrote, with the empty ones between them."""
        if not (bounds := self._bounds(name)):
            return []
        given, added = Counter(self._sheet.lines[bounds[0].given + 1 : bounds[1].given]), []
        for line in self._lines[bounds[0].found + 1 : bounds[1].found]:
            given[said := words(line.text)] -= 1
            if given[said] < 0 and said not in _BLANKS and not TOOL_CALL.fullmatch(said):
                added.append(line)
        filled = [place for place, line in enumerate(added) if words(line.text)]
        return added[filled[0] : filled[-1] + 1] if filled else []

    def stray(self, name: str) -> list[Line]:
        """The learner's own prose that is in no question's cell: in text cells, or in a script's comments."""
        questions = (each for each, part in self._sheet.parts.items() if part.kind == "markdown")
        placed = {line for each in questions for line in self.stretch(each, beyond_check=False) or ()}
        is_lost = self.stretch(name) is None
        given, found, is_text = {"", *self._sheet.lines}, [], False
        for line in self._lines:
            said = words(line.text)
            is_text = "[markdown]" in said if said.startswith("%%") else is_text
            # Where the question itself has gone, any sentence in a comment may be an answer.
            is_comment = line.text.startswith("#") and (is_text or is_lost)
            is_prose = line.cell in self._text_cells or (is_comment and len(said.split()) >= _SENTENCE_WORDS)
            if is_prose and said not in given and line not in placed and not TOOL_CALL.fullmatch(said):
                found.append(line)
        return found

    def _bounds(self, name: str, *, beyond_check: bool = True) -> tuple[_Landmark, _Landmark] | None:
        first, last = self._sheet.parts[name].span
        marks, parts = self._marks, self._sheet.parts
        others = list(map(_span, parts.values()))
        before = next((each for each in reversed(marks) if each.given < first), _Landmark(-1, -1))
        inside = [each for each in marks if first <= each.given < last]
        is_loose = any(before.given < end - 1 and end <= first for _, end in others)
        if is_loose and not inside:
            return None
        # What lies between two cells for a person belongs to the first.
        previous = max((each for each in parts.values() if each.span[1] <= first), key=_span, default=None)
        if inside and (is_loose or (previous and previous.kind in _OPEN_ENDED and self._is_tool(before))):
            before = _Landmark(first - 1, inside[0].found - 1)
        later = [each for each in marks if each.given >= last] + [_Landmark(len(self._sheet.lines), len(self._lines))]
        ends = later[:1]
        if beyond_check and parts[name].kind in _OPEN_ENDED:
            ends.insert(0, next(each for each in later if not self._is_tool(each)))
        after = next((each for each in ends if not any(last <= start < each.given for start, _ in others)), None)
        # Another assignment's notebook may have the same first lines, but none from here on.
        is_touched = inside or any(each.given >= last or each.given == first - 1 for each in marks)
        return (before, after) if after and is_touched else None

    def _is_tool(self, mark: _Landmark) -> bool:
        return any(map(TOOL_CALL.fullmatch, self._sheet.lines[max(mark.given, 0) : mark.given + 1]))


def _lines_of(source: Source) -> list[Line]:
    code = {cell.number: cell.lines for cell in source.cells}
    cells = code | {number: text.split("\n") for number, text in source.text_cells.items()}
    lines, number = [], 1
    for cell in sorted(cells, key=lambda each: each or 0):
        for offset, text in enumerate(cells[cell]):
            lines.append(Line(cell, offset, number, text, cell in code))
            number += cell in code
    return lines


def _longest_rising(marks: list[_Landmark]) -> list[_Landmark]:
    """The most landmarks that stand in the worksheet's order. Of copies, the first counts."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for index, mark in enumerate(marks):
        length = bisect_left(ends, mark.given, key=lambda end: marks[end].given)
        if length == len(ends) or marks[ends[length]].given != mark.given:
            previous[index] = ends[length - 1] if length else None
            ends[length : length + 1] = [index]
    chain, last = [], ends[-1] if ends else None
    while last is not None:
        chain.append(marks[last])
        last = previous[last]
    return chain[::-1]
