"""An answer as a set of numbers that survives renaming, comments and layout, by copydetect's winnowing."""

import re
import sys
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from grader.results.files import write_whole

# In characters of filtered code, where a name is one character.
_GRAM = 15
_WINDOW = 3
_MAX_CHARACTERS = 20_000
_NOT_THE_ANSWER = re.compile(r'^(?:import|from) .*|(?<=:\n)\s+"""(?s:.*?)"""', re.M)


class Fingerprints:
    """Keeps what it has worked out in a file, since reading code is what takes the time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._prints: dict[bytes, bytes] = {}
        self._used: set[bytes] = set()
        self._has_new = False
        with suppress(OSError, msgspec.DecodeError):
            content = memoryview(path.read_bytes())
            if content[:32] == sha256(content[32:]).digest():
                self._prints = msgspec.msgpack.decode(content[32:], type=dict[bytes, bytes])

    def of(self, text: str, stub: str, *, is_prose: bool) -> bytes:
        """Sorted 32-bit numbers, without those of the stub."""
        key = sha256(repr((_GRAM, _WINDOW, text, stub, is_prose)).encode()).digest()[:16]
        if key not in self._prints:
            self._prints[key], self._has_new = _fingerprints(text, stub, is_prose), True
        self._used.add(key)
        return self._prints[key]

    def save(self) -> None:
        if self._has_new:
            body = bytearray(32)
            msgspec.msgpack.Encoder().encode_into({key: self._prints[key] for key in sorted(self._used)}, body, 32)
            body[:32] = sha256(memoryview(body)[32:]).digest()
            write_whole(self._path, body, alone=True)


@cache
def _copydetect() -> Any:
    """Its tools alone: the package's own start-up loads Matplotlib, for a report that we do not use."""
    spec = find_spec("copydetect")
    assert spec
    sys.modules.setdefault("copydetect", module_from_spec(spec))
    return import_module("copydetect.utils")


def _fingerprints(text: str, stub: str, is_prose: bool) -> bytes:
    hashes = _hashes(text[:_MAX_CHARACTERS], is_prose)
    chosen = _copydetect().winnow(hashes, _WINDOW)[0] if len(hashes) else hashes
    return np.setdiff1d(chosen, _stub_hashes(stub, is_prose)).astype(np.uint32).tobytes()


def _hashes(text: str, is_prose: bool) -> np.ndarray:
    filtered = (
        re.sub(r"\W", "", text.casefold())
        if is_prose
        else _copydetect().filter_code(_NOT_THE_ANSWER.sub("", text), "", "python")[0]
    )
    # The library's own hashes differ from one process to the next.
    grams = (filtered[start : start + _GRAM].encode() for start in range(len(filtered) - _GRAM + 1))
    return np.fromiter(map(zlib.crc32, grams), np.int64)


_stub_hashes = cache(_hashes)
