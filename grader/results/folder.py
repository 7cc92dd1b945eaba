"""The output folder: results, reports and the secret."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from grader.errors import UsageError
from grader.results.files import write_if_changed, write_whole
from grader.results.migration import migrated
from grader.results.result import FORMAT_VERSION, Result

Record = TypeVar("Record")


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.private = self.root / "private"
        self.class_list_path = self.private / "roster.json"

    @contextmanager
    def locked(self) -> Iterator["OutputFolder"]:
        """Makes the folder, and keeps other runs out of it. The lock ends with the process, however that ends."""
        lock = FileLock(self.private / "lock")
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.private.mkdir(mode=0o700, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except Timeout:
                print(f"grader: waiting for another run in {self.root} to end.", file=sys.stderr, flush=True)
                lock.acquire()
        except OSError as error:
            raise UsageError(f"Cannot use {self.root} as the output folder: {error.strerror}.") from error
        try:
            yield self
        finally:
            lock.release()

    @cached_property
    def secret(self) -> str:
        """Made once for the folder, so that a submission is always given the same hidden inputs in it."""
        path = self.private / "secret"
        if not path.exists():
            write_whole(path, secrets.token_hex(32).encode(), alone=True)
        if not (secret := path.read_text(errors="replace").strip()):
            raise UsageError(f"{path} is empty. Restore it, or delete it to draw new hidden inputs.")
        return secret

    def assignments(self) -> list[str]:
        """A folder in format 1 may have only the results to tell."""
        with_records = {path.parent.name for path in self.private.glob("assignments/*/*.json*")}
        return sorted(with_records | {path.stem for path in self.root.glob("results/*/*.json")})

    def records(self, assignment: str) -> Path:
        return self.private / "assignments" / assignment

    def cache(self, assignment: str) -> Path:
        return self.private / "cache" / assignment

    def report_path(self, student: str, assignment: str) -> Path:
        return self.root / "reports" / student / assignment / "report.html"

    def class_report_path(self, assignment: str) -> Path:
        return self.root / "class-reports" / f"{assignment}.html"

    def save(self, result: Result, report: str) -> None:
        write_if_changed(self.report_path(result.student, result.assignment), report.encode())
        self.write(self.result_path(result.student, result.assignment), result)

    def load(self, student: str, assignment: str) -> Result | None:
        path = self.result_path(student, assignment)
        result = self.read(path, Result, advice="Grade that submission again.")
        if result:
            require_known_format(path, result.format)
        return result and migrated(result)

    def load_if_whole(self, student: str, assignment: str) -> Result | None:
        with suppress(Damaged):
            return self.load(student, assignment)
        return None

    def students(self, assignment: str) -> list[str]:
        names = [path.name for path in (self.root / "results").iterdir()] if (self.root / "results").is_dir() else []
        return sorted((name for name in names if self.result_path(name, assignment).is_file()), key=str.casefold)

    def read(self, path: Path, kind: type[Record], advice: str = "Restore it, or delete it.") -> Record | None:
        try:
            return msgspec.json.decode(path.read_bytes(), type=kind)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Damaged(f"{path} is damaged ({error}). {advice}") from error

    def write(self, path: Path, record: object) -> None:
        write_if_changed(path, msgspec.json.format(msgspec.json.encode(record), indent=1))

    def result_path(self, student: str, assignment: str) -> Path:
        return self.root / "results" / student / f"{assignment}.json"


class Damaged(UsageError):
    pass


def require_known_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UsageError(f"{path} is in format {version}, from a later release. Upgrade tensorgrade to open it.")
