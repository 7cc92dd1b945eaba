"""The output folder: results, reports, the secret and the reference's kept outputs."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.recording.result import Result


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.private = root / "private"
        self.reports = root / "reports"
        try:
            root.mkdir(parents=True, exist_ok=True)
            self.private.mkdir(mode=0o700, exist_ok=True)
            self.secret = self._secret()
        except OSError as error:
            raise UsageError(f"Cannot use {root} as the output folder: {error.strerror}.") from error

    def report_path(self, result: Result) -> Path:
        return self.reports / result.student / result.assignment / "report.html"

    def save(self, result: Result, report: str) -> None:
        path = self.root / "results" / result.student / f"{result.assignment}.json"
        write_whole(path, msgspec.json.format(msgspec.json.encode(result), indent=1))
        write_whole(self.report_path(result), report.encode())

    def _secret(self) -> str:
        """Made once for the folder, so that a submission is always given the same hidden inputs in it."""
        path = self.private / "secret"
        with suppress(FileExistsError), path.open("x") as file:
            file.write(secrets.token_hex(32))
        if not (secret := path.read_text().strip()):
            raise UsageError(f"{path} is empty. Restore it, or delete it to draw new hidden inputs.")
        return secret


def write_whole(path: Path, content: bytes) -> None:
    """Readers, and a run that is killed, see the old file or the new one and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
