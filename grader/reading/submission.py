"""One student's work, as it is handed to the grading."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from typing import Literal

import msgspec

from grader.reading.source import Source

System = Literal["", "blackboard", "brightspace", "canvas", "gradescope", "moodle"]


class HandIn(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a download says of who handed the work in, and when."""

    system: System = ""
    key: str = ""  # the student's id in that system
    name: str = ""
    email: str = ""
    prefix: str = ""  # how the system starts the names of this student's files
    at: datetime | None = None  # without a zone, in that of the due date
    attempt: int = 0  # orders attempts that have no time
    marked_late: bool = False
    time_is_old: bool = False  # the worksheet gave the same time to other work

    @property
    def is_anonymous(self) -> bool:
        return self.system == "canvas" and not self.key.isdecimal()

    @property
    def order(self) -> tuple[str, float]:
        """A scale and a place on it. Only hand-ins on one scale can be compared, and on the empty one all are level."""
        if self.at:
            return (
                ("zoned", self.at.timestamp()) if self.at.tzinfo else ("local", self.at.replace(tzinfo=UTC).timestamp())
            )
        return (self.system, self.attempt) if self.attempt else ("", 0)

    def is_before(self, other: "HandIn") -> bool:
        return self.order[0] == other.order[0] and self.order < other.order


@dataclass(frozen=True)
class Submission:
    """Without a `source`, `problem` tells the learner why the file could not be read."""

    student: str
    file: str
    source: Source | None
    problem: str = ""
    hand_in: HandIn = field(default_factory=HandIn)
    kept_as: str = ""  # its digest when it was first read

    @cached_property
    def digest(self) -> str:
        """That of the code, as format 1 has it; and after colons those of any text cells and any data files."""
        if self.kept_as:
            return self.kept_as
        source = self.source
        code = source and {"name": source.name, "cells": source.cells, "modules": source.modules}
        parts: list[object] = [(self.file, code, self.problem)]
        parts += [source.text_cells] if source and source.text_cells else []
        parts += [(source.files, source.left_out)] if source and (source.files or source.left_out) else []
        return ":".join(sha256(msgspec.msgpack.encode(part)).hexdigest() for part in parts)

    def is_same_work(self, stored_digest: str) -> bool:
        """Earlier versions kept no data files, and format 1 no text cells, so only what they kept is compared."""
        return f"{self.digest}:".startswith(f"{stored_digest}:")
