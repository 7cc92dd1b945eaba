"""Wall-clock time and peak memory of commands."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
# Reading a process's PSS walks its page tables, which takes time from the tool that is being measured.
_SECONDS_BETWEEN_SAMPLES = 1


@dataclass
class Usage:
    seconds: float = 0
    peak_pss: int = 0  # bytes, of all processes together


def timed(command: Sequence[str | Path], folder: Path) -> float:
    """Seconds of wall-clock time, with this environment's programs and this checkout's code first on the paths."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - start


@contextmanager
def measured() -> Iterator[Usage]:
    """The block's time, and the peak of the summed PSS of all processes below this one, in whatever session."""
    usage, finished = Usage(), threading.Event()

    def sample() -> None:
        while not finished.wait(_SECONDS_BETWEEN_SAMPLES):
            usage.peak_pss = max(usage.peak_pss, sum(map(_pss, psutil.Process().children(recursive=True))))

    sampler = threading.Thread(target=sample)
    sampler.start()
    start = time.perf_counter()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - start
        finished.set()
        sampler.join()


def _pss(process: psutil.Process) -> int:
    """Where the system does not give the PSS, the RSS stands in, which is never less."""
    with suppress(psutil.NoSuchProcess):
        with suppress(psutil.AccessDenied, AttributeError):
            return int(process.memory_full_info().pss)
        return int(process.memory_info().rss)
    return 0
