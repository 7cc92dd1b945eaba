"""The instructor's view of a batch in the terminal."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from grader.checking.verdict import Outcome
from grader.reporting.text import LABELS, WIDTH, finding_text, one_line, points, printable
from grader.results.result import Result

_ROWS_IN_A_TABLE = 200
STYLES: dict[Outcome | None, str] = {
    None: "yellow",
    "passed": "green",
    "not_started": "dim",
    "needs_marking": "cyan",
    "held": "cyan",
}


def console(*, stderr: bool = False) -> Console:
    """Prints text as it is: square brackets in a name are not markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress_bar() -> Progress:
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal, refresh_per_second=4)


class Summary:
    """One row for each student. It keeps the rows alone, so that a large class needs little memory."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, str, tuple[Outcome, ...], str]] = []
        self._outcomes: set[Outcome] = set()
        self._last: Result | None = None
        self.faults: Counter[str] = Counter()
        self.held: dict[str, list[str]] = {}  # the students, by the reason

    def add(self, result: Result) -> None:
        found = (finding.cause for each in result.exercises for finding in each.findings if each.is_worth_listing)
        causes = dict.fromkeys(found)
        so_far = result.score_so_far
        score = points(so_far) + ("" if so_far is None else f"/{points(result.max_score)}")
        score = "excused" if result.standing and result.standing.is_excused else score
        outcomes = tuple(each.outcome for each in result.exercises)
        self._rows.append((one_line(result.student), score, outcomes, ", ".join(causes)))
        self._outcomes |= {each.outcome for each in result.exercises}
        self.faults.update(each.findings[0].message for each in result.exercises if each.outcome == "grader_fault")
        for each in result.exercises:
            if each.outcome == "held" and result.earned(each) is None:
                self.held.setdefault(f"{each.name}: {each.findings[0].message}", []).append(result.student)
        self._last = result

    def show(self, screen: Console) -> None:
        if self._last is None:
            return
        names = [exercise.name for exercise in self._last.exercises]
        self._rows.sort(key=lambda row: row[0].casefold())
        for start in range(0, len(self._rows), _ROWS_IN_A_TABLE):
            screen.print(self._table(start, len(names)), soft_wrap=False)
        screen.print("  ".join(f"{n}:{name}" for n, name in enumerate(names, 1)), style="dim", soft_wrap=False)
        screen.print("  ".join(" ".join(LABELS[each]) for each in LABELS if each in self._outcomes), style="dim")
        if len(self._rows) == 1:
            for exercise in self._last.exercises:
                if exercise.findings:
                    screen.print("\n" + finding_text(exercise, self._last.file, min(screen.width, WIDTH)))

    def _table(self, start: int, exercises: int) -> Table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("Student", overflow="fold")
        table.add_column("Score", justify="right", no_wrap=True)
        table.add_column(" ".join(str(number % 10) for number in range(1, exercises + 1)), no_wrap=True)
        table.add_column("Causes", overflow="fold")
        for student, score, outcomes, causes in self._rows[start : start + _ROWS_IN_A_TABLE]:
            signs = Text(" ").join(Text(LABELS[each][0], STYLES.get(each, "red")) for each in outcomes)
            table.add_row(Text(student), Text(score), signs, Text(causes))
        return table

    def show_faults(self) -> None:
        for fault, count in self.faults.items():
            text = printable(f"GRADER FAULT ({count} left without a grade): {fault}")
            console(stderr=True).print(text, style="bold red")
