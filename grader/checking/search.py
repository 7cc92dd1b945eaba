"""Tries the readings of one answer until one passes, so that a guess at which lines to run never costs a point."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import msgspec

from grader.checking.verdict import Verdict
from grader.reading.canonical import Canonical
from grader.reading.program import Program
from grader.reading.readings import bare
from grader.reading.stubs import is_blank
from grader.reading.work import Work
from grader.reading.worksheet import Worksheet

_MAX_STALLS = 1
_FINAL = ("passed", "needs_marking", "held", "grader_fault")
Judged = tuple[Program, Verdict]
Search = Generator[Program, Verdict, Judged]


def search_readings(work: Work, name: str) -> Search:
    """Yields each program to judge, and is sent its verdict. Returns the best pair."""
    first = work.programs[name]
    if work.worksheet and (first.order or (first.kind == "variable" and not is_blank(first) and first.definition)):
        return (yield from _search_in_order(work, work.worksheet, first))
    if first.kind in ("function", "class"):
        return (yield from _search_slices(work, first))
    return first, (yield first)


def _search_in_order(work: Work, worksheet: Worksheet, first: Program) -> Search:
    name, in_order = first.name, worksheet.in_order
    # A notebook's history holds every run of every cell, so there the little that the answer needs comes first.
    if worksheet.is_live and first.order and not work.assignment.exercises[name].written_points:
        quick = in_order.sliced(first)
        if (verdict := (yield quick)).outcome == "passed":
            return quick, verdict
    program, judged = first, [(first, verdict := (yield first))]
    while verdict.top_level == "stalled" and len(judged) <= _MAX_STALLS + 1:
        program = replace(program.without({verdict.findings[0].line or 0}), is_tentative=False)
        program = in_order.sliced(program) if len(judged) > _MAX_STALLS else program
        if program == judged[-1][0]:
            break
        judged.append((program, verdict := (yield program)))
    if first.kind in ("function", "class"):
        if verdict.outcome == "held" or (verdict.outcome not in _FINAL and verdict.may_lack_code):
            judged.append((yield from _search_slices(work, work.reader.first(name))))
    elif verdict.outcome == "held" and program.order:
        judged.append((sliced := in_order.sliced(program), (yield sliced)))
    elif program is first:
        # Anyone can try the public checks. To choose a reading by the hidden ones would be to allow a second guess.
        others = _other_ends(worksheet, first)
        while not _passes_in_public(verdict) and (other := next(others, None)):
            judged.append((other, verdict := (yield other)))
    return _best(judged, judged[0][1])


def _passes_in_public(verdict: Verdict) -> bool:
    public = {check.status for check in verdict.checks if not check.hidden}
    return verdict.outcome in _FINAL or public == {"passed"}


def _other_ends(worksheet: Worksheet, program: Program) -> Iterator[Program]:
    """Where else a variable's answer may end."""
    if earlier := worksheet.as_at_its_check(program):
        yield earlier
    if program.order and worksheet.in_order.may_go_on_below(program):
        yield worksheet.down_to(program.name, None)


def _search_slices(work: Work, first: Program) -> Search:
    name, judged = first.name, [(first, (yield first))]
    # Statements that could have changed the answer's data count against it only where they ran without trouble.
    if first.is_tentative and _is_in_doubt(judged[0][1]):
        narrow = work.reader.narrow(name)
        judged = [pair for pair in judged if pair[1].outcome == "held"] + [(narrow, (yield narrow))]
    start, start_verdict = judged[-1]
    further = work.reader.further(start, may_lack_code=start_verdict.may_lack_code)
    stalled: set[int] = set()
    while judged[-1][1].outcome not in _FINAL:
        last, verdict = judged[-1]
        candidates: Iterable[Program] = further
        if verdict.top_level == "stalled":
            stalled.add(verdict.findings[0].line or 0)
            candidates = chain([last], further)
        # Each stall takes a whole time limit, so after a few only the definitions are left to try.
        if len(stalled) > _MAX_STALLS:
            candidates = [bare(last)] if len(stalled) == _MAX_STALLS + 1 else []
        programs = (each.without(stalled) for each in candidates)
        if not (program := next((each for each in programs if all(each != old for old, _ in judged)), None)):
            break
        judged.append((program, (yield program)))
    return _best(judged, start_verdict)


def _best(judged: list[Judged], first: Verdict) -> Judged:
    program, verdict = max(judged, key=lambda pair: _merit(pair[1], first))
    is_repeatable = verdict.outcome == "passed" or all(each.is_repeatable for _, each in judged)
    return program, msgspec.structs.replace(verdict, is_repeatable=is_repeatable)


def at_own_lines(verdict: Verdict, canonical: Canonical) -> Verdict:
    """A copy of the verdict on a canonical program, at the learner's own lines. In it, a 0 is always 0.0."""
    verdict = msgspec.msgpack.decode(msgspec.msgpack.encode(verdict), type=Verdict)
    for finding in verdict.findings:
        finding.line = canonical.own_lines.get(finding.line or 0)
    return verdict


def _is_in_doubt(verdict: Verdict) -> bool:
    return verdict.outcome == "held" or (verdict.outcome not in _FINAL and verdict.top_level != "ran")


def _merit(verdict: Verdict, first: Verdict) -> tuple[bool, float, int, bool]:
    """Of readings with equal scores, the one that got furthest shows the real cause."""
    passed = sum(check.status == "passed" for check in verdict.checks)
    has_run = verdict.top_level != "stalled" and verdict.outcome == "needs_marking"
    has_run |= first.may_lack_code and verdict.outcome == "wrong"
    return verdict.outcome in _FINAL, verdict.score or 0, passed, has_run
