"""Runs checks under plain pytest, an exercise at a time, and reports a finding in place of a traceback."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Literal

import pytest

from grader.checking.in_process import InProcess
from grader.checking.suite import Check, checks_by_exercise
from grader.course import Assignment, Course
from grader.errors import GraderFault, UsageError
from grader.learner.progress import Progress
from grader.learner.workspace import both_edited_note, own_work, working_file
from grader.reading.source import Unreadable, read_source
from grader.reading.stubs import read_handout
from grader.reading.work import Work, holds_work
from grader.reporting.text import WIDTH, finding_text
from grader.results.result import ExerciseResult, exercise_result
from grader.running.confinement import plan_sandbox, plan_self_check
from grader.running.launchers import Launcher, make_launcher

Status = tuple[Literal["passed", "failed", "skipped"], str]


class SelfCheck:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._submission: Path | None = config.getoption("submission")
        self._exercise_of: dict[pytest.Item, tuple[Assignment, list[Check]]] = {}
        self._statuses: dict[pytest.Item, Status] = {}
        self._examiners: dict[Assignment, InProcess] = {}
        self._collected: dict[Assignment, dict[str, list[Check]]] = {}
        self._all_items: list[pytest.Item] = []
        self._notes: list[str] = []

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._all_items.append(item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        assignments = {assignment for path in {item.path for item in items} if (assignment := assignment_of(path))}
        try:
            answered = set(filter(self._is_answered, assignments)) if len(assignments) > 1 else assignments
            ordered: list[pytest.Item] = []
            for assignment in sorted(assignments, key=lambda each: (each.settings.number, each.name)):
                self._collected[assignment] = checks_by_exercise(assignment, self._all_items)
                for checks in checks_by_exercise(assignment, items).values():
                    self._exercise_of |= {check.item: (assignment, checks) for check in checks}
                    ordered += [check.item for check in checks if assignment in (answered or assignments)]
        except GraderFault as fault:
            raise pytest.UsageError(str(fault)) from None
        if self._submission and not self._submission.is_file():
            raise pytest.UsageError(f"{self._submission} is not a file.")
        if not self._submission and any(checks[-1].hidden for _, checks in self._exercise_of.values()):
            raise pytest.UsageError("The hidden checks need a file to check: add --submission FILE.")
        if dropped := self._exercise_of.keys() - set(ordered):
            self._config.hook.pytest_deselected(items=list(dropped))
        items[:] = ordered + [item for item in items if item not in self._exercise_of]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        if item not in self._exercise_of:
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if item not in self._statuses:
            self._statuses |= self._check_exercise(*self._exercise_of[item])
        outcome, text = self._statuses[item]
        details = {"passed": None, "failed": _Finding(text), "skipped": (str(item.path), 0, text)}[outcome]
        report = pytest.TestReport(item.nodeid, item.location, {}, outcome, details, "call")  # type: ignore[arg-type]
        item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for note in self._notes:
            terminalreporter.line(note, yellow=True)

    def _check_exercise(self, assignment: Assignment, checks: list[Check]) -> dict[pytest.Item, Status]:
        """One root cause gives one failure: the checks that fail after it are reported as skipped."""
        passed: set[tuple[str, bool]] = set()
        try:
            result, file = self._judge(assignment, checks)
            passed = {(each.name, each.hidden) for each in result.checks if each.status == "passed"}
            text = finding_text(result, file, min(shutil.get_terminal_size().columns - 1, WIDTH))
            if result.outcome == "passed":
                self._notes += [text] * bool(text)
                text = ""
        except Unreadable as error:
            text = str(error)
        except GraderFault as fault:
            text = f"GRADER FAULT, not yours: {fault}"
        except UsageError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        failed = [check for check in checks if (check.item.name, check.hidden) not in passed] or checks[:1] * bool(text)
        statuses: dict[pytest.Item, Status] = {check.item: ("passed", "") for check in checks}
        for check in failed:
            statuses[check.item] = ("failed", text) if check is failed[0] else ("skipped", "fix the failure before it")
        return statuses

    def _judge(self, assignment: Assignment, checks: list[Check]) -> tuple[ExerciseResult, str]:
        name = checks[0].exercise
        if assignment not in self._examiners:
            work = (
                Work.of(read_source(self._submission), assignment)
                if self._submission
                else own_work(self._edited_file(assignment), assignment)
            )
            selected = {each[0].exercise: each for owner, each in self._exercise_of.values() if owner == assignment}
            self._examiners[assignment] = InProcess(work, self._collected[assignment], selected, self._launcher)
        examiner = self._examiners[assignment]
        work, (_, verdict) = examiner.work, (judged := examiner.judged(name))
        # A selection of an exercise's checks can fail it, but cannot pass it.
        selects_by_id = any("::" in argument for argument in self._config.args)
        is_complete = len(checks) == len(self._collected[assignment][name]) and not selects_by_id
        if not self._submission and (is_complete or verdict.outcome != "passed"):
            Progress(assignment).record(work, verdict)
        return exercise_result(judged, work.source), work.source.name

    def _edited_file(self, assignment: Assignment) -> Path:
        path, both_edited = working_file(assignment)
        self._notes += [both_edited_note(path)] if both_edited else []
        return path

    def _is_answered(self, assignment: Assignment) -> bool:
        """One submission answers one assignment, so the checks of the others are left out."""
        if self._submission is None:
            return True
        is_named = self._submission.stem == assignment.name
        return is_named or holds_work(self._submission, assignment, read_handout(assignment))

    @cached_property
    def _launcher(self) -> Launcher:
        """A file given with --submission may be somebody else's, so for that only real confinement will do."""
        plan = plan_sandbox if self._submission else plan_self_check
        courses = [assignment.course.root for assignment, _ in self._exercise_of.values()]
        sandbox = None if self._config.getoption("no_sandbox") else plan(courses)
        launcher = make_launcher(sandbox, own_code=self._submission is None)
        self._config.add_cleanup(launcher.close)
        return launcher


class _Finding:
    """Stands where pytest keeps a traceback. Having no `reprcrash`, it is not repeated in the short summary."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def assignment_of(path: Path) -> Assignment | None:
    """The assignment whose public or hidden checks are in this file."""
    course, name = Course.around(path), path.stem.removeprefix("test_")
    if course is None or name not in course.assignment_names():
        return None
    assignment = course.assignment(name)
    return assignment if path.resolve() in (assignment.public_checks, assignment.hidden_checks) else None
