"""Rubrics: markers see them, and learners do not."""

import tomllib

import pytest

from grader.author.releasing import handout_files
from grader.batch.keys import exercise_keys
from grader.checking.recorded import read_recorded
from grader.classroom.gradebook.book import Book, open_book
from grader.classroom.marking_sheet import marking_lines
from grader.course import Course
from grader.errors import GraderFault
from grader.results.folder import OutputFolder
from tests.downloads import write_folder
from tests.support import RIGHT, replace_in, small_course, succeed

WRITTEN = "precision_or_recall"
RUBRIC = 'rubric = { "Chooses recall" = 1.5, "Says why" = 0.5 }  # Chooses recall'


def metrics_with(folder, settings):
    replace_in(small_course(folder) / "assignments/metrics/assignment.toml", "written_points = 2", settings)
    return Course(folder).assignment("metrics")


def test_the_points_are_the_rubrics_sum(tmp_path):
    assert metrics_with(tmp_path / "a", RUBRIC).exercises[WRITTEN].written_points == 2
    assert metrics_with(tmp_path / "b", f"written_points = 2\n{RUBRIC}").exercises[WRITTEN].written_points == 2
    with pytest.raises(GraderFault, match="written_points = 3, but its rubric adds up to 2"):
        _ = metrics_with(tmp_path / "c", f"written_points = 3\n{RUBRIC}").exercises


def test_a_handout_has_the_sum_and_not_the_words(tmp_path):
    assignment, plain = metrics_with(tmp_path / "a", RUBRIC), metrics_with(tmp_path / "b", "written_points = 2")
    write_folder(assignment.folder, {"assignment.toml~": RUBRIC})
    files = handout_files([assignment], with_engine=False)
    assert [name for name, content in files.items() if b"Chooses recall" in content] == []
    assert tomllib.loads(files["assignments/metrics/assignment.toml"].decode()) == tomllib.loads(
        plain.settings_file.read_text()
    )


def test_new_words_regrade_nothing(tmp_path):
    both = metrics_with(tmp_path / "a", RUBRIC), metrics_with(tmp_path / "b", RUBRIC.replace("why", "what it costs"))
    one, other = (exercise_keys(each, read_recorded(each), "", confined=True) for each in both)
    assert one == other


def test_mark_shows_what_waits_under_its_rubric(tmp_path, monkeypatch):
    course, out = metrics_with(tmp_path / "course", RUBRIC).course.root, tmp_path / "out"
    succeed("grade", "metrics", write_folder(tmp_path / "in", {"ada.py": RIGHT}), "--course", course, "--out", out)
    listing = succeed("mark", "metrics", "--out", out).stdout
    assert f"{WRITTEN}, out of 2\n  [1.5] Chooses recall\n  [0.5] Says why\n\nada: to be marked\n  | " in listing
    assert listing == succeed("mark", "metrics", "ada", "--out", out).stdout
    assert [path for path in out.glob("[!p]*/**/*.*") if b"Chooses recall" in path.read_bytes()] == []
    succeed("mark", "metrics", "ada", WRITTEN, "1", "--out", out)
    assert succeed("mark", "metrics", "--out", out).stdout == "No answer waits for a mark.\n"
    assert "ada: has 1\n" in succeed("mark", "metrics", "ada", WRITTEN, "--out", out).stdout

    book = open_book(OutputFolder(out), "metrics")
    result = book.result(book.graded[0])
    result.exercises[0].outcome, result.exercises[0].picture = "needs_marking", b"PNG"
    monkeypatch.setattr(Book, "result", lambda *_: result)
    lines = list(marking_lines(book, book.graded, None))
    assert "  | def to_labels(y_prob):" in lines
    assert f"  The picture is in {out}/reports/ada/metrics/report.html#to_labels" in lines
