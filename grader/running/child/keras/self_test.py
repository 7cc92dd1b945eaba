"""Finds the shortcuts that give stock Keras' results with the libraries that are installed.

The experiment runs in throwaway processes, before any learner code. Its outcome is kept in the user's cache folder,
which a confined child cannot reach, so it runs again only when a library or this package changes.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from grader.running.child.keras import private_names
from grader.running.child.keras.shortcuts import Shortcut

_FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "tensorgrade-shortcuts")  # noqa: PTH111 - never raises
_SECONDS = 120
_GAVE_UP = 75
_BOOTSTRAP = """import sys
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from grader.running.child.keras.self_test import report
report(sys.argv[2:], 1)"""
Measurements = list[float] | None  # None where the experiment crashed


class SelfTest:
    """Make it before importing TensorFlow: where we cannot fork, the trials then do their imports alongside ours."""

    def __init__(self) -> None:
        self._can_fork = sys.platform == "linux" and hasattr(os, "fork") and "tensorflow" not in sys.modules
        self._file = _FOLDER / _key()
        self._kept = _read(self._file)
        self._is_conclusive = True
        self._first = self._start_first() if self._kept is None and not self._can_fork else None

    def passed(self, available: list[Shortcut]) -> list[Shortcut]:
        if self._kept is None:
            self._kept = self._find(available)
            if self._is_conclusive:
                _write(self._file, self._kept)
        return [each for each in available if each in self._kept]

    def _find(self, available: list[Shortcut]) -> list[Shortcut]:
        """All at once, and only if that differs, one more at a time."""
        stock, with_all = (wait() for wait in self._first or self._start_first())
        if stock is None:
            self._is_conclusive = False
            return []
        if _agree(with_all, stock):
            return available
        passed: list[Shortcut] = []
        for shortcut in available:
            if _agree(self._start([*passed, shortcut])(), stock):
                passed.append(shortcut)
        return passed

    def _start_first(self) -> list[Callable[[], Measurements]]:
        return [self._start([]), self._start(list(Shortcut))]

    def _start(self, shortcuts: list[Shortcut]) -> Callable[[], Measurements]:
        """Starts one trial, and gives the function that waits for it."""
        try:
            wait = _forked(shortcuts) if self._can_fork else _spawned(shortcuts)
        except OSError:
            self._is_conclusive = False
            return lambda: None

        def measurements() -> Measurements:
            output, code = wait()
            # A busy machine, or a kill for want of memory, says nothing about the next start.
            self._is_conclusive &= code not in (_GAVE_UP, -9)
            with suppress(ValueError, IndexError):
                return list(json.loads(output.splitlines()[-1]))
            return None

        return measurements


def report(shortcuts: Iterable[str], descriptor: int) -> NoReturn:
    """The life of a trial's process."""
    try:
        threading.Timer(_SECONDS, os._exit, [_GAVE_UP]).start()
        from grader.running.child.keras.experiment import measure

        with os.fdopen(descriptor, "w", closefd=False) as stream:
            stream.write(f"\n{json.dumps(measure(set(map(Shortcut, shortcuts))))}")
    finally:
        os._exit(0)


def _forked(shortcuts: list[Shortcut]) -> Callable[[], tuple[bytes, int]]:
    ours, theirs = os.pipe()
    if not (pid := os.fork()):
        report(shortcuts, theirs)
    os.close(theirs)

    def wait() -> tuple[bytes, int]:
        with os.fdopen(ours, "rb") as stream:
            return stream.read(), os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    return wait


def _spawned(shortcuts: list[Shortcut]) -> Callable[[], tuple[bytes, int]]:
    package_parent = Path(__file__).resolve().parents[4]
    command = [sys.executable, "-P", "-c", _BOOTSTRAP, str(package_parent), *shortcuts]
    process = subprocess.Popen(
        command, cwd=package_parent, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    return lambda: (process.communicate()[0], process.returncode)


def _agree(ours: Measurements, stock: list[float]) -> bool:
    """Up to rounding."""
    if ours is None or len(ours) != len(stock):
        return False
    return all(abs(a - b) <= 1e-4 + 1e-3 * abs(b) for a, b in zip(ours, stock, strict=True))


def _key() -> str:
    source = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    return sha256(repr((source, sys.version, os.environ.get("PYTHONPATH"), [*_libraries()])).encode()).hexdigest()[:32]


def _libraries() -> Iterator[object]:
    """Their versions, and the state of the files that hold private names, read without importing them."""
    modules = [name.partition(":")[0].split(".") for names in private_names.NEEDED.values() for name in names]
    for library in ("keras", "numpy", "tensorflow"):
        if (spec := find_spec(library)) and spec.origin:
            home = Path(spec.origin).parents[1]
            yield sorted(each.name for each in home.glob(f"{library}*.dist-info"))
            files = [home.joinpath(*parts).with_suffix(".py") for parts in modules if parts[0] == library]
            for file in filter(Path.is_file, [Path(spec.origin), *files]):
                yield str(file), file.stat().st_size, file.stat().st_mtime


def _read(file: Path) -> list[Shortcut] | None:
    try:
        return list(map(Shortcut, json.loads(file.read_bytes())))
    except (OSError, ValueError, TypeError):
        return None


def _write(file: Path, passed: list[Shortcut]) -> None:
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        (partial := file.with_suffix(f".{os.getpid()}")).write_text(json.dumps(passed), encoding="utf-8")
        partial.replace(file)
