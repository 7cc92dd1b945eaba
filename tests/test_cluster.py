"""A real `dask scheduler` and two `dask worker` processes, all on loopback."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from benchmarks.dask_cluster import dask_cluster
from tests.damage import answers_of, script
from tests.downloads import write_folder
from tests.support import METRICS, UNWRITTEN, exported, grader_here, small_course, succeed
from tests.test_faults import state_of


def test_results_equal_the_local_ones_even_when_a_worker_is_killed(tmp_path):
    course = small_course(tmp_path / "course")
    files = {
        f"s{n}.py": script(answers_of(METRICS, n))
        + b"import time\naccuracy = (lambda f, _: f)(accuracy, time.sleep(0.1))"
        for n in range(20)
    }
    files["prying.py"] = UNWRITTEN.replace(
        "return np.mean(", f"open({str(tmp_path / 'escaped')!r}, 'w')\n    return np.mean("
    )
    options = ["grade", "metrics", write_folder(tmp_path / "class", files), "--no-cache"]
    local, remote = (write_folder(tmp_path / name, {"private/secret": "fixed"}) for name in ("local", "remote"))
    succeed(*options, "--course", course, "--out", local)
    with dask_cluster(tmp_path / "dask", workers=2) as (address, workers):
        run = subprocess.Popen(
            [sys.executable, "-m", "grader", *options, "--course", course, "--out", remote, "--scheduler", address],
            stdout=subprocess.DEVNULL,
        )
        while run.poll() is None and len(list(remote.glob("results/*"))) < 3:
            time.sleep(0.02)
        # The workers have what they need, and must not look here for it.
        shutil.rmtree(course)
        for process in [*(victim := psutil.Process(workers[0].pid)).children(), victim]:
            with suppress(psutil.Error):
                process.kill()
        assert len(list(remote.glob("results/*"))) < len(files)
        assert run.wait(300) == 0
        assert state_of(remote) == state_of(local)
        assert (exported(remote)["prying"]["score"], (tmp_path / "escaped").exists()) == ("6", False)
        deadline = time.monotonic() + 30
        while (copies := list((tmp_path / "dask/1").rglob("test_metrics.py"))) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert copies == []


def test_a_wrong_address_is_a_usage_error(tmp_path):
    run = grader_here("grade", "metrics", METRICS.solution, "--out", tmp_path, "--scheduler", "nonsense://")
    assert run.returncode == 2
    assert "Cannot reach a Dask scheduler" in run.stderr
