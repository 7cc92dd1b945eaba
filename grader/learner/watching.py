"""The watch loop: on each save, recheck what changed, then show the progress and one problem."""

import queue
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.text import Text

from grader.checking.verdict import DONE
from grader.course import Assignment
from grader.learner.checker import Checker
from grader.learner.progress import Progress, States, hints_text, next_problem, states_of
from grader.learner.workspace import both_edited_note, own_work, working_file
from grader.reading.handed_in import is_data
from grader.reading.source import Unreadable
from grader.reading.work import Work
from grader.reporting.terminal import STYLES
from grader.reporting.text import WIDTH, finding_text, printable, progress_line, state_line
from grader.results.result import ExerciseResult

# Asking for a few files' times is cheap, and works where change notifications do not, as on a mounted drive.
_POLL_SECONDS = 0.015
_SETTLE_SECONDS = 0.005


class Watcher:
    def __init__(self, assignments: list[Assignment], current: Assignment, checker: Checker, screen: Console) -> None:
        self._assignments, self._current, self._checker, self._screen = assignments, current, checker, screen
        self._stamps = {assignment: _stamp(assignment) for assignment in assignments}
        self._focus: str | None = None
        self._typed: queue.Queue[str] = queue.Queue()

    def run(self) -> None:
        threading.Thread(target=self._read_typing, daemon=True).start()
        self._refresh()
        while True:
            try:
                typed = self._typed.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                typed = ""
            if typed == "q":
                return
            if typed == "h" and self._focus:
                self._screen.print(hints_text(self._current, self._focus) + "\n", style="cyan", soft_wrap=False)
            if typed == "n":
                self._current, self._focus = self._following(), None
            if self._take_save() or typed == "n":
                self._refresh()

    def _read_typing(self) -> None:
        for line in sys.stdin:
            self._typed.put(line.strip().lower()[:1])

    def _take_save(self) -> bool:
        for assignment, old in self._stamps.items():
            if _stamp(assignment) != old:
                # Many editors empty the file before they write it.
                time.sleep(_SETTLE_SECONDS)
                self._focus = self._focus if assignment == self._current else None
                self._stamps[assignment], self._current = _stamp(assignment), assignment
                return True
        return False

    def _following(self) -> Assignment:
        position = self._assignments.index(self._current) + 1
        rotated = self._assignments[position:] + self._assignments[:position]
        return next((each for each in rotated if next_problem(states_of(each))), rotated[0])

    def _refresh(self) -> None:
        try:
            path, both_edited = working_file(self._current)
            work = own_work(path, self._current)
        except (Unreadable, OSError) as error:
            # An editor may be half-way through saving. The rest of the save brings us back.
            return self._show({}, printable(str(error)), None, False)
        states = Progress(self._current).states(work)
        changed = [name for name, state in states.items() if state is None]
        # The exercise that is being worked on is checked first, and keeps the screen until it is done.
        changed.sort(key=lambda name: name != self._focus)
        self._focus = changed[0] if changed else self._focus
        for name in changed:
            states[name] = self._result(work, name, states, path, both_edited).outcome
            if _stamp(self._current) != self._stamps[self._current]:
                return None
        if self._focus is None or states[self._focus] in DONE:
            self._focus = next_problem(states)
        if self._focus is None:
            return self._show(states, "Every check passes. Type n for the next assignment.", path, both_edited)
        result = self._result(work, self._focus, states, path, both_edited)
        problem = finding_text(result, path.name, min(self._screen.width, WIDTH))
        return self._show(states, problem, path, both_edited)

    def _result(self, work: Work, name: str, states: States, path: Path, both_edited: bool) -> ExerciseResult:
        announce = partial(self._show, states, f"Checking {name} ...", path, both_edited)
        due = [each for each, state in states.items() if state is None]
        return self._checker.check(self._current, work, name, pictures=False, due=due, on_run=announce)

    def _show(self, states: States, message: str, path: Path | None, both_edited: bool) -> None:
        page = Text(f"{self._current.settings.title}\n", "bold") + Text(f"{progress_line(states)}\n\n")
        for name, state in states.items():
            page.append(f"  {state_line(name, state)}\n", STYLES.get(state, "red"))
        page.append(f"\n{message}\n\n")
        if path and both_edited:
            page.append(f"{both_edited_note(path)}\n", "yellow")
        where = (path or self._current.folder).relative_to(self._current.course.root)
        page.append(f"Edit and save {where}\nType h (hint), n (next assignment) or q (quit), then Enter.\n", "dim")
        self._screen.clear()
        self._screen.print(page)


def _stamp(assignment: Assignment) -> list[tuple[int, int]]:
    stamps = []
    beside = (path for path in assignment.folder.glob("*") if path.suffix == ".py" or is_data(path.name))
    for path in sorted({*assignment.stubs, *beside}):
        with suppress(OSError):
            status = path.stat()
            stamps.append((status.st_mtime_ns, status.st_size))
    return stamps
