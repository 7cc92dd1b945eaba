"""What the course's nbgrader_config.py installs. Other assignments of the course go through nbgrader as before."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import AssignLatePenalties, ClearSolutions, NbGraderPreprocessor
from traitlets.utils.importstring import import_item

from grader.classroom.exports.spreadsheet import csv_bytes
from grader.classroom.gradebook.book import Book, has_assignment, open_book
from grader.classroom.gradebook.course_folder.notebooks import graded_notebook, is_our_source
from grader.classroom.gradebook.editing import edit_book
from grader.errors import GraderFault
from grader.results.folder import OutputFolder
from grader.results.names import gradebook_id, student_of

_COLUMNS = "assignment duedate timestamp student_id last_name first_name email"
_COLUMNS += " raw_score late_submission_penalty score max_score"


def configure(config: Any, config_file: str) -> None:
    folder = OutputFolder(Path(config_file).parent)

    def steps(converter: Any, name: str) -> list[Any]:
        """The course's own list, if it has set or added to one."""
        given, usual = config[converter.__name__].get(name), converter.class_traits()[name].default()
        return list(usual if given is None else given.get_value(usual) if hasattr(given, "get_value") else given)

    def ours(step: type) -> type:
        return type(step.__name__, (step,), {"folder": folder})

    sanitizing = [_unless_ours(step, folder) for step in steps(Autograde, "sanitize_preprocessors")]
    grading = [_unless_ours(step, folder) for step in steps(Autograde, "autograde_preprocessors")]
    config.Autograde.sanitize_preprocessors = [ours(_Blank), *sanitizing]
    config.Autograde.autograde_preprocessors = [ours(_Grade), *grading]
    config.GenerateFeedback.preprocessors = [ours(_Settle), *steps(GenerateFeedback, "preprocessors")]
    # It would replace each stub, signature and all, by a placeholder.
    releasing = steps(GenerateAssignment, "preprocessors")
    config.GenerateAssignment.preprocessors = [
        _unless_ours(each, folder) if _is(each, ClearSolutions) else each for each in releasing
    ]
    if "plugin_class" not in config.ExportApp:
        config.ExportApp.plugin_class = ours(_Export)


def _class(step: Any) -> Any:
    return import_item(step) if isinstance(step, str) else step


def _is(step: Any, kind: type) -> bool:
    return issubclass(_class(step), kind)


def _is_ours(folder: OutputFolder, resources: Any) -> bool:
    """Either sign will do, since otherwise nbgrader would run the work itself."""
    name = resources["nbgrader"]["assignment"]
    return has_assignment(folder, name) or is_our_source(folder.root / "source" / name / f"{name}.ipynb")


def _book(step: Any, folder: OutputFolder, assignment: str) -> Book:
    """nbgrader goes student by student, so the records are read once for each of its commands."""
    books: dict[str, Book] = vars(step.parent.parent).setdefault("tensorgrade_books", {})
    if assignment not in books:
        books[assignment] = open_book(folder, assignment)
    return books[assignment]


def _unless_ours(step: Any, folder: OutputFolder) -> type:
    usual = _class(step)

    def preprocess(self: Any, notebook: Any, resources: Any) -> Any:
        name = resources["nbgrader"]["assignment"]
        # The course's own late penalties hold until the assignment is given a policy of ours.
        if not _is_ours(folder, resources) or (
            _is(usual, AssignLatePenalties) and _book(self, folder, name).facts.policy.percent_per_day is None
        ):
            return usual.preprocess(self, notebook, resources)
        return notebook, resources

    return type(usual.__name__, (usual,), {"preprocess": preprocess})


class _OurStep(NbGraderPreprocessor):  # type: ignore[misc]
    folder: OutputFolder

    def preprocess(self, notebook: Any, resources: Any) -> Any:
        assignment, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        if _is_ours(self.folder, resources):
            notebook = self.apply(notebook, assignment, student_of(student))
        return notebook, resources

    def apply(self, notebook: Any, assignment: str, student: str) -> Any:
        raise NotImplementedError


class _Blank(_OurStep):
    """The work is read from submitted/, so nothing of it need reach the graded notebook."""

    def apply(self, notebook: Any, assignment: str, student: str) -> Any:
        return nbformat.v4.new_notebook()


class _Grade(_OurStep):
    def apply(self, notebook: Any, assignment: str, student: str) -> Any:
        if not has_assignment(self.folder, assignment):
            raise GraderFault(f"This folder has forgotten the course of {assignment}. Run `grader add` again.")
        converter = self.parent.parent
        # nbgrader goes student by student. A whole class is graded in one go, when the first one comes.
        is_whole_class = converter.coursedir.student_id == "*" and not converter.coursedir.student_id_exclude
        graded = vars(converter).setdefault("tensorgrade_done", {})
        if not (is_whole_class and assignment in graded):
            command = [sys.executable, "-P", "-m", "grader", "regrade", assignment, "--out", str(self.folder.root)]
            command += [] if is_whole_class else [f"--student={student}"]
            graded[assignment] = subprocess.run(command, capture_output=True, text=True, errors="replace")
            self.log.info("%s", graded[assignment].stdout + graded[assignment].stderr)
            vars(converter).pop("tensorgrade_books", None)
        result = self.folder.load(student, assignment)
        refused = [
            each.reason
            for each in _book(self, self.folder, assignment).not_graded
            if each.student == student and each.is_work and Path(each.where).is_relative_to(self.folder.root)
        ]
        if result is None or result.score is None or refused or not graded[assignment].stdout:
            raise GraderFault("\n".join(refused) or graded[assignment].stderr)
        return nbformat.reads(graded_notebook(result).decode(), 4)


class _Settle(_OurStep):
    """A mark that was entered in formgrader can change the late penalty, and belongs in our report too."""

    def apply(self, notebook: Any, assignment: str, student: str) -> Any:
        settled = vars(self.parent.parent).setdefault("tensorgrade_settled", set())
        if assignment not in settled:
            settled.add(assignment)
            with edit_book(self.folder, assignment) as editor:
                editor.commit(editor.book)
        return notebook


class _Export(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's own columns. Text is quoted, and our assignments have a blank for a grade that is not there yet."""

    folder: OutputFolder

    def export(self, gradebook: Any) -> None:
        rows: list[list[Any]] = [[*_COLUMNS.split()]]
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            ours = self._our_scores(assignment.name)
            submissions = {submission.student_id: submission for submission in assignment.submissions}
            for student in gradebook.students:
                if not self.student or student.id in map(str, self.student):
                    submission = submissions.get(student.id)
                    scores = _their_scores(submission) if ours is None else ours.get(student.id, [None] * 3)
                    times = [assignment.duedate, submission and submission.timestamp]
                    person = [student.id, student.last_name, student.first_name, student.email]
                    rows.append([assignment.name, *times, *person, *scores, assignment.max_score])
        self.log.info("Exporting grades to %s", target := self.to or "grades.csv")
        Path(target).write_bytes(csv_bytes(rows))

    def _our_scores(self, assignment: str) -> dict[str, list[Any]] | None:
        if not has_assignment(self.folder, assignment):
            return None
        scores = {}
        for student, grade in open_book(self.folder, assignment).grades.by_student.items():
            score, penalty = grade.standing.score, grade.standing.late_penalty
            if score is None:
                self.log.warning("%s of %s is blank: %s", assignment, student, grade.status)
            else:
                scores[gradebook_id(student)] = [float(round(each, 6)) for each in (score + penalty, penalty, score)]
        return scores


def _their_scores(submission: Any) -> list[float]:
    raw, penalty = (submission.score, submission.late_submission_penalty) if submission else (0.0, 0.0)
    return [raw, penalty, max(0.0, raw - penalty)]
