"""Keeps what is known about a handle for as long as the handle lives."""

import weakref
from typing import Generic, TypeVar

Note = TypeVar("Note")


class Notes(Generic[Note]):
    """By identity. A `WeakKeyDictionary` would compare handles with `==`, which runs the learner's code."""

    def __init__(self) -> None:
        self._notes: dict[int, Note] = {}

    def get(self, handle: object) -> Note | None:
        return self._notes.get(id(handle))

    def __setitem__(self, handle: object, note: Note) -> None:
        if id(handle) not in self._notes:
            weakref.finalize(handle, self._notes.pop, id(handle))
        self._notes[id(handle)] = note
