"""What a download holds, once its files are sorted by who handed them in."""

from dataclasses import dataclass, field

import msgspec

from grader.classroom.intake.files import File
from grader.reading.submission import HandIn

NO_CODE = "it holds no .py or .ipynb file"


@dataclass(slots=True)
class Delivery:
    """One attempt of one student or group. The files' paths start inside it."""

    student: str
    where: str
    files: list[File]
    hand_in: HandIn = field(default_factory=HandIn)
    is_kept: bool = False  # it lies in the output folder itself
    group: dict[str, HandIn] = field(default_factory=dict)


class Skipped(msgspec.Struct, frozen=True):
    """Something that was handed in and is not graded. With `is_work`, somebody may lose a grade by that."""

    where: str
    reason: str
    is_work: bool = False
    student: str = ""


def is_code(name: str) -> bool:
    """Browsers and mail programs add a suffix of their own."""
    return name.lower().removesuffix(".txt").removesuffix(".json").endswith((".py", ".ipynb"))


def may_hold_work(file: File) -> bool:
    return is_code(file.name) or file.is_zip


def is_document(name: str) -> bool:
    """What students hand in by mistake in place of their code."""
    return name.lower().endswith((".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages"))


def stem(name: str) -> str:
    if is_code(name) and not name.lower().endswith((".py", ".ipynb")):
        name = name.rpartition(".")[0]
    return name.rpartition(".")[0] or name


def is_named_after(assignment: str, file: File) -> bool:
    return stem(file.name).casefold() == assignment.casefold()
