"""One run of `grade`, `regrade` or `add`: attempts go through the checks, and one change is added to the history."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, islice
from os.path import abspath, realpath
from pathlib import Path

from msgspec.structs import replace

from grader.batch.grading import Grading
from grader.batch.starting import Choices, start_grading
from grader.classroom.belonging import refuse_another_course
from grader.classroom.class_report.groups import similar_groups, similarity_for
from grader.classroom.gradebook.archive import Texts
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.course_folder.database import ensure_exists
from grader.classroom.gradebook.editing import Editor
from grader.classroom.gradebook.events import Attempt, Defined, Event, PassedOver
from grader.classroom.gradebook.grades import UNORDERED, Grade
from grader.classroom.gradebook.rosters import times_from_worksheet, with_rosters
from grader.classroom.gradebook.scores import scored_from
from grader.classroom.intake.deliveries import NO_CODE, Delivery, Skipped
from grader.classroom.intake.students import by_student
from grader.classroom.receiving import Reception
from grader.course import Assignment, Course
from grader.reading.solution import read_solution
from grader.reading.stubs import read_handout
from grader.reading.submission import Submission
from grader.reporting.terminal import progress_bar


@dataclass
class Run:
    """`paths` are those of the downloads. `students` are graded again, whether or not they have a delivery."""

    assignment: Assignment
    editor: Editor
    choices: Choices
    paths: list[Path] = field(default_factory=list)
    students: set[str] = field(default_factory=set)
    skipped: list[Skipped] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # of the reference
    _works: set[str] = field(default_factory=set)  # those that have been looked at

    def grade(self, command: str, deliveries: list[Delivery], rosters: list[Path]) -> None:
        """Nothing takes effect before the end. With no attempt at all, it only sets the assignment up."""
        before, events = with_rosters(self.editor.book, rosters)
        book = before.after(command, events)
        book.directory.refuse_foreign_source()
        reception, attempts = Reception(self.assignment, book), deque[list[Delivery]]()
        self.students |= {each.student for each in deliveries if each.is_kept}
        for found in by_student(list(reception.without_our_copies(deliveries)), book.roster, book.facts.identities()):
            if isinstance(found, Skipped):
                self.skipped.append(found)
            else:
                attempts.append(found)
                self.students |= {*found[0].group} or {found[0].student}
        # Each student's files are let go once they are read, so that a large class takes little more memory.
        deliveries.clear()
        texts = self._texts()
        with ExitStack() as stack:
            grading = start_grading(self.assignment, book.folder, self.choices, len(self.students), self.paths, stack)
            # These load while TensorFlow does.
            ensure_exists(book.directory.database_url)
            similarity = similarity_for(book, texts)
            results = grading.results(self._unscored(attempts, reception, book, grading.checks_digest))
            # The points are known only once the reference has run, and the class need not wait for that.
            first = list(islice(results, 1))
            events.append(self._definition(book, grading, texts))
            for _, result in chain(first, results):
                scored = scored_from(result, result.work_digest, book.archive.put(result.exercises))
                events += [] if scored == book.facts.scores.get(scored.work) else [scored]
                similarity.prepare(result)
        reception.belonging.refuse_wrong_download()
        events = [*reception.events, *events]
        events += times_from_worksheet(book := before.after(command, events))
        self._list_skipped(reception, book)
        book = before.after(command, [*events, PassedOver(self._still_not_graded(before))])
        similar_groups(book, similarity)
        self.editor.commit(book)

    def _texts(self) -> Texts:
        programs = read_solution(self.assignment).programs
        solutions = {name: "\n".join(part.text for part in each.shown.statements) for name, each in programs.items()}
        return Texts(read_handout(self.assignment).stubs, solutions, self.assignment.rubrics)

    def _definition(self, book: Book, grading: Grading, texts: Texts) -> Event:
        course, earlier, references = self.assignment.course, book.facts.defined, grading.references()
        self.faults = [done.fault for done in references.values() if done.fault]
        defined = Defined(
            course="" if course == Course.bundled() else str(course.root),
            course_title=course.settings.title,
            title=self.assignment.settings.title,
            checks_digest=grading.checks_digest,
            # A broken reference does not know its points.
            maxima={
                name: earlier.maxima.get(name, done.verdict.max_score) if done.fault else done.verdict.max_score
                for name, done in references.items()
            },
            texts=book.archive.put(texts),
        )
        is_new_class = self.students.isdisjoint(book.facts.dossiers)
        refuse_another_course(book.assignment, earlier, defined, is_new_class=is_new_class, is_regrade=not self.paths)
        return defined

    def _unscored(
        self, attempts: deque[list[Delivery]], reception: Reception, book: Book, checks: str
    ) -> Iterator[Submission]:
        """The work in the downloads, and then these students' earlier work, which must be judged by the same checks."""
        earlier = [(student, work) for student in sorted(self.students) for work in book.facts.dossier(student).works]
        with progress_bar() as progress:
            task = progress.add_task("Grading", total=len(attempts) or len(earlier))
            is_download = bool(attempts)
            while attempts:
                for submission in reception.receive(attempts.popleft()):
                    yield from [submission] * self._needs_scoring(submission.digest, book, checks)
                progress.advance(task)
            for student, work in earlier:
                if self._needs_scoring(work, book, checks) and (kept := book.archive.submission(work, student)):
                    yield kept
                progress.advance(task, 0 if is_download else 1)

    def _needs_scoring(self, work: str, book: Book, checks: str) -> bool:
        if work in self._works:
            return False
        self._works.add(work)
        scored = book.facts.scores.get(work)
        is_current = scored and scored.checks_digest == checks and scored.is_repeatable
        return not (self.choices.use_cache and scored and is_current and book.archive.has(scored.verdicts))

    def _list_skipped(self, reception: Reception, book: Book) -> None:
        """All that was handed in and does not count. It is `is_work` only where somebody may lose by that."""
        grades = book.grades.by_student
        for each in (each for each in reception.skipped if not book.is_settled(each)):
            has_other_work = each.reason == NO_CODE and each.student in grades and grades[each.student].scored
            self.skipped.append(replace(each, is_work=False) if has_other_work else each)
        for student in sorted(self.students):
            grade, delivered = grades.get(student), reception.delivered.get(student, [])
            if grade is None:
                self.skipped += [
                    Skipped(each.where, f"{student} has been removed", student=student) for each in delivered[:1]
                ]
            elif delivered and delivered[-1].work and all(each.work != grade.work for each in delivered):
                self.skipped.append(_not_counting(delivered[-1], grade))
            elif grade.work and not self.paths and not book.archive.notebook(grade.work):
                self.skipped.append(Skipped(student, "the work was not kept; grade its download again", True, student))

    def _still_not_graded(self, before: Book) -> list[Skipped]:
        """What an earlier run could not grade stays listed, until its download or its student is graded again."""
        roots = tuple(f"{form(path)}/" for path in self.paths for form in (abspath, realpath))
        regraded = self.students if self.paths else set()
        earlier = [
            each
            for each in before.facts.not_graded
            if each.student not in regraded and not f"{each.where}/".startswith(roots or str(before.folder.root))
        ]
        return list(dict.fromkeys([*earlier, *(each for each in self.skipped if each.reason != UNORDERED)]))


def _not_counting(attempt: Attempt, grade: Grade) -> Skipped:
    assert grade.attempt
    if attempt.hand_in.time_is_old and UNORDERED in grade.standing.notes:
        return Skipped(attempt.where, UNORDERED, is_work=True, student=grade.student.id)
    is_later = grade.attempt.id > attempt.id or attempt.hand_in.is_before(grade.attempt.hand_in)
    reason = "a later attempt is graded already" if is_later else f"attempt {grade.standing.attempt} counts"
    return Skipped(attempt.where, reason, student=grade.student.id)
