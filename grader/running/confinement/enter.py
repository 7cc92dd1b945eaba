"""Confines the calling process, for good. Linux only."""

import ctypes
import os
import signal
import stat
from contextlib import suppress

import psutil
from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, RulesetFd, add_rule, create_ruleset, restrict_self
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_net, get_supported_scope

from grader.running.confinement import Sandbox
from grader.running.confinement.jail import NOBODY, become_nobody_in
from grader.running.confinement.limits import LIBC, require, signal_when_parent_dies

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_NOT_IN_SCRATCH = AccessFs.EXECUTE | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.MAKE_SYM


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def enter(sandbox: Sandbox, scratch: str) -> str:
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
        ruleset = _landlock_rules(sandbox, scratch)
        restrict_self(ruleset, None)
        os.close(ruleset)
    # Root may keep its user id, but none of its privileges.
    require(LIBC.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()))
    program = _FilterProgram(len(sandbox.call_filter) // _INSTRUCTION_BYTES, sandbox.call_filter)
    require(LIBC.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0))
    return scratch


def _landlock_rules(sandbox: Sandbox, scratch: str) -> RulesetFd:
    version = ABIVersion(sandbox.landlock_version)
    everything = get_supported_fs(version)
    ruleset = create_ruleset(RulesetAttr(everything, get_supported_net(version), get_supported_scope(version)))

    def allow(path: str, access: AccessFs) -> None:
        with suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                access &= ~AccessFs.READ_DIR
            add_rule(ruleset, PathBeneathAttr(access & everything, descriptor))
            os.close(descriptor)

    # TensorFlow aborts if it cannot read its own command line.
    for path in (*sandbox.readable, "/proc/self/cmdline"):
        allow(path, AccessFs.READ_FILE | AccessFs.READ_DIR)
    for path in sandbox.listable:
        allow(path, AccessFs.READ_DIR)
    allow(os.devnull, AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
    allow(scratch, everything & ~_NOT_IN_SCRATCH)
    return ruleset
