"""Which files a child may touch, as Landlock's rules."""

import os
import stat
from contextlib import suppress

from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, add_rule, create_ruleset, restrict_self
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_net, get_supported_scope

from grader.running.confinement import Sandbox

_NOT_IN_SCRATCH = AccessFs.EXECUTE | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.MAKE_SYM
_MAX_USES = 100


class LandlockRules:
    """Made in the fork server and used by child after child, since there may be hundreds.

    Each child adds its own folder. The next may use them only because that folder is then gone.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        version = ABIVersion(sandbox.landlock_version)
        self._sandbox, self._known = sandbox, get_supported_fs(version)
        self._ruleset = create_ruleset(
            RulesetAttr(self._known, get_supported_net(version), get_supported_scope(version))
        )
        self._scratches: list[str] = []
        for path in sandbox.readable:
            self._allow(path, AccessFs.READ_FILE | AccessFs.READ_DIR)
        for path in sandbox.listable:
            self._allow(path, AccessFs.READ_DIR)
        self._allow(os.devnull, AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)

    @classmethod
    def for_child(cls, sandbox: Sandbox, scratch: str, last: "LandlockRules | None") -> "LandlockRules":
        if last and (
            last._sandbox != sandbox or len(last._scratches) >= _MAX_USES or os.path.lexists(last._scratches[-1])
        ):
            os.close(last._ruleset)
            last = None
        rules = last or cls(sandbox)
        rules._scratches.append(scratch)
        return rules

    def apply(self) -> None:
        # TensorFlow aborts if it cannot read its own command line.
        self._allow("/proc/self/cmdline", AccessFs.READ_FILE)
        self._allow(self._scratches[-1], self._known & ~_NOT_IN_SCRATCH)
        restrict_self(self._ruleset, None)
        os.close(self._ruleset)

    def _allow(self, path: str, access: AccessFs) -> None:
        with suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                access &= ~AccessFs.READ_DIR
            add_rule(self._ruleset, PathBeneathAttr(access & self._known, descriptor))
            os.close(descriptor)
