"""A real `dask scheduler` and two `dask worker` processes, all on loopback."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from benchmarks.dask_cluster import dask_cluster
from tests.damage import answers_of, script
from tests.downloads import write_folder
from tests.support import METRICS, ROOT, UNWRITTEN, exported, grader_here, small_course, succeed
from tests.test_faults import state_of

PAGE = (ROOT / "docs/cluster.md").read_text()
DASK_COMMANDS = re.findall(r"(?m)^dask .*", PAGE)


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
        while run.poll() is None and len(list(remote.glob("private/cache/metrics/accuracy/*/*"))) < 4:
            time.sleep(0.02)
        # The workers have what they need, and must not look here for it.
        shutil.rmtree(course)
        for process in [*(victim := psutil.Process(workers[0].pid)).children(), victim]:
            with suppress(psutil.Error):
                process.kill()
        assert not (remote / "results").exists()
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


def test_every_example_keeps_its_http_server_on_loopback():
    assert len(DASK_COMMANDS) == 4
    assert all("--dashboard-address 127.0.0.1:0" in command for command in DASK_COMMANDS)
    slurm = PAGE.partition("SLURMCluster(")[2]
    assert '"dashboard_address": "127.0.0.1:0"' in slurm
    assert '"--dashboard-address", "127.0.0.1:0"' in slurm


@pytest.mark.parametrize("protocol", ["tcp", "tls"])
def test_the_pages_commands_listen_on_loopback_only(tmp_path, protocol):
    if protocol == "tls":
        if not shutil.which("openssl"):
            pytest.skip("there is no openssl on the PATH")
        subprocess.run(shlex.split(re.search(r"(?m)^openssl .*", PAGE)[0]), cwd=tmp_path, check=True)
        (tmp_path / "tls.yaml").write_text(
            re.search(r"(?s)```yaml(.*?)```", PAGE)[1].replace("/path/to", str(tmp_path))
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scheduler, worker = (
        re.sub("SCHEDULER|WORKER", "127.0.0.1", command).replace(":8786", f":{port}")
        for command in DASK_COMMANDS
        if ("tls" in command) == (protocol == "tls")
    )
    environment = os.environ | {"DASK_CONFIG": str(tmp_path), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    with ExitStack() as stack:
        started = []
        for command in (f"{scheduler} --port {port}", worker):
            # A page that has gone wrong must fail the test before it opens a port.
            assert "--host 127.0.0.1 " in command and "--dashboard-address 127.0.0.1:0" in command
            log = stack.enter_context((tmp_path / "log").open("ab"))
            arguments = [sys.executable, "-m", *shlex.split(command)]
            started.append(psutil.Popen(arguments, cwd=tmp_path, env=environment, stdout=log, stderr=log))
            stack.callback(kill_with_children, started[-1])
        deadline = time.monotonic() + 120
        while "Registered to" not in (text := (tmp_path / "log").read_text()):
            assert time.monotonic() < deadline and all(each.poll() is None for each in started), text
            time.sleep(0.1)
        processes = [each for parent in started for each in (parent, *parent.children(recursive=True))]
        sockets = [each for process in processes for each in process.net_connections()]
        # The scheduler and the worker have a port each for Dask and for HTTP, and the nanny has one.
        assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"] * 5


def kill_with_children(process):
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.kill()
    process.wait()
