"""What the last checks found, and how many hints have been shown. It can be deleted at no cost."""

from contextlib import suppress
from hashlib import sha256

import msgspec

from grader.checking.verdict import DONE, Outcome, Verdict
from grader.course import Assignment, Course
from grader.learner.workspace import read_work
from grader.reading.source import Unreadable
from grader.reading.stubs import read_handout
from grader.reading.work import Work
from grader.results.files import write_whole

States = dict[str, Outcome | None]  # None where the code has changed since it was checked


class _Entry(msgspec.Struct):
    key: str = ""
    outcome: Outcome = "not_started"
    hints_shown: int = 0


class Progress:
    def __init__(self, assignment: Assignment) -> None:
        self._path = assignment.course.root / ".progress" / f"{assignment.name}.json"
        self._recording = read_handout(assignment)
        self._entries: dict[str, _Entry] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._entries = msgspec.json.decode(self._path.read_bytes(), type=dict[str, _Entry])

    def key(self, work: Work, name: str) -> str:
        """Changes with the checks, and with the code that could affect the answer, but not when that only moves."""
        program, later = work.reader.wide(name), []
        if work.worksheet and work.worksheet.sheet.parts[name].runs_in_order:
            program, later = work.programs[name], work.worksheet.in_order.shapers(name)
        texts = [statement.text for statement in (*program.statements, *later)]
        parts = self._recording.sources_digest, texts, program.lookalike, program.modules, work.programs[name].written
        files = b"".join(sha256(content).digest() for _, content in program.files)
        return sha256(repr(parts).encode() + files).hexdigest()

    def states(self, work: Work) -> States:
        return {name: self._state(work, name) for name in work.programs}

    def record(self, work: Work, verdict: Verdict) -> None:
        if verdict.outcome != "grader_fault":
            entry = self._entries.setdefault(verdict.name, _Entry())
            entry.key, entry.outcome = self.key(work, verdict.name), verdict.outcome
            self._save()

    def take_hint(self, name: str, available: int) -> int:
        """How many of the exercise's hints to show now: one more than before."""
        entry = self._entries.setdefault(name, _Entry())
        entry.hints_shown = min(entry.hints_shown + 1, available)
        self._save()
        return entry.hints_shown

    def _state(self, work: Work, name: str) -> Outcome | None:
        entry = self._entries.get(name)
        if entry and entry.key == self.key(work, name):
            return entry.outcome
        return None if work.is_started(name) else "not_started"

    def _save(self) -> None:
        # A read-only folder must not stop a check.
        with suppress(OSError):
            write_whole(self._path, msgspec.json.encode(self._entries))


def states_of(assignment: Assignment) -> States:
    try:
        return Progress(assignment).states(read_work(assignment))
    except Unreadable:
        return dict.fromkeys(assignment.exercises, "crashed")


def next_problem(states: States) -> str | None:
    """The first exercise that is begun and not done, or else the first that is not begun."""
    open_ones = [name for name, state in states.items() if state not in DONE]
    return min(open_ones, key=lambda name: states[name] == "not_started", default=None)


def current_assignment(course: Course) -> Assignment:
    """The unfinished assignment that was worked on last, or else the first unfinished one."""
    assignments = course.assignments([])
    states = {assignment: states_of(assignment) for assignment in assignments}
    unfinished = [each for each in assignments if next_problem(states[each])]
    begun = [each for each in unfinished if set(states[each].values()) != {"not_started"}]
    return max(begun, key=last_saved, default=unfinished[0] if unfinished else assignments[-1])


def last_saved(assignment: Assignment) -> int:
    return max((path.stat().st_mtime_ns for path in assignment.stubs if path.is_file()), default=0)


def hints_text(assignment: Assignment, name: str) -> str:
    if not (hints := assignment.exercises[name].hints):
        return f"{name} has no hints."
    shown = Progress(assignment).take_hint(name, len(hints))
    lines = [f"Hint {number} of {len(hints)} for {name}: {hint}" for number, hint in enumerate(hints[:shown], start=1)]
    return "\n".join(lines)
