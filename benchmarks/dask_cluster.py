"""A Dask cluster on loopback, started by the commands that the manual gives."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from distributed import Client

from benchmarks.measuring import ROOT

_SECONDS_TO_START = 120


@contextmanager
def dask_cluster(folder: Path, workers: int) -> Iterator[tuple[str, list["subprocess.Popen[bytes]"]]]:
    """Gives the scheduler's address, and the workers. Each has one thread, and its own folder."""
    folder.mkdir(parents=True)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with ExitStack() as stack:

        def start(*arguments: str) -> "subprocess.Popen[bytes]":
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host=127.0.0.1",
                "--no-dashboard",
                "--dashboard-address=127.0.0.1:0",
            ]
            log = stack.enter_context((folder / "log").open("ab"))
            process = stack.enter_context(
                subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
            )
            stack.callback(_stop, process.pid)
            return process

        start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        address = _address_in(folder / "scheduler.json")
        started = [start("worker", address, "--nthreads=1", f"--local-directory={number}") for number in range(workers)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, _SECONDS_TO_START)
        yield address, started


def _address_in(file: Path) -> str:
    for _ in range(10 * _SECONDS_TO_START):
        with suppress(OSError, ValueError):
            return str(json.loads(file.read_text())["address"])
        time.sleep(0.1)
    raise TimeoutError("The scheduler did not start.")


def _stop(pid: int) -> None:
    with suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
