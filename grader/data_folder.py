"""The files in an assignment's `data/` folder, which learners get and their code may read."""

import os
import stat
from collections.abc import Iterator
from hashlib import file_digest, sha256
from pathlib import Path

from grader.errors import GraderFault

MAX_BYTES = 200_000_000
MAX_FILES = 20_000
# Up to this many files and folders, a submission may add files of its own among them.
MAX_OPEN_ENTRIES = 200
# Other programs leave these behind, and they differ from one copy of a course to the next.
_CLUTTER = {".DS_Store", ".git", ".ipynb_checkpoints", "Thumbs.db", "__pycache__", "desktop.ini"}

Listing = dict[str, tuple[int, int, int]]  # by path inside the folder: the size, and the times of the last changes


def list_data(folder: Path) -> Listing:
    """Lists the folder's files, and refuses a folder that cannot be handed out. A missing folder is empty."""
    if folder.is_symlink():
        raise _not_a_file(folder)
    listing, size = {}, 0
    for name, status in _walk(str(folder), "") if folder.is_dir() else ():
        listing[name], size = (status.st_size, status.st_mtime_ns, status.st_ctime_ns), size + status.st_size
        if len(listing) > MAX_FILES:
            raise GraderFault(f"{folder} holds more than {MAX_FILES:,} files. Pack them into one, such as an .npz.")
        if size > MAX_BYTES:
            raise GraderFault(f"{folder} holds more than {MAX_BYTES // 10**6} MB. Use a sample of the data.")
    return dict(sorted(listing.items()))


def data_files(folder: Path) -> list[Path]:
    return [folder / name for name in list_data(folder)]


def data_digest(folder: Path) -> bytes:
    """A digest of the files' names and contents. It is empty where there are none, so it then changes no other."""
    digests = []
    for name in list_data(folder):
        with (folder / name).open("rb") as file:
            digests.append((name, file_digest(file, "sha256").hexdigest()))
    return sha256(repr(digests).encode()).digest() if digests else b""


def is_open_to_additions(listing: Listing) -> bool:
    """Whether the folder is small enough to be laid out entry by entry for each run. A larger one is linked whole."""
    if len(listing) > MAX_OPEN_ENTRIES:
        return False
    return len(listing) + len({folder for name in listing for folder in Path(name).parents[:-1]}) <= MAX_OPEN_ENTRIES


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, os.stat_result]]:
    """With plain strings, since this is done before every run."""
    with os.scandir(folder) as entries:
        found = [(each, each.stat(follow_symlinks=False)) for each in entries if each.name not in _CLUTTER]
    for entry, status in found:
        if stat.S_ISDIR(status.st_mode):
            yield from _walk(entry.path, f"{prefix}{entry.name}/")
        elif stat.S_ISREG(status.st_mode):
            yield prefix + entry.name, status
        else:
            raise _not_a_file(entry.path)


def _not_a_file(path: Path | str) -> GraderFault:
    return GraderFault(f"{path} is a link or a special file, and could lead to anything. Replace it by a copy.")
