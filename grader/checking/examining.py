"""Takes a file's exercises to their verdicts, in rounds: each asks for some programs to be judged."""

from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import replace

from grader.checking.follow_through import FAILED, Blame, with_blame, with_credit
from grader.checking.search import Judged, search_readings
from grader.checking.verdict import Verdict
from grader.course import Assignment
from grader.reading.lending import earlier_used, on_loan, stands_below
from grader.reading.program import Program
from grader.reading.solution import Solution
from grader.reading.work import Work

Rounds = Generator[list[Program], list[Verdict], dict[str, Judged]]


def examine(work: Work, names: Collection[str], solution: Solution | None) -> Rounds:
    """Also judges the earlier exercises that a failing one builds on. Follow-through credit needs the `solution`."""
    judged = yield from _search_each(work, names)
    used: dict[str, list[str]] = {}
    while failed := [name for name, (_, verdict) in judged.items() if _has_failed(verdict) and name not in used]:
        used |= {name: earlier_used(work, name) for name in failed}
        judged |= yield from _search_each(work, {each for name in failed for each in used[name]} - judged.keys())
    unsound = {name for name, (_, verdict) in judged.items() if verdict.outcome in (*FAILED, "not_started", "held")}
    suspects = {
        name: found
        for name in used
        if (found := [each for each in used[name] if each in unsound or stands_below(work, each, name)])
    }
    lent: dict[str, Verdict] = {}
    if solution and (credited := [name for name in suspects if _can_follow_through(work, name)]):
        programs = [
            on_loan(work, _without_stalls(work, name, judged, suspects[name]), suspects[name], solution)
            for name in credited
        ]
        lent = dict(zip(credited, (yield programs), strict=True))
    for name, found in suspects.items():
        program, verdict = judged[name]
        # One that passes on loan itself is not to blame.
        at_fault = [each for each in found if each not in lent or lent[each].outcome != "passed"] or found
        blame = Blame(
            [each for each in at_fault if each in unsound], [each for each in at_fault if each not in unsound]
        )
        judged[name] = program, with_credit(verdict, lent[name], blame) if name in lent else with_blame(verdict, blame)
    return judged


def in_sittings(programs: Iterable[Program], assignment: Assignment) -> list[list[Program]]:
    """Groups the programs that are each the start of the longest, which comes first, and that can share its child."""
    sittings: list[list[Program]] = []
    for program in sorted(programs, key=lambda each: -len(each.statements) * _can_share(each, assignment)):
        fitting = (each for each in sittings if _can_share(each[0], assignment) and program.is_start_of(each[0]))
        if _can_share(program, assignment) and (sitting := next(fitting, None)):
            sitting.append(program)
        else:
            sittings.append([program])
    return sittings


def run_rounds(
    rounds: Rounds, assignment: Assignment, judge: Callable[[list[Program]], list[Verdict]]
) -> dict[str, Judged]:
    """For a caller that can wait for the verdicts of each sitting."""
    try:
        programs = next(rounds)
        while True:
            verdicts = {each.name: each for sitting in in_sittings(programs, assignment) for each in judge(sitting)}
            programs = rounds.send([verdicts[each.name] for each in programs])
    except StopIteration as finished:
        judged: dict[str, Judged] = finished.value
        return judged


def sitting_of(work: Work, name: str, among: Iterable[str]) -> list[str]:
    """The exercise, and those that cost little more to judge along with it."""
    sittings = in_sittings([work.programs[each] for each in {*among, name}], work.assignment)
    found = next(names for each in sittings if name in (names := {program.name for program in each}))
    return [each for each in work.programs if each in found]


def _search_each(work: Work, names: Collection[str]) -> Rounds:
    searches = {name: search_readings(work, name) for name in work.programs if name in names}
    waiting, judged = {name: next(search) for name, search in searches.items()}, {}
    while waiting:
        for name, verdict in zip(list(waiting), (yield list(waiting.values())), strict=True):
            try:
                waiting[name] = searches[name].send(verdict)
            except StopIteration as finished:
                judged[name] = finished.value
                del waiting[name]
    return judged


def _has_failed(verdict: Verdict) -> bool:
    """Code for a person has a finding if it did not run."""
    return verdict.outcome in FAILED or (verdict.outcome == "needs_marking" and bool(verdict.findings))


def _can_share(program: Program, assignment: Assignment) -> bool:
    exercise = assignment.exercises[program.name]
    is_broken = program.definition and program.definition.error
    return bool(program.order and not (program.loans or is_broken or exercise.by_hand or exercise.either))


def _can_follow_through(work: Work, name: str) -> bool:
    sheet = work.handout.sheet
    is_exempt = work.assignment.exercises[name].written_points or (sheet and sheet.parts[name].is_choice)
    return work.assignment.settings.follow_through and not is_exempt


def _without_stalls(work: Work, name: str, judged: dict[str, Judged], replaced: list[str]) -> Program:
    """The answer's best reading, less what does not come to an end in the variables that are to be `replaced`."""
    program = work.programs[name] if work.programs[name].order else judged[name][0]
    stalls = {verdict.findings[0].line for _, verdict in judged.values() if verdict.top_level == "stalled"}
    variables = (work.programs[each] for each in replaced if work.programs[each].kind == "variable")
    lines = {each.line for variable in variables for each in variable.shown.statements if each.line in stalls}
    return replace(program.without(lines), is_tentative=program.is_tentative)
