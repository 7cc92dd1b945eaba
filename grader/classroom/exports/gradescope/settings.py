"""What the zip tells the autograder about itself."""

from pathlib import Path

import msgspec

from grader.course import Assignment, Course

SETTINGS_FILE = "settings.json"


class Settings(msgspec.Struct, frozen=True):
    assignment: str
    visibility: str
    timeout_minutes: float
    secret: str


def open_source(source: Path) -> tuple[Settings, Assignment]:
    """Reads the folder into which Gradescope has unpacked the zip."""
    settings = msgspec.json.decode((source / SETTINGS_FILE).read_bytes(), type=Settings)
    return settings, Course(source / "course").assignment(settings.assignment)
