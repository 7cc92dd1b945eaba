"""The files in a folder or a zip, side by side. Nothing is ever unpacked under its own name."""

import errno
import io
import os
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from grader.reading.beside import is_clutter

MAX_ENTRIES = 200_000
MAX_INDEX_BYTES = 30_000_000
MAX_FOLDER_DEPTH = 40
MAX_INNER_ZIP_BYTES = 1_000_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_ENCRYPTED = 0x1


class Refused(Exception):
    """A file cannot be opened. The message is for the instructor."""


@dataclass(frozen=True, slots=True)
class File:
    """`parts` is its path from the folder that is being looked at. With a `problem`, it must not be opened."""

    parts: tuple[str, ...]
    where: str
    size: int
    open: Callable[[], IO[bytes]]
    problem: str = ""
    attempt: int = 0
    sent_as: str = ""  # its name before we took off a number that the system may have added

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def moved(self, *parts: str) -> "File":
        return replace(self, parts=parts)

    def read(self, limit: int) -> bytes:
        """An archive may lie about a size, so no more is read than it states."""
        if self.size > limit:
            raise Refused(f"{self.name} is larger than {limit // 10**6} MB")
        try:
            with self.open() as stream:
                return stream.read(self.size + 1)
        except (OSError, *_DAMAGE) as error:
            raise Refused(f"{self.name} cannot be read ({getattr(error, 'strerror', None) or error})") from error


def file_at(path: Path) -> File:
    return _on_disk(str(path), (_readable(path.name),))


def files_in_folder(folder: Path, is_wanted: Callable[[str], bool]) -> Iterator[File]:
    """An empty folder at the top comes as a file with a problem, so that it can be listed."""

    def walk(path: str, parts: tuple[str, ...]) -> Iterator[File]:
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError as error:
            yield _unusable(parts or ("",), path, f"it cannot be read ({error.strerror})")
            return
        for entry in entries:
            inner = (*parts, _readable(entry.name))
            if is_clutter(entry.name):
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield _on_disk(entry.path, inner)
            elif len(inner) < MAX_FOLDER_DEPTH and is_wanted(entry.path):
                found = list(walk(entry.path, inner))
                yield from found if found or parts else [_unusable((*inner, ""), entry.path, "the folder is empty")]

    return walk(str(folder), ())


def files_in_zip(archive: File, opened: ExitStack) -> list[File]:
    """The files stay readable until `opened` is closed."""
    try:
        stream = opened.enter_context(archive.open())
        if isinstance(stream, zipfile.ZipExtFile):
            # Each step backwards in a packed stream would unpack it from its start.
            packed, stream = stream, opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(packed, stream)
        zipped = opened.enter_context(_open_zip(_ShortReads(stream)))
    except _DAMAGE as error:
        raise Refused(f"{archive.name} is not a whole zip file ({error})") from error
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        raise Refused(f"{archive.name} cannot be read ({error.strerror})") from error
    if len(zipped.filelist) > MAX_ENTRIES:
        raise Refused(f"{archive.name} holds more than {MAX_ENTRIES:,} files")
    return [file for entry in zipped.filelist if (file := _member(zipped, entry, archive.where))]


class _ShortReads:
    """`zipfile` reads a zip's whole index at once, and builds an object for every 46 bytes of it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.is_indexed = False

    def read(self, size: int = -1) -> bytes:
        if size > MAX_INDEX_BYTES and not self.is_indexed:
            raise Refused(f"the zip's list of files is longer than {MAX_INDEX_BYTES // 10**6} MB")
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if offset < 0 and whence == os.SEEK_SET:
            raise zipfile.BadZipFile("an entry lies before the start")
        return self._stream.seek(offset, whence)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _open_zip(stream: Any) -> zipfile.ZipFile:
    try:
        # macOS and most servers write UTF-8 names without saying so.
        zipped = zipfile.ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeError:
        zipped = zipfile.ZipFile(stream)
    stream.is_indexed = True
    return zipped


def _member(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, archive: str) -> File | None:
    path = _readable(entry.filename).replace("\\", "/")
    parts = tuple(part for part in path.split("/") if part not in ("", "."))
    where = f"{archive}/{path[:300]}"
    if not parts or path.endswith("/"):
        return None
    if ".." in parts or path.startswith("/"):
        return _unusable(tuple(part for part in parts if part != "..") or ("",), where, "its path leaves the archive")
    if any(map(is_clutter, parts)):
        return None
    if len(parts) > MAX_FOLDER_DEPTH:
        return _unusable(parts[:MAX_FOLDER_DEPTH], where, f"it lies more than {MAX_FOLDER_DEPTH} folders deep")
    if stat.S_ISLNK(entry.external_attr >> 16):
        return _unusable(parts, where, "links are not followed")
    if entry.flag_bits & _ENCRYPTED:
        return _unusable(parts, where, "it is locked with a password")
    # `zipfile` cannot bound the memory that the other methods take.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _unusable(parts, where, "it is packed by an unusual method; zip it again with the default one")
    return File(parts, where, entry.file_size, partial(zipped.open, entry))


def _on_disk(path: str, parts: tuple[str, ...]) -> File:
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        # It could point at the solutions, and we would read them on the student's behalf.
        return _unusable(parts, path, "links are not followed")
    if not stat.S_ISREG(status.st_mode):
        return _unusable(parts, path, "it is not an ordinary file")
    return File(parts, _readable(path), status.st_size, lambda: open(path, "rb"))  # noqa: PTH123


def _unusable(parts: tuple[str, ...], where: str, problem: str) -> File:
    return File(parts, _readable(where), 0, io.BytesIO, problem)


def _readable(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
