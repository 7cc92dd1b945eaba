"""Runs jobs on a Dask cluster. Each of its workers is sent the course, and starts a confined pool of its own."""

import multiprocessing
import pickle
import sys
import tempfile
import time
import uuid
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from grader.batch.bundle import course_files
from grader.batch.jobs import Done, Job, Runner
from grader.batch.keys import software_digest
from grader.batch.pool import Pool
from grader.course import Assignment, Course
from grader.errors import GraderFault, UsageError
from grader.packages import installed_version, package_versions, pip_command
from grader.running.confinement import plan_sandbox

try:
    import distributed
except ImportError as error:
    raise UsageError('--scheduler needs Dask. Install tensorgrade with its extra: pip install ".[dask]"') from error

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 5


class _Grading(distributed.WorkerPlugin):  # type: ignore[misc]
    """Dask sets it up on every worker, on those that join later too."""

    def __init__(self, assignment: Assignment, confined: bool) -> None:
        files = course_files(assignment, with_answers=False)
        self._settings = assignment.name, files, software_digest(), package_versions(assignment.course), confined

    def setup(self, worker: Any) -> None:
        self._stack, self.refusal = ExitStack(), ""
        try:
            self.pool = self._start(worker)
        except (UsageError, GraderFault, OSError) as error:
            self.refusal = f"The worker {worker.address} cannot grade. {error}"

    def teardown(self, worker: Any) -> None:
        self._stack.close()

    def _start(self, worker: Any) -> Pool:
        assignment, files, software, packages, confined = self._settings
        if software != software_digest():
            raise UsageError("It has another version of tensorgrade, of Python or of a library than this machine.")
        if others := [f"{name}=={version}" for name, version in packages.items() if installed_version(name) != version]:
            raise UsageError(f"It lacks this machine's version of a course's package. Run there: {pip_command(others)}")
        root = Path(self._stack.enter_context(tempfile.TemporaryDirectory(dir=worker.local_directory))).resolve()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        sandbox = plan_sandbox([root, Path.home()]) if confined else None
        # Under a nanny the worker is a daemon, and multiprocessing would not let it have children.
        multiprocessing.current_process().daemon = False
        pool = Pool([Course(root).assignment(assignment)], worker.state.nthreads, sandbox)
        self._stack.callback(pool.close, abort=True)
        return pool


class _Tidying(distributed.SchedulerPlugin):  # type: ignore[misc]
    """Takes the course off the workers when the run has gone, even if it was killed."""

    def __init__(self, client: str, plugin: str) -> None:
        self._client, self._plugin = client, plugin

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name=self._plugin)
            scheduler.remove_plugin(self._plugin)


def _run_job(plugin: str, job: bytes) -> bytes:
    """Bytes both ways, so that the scheduler need not parse anybody's code."""
    grading = distributed.get_worker().plugins[plugin]
    if grading.refusal:
        raise UsageError(grading.refusal)
    return pickle.dumps(grading.pool.submit(pickle.loads(job)).result())


class Cluster(Runner):
    def __init__(self, address: str, assignment: Assignment, *, confined: bool) -> None:
        grading = _Grading(assignment, confined)
        try:
            self._client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        self._name, self._threads, self._counted = f"tensorgrade-{uuid.uuid4().hex}", 0, float("-inf")
        self._futures: set[Any] = set()
        try:
            self._client.register_plugin(_Tidying(self._client.id, self._name), self._name)
            self._client.register_plugin(grading, self._name)
        except Exception as error:
            self._client.close()
            raise UsageError(f"The cluster cannot load tensorgrade. Is it installed there? {error!r}") from error
        if not self._client.nthreads():
            print("grader: waiting for the cluster's first worker.", file=sys.stderr, flush=True)

    @property
    def cores(self) -> int:
        if time.monotonic() > self._counted + _SECONDS_BETWEEN_COUNTS:
            with suppress(OSError):
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(self._threads, 1)

    def submit(self, job: Job) -> Future[Done]:
        outcome: Future[Done] = Future()

        def finish(remote: Any) -> None:
            try:
                outcome.set_result(pickle.loads(remote.result()))
            except UsageError as refusal:
                outcome.set_exception(refusal)
            except distributed.KilledWorker:
                outcome.set_result(Done.failed(job, "Workers kept dying on this."))
            except BaseException as error:
                outcome.set_exception(GraderFault(f"The cluster failed ({error!r}). Run this again to go on."))
            self._futures.discard(remote)

        try:
            remote = self._client.submit(_run_job, self._name, pickle.dumps(job), pure=False, retries=2)
        except Exception as error:
            raise GraderFault(f"The cluster failed ({error!r}). Run this again to go on.") from error
        self._futures.add(remote)
        remote.add_done_callback(finish)
        return outcome

    def close(self, abort: bool = False) -> None:
        self._client.close()
