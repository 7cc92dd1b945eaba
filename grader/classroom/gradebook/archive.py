"""The bulky things that the history points to: work, verdicts and worksheets. Each is named by its digest."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.classroom.intake.kept import kept_notebook, read_kept
from grader.reading.submission import Submission
from grader.results.files import write_if_changed
from grader.results.folder import Damaged

Item = TypeVar("Item")


class Texts(msgspec.Struct, omit_defaults=True):
    """The course's own texts for each exercise: code for the search for similar work, and rubrics for markers."""

    stubs: dict[str, str] = {}
    solutions: dict[str, str] = {}
    rubrics: dict[str, dict[str, float]] = {}


def key_of(item: object) -> str:
    return sha256(msgspec.json.encode(item)).hexdigest()


class Archive:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # What a folder in an earlier format holds elsewhere, until `write_promised`.
        self._promised: dict[Path, Callable[[], bytes]] = {}

    def put(self, item: object) -> str:
        content = msgspec.json.encode(item)
        write_if_changed(self._item_path(key := sha256(content).hexdigest()), content)
        return key

    def has(self, key: str) -> bool:
        return self._intact(key) is not None

    def get(self, key: str, kind: type[Item]) -> Item:
        if (content := self._intact(key)) is None:
            raise Damaged(f"{self._item_path(key)} is missing or damaged.")
        return msgspec.json.decode(content, type=kind)

    def put_work(self, submission: Submission) -> None:
        write_if_changed(self.work_path(submission.digest), kept_notebook(submission))

    def notebook(self, work: str) -> bytes | None:
        return self._read(self.work_path(work))

    def submission(self, work: str, student: str) -> Submission | None:
        content = self.notebook(work)
        return read_kept(content, Submission(student, "", None, kept_as=work)) if content else None

    def work_path(self, work: str) -> Path:
        return self._folder / "work" / f"{work.replace(':', '-')}.ipynb"

    def promise(self, make: Callable[[], object]) -> str:
        self._promised[self._item_path(key := key_of(make()))] = lambda: msgspec.json.encode(make())
        return key

    def promise_work(self, work: str, path: Path) -> None:
        self._promised[self.work_path(work)] = path.read_bytes

    def write_promised(self) -> None:
        while self._promised:
            path, read = self._promised.popitem()
            write_if_changed(path, read())

    def _intact(self, key: str) -> bytes | None:
        content = self._read(self._item_path(key))
        return content if content and sha256(content).hexdigest() == key else None

    def _read(self, path: Path) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._promised.get(path, path.read_bytes)()
        return None

    def _item_path(self, key: str) -> Path:
        return self._folder / "archive" / f"{key}.json"
