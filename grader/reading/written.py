"""Finds what a learner wrote in answer to a question: in the quotes or beside them, in a comment, or in a text cell.

It works on the lines as they were typed, since prose is seldom valid Python. Around each place that names the question,
it keeps every line that is neither the handout's own nor code.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto
from itertools import takewhile
from typing import TypeGuard

from grader.course import Assignment
from grader.reading.program import Program
from grader.reading.source import Source
from grader.reading.statements import Statement
from grader.reading.stubs import TRY_IT_NOTE, Handout, words

_QUOTES = "(?:\"\"\"|''')"
_STRING = re.compile(r"\w{0,2}(\"\"\"|'''|\"|')(.*)\1", re.S)
_HEADING = re.compile(r"\d+\. `(\w+)`")
TOOL_CALL = re.compile(r"(check|hint)\(\W?\w+\W?\)|\(End of the answer to \w+\.\)|%%( .*)?|In ?\[[\d ]*\]:")
_ASSIGNED = re.compile(r"(\w{1,80}) *=")
_MAX_SIMILAR_NAMES = 1000
_MAX_CAPTION_WORDS = 5
_SENTENCE_WORDS = 6


class _Kind(Enum):
    BLANK = auto()
    GIVEN = auto()  # the handout's own, of no one exercise
    HEADING = auto()  # this exercise's
    QUESTION = auto()
    ELSEWHERE = auto()  # another exercise's
    CODE = auto()
    COMMENT = auto()
    PROSE = auto()


_OWN_KINDS = (_Kind.CODE, _Kind.COMMENT, _Kind.PROSE)


@dataclass
class _Line:
    text: str
    cell: int | None
    statement: Statement | None = None
    kind: _Kind = _Kind.PROSE
    names_question: bool = False


def written_answer(
    program: Program, source: Source, statements: list[Statement], assignment: Assignment, handout: Handout
) -> str:
    """Empty if the question is untouched. `program` is the slice for its name, which may lead to text elsewhere."""
    lines = list(_lines(source, statements))
    _classify(lines, program, statements, assignment, handout)
    needed = {each for each in program.statements if not each.names.imports}
    chosen = _around_question(lines, set(re.findall(r"\w{5,}", handout.stubs[program.name].lower())))
    chosen |= {number for number, line in enumerate(lines) if line.statement in needed and line.kind in _OWN_KINDS}
    parts = [_without_wrapping(lines[first : last + 1], program.name) for first, last in _runs(lines, chosen)]
    for statement in (each for each in program.module_statements if not each.names.imports):
        parts.append(
            _without_wrapping([_Line(each, None, statement) for each in statement.text.split("\n")], program.name)
        )
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join(filter(None, parts))).strip()


def _lines(source: Source, statements: list[Statement]) -> Iterator[_Line]:
    at = {number: statement for statement in statements for number in statement.span}
    cells = {
        cell.number: [_Line(text, cell.number, at.get(n)) for n, text in enumerate(cell.lines, cell.first_line)]
        for cell in source.cells
    }
    cells |= {number: [_Line(each, number) for each in text.splitlines()] for number, text in source.text_cells.items()}
    for number in sorted(cells, key=lambda number: number or 0):
        yield from cells[number]
        yield _Line("", number)


def _classify(
    lines: list[_Line], program: Program, statements: list[Statement], assignment: Assignment, handout: Handout
) -> None:
    name, others = program.name, assignment.exercises.keys() - {program.name}
    kinds = {words(line): _Kind.GIVEN for line in assignment.exercises[name].try_it.split("\n")}
    for exercise, stub in sorted(handout.stubs.items(), key=lambda pair: pair[0] == name):
        questions = (words(line) for line in stub.split("\n") if line.startswith("#"))
        kinds |= dict.fromkeys(questions, _Kind.QUESTION if exercise == name else _Kind.ELSEWHERE)
    if sheet := handout.sheet:
        own = sheet.lines[slice(*sheet.parts[name].span)]
        given = {each for each in sheet.lines if not TOOL_CALL.fullmatch(each)} - {*kinds, f"{name} ="}
        kinds |= {each: _Kind.GIVEN if each in own else _Kind.ELSEWHERE for each in given}
    kinds[words(TRY_IT_NOTE)] = _Kind.GIVEN
    bound = {each for statement in statements if statement.node for each in statement.names.binds} | {*vars(builtins)}
    assigned = [found[1] for line in lines if (found := _ASSIGNED.match(line.text)) and found[1] not in others]
    spelt = next(iter(get_close_matches(name, assigned[-_MAX_SIMILAR_NAMES:], 1, 0.8)), name)
    # A name such as `answer` is an ordinary word too.
    before = r"(^\W*(def )?|`)" if name.isalpha() else r"(?<![\w\"'])"
    mention = re.compile(rf"{before}({name}|{spelt})\b", re.I)
    of_statements = {each: _kind_of(each, spelt, others, bound) for each in statements}
    headings = dict.fromkeys(others, _Kind.ELSEWHERE) | {name: _Kind.HEADING}
    is_quoted = False
    for line in lines:
        said = words(line.text)
        if not said:
            line.kind = _Kind.BLANK
        elif heading := _HEADING.fullmatch(said):
            line.kind = headings.get(heading[1], _Kind.PROSE)
        elif said in kinds or TOOL_CALL.fullmatch(said):
            line.kind = kinds.get(said, _Kind.GIVEN)
        elif line.statement and not (is_quoted and of_statements[line.statement] is _Kind.CODE):
            line.kind = of_statements[line.statement]
        elif line.text.lstrip().startswith("#") and not is_quoted:
            line.kind = _Kind.COMMENT
        is_named = line.kind in (_Kind.PROSE, _Kind.COMMENT) and bool(mention.search(line.text))
        line.names_question = is_named or line.kind in (_Kind.HEADING, _Kind.QUESTION)
        if line.kind is _Kind.ELSEWHERE:
            is_quoted = False
        elif is_quoted or is_named:
            is_quoted ^= len(re.findall(_QUOTES, line.text)) % 2 == 1


def _kind_of(statement: Statement, name: str, others: set[str], bound: set[str]) -> _Kind:
    """`Recall, obviously` and `print("Recall.")` are valid Python, and prose all the same."""
    node, names = statement.node, statement.names
    if name in names.binds:
        return _Kind.CODE if name in names.imports else _Kind.PROSE
    if not others.isdisjoint(names.binds) and (names.has_definition or _has_text(statement)):
        return _Kind.ELSEWHERE
    if node is None:
        return _Kind.CODE if re.match(r"(def|class|import) \w", statement.text) else _Kind.PROSE
    if not isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign):
        return _Kind.CODE
    if any(len(str(part.value).split()) >= _SENTENCE_WORDS for part in ast.walk(node) if _is_string(part)):
        return _Kind.PROSE
    if not names.reads - {"print"}:
        return _Kind.PROSE if _has_text(statement) or isinstance(node, ast.Expr) else _Kind.CODE
    calls_method = any(isinstance(getattr(part, "func", None), ast.Attribute) for part in ast.walk(node))
    return _Kind.CODE if calls_method or names.reads <= bound else _Kind.PROSE


def _is_string(node: ast.AST) -> TypeGuard[ast.Constant]:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _has_text(statement: Statement) -> bool:
    return '"' in statement.text or "'" in statement.text


def _around_question(lines: list[_Line], topic: set[str]) -> set[int]:
    """Prose counts from just above a line that names the question, down to the next exercise."""
    chosen: set[int] = set()
    above: list[int] = []
    is_inside = False
    for number, line in enumerate(lines):
        if line.names_question:
            chosen.update(() if line.kind is _Kind.HEADING else above)
            above, is_inside = [], True
        if line.kind in (_Kind.CODE, _Kind.ELSEWHERE, _Kind.GIVEN):
            chosen.difference_update(_caption_above(lines, number, topic) if line.statement else ())
            above, is_inside = [], is_inside and line.kind is not _Kind.ELSEWHERE
        elif line.kind in (_Kind.COMMENT, _Kind.PROSE):
            chosen.add(number) if is_inside else above.append(number)
    return chosen


def _caption_above(lines: list[_Line], number: int, topic: set[str]) -> list[int]:
    """A short comment directly above code is about that code, unless it touches the question or shares its words."""
    comments = list(takewhile(lambda at: lines[at].kind is _Kind.COMMENT, reversed(range(number))))
    said = [word for at in comments for word in re.findall(r"\w+", lines[at].text.lower())]
    stands_apart = comments and ((above := lines[comments[-1] - 1]).kind is _Kind.CODE or not above.text.strip())
    return comments if stands_apart and len(said) <= _MAX_CAPTION_WORDS and topic.isdisjoint(said) else []


def _runs(lines: list[_Line], chosen: set[int]) -> list[tuple[int, int]]:
    """Code between two lines of prose may be a formula, so a run ends only at the handout's own lines."""
    runs: list[tuple[int, int]] = []
    for number in sorted(chosen):
        between = lines[runs[-1][1] + 1 : number] if runs else None
        if between is not None and all(line.kind in (_Kind.BLANK, _Kind.CODE) for line in between):
            runs[-1] = runs[-1][0], number
        else:
            runs.append((number, number))
    return runs


def _without_wrapping(lines: list[_Line], name: str) -> str:
    """Takes away `name = ` and the quotes around the text, and leaves what is between them as it was typed."""
    start = re.compile(rf"(?:def {name}\(\):|\s+return |{name}\s*(?::\s*str\s*)?\+?=)\s*")
    texts = []
    for line in lines:
        text = line.text
        if line.statement and name in line.statement.names.binds and (found := start.match(text)):
            text = text[found.end() :].rstrip()
            whole = _STRING.fullmatch(text)
            text = whole[2] if whole and whole[1] not in whole[2] else re.sub(rf"^\w?{_QUOTES}", "", text)
        texts.append(re.sub(rf"^{_QUOTES}|{_QUOTES}$", "", text.rstrip()))
    return "\n".join(texts).strip()
