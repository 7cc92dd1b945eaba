"""The similar work among the attempts that count. It is searched for again only when those have changed."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import msgspec

from grader.classroom.gradebook.archive import Texts, key_of
from grader.classroom.gradebook.book import Book
from grader.results.files import write_whole
from grader.results.folder import Damaged

if TYPE_CHECKING:
    from grader.classroom.class_report.similarity import Similarity


@dataclass
class Group:
    """`shares` has, for each exercise, the least that linked answers have in common."""

    students: tuple[str, ...]
    with_reference: bool
    shares: dict[str, float] = field(default_factory=dict)


def similarity_for(book: Book, texts: Texts) -> "Similarity":
    from grader.classroom.class_report.fingerprints import Fingerprints
    from grader.classroom.class_report.similarity import Similarity

    return Similarity(texts, Fingerprints(book.folder.cache(book.assignment) / "fingerprints.msgpack"))


def similar_groups(book: Book, similarity: "Similarity | None" = None) -> list[Group]:
    """Partners' work is alike as a matter of course."""
    grades = book.grades.by_student
    return [
        group
        for group in _search(book, similarity)
        if group.with_reference or not set(group.students[1:]) <= set(grades[group.students[0]].standing.partners)
    ]


def _search(book: Book, similarity: "Similarity | None") -> list[Group]:
    path, texts = book.folder.cache(book.assignment) / "similar.msgpack", book.facts.defined.texts
    key = key_of((texts, [(grade.student.id, grade.scored.verdicts) for grade in book.graded if grade.scored]))
    with suppress(OSError, msgspec.DecodeError):
        known, groups = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, list[Group]])
        if known == key_of((key, groups)):
            return groups
    if not book.graded:
        return []
    similarity = similarity or similarity_for(book, book.archive.get(texts, Texts))
    for grade in book.graded:
        with suppress(Damaged):
            similarity.add(book.result(grade))
    groups = similarity.groups()
    write_whole(path, msgspec.msgpack.encode((key_of((key, groups)), groups)), alone=True)
    return groups
