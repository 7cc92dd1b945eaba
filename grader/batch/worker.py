"""A trusted worker. It collects the checks once, then runs them for job after job, and never imports TensorFlow."""

import os
import re
import signal
import sys
import traceback
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import msgspec
import pytest

from grader.batch.jobs import Done, Job
from grader.checking.attempt import Attempt
from grader.checking.judge import Judge
from grader.checking.sitting import Case, attempt_together
from grader.checking.suite import Check, checks_by_exercise
from grader.checking.verdict import Verdict
from grader.course import Assignment
from grader.errors import Disturbed, GraderFault
from grader.reading.program import PlainProgram
from grader.running.confinement import Sandbox
from grader.running.launchers import CAN_FORK, Controls, Launcher, make_launcher

_TRIES = 3


def work(
    pipe: Connection,
    controls: Controls | None,
    assignments: list[Assignment],
    sandbox: Sandbox | None,
    own_code: bool,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    if CAN_FORK:
        from grader.running.confinement.limits import signal_when_parent_dies

        signal_when_parent_dies(signal.SIGTERM)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    root = str(assignments[0].course.root)
    sys.path.insert(0, root)
    modules = [path for each in assignments for path in (each.public_checks, each.hidden_checks) if path.is_file()]
    options = ["-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}", "--import-mode=importlib", "--capture=no"]
    options += ["-p", "grader.plugin", "-p", "no:cacheprovider", "-p", "no:logging", "-W", "ignore"]
    options += [*map(str, modules)] or [str(assignments[0].folder)]
    with closing(make_launcher(sandbox, controls, own_code=own_code)) as launcher:
        pytest.main(options, plugins=[_JobLoop(pipe, assignments, launcher)])
    # Nothing is left to save, and unloading the libraries would keep the command waiting.
    os._exit(0)


def _leave(*_: object) -> NoReturn:
    """Unwinds, so that the running child and its scratch folder are cleared away."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


class _JobLoop:
    def __init__(self, pipe: Connection, assignments: list[Assignment], launcher: Launcher) -> None:
        self._pipe, self._launcher = pipe, launcher
        self._assignments = {assignment.name: assignment for assignment in assignments}
        self._items: list[pytest.Item] = []
        self._checks: dict[str, dict[str, list[Check]]] = {}
        self._import_errors: dict[Path, str] = {}

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.pluginmanager.unregister(name="selfcheck")

    def pytest_exception_interact(self, node: pytest.Collector, report: pytest.CollectReport) -> None:
        text = report.longreprtext.strip()
        lines = re.findall(rf'{re.escape(node.path.name)}(?::|", line )(\d+)', text)
        where = f" See line {lines[-1]}." if lines else ""
        self._import_errors[node.path.resolve()] = text.split("\n")[-1].removeprefix("E").strip() + "." + where

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._items = session.items
        with suppress(EOFError, ConnectionError, SystemExit):
            while job := self._pipe.recv():
                self._pipe.send(self._do_all([job, *job.companions]))
        return True

    def _do_all(self, jobs: list[Job]) -> Done:
        tried: list[Attempt | None] = [None] * len(jobs)
        # Alone, each job reports whatever has gone wrong here.
        with suppress(Exception):
            tried = attempt_together([self._case(job) for job in jobs]) if jobs[0].companions else tried
        first, *rest = map(self._do, jobs, tried)
        return msgspec.structs.replace(first, companions=rest)

    def _case(self, job: Job, tried: Attempt | None = None) -> Case:
        assignment, name = self._assignments[job.assignment], job.program.name
        program = tried.program if tried else job.program
        program = program.parsed() if isinstance(program, PlainProgram) else program
        settings = self._launcher, job.secret, job.pictures, job.reveal, job.reference_seconds
        judge = Judge(assignment, assignment.exercises[name], self._checks_for(assignment, name, job), *settings)
        return Case(judge, program, job.recorded)

    def _do(self, job: Job, tried: Attempt | None, tries: int = _TRIES) -> Done:
        name, max_score = job.program.name, 0.0
        try:
            case = self._case(job, tried)
            judge, program, max_score = case.judge, case.program, case.judge.max_score
            if job.recorded:
                return Done(*judge.judge(program, job.recorded, tried))
            outputs = judge.run_reference(program, tried)
            verdict = Verdict(name=name, outcome="passed", score=max_score, max_score=max_score)
            return Done(verdict, outputs=outputs, seconds=judge.reference_seconds)
        except (GraderFault, OSError) as fault:
            if isinstance(fault, Disturbed) and tries > 1:
                return self._do(job, None, tries - 1)
            return Done(Verdict.fault(name, max_score, str(fault)))
        except Exception:
            return Done(Verdict.fault(name, max_score, f"The grader itself failed.\n{traceback.format_exc(limit=-4)}"))

    def _checks_for(self, assignment: Assignment, name: str, job: Job) -> list[Check]:
        if assignment.name not in self._checks:
            self._checks[assignment.name] = checks_by_exercise(assignment, self._items)
        checks = []
        for wanted, hidden, path in (
            (job.public, False, assignment.public_checks),
            (job.hidden, True, assignment.hidden_checks),
        ):
            if wanted and not assignment.exercises[name].written_points:
                if path in self._import_errors:
                    raise GraderFault(f"{path} cannot be imported. {self._import_errors[path]}")
                if not (found := [check for check in self._checks[assignment.name][name] if check.hidden == hidden]):
                    raise GraderFault(f"{path} has no check for {name}. Add a function named test_{name}_<something>.")
                checks += found
        return checks
