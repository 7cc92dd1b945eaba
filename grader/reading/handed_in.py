"""Chooses the small data files that are kept with a learner's work, and the path at which the code finds each."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from grader.course import DATA_FOLDER, Assignment
from grader.data_folder import is_open_to_additions, list_data
from grader.reading.source import Source, Unreadable

MAX_FILES = 20
MAX_BYTES = 5_000_000
MAX_LEFT_OUT = 10
_SUFFIXES = "csv|tsv|txt|json|jsonl|npy|npz|xlsx|parquet|png|jpg|jpeg|gif|bmp|wav"
_MAX_PATH_BYTES = 200
# Browsers and mail programs add .txt or .json to a file of code.
_DATA_NAME = re.compile(rf".+(?<!\.py)(?<!\.ipynb)\.({_SUFFIXES})", re.I)
_SAFE_PART = re.compile(r"[^.\\:\x00-\x1f\ud800-\udfff][^\\:\x00-\x1f\ud800-\udfff]*")
_QUOTED_PATH = re.compile(rf"""(?<=["'])[^"'\n{{}}*]{{1,{_MAX_PATH_BYTES}}}\.(?:{_SUFFIXES})(?=["'])""", re.I)
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")
_MAX_QUOTED = 200
_PAST_LIMITS = f"at most {MAX_FILES} data files and {MAX_BYTES // 10**6} MB are kept with the work"
_AMONG_THE_COURSES = f"nothing can be added at this place in the course's {DATA_FOLDER}/ folder"


@dataclass(frozen=True)
class Offered:
    """A data file that came with the work. `path` leads to it from the work's folder, and may start with `..`."""

    path: str
    size: int
    read: Callable[[], bytes]  # may raise `Unreadable`
    sent_as: str = ""  # its path before we took off a number that the system may have added
    attempt: int = 0


class Released:
    """What the course has handed out itself, and need not be kept with anybody's work."""

    def __init__(self, assignment: Assignment | None, work_folder: Path | None = None) -> None:
        """In a learner's own `work_folder`, the handout's files cannot be told from theirs."""
        listing = list_data(assignment.data) if assignment else {}
        self.data = {f"{DATA_FOLDER}/{name}" for name in listing}
        self._is_open = is_open_to_additions(listing)
        self._by_size: dict[int, list[Path]] = {}
        if assignment and not (work_folder and work_folder.resolve() == assignment.folder):
            for path in (each for each in assignment.folder.rglob("*") if is_data(each.name) and each.is_file()):
                self._by_size.setdefault(path.stat().st_size, []).append(path)

    def has_room_for(self, path: str) -> bool:
        return self._is_open or not path.startswith(f"{DATA_FOLDER}/")

    def has_copy_of(self, file: Offered) -> bool:
        """The handout's files are compared by name and content."""
        name = posixpath.basename(file.path)
        alike = [path for path in self._by_size.get(file.size, ()) if path.name == name]
        with suppress(Unreadable):
            return any(path.read_bytes() == file.read() for path in alike[:MAX_FILES])
        return False


def is_data(name: str) -> bool:
    return bool(_DATA_NAME.fullmatch(name))


def is_safe(path: str) -> bool:
    """Whether a data file may be written at this path, inside a scratch folder on any system."""
    parts = path.split("/")
    return all(map(_SAFE_PART.fullmatch, parts)) and is_data(parts[-1]) and len(path.encode()) <= _MAX_PATH_BYTES


def with_files(source: Source, offered: list[Offered], released: Released) -> Source:
    """Adds as many of the files as the limits allow: first those that the code names, then the smallest."""
    if not offered:
        return source
    named = dict(_named(source, offered))
    files: dict[str, bytes] = {}
    left_out: dict[str, str] = {}
    for path, file in (*named.items(), *_unnamed(offered, named, released)):
        if path in released.data:
            continue
        try:
            if not released.has_room_for(path):
                raise Unreadable(_AMONG_THE_COURSES)
            if len(files) >= MAX_FILES or sum(map(len, files.values())) + file.size > MAX_BYTES:
                raise Unreadable(_PAST_LIMITS)
            files[path] = file.read()[: file.size]
        except Unreadable as reason:
            left_out[path] = str(reason)
            if len(left_out) >= MAX_LEFT_OUT and path not in named:
                break
    return replace(source, files=dict(sorted(files.items())), left_out=dict([*left_out.items()][:MAX_LEFT_OUT]))


def _named(source: Source, offered: list[Offered]) -> Iterator[tuple[str, Offered]]:
    """A system drops an upload's folder and may respell its name, so a file goes where the code looks for it."""
    by_name: dict[str, list[Offered]] = {}
    for file in offered:
        for name in {_loosely(file.path), _loosely(file.sent_as or file.path)}:
            by_name.setdefault(name, []).append(file)
    texts = (*(cell.text for cell in source.cells), *source.modules.values())
    quoted = dict.fromkeys(posixpath.normpath(path) for text in texts for path in _QUOTED_PATH.findall(text))
    for path in [path for path in quoted if is_safe(path) and _loosely(path) in by_name][:_MAX_QUOTED]:
        alike = by_name[_loosely(path)]
        exact = [file for file in alike if path in (file.path, file.sent_as)]
        # A file in another folder of the work is not the one meant: on the learner's machine it was not found either.
        moved = [file for file in alike if "/" not in file.path]
        if found := exact or moved:
            yield path, max(found, key=lambda file: file.attempt)


def _unnamed(offered: list[Offered], named: dict[str, Offered], released: Released) -> Iterable[tuple[str, Offered]]:
    taken, counts = set(map(id, named.values())), Counter(file.path for file in offered)
    rest = {
        (file.sent_as or file.path) if counts[file.path] > 1 else file.path: file
        for file in offered
        if id(file) not in taken
    }
    ordered = sorted(rest.items(), key=lambda pair: (pair[1].size, pair[0]))
    own = ((path, file) for path, file in ordered if is_safe(path) and path not in named and path not in released.data)
    return ((path, file) for path, file in own if not released.has_copy_of(file))


def _loosely(path: str) -> str:
    name = _COPY_NUMBER.sub("", PurePosixPath(path).name)
    return re.sub(r"[\W_]", "", name.casefold())
