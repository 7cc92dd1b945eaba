"""One worker for each core, all sharing one fork server."""

import multiprocessing
import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Self, TypeVar

import psutil

from grader.batch.jobs import Done, Job
from grader.batch.worker import work
from grader.checking.verdict import Verdict
from grader.course import Assignment
from grader.running.child.libraries import EVERYTHING
from grader.running.confinement import Sandbox
from grader.running.launchers import CAN_FORK, ForkServer

Key = TypeVar("Key")
_SECONDS_TO_STOP = 3


def usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


class Pool:
    def __init__(
        self,
        assignments: list[Assignment],
        workers: int,
        sandbox: Sandbox | None,
        *,
        own_code: bool = False,
        packages: set[str] = EVERYTHING,
    ) -> None:
        """`packages` are loaded at once and shared. Any other is loaded by each worker that comes to need it."""
        self._settings = assignments, sandbox, own_code
        self._server = ForkServer(packages, workers) if CAN_FORK else None
        self._workers: dict[Connection, BaseProcess] = {}
        for index in range(workers):
            self._start_worker(self._server.controls[index] if self._server else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(abort=error is not None)

    def close(self, abort: bool = False) -> None:
        for pipe, process in self._workers.items():
            pipe.close()
            if abort:
                process.terminate()
        for process in self._workers.values():
            process.join(_SECONDS_TO_STOP)
            process.kill()
        if self._server:
            self._server.close()

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Done]]:
        """Yields results as they finish. Jobs are drawn only as workers come free."""
        pending = iter(jobs)
        running: dict[Connection, tuple[Key, Job, bool]] = {}
        finished: list[tuple[Key, Done]] = []

        def give(pipe: Connection, key: Key, job: Job, is_retry: bool) -> None:
            running[pipe] = key, job, is_retry
            with suppress(ConnectionError):  # A dead worker shows when we read from it.
                pipe.send(job)

        while True:
            for pipe, (key, job) in zip([pipe for pipe in self._workers if pipe not in running], pending, strict=False):
                give(pipe, key, job, is_retry=False)
            yield from finished
            finished.clear()
            if not running:
                return
            for pipe in [pipe for ready in [wait(running)] for pipe in running if pipe in ready]:
                key, job, is_retry = running.pop(pipe)
                try:
                    finished.append((key, pipe.recv()))
                except (EOFError, ConnectionError):
                    self._workers.pop(pipe).kill()
                    replacement = self._start_worker(None)
                    if is_retry:
                        finished.append((key, Done(Verdict.fault(job.program.name, 0, "A worker died twice on this."))))
                    else:
                        give(replacement, key, job, is_retry=True)

    def _start_worker(self, control: socket.socket | None) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=work, args=(theirs, control, *self._settings))
        process.start()
        # The server must see the end of the socket when the worker dies, so we keep no copy.
        theirs.close()
        if control:
            control.close()
        self._workers[ours] = process
        return ours
