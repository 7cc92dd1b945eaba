"""Grades answers that were written from the contracts alone, and prints each verdict beside the writer's label."""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from grader.batch.jobs import Job
from grader.batch.pool import Pool, usable_cores
from grader.batch.references import run_references
from grader.checking.examining import examine, run_rounds
from grader.checking.recorded import read_recorded
from grader.checking.verdict import Verdict
from grader.course import Assignment, Course
from grader.reading.program import Program
from grader.reading.source import Source
from grader.reading.work import Work
from grader.running.confinement import plan_sandbox

_HEADER = re.compile(r"^# --- (\w+) \| (right|wrong) \| (.*)\n", re.M)


@dataclass(frozen=True)
class Labelled:
    place: str
    exercise: str
    is_right: bool
    note: str
    code: str


def read_answers(path: Path) -> list[Labelled]:
    parts = _HEADER.split(path.read_text(encoding="utf-8"))[1:]
    groups = [parts[start : start + 4] for start in range(0, len(parts), 4)]
    return [
        Labelled(f"{path.stem}{number}", exercise, label == "right", note, code)
        for number, (exercise, label, note, code) in enumerate(groups, start=1)
    ]


def _verdicts(pool: Pool, assignment: Assignment, answers: list[Labelled], secret: str) -> list[Verdict]:
    references = run_references(pool, assignment, secret) if answers else {}
    recording = read_recorded(assignment)

    def judge(program: Program) -> Verdict:
        recorded = recording[program.name].with_outputs(references[program.name].outputs)
        return pool.submit(Job(assignment.name, program, secret, recorded)).result().verdict

    def best(answer: Labelled) -> Verdict:
        rounds = examine(Work.of(Source.from_text("answer.py", answer.code), assignment), [answer.exercise], None)
        return run_rounds(rounds, assignment, lambda sitting: list(map(judge, sitting)))[answer.exercise][1]

    with ThreadPoolExecutor(pool.cores) as threads:
        return list(threads.map(best, answers))


def main(files: list[Path], secret: str) -> int:
    answers = [answer for path in files for answer in read_answers(path)]
    course, missed = Course.bundled(), 0
    with Pool(course.assignments([]), usable_cores(), plan_sandbox([course.root])) as pool:
        for assignment in course.assignments([]):
            own = [answer for answer in answers if answer.exercise in assignment.exercises]
            for answer, verdict in zip(own, _verdicts(pool, assignment, own, secret), strict=True):
                agrees = verdict.score is not None and (verdict.outcome == "passed") == answer.is_right
                missed += not agrees
                if not (agrees and answer.is_right):
                    print(f"{'ok  ' if agrees else 'MISS'} {answer.place} {answer.exercise}: {answer.note}")
                    for finding in verdict.findings:
                        print(f"       {finding.cause}: {finding.why or finding.message}")
    print(f"{len(answers) - missed} of {len(answers)} verdicts agree with the labels")
    return 1 if missed else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--secret", default="unseen")
    raise SystemExit(main(**vars(parser.parse_args())))
