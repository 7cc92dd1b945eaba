"""Two ways to get a child: forked from a warm server, or spawned where forking is not safe."""

import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import IO, Protocol

import msgspec

from grader.course import Limits
from grader.errors import Disturbed, GraderFault
from grader.running.child import ENVIRONMENT, run_spawned
from grader.running.confinement import Sandbox
from grader.running.messages import Prepare
from grader.running.server import LEFT_OUT_AT_STAGE, Fork, receive_number
from grader.running.staging import Stage

# macOS can fork, but its system libraries do not survive that.
CAN_FORK = sys.platform == "linux" and hasattr(os, "fork")
# All that a child learns of the grader's environment.
_INHERITED = {"HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "XDG_CACHE_HOME"}
_INHERITED |= {"PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE"}
_BOOTSTRAP = """import sys
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from grader.running.server import main
main(sys.argv[2].split(), [int(number) for number in sys.argv[3:]])"""


@dataclass
class Child:
    pid: int
    connection: socket.socket
    output: IO[bytes]
    exit_code: int | None = None


class Launcher(Protocol):
    sandbox: Sandbox | None
    stage: Stage

    def launch(self, prepare: Prepare, limits: Limits) -> Child: ...

    def stop(self, child: Child) -> int:
        """Kills the child if it still runs, and returns its exit code."""

    def release(self, child: Child, reusable: bool) -> None: ...

    def close(self) -> None: ...


# One user's sockets to the server, one for each of its stages.
Controls = tuple[socket.socket, ...]


class ForkServer:
    """A process that imports `packages` once, and then forks children for each of `controls`."""

    def __init__(self, packages: set[str], users: int = 1) -> None:
        pairs = [
            socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(len(LEFT_OUT_AT_STAGE) * users)
        ]
        self.controls = [tuple(ours for ours, _ in pairs[user::users]) for user in range(users)]
        numbers = [theirs.fileno() for _, theirs in pairs]
        package_parent = str(Path(__file__).resolve().parents[2])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP, package_parent, " ".join(sorted(packages)), *map(str, numbers)],
            env={name: os.environ[name] for name in _INHERITED if name in os.environ} | ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=numbers,
            start_new_session=True,
        )
        for _, theirs in pairs:
            theirs.close()

    def close(self) -> None:
        for control in (control for controls in self.controls for control in controls):
            control.close()
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, 9)
        self._process.wait()


class ForkLauncher:
    """Starts a server of its own when it is given no `controls`, or when that server has died."""

    def __init__(self, sandbox: Sandbox | None, controls: Controls | None = None) -> None:
        self.sandbox, self.stage = sandbox, Stage(sandbox)
        self._controls = controls
        self._control: socket.socket | None = None  # that of the running child
        self._own_server: ForkServer | None = None

    def launch(self, prepare: Prepare, limits: Limits) -> Child:
        ours, theirs = socket.socketpair()
        output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed in release
        # The child appends through a description of its own, so that our reading never moves its position.
        with theirs, Path(f"/proc/self/fd/{output.fileno()}").open("ab") as appending:
            request = msgspec.msgpack.encode(Fork(prepare, limits, self._enforced_sandbox()))
            files = [theirs.fileno(), appending.fileno()]
            stage = next(n for n, left_out in enumerate(LEFT_OUT_AT_STAGE) if left_out.isdisjoint(prepare.packages))
            pid = self._fork(request, files, stage) or self._fork(request, files, stage)
        if pid is None:
            raise Disturbed("The fork server could not be started.")
        return Child(pid, ours, output)

    def _enforced_sandbox(self) -> Sandbox | None:
        return self.sandbox.also_reading(self.stage.in_use) if self.sandbox and self.sandbox.is_enforced else None

    def _fork(self, request: bytes, files: list[int], stage: int) -> int | None:
        if self._controls is None:
            self._own_server = ForkServer(set())
            (self._controls,) = self._own_server.controls
        self._control = self._controls[stage]
        try:
            socket.send_fds(self._control, [request], files)
            return receive_number(self._control)
        except (OSError, EOFError):
            self._leave_server()
            return None

    def stop(self, child: Child) -> int:
        if child.exit_code is None:
            child.exit_code = -9
            try:
                assert self._control
                self._control.send(b"stop")
                child.exit_code = receive_number(self._control)
            except (OSError, EOFError) as error:
                self._leave_server()
                raise Disturbed("The fork server died while an exercise was running.") from error
        return child.exit_code

    def release(self, child: Child, reusable: bool) -> None:
        with child.connection, child.output:
            self.stop(child)

    def close(self) -> None:
        self._leave_server()
        self.stage.close()

    def _leave_server(self) -> None:
        for control in self._controls or ():
            control.close()
        if self._own_server:
            self._own_server.close()
        self._controls = self._control = self._own_server = None


class SpawnLauncher:
    """Unconfined. With `reuse`, one child serves exercise after exercise until it crashes or passes a limit."""

    def __init__(self, imitated: Sandbox | None, reuse: bool) -> None:
        self.sandbox, self.stage = imitated, Stage(imitated)
        self._reuse = reuse
        self._running: tuple[Child, BaseProcess] | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="tensorgrade-", ignore_cleanup_errors=True)

    def launch(self, prepare: Prepare, limits: Limits) -> Child:
        if self._running is None:
            ours, theirs = socket.socketpair()
            output = Path(self._folder.name, "output")
            process = multiprocessing.get_context("spawn").Process(
                target=run_spawned, args=(theirs, output), daemon=True
            )
            with theirs:
                process.start()
                assert process.pid
                self._running = Child(process.pid, ours, output.open("a+b", buffering=0)), process
        child = self._running[0]
        child.output.truncate(0)
        return child

    def stop(self, child: Child) -> int:
        if self._running and child.exit_code is None:
            process = self._running[1]
            process.join(0.1)
            process.kill()
            process.join()
            child.exit_code = process.exitcode
        return child.exit_code or 0

    def release(self, child: Child, reusable: bool) -> None:
        if not (reusable and self._reuse):
            with child.connection, child.output:
                self.stop(child)
            self._running = None

    def close(self) -> None:
        if self._running:
            self.release(self._running[0], reusable=False)
        self._folder.cleanup()
        self.stage.close()


def make_launcher(sandbox: Sandbox | None, controls: Controls | None = None, *, own_code: bool = False) -> Launcher:
    if CAN_FORK:
        return ForkLauncher(sandbox, controls)
    if sandbox and sandbox.is_enforced:
        raise GraderFault("Submissions cannot be confined where processes cannot be forked.")
    return SpawnLauncher(sandbox, reuse=own_code)
