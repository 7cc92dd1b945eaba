"""One run of `grade` or `regrade`: attempts go in, and results, gradebook and reports come out."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from os.path import abspath, realpath
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from grader.batch.grading import Grading
from grader.batch.starting import Choices, start_grading
from grader.classroom.changes import describe_change
from grader.classroom.gradebook.records import Records, Setting
from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.deliveries import Delivery, Skipped
from grader.classroom.intake.students import by_student
from grader.course import Assignment, Course
from grader.errors import GraderFault
from grader.reading.stubs import read_stubs
from grader.reading.submission import HandIn, Submission
from grader.reading.work import read_solution
from grader.reporting.terminal import Summary, progress_bar
from grader.results.files import write_if_changed
from grader.results.folder import OutputFolder

if TYPE_CHECKING:
    from grader.classroom.class_report.similarity import Similarity
    from grader.classroom.gradebook.ledger import Ledger
    from grader.classroom.gradebook.standings import Standings


@dataclass
class Run:
    assignment: Assignment
    folder: OutputFolder
    skipped: list[Skipped]
    summary: Summary = field(default_factory=Summary)
    students: list[str] = field(default_factory=list)
    changes: dict[str, list[str]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)  # of the reference
    standings: "Standings | None" = None

    def grade(self, deliveries: list[Delivery], choices: Choices, paths: list[Path]) -> None:
        """The folder must be locked. With no attempt at all, it only sets the assignment up in the gradebook."""
        name = self.assignment.name
        earlier, attempts = self.folder.hand_ins(name), deque[list[Delivery]]()
        for found in by_student(deliveries, Records(self.folder, name).roster(), earlier):
            if isinstance(found, Skipped):
                self.skipped.append(found)
            else:
                attempts.append(found)
        # Each student's files are let go once they are read, so that a large class takes little more memory.
        deliveries.clear()
        with ExitStack() as stack:
            grading = start_grading(self.assignment, self.folder, choices, len(attempts), paths, stack)
            # nbgrader loads while TensorFlow does.
            from grader.classroom.class_report.page import write_class_report
            from grader.classroom.gradebook.ledger import open_ledger

            with open_ledger(self.folder, name) as ledger:
                similarity = self._record(ledger, grading, self._submissions(attempts, earlier, ledger), len(attempts))
                stack.close()
                self._keep_skipped(ledger, paths)
                self.standings = write_class_report(ledger, similarity)

    def _record(
        self, ledger: "Ledger", grading: Grading, submissions: Iterator[Submission], count: int
    ) -> "Similarity":
        from grader.classroom.class_report.page import similarity_for

        ledger.directory.refuse_foreign_source()
        with progress_bar() as progress:
            task = progress.add_task("Grading", total=count)
            results = grading.results(submissions)
            # The points are known only once the reference has run, and the class need not wait for that.
            first = list(islice(results, 1))
            self._set_up(ledger, grading)
            similarity = similarity_for(ledger)
            for submission, result in chain(first, results):
                stored = self.folder.load_if_whole(result.student, result.assignment)
                result = ledger.record(submission, result, stored)
                if stored and (lines := describe_change(stored, result)):
                    self.changes[result.student] = lines
                self.summary.add(result)
                self.students.append(result.student)
                similarity.prepare(result)
                progress.advance(task)
        return similarity

    def _set_up(self, ledger: "Ledger", grading: Grading) -> None:
        from grader.author.stubs import generate_stubs
        from grader.classroom.gradebook.notebooks import source_notebook

        stubs, known = read_stubs(self.assignment), ledger.database.maxima
        # A broken reference does not know its points.
        maxima = {
            name: known.get(name, done.verdict.max_score) if done.fault else done.verdict.max_score
            for name, done in grading.references().items()
        }
        self.faults = [done.fault for done in grading.references().values() if done.fault]
        ledger.database.define(maxima)
        programs = read_solution(self.assignment).programs
        setting = Setting(
            course="" if self.assignment.course == Course.bundled() else str(self.assignment.course.root),
            checks_digest=grading.checks_digest,
            stubs=stubs,
            solutions={name: "\n".join(each.text for each in program.statements) for name, program in programs.items()},
            not_graded=ledger.records.setting().not_graded,
        )
        ledger.records.keep(setting)
        # A broken solution is reported with its exercise, and must not hold up the others.
        with suppress(GraderFault):
            write_if_changed(ledger.directory.source, source_notebook(generate_stubs(self.assignment), maxima))

    def _submissions(
        self, attempts: deque[list[Delivery]], earlier: dict[str, HandIn], ledger: "Ledger"
    ) -> Iterator[Submission]:
        chooser = Chooser(self.assignment)
        while attempts:
            for found in chooser.choose(own := attempts.popleft()):
                if isinstance(found, Skipped):
                    self.skipped.append(found)
                elif found.student not in earlier:
                    yield found
                elif found.is_kept or not found.hand_in.is_before(earlier[found.student]):
                    yield replace(found, hand_in=self._merged(found, earlier[found.student], ledger))
                else:
                    self.skipped.append(
                        Skipped(own[0].where, "a later attempt is graded already", student=found.student)
                    )

    def _merged(self, submission: Submission, earlier: HandIn, ledger: "Ledger") -> HandIn:
        """A plain file says less than a download did: the student is the same, and so is the time of the same work."""
        new = submission.hand_in
        if new.system == "moodle" and new.at and new.at == earlier.at:
            return msgspec.structs.replace(new, time_is_old=earlier.time_is_old or not self._is_same_work(submission))
        if new.system:
            return new
        if new.at:
            is_same_time = earlier.at and ledger.policy.aware(earlier.at) == new.at
            return earlier if is_same_time else msgspec.structs.replace(earlier, at=new.at)
        if submission.is_kept or self._is_same_work(submission):
            return earlier
        return msgspec.structs.replace(earlier, at=None, marked_late=False)

    def _is_same_work(self, submission: Submission) -> bool:
        stored = self.folder.load_if_whole(submission.student, self.assignment.name)
        return bool(stored and submission.is_same_work(stored.work_digest))

    def _keep_skipped(self, ledger: "Ledger", paths: list[Path]) -> None:
        """Work that an earlier run could not grade stays listed, until its download or its student is graded again."""
        setting, roots = (
            ledger.records.setting(),
            tuple(f"{form(path)}/" for path in paths for form in (abspath, realpath)),
        )
        regraded = set(self.students) if paths else set()
        earlier = [
            each
            for each in setting.not_graded
            if each.student not in regraded and not f"{each.where}/".startswith(roots or str(self.folder.root))
        ]
        setting.not_graded = list(dict.fromkeys([*earlier, *self.skipped]))
        ledger.records.keep(setting)
