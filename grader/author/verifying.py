"""`grader verify`: tests the checks themselves, with answers whose right verdict is known."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import numpy as np

from grader.author.answers import Answer, read_alternatives, read_mistakes
from grader.author.building import stale_files
from grader.author.mutants import mutants_of
from grader.author.originals import outdated_mistakes, public_solutions
from grader.batch.jobs import Done, Job
from grader.batch.pool import Pool
from grader.checking.recorded import RecordedExercise, read_recorded
from grader.checking.verdict import Verdict
from grader.course import Assignment
from grader.reading.readings import Reader
from grader.reading.solution import read_solution
from grader.reading.source import Source, read_source
from grader.reading.work import Work
from grader.running.values import unpack

Role = Literal["stub", "right answer", "mistake", "copied output", "mutant", "public solution"]
_CANNOT_BE_CALLED = re.compile(r"^Calling `(\w+)\(.* raised TypeError: \1\(\) (takes|missing|got an)")
_OUTDATED = "this is a mistake in the original exercise, which you have changed. Rewrite it for yours, or delete it."


@dataclass
class Margin:
    """How one threshold fared. A margin is the score less the threshold."""

    thresholds: list[float] = field(default_factory=list)
    right: list[float] = field(default_factory=list)
    mistaken: list[float] = field(default_factory=list)
    most_tries: int = 0


@dataclass
class Verification:
    runs: Counter[Role] = field(default_factory=Counter)
    problems: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # with the seeds that showed each
    margins: dict[str, Margin] = field(default_factory=lambda: defaultdict(Margin))
    survivors: list[str] = field(default_factory=list)
    # For the exercises that tensorgrade's own course has too: what its solution, which anyone can read, earns here.
    public_scores: dict[str, float] = field(default_factory=dict)
    max_score: float = 0
    broken_cell: str | None = None  # the first error in a run of a whole worksheet


def verify(
    pool: Pool, assignment: Assignment, names: list[str], seeds: range, mutate: bool, tick: Callable[[int], None]
) -> Verification:
    """Each seed stands for another secret: other hidden inputs and other starting weights."""
    found = Verification()
    for path in stale_files(assignment):
        found.problems[f"{path} is out of date. Run `grader build {assignment.name}`."] = []
    if found.problems:
        return found
    recording, solution = read_recorded(assignment), (sheet := read_solution(assignment)).programs
    if sheet.is_worksheet:
        fault = pool.submit(Job(assignment.name, sheet.whole(), "", public=False, hidden=False)).result().fault
        found.broken_cell = fault and fault.partition("is broken. ")[2]
    jobs = (((seed, name), Job(assignment.name, solution[name], _secret(seed))) for seed in seeds for name in names)
    recorded: dict[tuple[int, str], RecordedExercise] = {}
    for (seed, name), done in pool.run(jobs):
        found.max_score += done.verdict.max_score * (seed == seeds[0])
        if done.fault:
            found.problems[done.fault].append(seed)
        else:
            recorded[seed, name] = recording[name].with_outputs(done.outputs)
    trials = [
        (role, answer, seed)
        for role, answer in _answers(assignment, recording, mutate)
        for seed in (seeds if role in ("right answer", "mistake") else seeds[:1])
        if (seed, answer.program.name) in recorded
    ]

    def job(role: Role, answer: Answer, seed: int) -> Job:
        kept = recorded[seed, answer.program.name]
        hidden_only = role in ("mutant", "copied output")
        if role == "mutant":
            # A mutant may well be the stub's own bug, and must meet the checks all the same.
            kept = msgspec.structs.replace(kept, stub="pass")
        return Job(assignment.name, answer.program, _secret(seed), kept, public=not hidden_only, reveal=True)

    for (role, answer, seed), done in pool.run((trial, job(*trial)) for trial in trials):
        if role == "public solution":
            found.public_scores[answer.program.name] = done.verdict.score or 0
            for label in outdated_mistakes(assignment, done.verdict):
                found.problems[f"{label}: {_OUTDATED}"] = []
            continue
        found.runs[role] += 1
        if problem := _problem(role, answer, done):
            found.problems[f"{answer.label}: {problem}"].append(seed)
        if role == "mutant" and done.verdict.outcome == "passed":
            found.survivors.append(answer.label)
        _note_margins(found, role, done.verdict)
        tick(len(trials))
    return found


def _secret(seed: int) -> str:
    return f"verify {seed}"


def _answers(
    assignment: Assignment, recording: dict[str, RecordedExercise], mutate: bool
) -> Iterator[tuple[Role, Answer]]:
    for path in assignment.stubs:
        for name, program in Work.of(read_source(path), assignment).programs.items():
            yield "stub", Answer(f"{path.name} ({name})", program)
    yield from (("right answer", answer) for answer in read_alternatives(assignment))
    yield from (("mistake", answer) for answer in read_mistakes(assignment))
    yield from (("public solution", answer) for answer in public_solutions(assignment))
    solution = read_solution(assignment)
    for name, program in solution.programs.items():
        if assignment.exercises[name].written_points:
            continue
        yield "right answer", Answer(f"the solution of {name}", program)
        if program.kind == "function":
            yield from (("copied output", answer) for answer in _copiers(name, recording[name]))
        # What a worksheet hands out is not the learner's to get wrong.
        own = program.shown.statements if program.kind == "variable" else filter(None, [program.definition])
        if mutate:
            mutants = mutants_of(program, own if solution.is_worksheet else program.statements, solution.source)
            yield from (("mutant", answer) for answer in mutants)


def _copiers(name: str, recorded: RecordedExercise) -> Iterator[Answer]:
    """For each output that a public check expects, an answer that always returns it."""
    outputs = [unpack(packed, str) for key, packed in recorded.outputs.items() if key.startswith(f"{name} ")]
    for literal in dict.fromkeys(repr(_plain(output)) for output in outputs):
        if len(literal) < 200_000:
            text = f"from math import inf, nan\ndef {name}(*arguments, **keywords):\n    return {literal}"
            program = Reader(Source.from_text("copier.py", text)).wide(name)
            yield Answer(f"{name}, always returning {literal[:40]}", program)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    return np.asarray(value).tolist()


def _problem(role: Role, answer: Answer, done: Done) -> str | None:
    verdict = done.verdict
    finding = verdict.findings[0] if verdict.findings else None
    said = f"{verdict.outcome}" + (f" ({finding.cause}): {finding.message}" if finding else "")
    if done.fault:
        return done.fault
    if role == "stub" and verdict.outcome != "not_started":
        return f"the stub should be not_started, but is {said}"
    if role == "stub" and verdict.checks and all(check.status == "passed" for check in verdict.checks):
        return "the stub's bug passes every public check"
    if role == "right answer" and verdict.outcome not in ("passed", "needs_marking"):
        return f"a right answer is {said}"
    if role == "copied output" and verdict.score:
        return f"a copied public output earns {verdict.score:g} points"
    if role != "mistake" or answer.mistake is None:
        return None
    if answer.mistake.why and finding and _CANNOT_BE_CALLED.search(finding.seen):
        return f"the mistake does not fit the exercise any more. {finding.seen}"
    if finding is None or verdict.outcome == "not_started" or finding.cause != answer.mistake.cause:
        return f"the mistake should fail as {answer.mistake.cause}, but is {said}"
    # A variable's public checks may look at its form alone.
    for hidden, kind in ((True, "hidden"), (False, "public"))[: 1 if answer.program.kind == "variable" else 2]:
        if verdict.checks and all(check.status == "passed" for check in verdict.checks if check.hidden == hidden):
            return f"the mistake passes every {kind} check"
    return None


def _note_margins(found: Verification, role: Role, verdict: Verdict) -> None:
    for check in verdict.checks:
        if check.hidden and check.score and role in ("right answer", "mistake"):
            margin = found.margins[check.name.removeprefix("test_")]
            margin.thresholds.append(check.score.threshold)
            gap = check.score.value - check.score.threshold
            if role == "right answer":
                margin.right.append(gap)
                margin.most_tries = max(margin.most_tries, check.score.tries)
            elif check.status == "failed":
                margin.mistaken.append(gap)
