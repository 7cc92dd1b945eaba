"""One worker for each core, all sharing one fork server."""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker

import psutil

from grader.batch.jobs import Done, Job, Runner
from grader.course import Assignment
from grader.running.child.libraries import EVERYTHING
from grader.running.confinement import Sandbox
from grader.running.launchers import CAN_FORK, Controls, ForkServer

_SECONDS_TO_STOP = 3
_TRIES = 3


def usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, controls: Controls | None, settings: tuple[list[Assignment], Sandbox | None, bool]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs, controls, *settings))
        with _safe_start():
            self.process.start()
        # The server must see the end of the socket when the worker dies, so we keep no copy.
        theirs.close()
        for control in controls or ():
            control.close()


class Pool(Runner):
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
        self._workers: set[_Worker] = set()
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        # A thread for each worker feeds it, while the caller writes reports.
        self._threads = ThreadPoolExecutor(workers)
        self._changing = threading.Lock()
        self._is_closed = False
        try:
            for index in range(workers):
                self._workers.add(
                    worker := _Worker(self._server.controls[index] if self._server else None, self._settings)
                )
                self._idle.put(worker)
        except BaseException:
            self.close(abort=True)
            raise

    @property
    def cores(self) -> int:
        return len(self._workers)

    def submit(self, job: Job) -> Future[Done]:
        return self._threads.submit(self._do, job)

    def close(self, abort: bool = False) -> None:
        with self._changing:
            self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            if abort:
                worker.process.terminate()
            else:
                with suppress(OSError):
                    worker.pipe.send(None)
        for worker in self._workers:
            worker.process.join(_SECONDS_TO_STOP)
            worker.process.kill()
            worker.process.join()
        if self._server:
            self._server.close()
        self._threads.shutdown()

    def _do(self, job: Job) -> Done:
        worker = self._idle.get()
        try:
            for _ in range(_TRIES):
                with suppress(EOFError, OSError):
                    worker.pipe.send(job)
                    done: Done = worker.pipe.recv()
                    return done
                worker = self._replace(worker)
        finally:
            self._idle.put(worker)
        return Done.failed(job, f"A worker died {_TRIES} times on this.")

    def _replace(self, dead: _Worker) -> _Worker:
        with self._changing:
            if self._is_closed:
                return dead
            dead.process.kill()
            self._workers = self._workers - {dead} | {worker := _Worker(None, self._settings)}
        return worker


def _work(*arguments: object) -> None:
    """Imported here, so that the calling process need not load pytest and the checks' vocabulary."""
    from grader.batch.worker import work

    work(*arguments)  # type: ignore[arg-type]


@contextmanager
def _safe_start() -> Iterator[None]:
    """What a new process inherits from here keeps it safe until it runs our own code."""
    with ExitStack() as stack:
        # Python would look for its own modules in the working folder first, and submissions may lie there.
        if "PYTHONSAFEPATH" not in os.environ:
            os.environ["PYTHONSAFEPATH"] = "1"
            stack.callback(os.environ.pop, "PYTHONSAFEPATH")
        if CAN_FORK:
            # Ctrl-C waits. Starting the tracker would let it through again, so that comes first.
            resource_tracker.ensure_running()
            usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, usual)
        yield
