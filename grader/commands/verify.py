from argparse import Namespace

from rich import box
from rich.console import Console
from rich.table import Table

from grader.author.verifying import Margin, Verification, verify
from grader.batch.references import authors_pool
from grader.course import Course
from grader.errors import GraderFault, UsageError
from grader.packages import require_packages
from grader.reporting.terminal import console, progress_bar
from grader.reporting.text import points


def run(options: Namespace) -> int:
    assignments = Course.open(options.course).assignments(options.assignments)
    require_packages(assignments[0].course)
    if unknown := set(options.exercise).difference(*(assignment.exercises for assignment in assignments)):
        raise UsageError(f"There is no exercise named {min(unknown)} in these assignments.")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    screen, sound = console(), True
    with authors_pool(assignments, options.jobs, confined=True) as pool:
        for assignment in assignments:
            if not (names := [name for name in assignment.exercises if name in (options.exercise or [name])]):
                continue
            with progress_bar() as progress:
                task = progress.add_task(f"Verifying {assignment.name}", total=None)

                def tick(total: int) -> None:
                    progress.update(task, total=total, advance=1)  # noqa: B023 - called within this turn of the loop

                try:
                    found = verify(pool, assignment, names, seeds, not options.no_mutants, tick)
                except GraderFault as fault:
                    found = Verification(problems={f"GRADER FAULT: {fault}": []})
            _show(screen, assignment.name, found, len(seeds))
            sound &= not found.problems
    return 0 if sound else 1


def _show(screen: Console, name: str, found: Verification, seeds: int) -> None:
    runs = ", ".join(f"{count} {role}{'s' * (count != 1)}" for role, count in sorted(found.runs.items()))
    sign, style = ("✗", "bold red") if found.problems else ("✓", "bold green")
    screen.print(f"{sign} {name}" + (f": {runs} run, on {seeds} seed{'s' * (seeds != 1)}" if runs else ""), style=style)
    for problem, where in found.problems.items():
        screen.print(f"  ✗ {problem}" + (f" [seed {', '.join(map(str, sorted(where)))}]" if where else ""))
    if found.broken_cell:
        screen.print(f"  ! The worksheet does not run from top to bottom here. {found.broken_cell}")
    if scores := found.public_scores:
        earned = f"{points(sum(scores.values()))} of {points(found.max_score)} points"
        names = ", ".join(name for name in sorted(scores) if scores[name])
        screen.print(
            f"  tensorgrade's own solutions, which anyone can read, earn {earned} here{f': {names}' * bool(names)}."
        )
    if found.margins:
        screen.print(_margin_table(found.margins), soft_wrap=False)
    if found.survivors:
        screen.print(f"  {len(found.survivors)} of {found.runs['mutant']} mutants pass the hidden checks:")
        for label in sorted(found.survivors):
            screen.print(f"    {label}")


def _margin_table(margins: dict[str, Margin]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, caption="Margins are in points above the threshold.", caption_justify="left")
    table.add_column("Hidden check", no_wrap=True)
    for heading in ("Threshold", "Worst right", "Most tries", "Best mistake"):
        table.add_column(heading, justify="right")
    for name, margin in sorted(margins.items()):
        right = f"{min(margin.right) * 100:+.1f}" if margin.right else "-"
        mistaken = f"{max(margin.mistaken) * 100:+.1f}" if margin.mistaken else "-"
        thresholds = f"{min(margin.thresholds) * 100:.1f}-{max(margin.thresholds):.1%}"
        table.add_row(name, thresholds, right, str(margin.most_tries), mistaken)
    return table
