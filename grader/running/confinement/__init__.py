"""Decides what a child may read. `enter` applies it in the child."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from grader.errors import UsageError

_SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime"),
    *("/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_WAYS_FORWARD = (
    "Grade on Linux 5.13 or later with Landlock enabled and libseccomp installed (WSL2 or a container will do), "
    "or pass --no-sandbox if you trust this code as you trust your own."
)


class Sandbox(msgspec.Struct, frozen=True):
    readable: tuple[str, ...]
    # Folders that hold something private. Imports need their file names, and get no more than that.
    listable: tuple[str, ...]
    landlock_version: int
    call_filter: bytes


def plan_sandbox(private: Iterable[Path]) -> Sandbox:
    """Allows Python and its libraries, less the `private` paths and every installed copy of this package."""
    version, call_filter = _kernel_support()
    libraries = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
    libraries |= {entry for entry in sys.path if Path(entry).name in _PACKAGE_FOLDERS}
    libraries |= {*site.getsitepackages(), str(Path(sys.base_prefix, "lib")), str(Path(sys.prefix, "lib"))}
    libraries |= set(filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)))
    roots = {Path(path).resolve() for path in (*libraries, *_SYSTEM_PATHS)}
    copies = [
        copy for root in roots for pattern in ("grader", "python3*/*-packages/grader") for copy in root.glob(pattern)
    ]
    secret = {path.resolve() for path in (*private, *copies, Path(__file__).parents[2])}
    readable: set[Path] = set()
    listable: set[Path] = set()
    for root in roots:
        for path, whole in _around(root, secret):
            (readable if whole else listable).add(path)
    outermost = [path for path in readable if readable.isdisjoint(path.parents)]
    return Sandbox(tuple(sorted(map(str, outermost))), tuple(sorted(map(str, listable))), version, call_filter)


def _around(path: Path, secret: set[Path]) -> Iterator[tuple[Path, bool]]:
    """Landlock grants whole trees, so a folder with a secret in it is granted entry by entry."""
    if path in secret or not path.exists():
        return
    if not any(path in each.parents for each in secret):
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
    import py_landlock

    try:
        # Fails where libseccomp is missing.
        from grader.running.confinement.system_calls import filter_program

        return int(py_landlock.get_abi_version()), filter_program()
    except (py_landlock.LandlockError, RuntimeError, OSError) as error:
        raise UsageError(f"This machine cannot confine submissions ({error}). {_WAYS_FORWARD}") from error
