"""Which of the marks and comments in the history apply to a piece of work."""

from collections import defaultdict
from typing import TypeVar

from grader.classroom.gradebook.events import Commented, Marked
from grader.classroom.gradebook.facts import Facts
from grader.reporting.text import points
from grader.results.result import Mark

Entry = TypeVar("Entry", bound=Marked | Commented)


class Marking:
    """A student's marks and comments, and those that their partners were given for shared work."""

    def __init__(self, student: str, facts: Facts) -> None:
        self._facts, own = facts, facts.dossier(student)
        shared = [attempt for attempt in own.attempts if attempt.group]
        names = {name for attempt in shared for name in (attempt.student, *attempt.group)} - {student}
        partners, works = [facts.dossier(name) for name in sorted(names)], {attempt.work for attempt in shared}
        # A corrected roster may have shown that work which was marked under this name is somebody else's.
        others = {each.work for each in facts.ever.get(student, ()) if each.id in facts.attempts} - {
            each.work for each in own.attempts
        }
        self._marks = _by_exercise([each.marks for each in partners], works, own.marks, others)
        self._comments = _by_exercise([each.comments for each in partners], works, own.comments, others)

    def of(self, work: str) -> tuple[dict[str, Mark], list[str], list[str]]:
        """The marks by exercise; what the instructor must settle before there is a grade; and notes for them."""
        marks, pending, notes, maxima = {}, list[str](), list[str](), self._facts.defined.maxima
        for name in {**self._marks, **self._comments}:
            mark = Mark()
            if name in self._comments:
                mark.comment = self._applying(self._comments[name], work)[1].text
            if name in self._marks:
                number, marked, is_for_this = self._applying(self._marks[name], work)
                mark.points, mark.extra = marked.points, marked.extra
            if mark.points is not None and name not in maxima:
                advice = f"{name} has a mark but is no longer an exercise; clear it with `grader mark --clear`"
                (pending if self._may_be_renamed(number) else notes).append(advice)
            elif mark.points is not None:
                mark.is_stale, mark.is_too_high = not is_for_this, mark.points > maxima[name]
                if mark.points and not mark.is_too_high and marked.out_of != maxima[name]:
                    notes.append(f"{name} was marked out of {points(marked.out_of)}, and is now worth another amount")
            if mark != Mark():
                marks[name] = mark
        return marks, pending, notes

    def _applying(self, entries: list[tuple[int, Entry]], work: str) -> tuple[int, Entry, bool]:
        """The last entry for this very answer, or else the last for any other."""
        for number, entry in reversed(entries):
            if self._facts.is_same_answer(entry.exercise, entry.work, work):
                return number, entry, True
        return *entries[-1], False

    def _may_be_renamed(self, marked_in: int) -> bool:
        """Whether an exercise that has come since, and has no mark yet, could be the marked one under a new name."""
        return any(since > marked_in and name not in self._marks for name, since in self._facts.introduced.items())


def _by_exercise(
    partners: list[list[tuple[int, Entry]]], works: set[str], own: list[tuple[int, Entry]], others: set[str]
) -> dict[str, list[tuple[int, Entry]]]:
    """The student's own come last, so they win where partners were marked apart."""
    shared = sorted((each for entries in partners for each in entries if each[1].work in works), key=lambda e: e[0])
    entries = defaultdict(list)
    for each in (*shared, *(entry for entry in own if entry[1].work not in others)):
        entries[each[1].exercise].append(each)
    return dict(entries)
