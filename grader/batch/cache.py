"""Verdicts and the reference's outputs, kept by exercise. Any of it can be deleted, and a damaged entry is ignored."""

import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from grader.batch.jobs import Done
from grader.results.files import write_whole

REFERENCE = "reference"
_CHECKSUM_BYTES = 32


class Cache:
    def __init__(self, folder: Path, keys: dict[str, str]) -> None:
        self._folder, self._keys = folder, keys

    def get(self, exercise: str, answer: str) -> Done | None:
        with suppress(OSError, msgspec.DecodeError):
            content = self._path(exercise, answer).read_bytes()
            checksum, body = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == self._checksum(exercise, answer, body):
                return msgspec.msgpack.decode(body, type=Done)
        return None

    def put(self, exercise: str, answer: str, done: Done) -> None:
        if done.verdict.is_repeatable:
            body = msgspec.msgpack.encode(msgspec.structs.replace(done, symptoms={}))
            write_whole(self._path(exercise, answer), self._checksum(exercise, answer, body) + body, alone=True)

    def drop_outdated(self, exercise: str) -> None:
        current = self._path(exercise, REFERENCE).parent
        for folder in current.parent.iterdir():
            if folder != current:
                shutil.rmtree(folder, ignore_errors=True)

    def _path(self, exercise: str, answer: str) -> Path:
        return self._folder / exercise / self._keys[exercise][:16] / answer

    def _checksum(self, exercise: str, answer: str, body: bytes) -> bytes:
        return sha256(f"{self._keys[exercise]} {answer} ".encode() + body).digest()
