"""The fork server. It imports the heavy libraries once, runs no TensorFlow op, and is told no secret."""

import gc
import os
import signal
import socket
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

import msgspec

from grader.course import Limits
from grader.running.child import snapshots
from grader.running.child.libraries import EVERYTHING, TENSORFLOW, preload
from grader.running.confinement import Sandbox
from grader.running.messages import Prepare

if TYPE_CHECKING:
    from grader.running.confinement.landlock import LandlockRules

# The server loads its packages in stages. A fork is quicker, and can be had sooner, the less has been loaded.
LEFT_OUT_AT_STAGE: tuple[set[str], ...] = (EVERYTHING, TENSORFLOW, set())
_MAX_REQUEST_BYTES = 200_000
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


class Fork(msgspec.Struct):
    prepare: Prepare
    limits: Limits
    sandbox: Sandbox | None


def receive_number(control: socket.socket) -> int:
    if not (reply := control.recv(32)):
        raise EOFError
    return int(reply)


def main(packages: list[str], descriptors: list[int]) -> NoReturn:
    """Forks a copy of itself for each socket: an equal share of them at each stage."""
    from grader.running.confinement.limits import signal_when_parent_dies

    controls = [socket.socket(fileno=descriptor) for descriptor in descriptors]
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    # Later the sockets show when we are no longer needed, but nobody looks at them during the imports.
    signal_when_parent_dies(signal.SIGKILL)
    users = len(controls) // len(LEFT_OUT_AT_STAGE)
    for left_out in LEFT_OUT_AT_STAGE:
        _preload(sorted(set(packages) - left_out))
        # This process serves the very last socket itself.
        for _ in range(min(users, len(controls) - 1)):
            control = controls.pop(0)
            if os.fork() == 0:
                for other in controls:
                    other.close()
                _serve(control)
            control.close()
    signal_when_parent_dies(0)
    _serve(controls[0])


def _preload(packages: list[str]) -> None:
    gc.disable()
    # The child tries again, and can say what went wrong.
    with suppress(Exception):
        preload(packages)
    # Frozen objects are never visited by the collector, so their pages stay shared.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()


def _serve(control: socket.socket) -> NoReturn:
    rules = None
    try:
        while True:
            message, files, _, _ = socket.recv_fds(control, _MAX_REQUEST_BYTES, 2)
            if not message:
                break
            request = msgspec.msgpack.decode(message, type=Fork)
            _preload(request.prepare.packages)
            if request.sandbox and request.sandbox.landlock_version:
                from grader.running.confinement.landlock import LandlockRules

                rules = LandlockRules.for_child(request.sandbox, request.prepare.scratch, rules)
            pid = _fork(control, request, rules, *files)
            try:
                control.send(b"%d" % pid)
                control.recv(32)
            finally:
                os.kill(pid, signal.SIGKILL)
                _, status = os.waitpid(pid, 0)
            control.send(b"%d" % os.waitstatus_to_exitcode(status))
    finally:
        os._exit(0)


def _fork(control: socket.socket, request: Fork, rules: "LandlockRules | None", connection: int, output: int) -> int:
    from grader.running.child.loop import serve
    from grader.running.confinement.limits import apply_limits, signal_when_parent_dies

    if request.sandbox:
        from grader.running.confinement.enter import enter

    def confine(scratch: str) -> str:
        apply_limits(request.limits)
        signal_when_parent_dies(signal.SIGKILL)
        return enter(request.sandbox, scratch, rules) if request.sandbox else scratch

    snapshots.prepare()
    if pid := os.fork():
        os.close(connection)
        os.close(output)
        return pid
    try:
        control.close()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        serve(socket.socket(fileno=connection), confine)
    finally:
        os._exit(1)
