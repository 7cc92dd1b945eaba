"""A student's folder under submitted/: our copy of the attempt that counts, or work that nbgrader has collected."""

import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from grader.classroom.intake.kept import is_kept_notebook
from grader.classroom.intake.layouts import TIMESTAMP, stamped_time
from grader.results.files import write_if_changed

SECRET = "submission_secret.txt"
_OUR_STAMP = ".timestamp"  # a copy, which shows whether a person has changed the time


class SubmittedFolder:
    def __init__(self, path: Path, assignment: str) -> None:
        self.path, self.notebook = path, path / f"{assignment}.ipynb"

    @property
    def is_ours(self) -> bool:
        return self.notebook.is_file() and is_kept_notebook(self.notebook.read_bytes())

    @property
    def is_collected(self) -> bool:
        return not self.is_ours and self.path.is_dir() and any(each.name[0] != "." for each in self.path.iterdir())

    @property
    def own_time(self) -> datetime | ValueError | None:
        """A time that we did not write, or what is wrong with it."""
        if (content := _content(self.path / TIMESTAMP)) in (b"", _content(self.path / _OUR_STAMP)):
            return None
        try:
            return stamped_time(content)
        except ValueError as error:
            return error

    def fill(self, notebook: bytes, secret: str, replaced: Path) -> None:
        """Collected work is moved under `replaced`, never overwritten."""
        if self.is_collected:
            aside = replaced / self.path.parent.name / f"{self.notebook.stem}-{secrets.token_hex(4)}"
            aside.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.path, aside)
        if _content(self.notebook) != notebook:
            (self.path / TIMESTAMP).unlink(missing_ok=True)
            write_if_changed(self.notebook, notebook)
        # `nbgrader release_feedback` names its files by this.
        write_if_changed(self.path / SECRET, secret.encode())

    def stamp(self, time: datetime | None) -> None:
        """formgrader counts work as graded only while its time is the gradebook's. A person's waits for a regrade."""
        if self.own_time not in (None, time):
            return
        if _content(self.path / _OUR_STAMP) != _stamp_text(time):
            (self.path / TIMESTAMP).unlink(missing_ok=True)
            write_stamp(self.path / _OUR_STAMP, time)
        write_stamp(self.path / TIMESTAMP, time)


def write_stamp(path: Path, time: datetime | None) -> None:
    if time:
        write_if_changed(path, _stamp_text(time))
    else:
        path.unlink(missing_ok=True)


def _stamp_text(time: datetime | None) -> bytes:
    return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode() if time else b""


def _content(path: Path) -> bytes:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return b""
