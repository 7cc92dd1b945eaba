"""Measures how often a small circles model passes on one try, and so how often it would fail them all."""

import argparse

from scipy.stats import beta

from assignments.essentials import test_essentials as checks
from grader.batch.jobs import Job
from grader.batch.references import authors_pool
from grader.checking.recorded import read_recorded
from grader.course import Course
from grader.reading.readings import Reader
from grader.reading.solution import read_solution
from grader.reading.source import Source

EXERCISE = "build_circles_model"
MODELS = [
    ([4, 4], "relu", "Adam(0.01)"),
    ([4, 4], "tanh", "Adam(0.01)"),
    ([4], "relu", "Adam(0.01)"),
    ([3], "tanh", "Adam(0.01)"),
    ([4, 4], "relu", "Adam(0.005)"),
    ([4, 4], "relu", "Adam()"),
]
_ANSWER = """import keras
def build_circles_model():
    hidden = [keras.layers.Dense(units, {1!r}) for units in {0}]
    model = keras.Sequential([keras.Input((2,)), *hidden, keras.layers.Dense(1, "sigmoid")])
    model.compile(keras.optimizers.{2}, "binary_crossentropy")
    return model
"""


def main(secrets: int, jobs: int | None) -> None:
    assignment = Course.bundled().assignment("essentials")
    solution, recorded = read_solution(assignment).programs[EXERCISE], read_recorded(assignment)[EXERCISE]
    print("| Hidden units | Activation | Optimiser | Passes in tries | Fails every try | At most (95%) |")
    with authors_pool([assignment], jobs) as pool:
        runs = pool.run((f"circles {n}", Job(assignment.name, solution, f"circles {n}")) for n in range(secrets))
        references = {secret: recorded.with_outputs(done.outputs) for secret, done in runs}
        for model in MODELS:
            program = Reader(Source.from_text("answer.py", _ANSWER.format(*model))).narrow(EXERCISE)
            graded = pool.run((key, Job(assignment.name, program, key, each)) for key, each in references.items())
            verdicts = [done.verdict for _, done in graded]
            # Tries stop at the first pass and are independent, so passes over tries estimates the chance of one.
            passes = sum(verdict.outcome == "passed" for verdict in verdicts)
            tries = sum(max(check.score.tries for check in each.checks if check.score) for each in verdicts)
            chances = passes / tries, beta.ppf(0.05, passes, tries - passes + 1) if passes else 0
            risks = " | ".join(f"{(1 - chance) ** max(checks.CIRCLES_TRIES.values()):.0e}" for chance in chances)
            print(f"| {' | '.join(map(str, model))} | {passes} in {tries} | {risks} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secrets", type=int, default=20)
    parser.add_argument("--jobs", type=int)
    main(**vars(parser.parse_args()))
