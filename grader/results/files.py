"""Writing a file so that nothing is ever half written."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.errors import UsageError


def write_whole(path: Path, content: bytes | bytearray, *, alone: bool = False, is_precious: bool = False) -> None:
    """Readers, and a run that is killed, see the old file or the new one and never a part.

    A writer that is `alone` in the folder reuses one temporary name, so that a kill leaves nothing behind for good.
    What is precious is on the disk before it takes the old file's place, and so outlasts a power cut.
    """
    with _replacing(path, alone or is_precious) as partial, partial.open("wb") as file:
        file.write(content)
        if is_precious:
            file.flush()
            os.fsync(file.fileno())


def write_if_changed(path: Path, content: bytes) -> None:
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    write_whole(path, content, alone=True)


def refuse_foreign_zip(path: Path, comment: bytes) -> None:
    """Our zips end in a comment that says what they are. Any other, such as a download, is not ours to replace."""
    if path.exists():
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            if archive.comment == comment:
                return
        raise UsageError(f"{path} is already there, and is not an earlier {comment.decode()}. Move it away.")


@contextmanager
def new_zip(path: Path, comment: bytes) -> Iterator[zipfile.ZipFile]:
    refuse_foreign_zip(path, comment)
    with _replacing(path, alone=False) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = comment
        yield archive


@contextmanager
def _replacing(path: Path, alone: bool) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{'partial' if alone else os.getpid()}")
    try:
        yield partial
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename is None:
            error.filename = str(path)
        raise
