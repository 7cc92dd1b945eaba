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
        self._data: str | None = None
        self._scratch = ""
        self._is_listening = False

    def begin(self, readable: tuple[str, ...] | None, scratch: str, data: str | None = None) -> None:
        """`data` is the copy of the course's data. Without `readable`, only writing to that is refused."""
        if (readable or data) and not self._is_listening:
            sys.addaudithook(self._hear)
            self._is_listening = True
        self._readable, self._scratch, self._data = readable, scratch, data

    def end(self) -> None:
        self._readable = self._data = None

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if not (self._readable or self._data):
            return
        if self._readable and event in _NEVER:
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
        if event == "open":
            self._require(details[0], writes=details[2] & _WRITING, creates=details[2] & os.O_CREAT)
        elif event == "os.truncate":
            self._require(details[0], writes=True, creates=False)
        elif event in _READS:
            self._require(details[0] or ".", writes=False, creates=False)
        elif event in _WRITES:
            # `makedirs` asks for folders that exist already.
            for path in details[: _WRITES[event]]:
                if not (event == "os.mkdir" and os.path.lexists(path)):
                    self._require(path, writes=True, creates=True, follows_link=False)

    def _require(self, path: Any, writes: object, creates: object, follows_link: bool = True) -> None:
        if isinstance(path, int) or path == os.devnull or not (writes or self._readable):
            return
        named = Path(os.fsdecode(path))
        place = named.resolve() if follows_link or not named.is_symlink() else named.parent.resolve() / named.name
        # As in the kernel, that something is missing comes before that it is forbidden.
        if not self._allows(place, writes) and (place.parent if creates else place).exists():
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fsdecode(path))

    def _allows(self, place: Path, writes: object) -> bool:
        if self._data and place.is_relative_to(self._data):
            return not writes
        if not self._readable:
            return True
        return any(map(place.is_relative_to, (self._scratch, *(() if writes else self._readable))))
