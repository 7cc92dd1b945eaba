"""Where nbgrader keeps an assignment's files, and the configuration that sends our assignments to our engine."""

from contextlib import chdir
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url

from grader.classroom.gradebook.course_folder.notebooks import is_our_source
from grader.errors import UsageError
from grader.results.files import write_whole
from grader.results.folder import OutputFolder
from grader.results.names import gradebook_id, student_of

CONFIG = "nbgrader_config.py"
_NEW_COURSE = b"""import os

c = get_config()
c.CourseDirectory.course_id = "tensorgrade"
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
"""
_HOOK = b"tensorgrade_configure(get_config(), __file__)"
# After any other error nbgrader would go on without its settings, and run the submissions itself.
_HOOK_LINES = (
    b"""
# Sends tensorgrade's assignments through its confined engine. Keep these lines last.
try:
    from grader.gradebook.hooks import configure as tensorgrade_configure

    %s
except Exception as error:
    raise SystemExit(f"This course needs tensorgrade, installed beside nbgrader: {error!r}")
"""
    % _HOOK
)


class Directory:
    def __init__(self, folder: OutputFolder, assignment: str) -> None:
        self._folder, self._assignment, self._settings = folder, assignment, _settings(folder.root)
        self._root = folder.root / str(self._settings.get("root", ""))

    def add_hook(self) -> None:
        """Writes the configuration file, or adds our lines to the course's own."""
        path = self._folder.root / CONFIG
        text = path.read_bytes() if path.is_file() else _NEW_COURSE
        if _HOOK not in text:
            write_whole(path.resolve(), text + _HOOK_LINES, alone=True)

    @property
    def database_url(self) -> URL:
        url = make_url(self._settings["db_url"]) if "db_url" in self._settings else None
        if url and url.get_backend_name() != "sqlite":
            return url
        path = self._folder.root / url.database if url and url.database else self._root / "gradebook.db"
        # Built from its parts, since a `?` or a `%` in the path would be misread.
        return URL.create("sqlite", database=str(path))

    @property
    def course_id(self) -> str:
        return str(self._settings.get("course_id") or "default_course")

    @property
    def source(self) -> Path:
        return self._place("source", ".") / f"{self._assignment}.ipynb"

    def refuse_foreign_source(self) -> None:
        if self.source.exists() and not is_our_source(self.source):
            raise UsageError(f"{self.source} is an assignment of this nbgrader course already. Use another --out.")

    def submitted(self, student: str) -> Path:
        return self._place("submitted", gradebook_id(student))

    def autograded(self, student: str) -> Path:
        return self._place("autograded", gradebook_id(student))

    def submitters(self) -> dict[str, Path]:
        """Each student's folder of submitted work."""
        before, _, after = str(self._place("submitted", "\0")).partition("\0")
        names = sorted(path.name for path in Path(before).iterdir()) if Path(before).is_dir() else []
        return {
            student_of(name): path
            for name in names
            if (path := Path(before + name + after)).is_dir() and name[0] != "."
        }

    def _place(self, step: str, student: str) -> Path:
        structure = self._settings.get("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        names = {"nbgrader_step": self._settings.get(f"{step}_directory", step), "assignment_id": self._assignment}
        return self._root / str(structure.format(student_id=student, **names))


def _settings(root: Path) -> dict[str, Any]:
    """Those of nbgrader's `CourseDirectory`."""
    path = root / CONFIG
    if not path.is_file() or path.read_bytes() == _NEW_COURSE + _HOOK_LINES:
        return {"course_id": "tensorgrade"}
    from traitlets.config.loader import PyFileConfigLoader

    try:
        with chdir(root):
            return dict(PyFileConfigLoader(CONFIG, str(root)).load_config().CourseDirectory)
    except Exception as error:
        raise UsageError(f"Cannot read {path}: {error!r}") from error
