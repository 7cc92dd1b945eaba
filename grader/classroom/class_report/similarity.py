"""Answers that are more alike than chance explains. It is a reason to look, and proves nothing."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from grader.classroom.class_report.fingerprints import Fingerprints
from grader.classroom.class_report.groups import Group
from grader.classroom.gradebook.archive import Texts
from grader.results.result import Result

# Fewer fingerprints than this, about five lines of code beyond the stub, leave too few ways to differ.
LEAST_FINGERPRINTS = 60
LEAST_SHARE = 0.8
# What more answers than this share is an idiom. The cap also keeps the work in proportion to the class.
_COMMON_SHARE, _COMMON_LEAST, _COMMON_MOST = 0.1, 8, 50
_LOWER_HALF = 2**32 - 1


class Similarity:
    def __init__(self, texts: Texts, fingerprints: Fingerprints) -> None:
        self._texts, self._fingerprints = texts, fingerprints
        self._students: dict[str, dict[bytes, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._prose: set[str] = set()

    def prepare(self, result: Result) -> list[tuple[str, bytes]]:
        """The slow part of `add`. Done while the class is being graded, it leaves no core idle at the end."""
        prints = []
        for exercise in result.exercises:
            if exercise.outcome != "not_started" and exercise.name in self._texts.stubs:
                self._prose |= {exercise.name} if exercise.written_answer else set()
                text = exercise.written_answer or "\n".join(line.text for line in exercise.code)
                prints.append((exercise.name, self._prints(exercise.name, text)))
        return prints

    def add(self, result: Result) -> None:
        for exercise, prints in self.prepare(result):
            self._students[exercise][prints].append(result.student)

    def groups(self) -> list[Group]:
        groups: dict[tuple[tuple[str, ...], bool], Group] = {}
        for exercise, by_prints in self._students.items():
            long_enough = {
                prints: names for prints, names in by_prints.items() if len(prints) >= 4 * LEAST_FINGERPRINTS
            }
            answers, names = [np.frombuffer(prints, np.uint32) for prints in long_enough], list(long_enough.values())
            reference = np.frombuffer(self._prints(exercise, self._texts.solutions[exercise]), np.uint32)
            found = [(members, share, False) for members, share in _alike(answers, names)]
            if copied := _like(reference, answers):
                found = [each for each in found if not copied.keys() >= set(each[0])]
                found.append((list(copied), min(copied.values()), True))
            for members, share, with_reference in found:
                students = tuple(sorted((name for member in members for name in names[member]), key=str.casefold))
                groups.setdefault((students, with_reference), Group(students, with_reference)).shares[exercise] = share
        self._fingerprints.save()
        # A few students who share several answers are the most telling.
        return sorted(groups.values(), key=lambda group: (-len(group.shares), len(group.students), group.students))

    def _prints(self, exercise: str, text: str) -> bytes:
        return self._fingerprints.of(text, self._texts.stubs[exercise], is_prose=exercise in self._prose)


def _like(reference: np.ndarray, answers: list[np.ndarray]) -> dict[int, float]:
    if len(reference) < LEAST_FINGERPRINTS:
        return {}
    shares = (len(np.intersect1d(reference, answer, assume_unique=True)) / len(reference) for answer in answers)
    return {index: share for index, share in enumerate(shares) if share >= LEAST_SHARE}


def _alike(answers: list[np.ndarray], names: list[list[str]]) -> Iterator[tuple[list[int], float]]:
    """Each set of answers that are linked by likeness, directly or through one another."""
    links: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, share in _pairs(answers):
        links[one][other] = links[other][one] = share
    seen: set[int] = set()
    for first in range(len(answers)):
        if first in seen or (first not in links and len(names[first]) == 1):
            continue
        members = [first]
        seen.add(first)
        for member in members:
            members += (new := [other for other in links[member] if other not in seen])
            seen.update(new)
        yield members, min((share for member in members for share in links[member].values()), default=1.0)


def _pairs(answers: list[np.ndarray]) -> Iterator[tuple[int, int, float]]:
    """Goes through an index of the rarer fingerprints, so that no answer is compared with every other."""
    if len(answers) < 2:
        return
    # A fingerprint in the upper half of each number, and its answer in the lower.
    index, filled = np.empty(sum(map(len, answers)), np.uint64), 0
    for number, answer in enumerate(answers):
        index[filled : (filled := filled + len(answer))] = answer.astype(np.uint64) << 32 | number
    index.sort()
    common = min(max(_COMMON_SHARE * len(answers), _COMMON_LEAST), _COMMON_MOST)
    for one, answer in enumerate(answers):
        first = answer.astype(np.uint64) << 32
        starts, ends = np.searchsorted(index, first), np.searchsorted(index, first | _LOWER_HALF, "right")
        rare = ends - starts <= common
        if rare.sum() < LEAST_FINGERPRINTS / 2:
            continue
        sharing = np.concatenate([index[start:end] for start, end in zip(starts[rare], ends[rare], strict=True)])
        others, counts = np.unique((sharing & _LOWER_HALF).astype(np.int64), return_counts=True)
        for other in others[(counts >= LEAST_SHARE * rare.sum()) & (others != one)]:
            share = len(np.intersect1d(answer, answers[other], assume_unique=True)) / len(answer)
            if share >= LEAST_SHARE:
                yield one, int(other), share
