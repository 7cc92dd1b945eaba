"""Limits that the kernel holds a forked child to, between two of the supervisor's looks."""

import ctypes
import os
import resource

import psutil

from grader.course import Limits

LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG = 1
# Thread stacks and allocator arenas are reserved and mostly never touched.
_RESERVED_BYTES = 2**30
_MAX_FILE_BYTES = 300 * 2**20
_MAX_OPEN_FILES = 256


def apply_limits(limits: Limits) -> None:
    _lower(resource.RLIMIT_DATA, psutil.Process().memory_info().data + int(limits.memory_mb * 2**20) + _RESERVED_BYTES)
    _lower(resource.RLIMIT_FSIZE, _MAX_FILE_BYTES)
    _lower(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
    _lower(resource.RLIMIT_CORE, 0)


def signal_when_parent_dies(number: int) -> None:
    require(LIBC.prctl(_PR_SET_PDEATHSIG, int(number), 0, 0, 0))


def require(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _lower(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))
