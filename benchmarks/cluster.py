"""Grades one class on this machine's cores, then on a Dask cluster with one worker process for each."""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.cohort import make_cohort
from benchmarks.dask_cluster import dask_cluster
from benchmarks.measuring import timed
from benchmarks.scale import GRADER, write_download
from grader.batch.pool import usable_cores
from grader.course import Course


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100)
    size, assignment = parser.parse_args(arguments).size, Course.bundled().assignment("essentials")
    with tempfile.TemporaryDirectory() as name:
        folder, grade = Path(name), [*GRADER, "grade", assignment.name, "class.zip", "--no-cache"]
        write_download(folder / "class.zip", assignment, make_cohort(assignment, size, seed=4))
        local = timed([*grade, "--out=local"], folder)
        (folder / "remote/private").mkdir(parents=True)
        shutil.copy(folder / "local/private/secret", folder / "remote/private")
        with dask_cluster(folder / "dask", usable_cores()) as (address, _):
            remote = timed([*grade, "--out=remote", f"--scheduler={address}"], folder)
        results = [
            [path.read_bytes() for path in sorted(folder.glob(f"{out}/results/*/*"))] for out in ("local", "remote")
        ]
    equal = sum(one == other for one, other in zip(*results, strict=True))
    print(f"{size} submissions: {local:.1f} s here, {remote:.1f} s on {usable_cores()} Dask workers")
    print(f"The cluster has {local / remote:.0%} of the local throughput, and {equal} of its results are equal.")


if __name__ == "__main__":
    main()
