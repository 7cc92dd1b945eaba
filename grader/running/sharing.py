"""Hands a large argument to a forked child as a sealed file in memory, which spares three copies of it. Linux only."""

import mmap
import os
from collections import deque

import numpy as np

IS_POSSIBLE = hasattr(os, "memfd_create")  # some builds of Python lack it
LEAST_BYTES = 2**20
_MOST_KEPT = 4


class _Sealed:
    def __init__(self, data: memoryview) -> None:
        import fcntl

        self.file = open(os.memfd_create("argument", os.MFD_ALLOW_SEALING | os.MFD_CLOEXEC), "r+b")  # noqa: PTH123, SIM115
        self.file.write(data)
        self.file.flush()
        fcntl.fcntl(
            self.file,
            fcntl.F_ADD_SEALS,
            fcntl.F_SEAL_WRITE | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SEAL,
        )
        self._content = _words(mapped(self.file.fileno()))

    def holds(self, data: memoryview) -> bool:
        return len(data) == self._content.nbytes and np.array_equal(self._content, _words(data))


# Every submission is given the same training set.
_kept: deque[_Sealed] = deque()


def open_shared(data: memoryview) -> int:
    """A new descriptor each time: even its position could otherwise carry a message from one child to the next."""
    if not (sealed := next((each for each in _kept if each.holds(data)), None)):
        _kept.append(sealed := _Sealed(data))
        if len(_kept) > _MOST_KEPT:
            _kept.popleft().file.close()
    return os.open(f"/proc/self/fd/{sealed.file.fileno()}", os.O_RDONLY)


def mapped(descriptor: int) -> memoryview:
    """What is written to it stays in this process."""
    return memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY))


def _words(data: memoryview) -> np.ndarray:
    return np.frombuffer(data, np.uint8 if len(data) % 8 else np.uint64)
