"""Refuses in Python what confinement refuses in the kernel, so that self-check predicts the grade on any system.

It is no defence, and runs only a learner's own code. It cannot see a file that a library opens from C.
"""

import errno
import os
import sys
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_READS = {"os.listdir", "os.scandir"}
_WRITES = {"os.mkdir": 1, "os.remove": 1, "os.rename": 2, "os.rmdir": 1}  # with the number of paths
_NEVER = {"os.exec", "os.fork", "os.posix_spawn", "os.system", "socket.__new__", "socket.getaddrinfo"}
_NEVER |= {"subprocess.Popen", "_posixsubprocess.fork_exec", "_winapi.CreateProcess"}


class Imitation:
    def __init__(self) -> None:
        self._readable: tuple[str, ...] | None = None
        self._scratch = ""

    def begin(self, readable: tuple[str, ...] | None, scratch: str) -> None:
        if readable and not self._scratch:
            sys.addaudithook(self._hear)
        self._readable, self._scratch = readable, scratch

    def end(self) -> None:
        self._readable = None

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if not self._readable:
            return
        if event in _NEVER:
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
        if event == "open":
            self._require(details[0], () if details[2] & _WRITING else self._readable, creates=details[2] & os.O_CREAT)
        elif event in _READS:
            self._require(details[0] or ".", self._readable, creates=False)
        elif event in _WRITES:
            # `makedirs` asks for folders that exist already.
            for path in details[: _WRITES[event]]:
                if not (event == "os.mkdir" and os.path.lexists(path)):
                    self._require(path, (), creates=True)

    def _require(self, path: Any, others: tuple[str, ...], creates: object) -> None:
        if isinstance(path, int) or path == os.devnull:
            return
        place = Path(os.fsdecode(path)).resolve()
        # As in the kernel, that something is missing comes before that it is forbidden.
        if (
            not any(map(place.is_relative_to, (self._scratch, *others)))
            and (place.parent if creates else place).exists()
        ):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fsdecode(path))
