"""Tries the readings of one answer until one passes, so that a guess at which lines to run never costs a point."""

from collections.abc import Callable, Generator, Iterable
from itertools import chain

import msgspec

from grader.checking.verdict import Verdict
from grader.reading.canonical import Canonical
from grader.reading.program import Program
from grader.reading.readings import bare
from grader.reading.work import Work

_MAX_STALLS = 1
_FINAL = ("passed", "needs_marking", "held", "grader_fault")
Judged = tuple[Program, Verdict]
Search = Generator[Program, Verdict, Judged]


def search_readings(work: Work, name: str) -> Search:
    """Yields each program to judge, and is sent its verdict. Returns the best pair."""
    first = work.programs[name]
    judged = [(first, (yield first))]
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
    program, verdict = max(judged, key=lambda pair: _merit(pair[1], start_verdict))
    is_repeatable = verdict.outcome == "passed" or all(each.is_repeatable for _, each in judged)
    return program, msgspec.structs.replace(verdict, is_repeatable=is_repeatable)


def best_reading(work: Work, name: str, judge: Callable[[Program], Verdict]) -> Judged:
    """The whole search, for a caller that can wait for each verdict."""
    search = search_readings(work, name)
    try:
        program = next(search)
        while True:
            program = search.send(judge(program))
    except StopIteration as finished:
        best: Judged = finished.value
        return best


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
    return verdict.outcome in _FINAL, verdict.score or 0, passed, first.may_lack_code and verdict.outcome == "wrong"
