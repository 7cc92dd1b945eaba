"""Judges one file with the checks that a run of pytest has collected, in that same process."""

import secrets

from grader.checking.examining import examine, in_sittings, run_rounds, sitting_of
from grader.checking.judge import Judge
from grader.checking.recorded import read_recorded
from grader.checking.search import Judged
from grader.checking.sitting import Case, attempt_together
from grader.checking.suite import Check
from grader.checking.verdict import Verdict
from grader.reading.program import Program
from grader.reading.solution import read_solution
from grader.reading.work import Work
from grader.running.launchers import Launcher

Checks = dict[str, list[Check]]


class InProcess:
    """An exercise that is not `selected` is still judged where a selected one builds on it."""

    def __init__(self, work: Work, collected: Checks, selected: Checks, launcher: Launcher) -> None:
        assignment, has_hidden = work.assignment, any(checks[-1].hidden for checks in selected.values())
        secret = secrets.token_hex(32) if has_hidden else ""
        self.work, self._selected, self._recorded = work, selected, read_recorded(assignment)
        self._judges = {
            name: Judge(assignment, assignment.exercises[name], checks, launcher, secret, reveal=True)
            for name, checks in (collected | selected).items()
        }
        self._solution = read_solution(assignment) if has_hidden else None
        self._unrun = dict(self._solution.programs) if self._solution else {}
        self._verdicts: list[tuple[Program, Verdict]] = []

    def judged(self, name: str) -> Judged:
        rounds = examine(self.work, sitting_of(self.work, name, self._selected), self._solution)
        return run_rounds(rounds, self.work.assignment, self._judge)[name]

    def _judge(self, sitting: list[Program]) -> list[Verdict]:
        new = [each for each in sitting if all(each != old for old, _ in self._verdicts)]
        self._run_references([self._unrun[each.name] for each in new if each.name in self._unrun])
        cases = [Case(self._judges[each.name], each, self._recorded[each.name]) for each in new]
        for program, tried in zip(new, attempt_together(cases), strict=True):
            verdict, _ = self._judges[program.name].judge(program, self._recorded[program.name], tried)
            self._verdicts.append((program, verdict))
        return [verdict for program, verdict in self._verdicts if program in sitting]

    def _run_references(self, programs: list[Program]) -> None:
        for sitting in in_sittings(programs, self.work.assignment):
            cases = [Case(self._judges[each.name], each, None) for each in sitting]
            for case, tried in zip(cases, attempt_together(cases), strict=True):
                name = case.program.name
                self._recorded[name] = self._recorded[name].with_outputs(case.judge.run_reference(case.program, tried))
                del self._unrun[name]
