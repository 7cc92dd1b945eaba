"""How much of the CPU time for an `essentials` submission is the arithmetic of the learner's training."""

import argparse
import json
import tempfile
from pathlib import Path

import psutil

from benchmarks import nbgrader_course
from benchmarks.cohort import make_cohort
from benchmarks.tools import ours
from grader.course import Course

_TICK_SECONDS = 0.005
# A confined answer can tell us things only by printing, so it prints a sign for each tick that it spends in a graph.
_METER = """
def metered(answer):
    import time
    from tensorflow.python.eager.context import Context
    call, spent = Context.call_function, [{tick} / 2]
    def call_function(*arguments, **keywords):
        start = time.process_time()
        try:
            return call(*arguments, **keywords)
        finally:
            ticks, spent[0] = divmod(spent[0] + time.process_time() - start, {tick})
            print("^" * int(ticks), end="")
    if call.__module__.startswith("tensorflow"):
        Context.call_function = call_function
    return answer
{name} = metered({name})
"""


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100)
    size, assignment = parser.parse_args(arguments).size, Course.bundled().assignment("essentials")
    cohort = make_cohort(assignment, size, seed=1)
    for student in cohort:
        for exercise in ("build_circles_model", "train_fashion_model"):
            student.answers[exercise] += _METER.format(name=exercise, tick=_TICK_SECONDS)
    with tempfile.TemporaryDirectory() as name:
        nbgrader_course.create(Path(name), assignment, cohort)
        before = psutil.cpu_times()
        ours.grade(Path(name), assignment, cohort)
        after = psutil.cpu_times()
        results = [json.loads(path.read_bytes()) for path in Path(name).glob("grades/results/*/*.json")]
    graphs = _TICK_SECONDS * sum(each["output"].count("^") for result in results for each in result["exercises"])
    total = after.user + after.system - before.user - before.system
    print(f"{size} submissions: {total / size:.2f} CPU seconds each, start-up included")
    print(f"Inside TensorFlow's graphs: {graphs / size:.2f} s ({graphs / total:.0%})")
    print(f"Everything else: {(total - graphs) / size:.2f} s")


if __name__ == "__main__":
    main()
