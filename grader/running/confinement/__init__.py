"""Decides what a child may read. `enter` applies it in the child."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.errors import UsageError

_SHARED_OBJECTS = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime")
_KERNEL_FILES = ("/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu")
_SYSTEM_FOLDERS = ("/dev", "/etc", "/lib", "/Library", "/proc", "/sys", "/System")
SCRATCH_IN_JAIL = "scratch"
# Holds Landlock to a lower version, to try the confinement of older systems. 0 is none at all.
LANDLOCK_VARIABLE = "TENSORGRADE_LANDLOCK"
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_WAYS_FORWARD = (
    "Grade on Linux with libseccomp, either with Landlock enabled or as root (WSL2 or a container will do), "
    "or pass --no-sandbox if you trust this code as you trust your own."
)


class Sandbox(msgspec.Struct, frozen=True):
    readable: tuple[str, ...]
    # Folders that hold something private. Imports need their file names, and get no more than that.
    listable: tuple[str, ...]
    landlock_version: int
    call_filter: bytes
    # Without Landlock: a folder that holds the readable files and nothing else, to be the child's root.
    jail: str | None = None

    @property
    def is_enforced(self) -> bool:
        """False where the child only imitates it, for a learner's own code."""
        return bool(self.call_filter)

    def also_reading(self, folder: str | None) -> "Sandbox":
        return msgspec.structs.replace(self, readable=(*self.readable, folder)) if folder else self


def plan_self_check(private: Iterable[Path]) -> Sandbox:
    """The confinement of grading, so that self-check refuses the same things; imitated where there is no Landlock."""
    with suppress(ImportError, UsageError):
        if _kernel_support()[0]:
            return plan_sandbox(private)
    packages = (entry for entry in sys.path if Path(entry).name in _PACKAGE_FOLDERS)
    folders = {sys.prefix, sys.base_prefix, os.environ.get("SYSTEMROOT", "/usr"), *_SYSTEM_FOLDERS, *packages}
    return Sandbox(tuple(sorted(map(os.path.realpath, folders))), (), 0, b"")


def plan_sandbox(private: Iterable[Path]) -> Sandbox:
    """Allows Python and its libraries, less the `private` paths and every installed copy of this package."""
    version, call_filter = _kernel_support()
    python = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
    python |= {entry for entry in sys.path if Path(entry).name in _PACKAGE_FOLDERS} | {*site.getsitepackages()}
    native = {*_SHARED_OBJECTS, str(Path(sys.base_prefix, "lib")), str(Path(sys.prefix, "lib"))}
    native |= set(filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)))
    roots = {Path(path).resolve() for path in (*python, *native)}
    copies = [
        copy for root in roots for pattern in ("grader", "python3*/*-packages/grader") for copy in root.glob(pattern)
    ]
    secret = {path.resolve() for path in (*private, *copies, Path(__file__).parents[2])}
    if version:
        return Sandbox(*_granted({*python, *native, *_SYSTEM_FILES, *_KERNEL_FILES}, secret), version, call_filter)
    from grader.running.confinement.jail import prepare_jail, shared_objects_in

    wanted = {*python, *_SYSTEM_FILES, *shared_objects_in(native)}
    readable, _ = _granted(wanted, secret)
    try:
        return Sandbox((), (), 0, call_filter, str(prepare_jail(readable, names=wanted | native)))
    except OSError as error:
        raise UsageError(f"This machine has no Landlock, and no jail can be made ({error}). {_WAYS_FORWARD}") from error


def _granted(paths: set[str], secret: set[Path]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What may be read whole, and what may only be listed."""
    readable: set[Path] = set()
    listable: set[Path] = set()
    for root in {Path(path).resolve() for path in paths}:
        for path, whole in _around(root, secret):
            (readable if whole else listable).add(path)
    outermost = [path for path in readable if readable.isdisjoint(path.parents)]
    return tuple(sorted(map(str, outermost))), tuple(sorted(map(str, listable)))


def _around(path: Path, secret: set[Path]) -> Iterator[tuple[Path, bool]]:
    """Landlock grants whole trees, so a folder with a secret in it is granted entry by entry."""
    if path in secret or not path.exists():
        return
    if not any(str(each).startswith(f"{path}{os.sep}") for each in secret):
        yield path, True
        return
    yield path, False
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, secret)
        elif secret.isdisjoint(entry.resolve().parents) and not path.is_relative_to(entry.resolve()):
            yield from _around(entry.resolve(), secret)


def _kernel_support() -> tuple[int, bytes]:
    if sys.platform != "linux":
        raise UsageError(f"Submissions can be confined only on Linux. {_WAYS_FORWARD}")
    try:
        # Fails where libseccomp is missing.
        from grader.running.confinement.system_calls import filter_program

        call_filter = filter_program()
    except (RuntimeError, OSError) as error:
        raise UsageError(f"This machine cannot confine submissions ({error}). {_WAYS_FORWARD}") from error
    if not (version := _landlock_version()) and os.geteuid():
        raise UsageError(f"This machine cannot confine submissions: it has no Landlock. {_WAYS_FORWARD}")
    return version, call_filter


def _landlock_version() -> int:
    import py_landlock

    try:
        version = int(py_landlock.get_abi_version())
    except (py_landlock.LandlockError, OSError):
        return 0
    highest = os.environ.get(LANDLOCK_VARIABLE, "")
    return min(version, int(highest)) if highest.isdecimal() else version
