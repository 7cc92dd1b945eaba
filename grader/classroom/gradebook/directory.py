"""The files that make the output folder an nbgrader course, or that add our assignment to an existing one."""

import secrets
import shutil
from collections.abc import Collection
from contextlib import chdir, suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from grader.classroom.gradebook.library import CourseDirectory, parse_utc
from grader.classroom.gradebook.notebooks import is_our_source
from grader.classroom.intake.kept import is_kept_notebook, kept_notebook
from grader.classroom.intake.layouts import TIMESTAMP
from grader.errors import UsageError
from grader.reading.submission import Submission
from grader.results.files import write_if_changed, write_whole
from grader.results.folder import OutputFolder
from grader.results.names import gradebook_id

CONFIG = "nbgrader_config.py"
_NEW_COURSE = """import os

c = get_config()
c.CourseDirectory.course_id = "tensorgrade"
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
"""
_HOOK = "tensorgrade_configure(get_config(), __file__)"
# After any other error nbgrader would go on without its settings, and run the submissions itself.
_HOOK_LINES = f"""
# Sends tensorgrade's assignments through its confined engine. Keep these lines last.
try:
    from grader.gradebook.hooks import configure as tensorgrade_configure

    {_HOOK}
except Exception as error:
    raise SystemExit(f"This course needs tensorgrade, installed beside nbgrader: {{error!r}}")
"""


class Directory:
    def __init__(self, folder: OutputFolder, assignment: str) -> None:
        self._folder, self._assignment = folder, assignment
        settings = _settings(folder.root)
        settings.CourseDirectory.root = str(folder.root / settings.CourseDirectory.get("root", ""))
        self._paths: Any = CourseDirectory(config=settings)

    @property
    def database_url(self) -> URL:
        url = make_url(self._paths.db_url) if "db_url" in self._paths.config.CourseDirectory else None
        if url and url.get_backend_name() != "sqlite":
            return url
        # Built from its parts, since a `?` or a `%` in the path would be misread.
        return URL.create(
            "sqlite",
            database=str(
                self._folder.root / url.database if url and url.database else Path(self._paths.root, "gradebook.db")
            ),
        )

    @property
    def course_id(self) -> str:
        return str(self._paths.course_id or "default_course")

    @property
    def source(self) -> Path:
        return self._place(self._paths.source_directory, ".") / f"{self._assignment}.ipynb"

    def refuse_foreign_source(self) -> None:
        if self.source.exists() and not is_our_source(self.source):
            raise UsageError(f"{self.source} is an assignment of this nbgrader course already. Use another --out.")

    def submitted(self, student: str) -> Path:
        return self._place(self._paths.submitted_directory, gradebook_id(student))

    def autograded(self, student: str) -> Path:
        return self._place(self._paths.autograded_directory, gradebook_id(student)) / f"{self._assignment}.ipynb"

    def submitters(self) -> dict[str, Path]:
        """Each folder of submitted work, by the student's id in the gradebook."""
        before, _, after = str(self._place(self._paths.submitted_directory, "\0")).partition("\0")
        names = sorted(path.name for path in Path(before).iterdir()) if Path(before).is_dir() else []
        return {name: path for name in names if (path := Path(before + name + after)).is_dir() and name[0] != "."}

    def keep(self, submission: Submission) -> None:
        """Work that nbgrader has collected there is moved aside, never overwritten."""
        folder = self.submitted(submission.student)
        path = folder / f"{self._assignment}.ipynb"
        if not self._is_ours(folder) and folder.is_dir() and any(each.name[0] != "." for each in folder.iterdir()):
            aside = (
                self._folder.private / "replaced" / folder.parent.name / f"{self._assignment}-{secrets.token_hex(4)}"
            )
            aside.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, aside)
        write_if_changed(path, kept_notebook(submission))
        # `nbgrader release_feedback` names its files by this.
        write_if_changed(
            folder / "submission_secret.txt",
            sha256(f"{self._folder.secret} {folder.parts[-2:]}".encode()).hexdigest().encode(),
        )

    def show(self, student: str, notebook: bytes) -> None:
        write_if_changed(self.autograded(student), notebook)
        if (secret := self.submitted(student) / "submission_secret.txt").is_file() and not secret.is_symlink():
            write_if_changed(self.autograded(student).with_name(secret.name), secret.read_bytes())

    def stamp_submitted(
        self, student: str, time: datetime | None, *, only_over: Collection[datetime | None] = ()
    ) -> None:
        """formgrader counts work as graded only while its time is the gradebook's. Collected work keeps its own."""
        folder = self.submitted(student)
        if (
            (stamped := self._time_in(folder)) != time
            and (not only_over or stamped in only_over)
            and self._is_ours(folder)
        ):
            _stamp(folder, time)

    def stamp_autograded(self, student: str, time: datetime | None) -> None:
        if self._time_in(folder := self.autograded(student).parent) != time:
            _stamp(folder, time)

    def _is_ours(self, folder: Path) -> bool:
        path = folder / f"{self._assignment}.ipynb"
        return path.is_file() and is_kept_notebook(path.read_bytes())

    def _time_in(self, folder: Path) -> datetime | None:
        with suppress(OSError, ValueError, OverflowError):
            time: datetime = parse_utc((folder / TIMESTAMP).read_text().strip())
            return time.replace(tzinfo=UTC)
        return None

    def _place(self, step: str, student: str) -> Path:
        return Path(self._paths.format_path(step, student, self._assignment))


def _stamp(folder: Path, time: datetime | None) -> None:
    if time:
        write_whole(folder / TIMESTAMP, f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode(), alone=True)
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)


def _settings(root: Path) -> Config:
    """Writes the configuration file, or adds our lines to the course's own."""
    path = root / CONFIG
    text = path.read_bytes() if path.is_file() else _NEW_COURSE.encode()
    if _HOOK.encode() not in text:
        write_whole(path.resolve(), text := text + _HOOK_LINES.encode(), alone=True)
    if text == (_NEW_COURSE + _HOOK_LINES).encode():
        return Config({"CourseDirectory": {"course_id": "tensorgrade"}})
    try:
        with chdir(root):
            return PyFileConfigLoader(CONFIG, str(root)).load_config()
    except Exception as error:
        raise UsageError(f"Cannot read {path}: {error!r}") from error
