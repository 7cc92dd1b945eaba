"""An assignment's changes, a line each, in a file that is only ever added to."""

import getpass
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from grader.classroom.gradebook.events import Change, Event
from grader.results.files import write_whole
from grader.results.folder import Damaged, OutputFolder, require_known_format
from grader.results.result import FORMAT_VERSION

FORMGRADER = "formgrader"  # it does not say who used it


class _Heading(msgspec.Struct):
    format: int


def history_path(folder: OutputFolder, assignment: str) -> Path:
    return folder.records(assignment) / "history.jsonl"


def read_history(path: Path) -> list[Change]:
    """A last line with no end is being written, or was cut off by a kill. Either way it has not happened."""
    lines, changes, decoder = path.read_bytes().split(b"\n")[:-1], [], msgspec.json.Decoder(Change)
    number = 0
    try:
        require_known_format(path, msgspec.json.decode(b"".join(lines[:1]), type=_Heading).format)
        for number, line in enumerate(lines[1:], start=1):
            changes.append(change := decoder.decode(line))
            if change.number != number:
                raise msgspec.DecodeError("a line is missing or out of order")
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Damaged(f"{path} is damaged at line {number + 1} ({error}). Restore it from your backup.") from error
    return changes


def start_history(path: Path, changes: list[Change]) -> None:
    write_whole(path, msgspec.json.Encoder().encode_lines([_Heading(FORMAT_VERSION), *changes]), is_precious=True)


def append_change(path: Path, change: Change) -> None:
    """Returns once the change is on the disk. The output folder must be locked."""
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        if file.read() != b"\n":
            file.seek(0)
            file.truncate(file.seek(file.read().rindex(b"\n") + 1))
        file.write(msgspec.json.encode(change) + b"\n")
        file.flush()
        os.fsync(file.fileno())


def next_change(history: list[Change], command: str, events: list[Event], by: str = "") -> Change:
    text = command.encode(errors="replace").decode()
    return Change(len(history) + 1, datetime.now(UTC).replace(microsecond=0), by or _user(), text, events)


def _user() -> str:
    # In a container, the user may have no name.
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"
