"""Confines the calling process, for good. Linux only."""

import ctypes
import os
import signal

import psutil

from grader.running.confinement import Sandbox
from grader.running.confinement.jail import NOBODY, become_nobody_in
from grader.running.confinement.landlock import LandlockRules
from grader.running.confinement.limits import LIBC, require, signal_when_parent_dies

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def enter(sandbox: Sandbox, scratch: str, rules: LandlockRules | None) -> str:
    """Gives the scratch folder's path from now on.

    The process must have one thread: the restrictions pass only to threads that it starts later.
    """
    if psutil.Process().num_threads() > 1:
        raise RuntimeError("a thread was started before the process could be confined")
    require(LIBC.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    if sandbox.jail:
        os.chown(scratch, NOBODY, NOBODY)
        scratch = "/" + os.path.relpath(scratch, sandbox.jail)
        become_nobody_in(sandbox.jail)
        # The change of user has cleared it.
        signal_when_parent_dies(signal.SIGKILL)
    else:
        assert rules
        rules.apply()
    # Root may keep its user id, but none of its privileges.
    require(LIBC.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()))
    program = _FilterProgram(len(sandbox.call_filter) // _INSTRUCTION_BYTES, sandbox.call_filter)
    require(LIBC.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0))
    return scratch
