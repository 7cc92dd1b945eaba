"""The output folder: results, reports, the secret and the reference's kept outputs."""

import secrets
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.recording.files import write_whole
from grader.recording.result import Result


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.private = root / "private"
        try:
            root.mkdir(parents=True, exist_ok=True)
            self.private.mkdir(mode=0o700, exist_ok=True)
            self.secret = self._secret()
        except OSError as error:
            raise UsageError(f"Cannot use {root} as the output folder: {error.strerror}.") from error

    def report_path(self, student: str, assignment: str) -> Path:
        return self.root / "reports" / student / assignment / "report.html"

    def save(self, result: Result, report: str) -> None:
        record = msgspec.json.format(msgspec.json.encode(result), indent=1)
        write_whole(self._result_path(result.student, result.assignment), record)
        write_whole(self.report_path(result.student, result.assignment), report.encode())

    def load(self, student: str, assignment: str) -> Result | None:
        path = self._result_path(student, assignment)
        try:
            return msgspec.json.decode(path.read_bytes(), type=Result) if path.is_file() else None
        except msgspec.DecodeError as error:
            raise UsageError(f"{path} is damaged ({error}). Grade that submission again.") from error

    def _result_path(self, student: str, assignment: str) -> Path:
        return self.root / "results" / student / f"{assignment}.json"

    def _secret(self) -> str:
        """Made once for the folder, so that a submission is always given the same hidden inputs in it."""
        path = self.private / "secret"
        with suppress(FileExistsError), path.open("x") as file:
            file.write(secrets.token_hex(32))
        if not (secret := path.read_text().strip()):
            raise UsageError(f"{path} is empty. Restore it, or delete it to draw new hidden inputs.")
        return secret
