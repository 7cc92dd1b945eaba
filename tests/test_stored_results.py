"""Results that a release has stored must open whole in every later one. Never edit the files in stored/."""

import itertools
import json
import shutil
import zipfile

import msgspec
import pytest

from grader.reporting.html import render_report
from grader.results.folder import OutputFolder
from tests.classroom import GOOD, blackboard
from tests.downloads import write_zip
from tests.support import RIGHT, ROOT, exported, files_in, grader_here, killed_at_step, replace_in, report_text, succeed


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], value) for key, value in old.items() if key != "format")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


def test_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "grades")
    result = OutputFolder(folder).load("mistaken", "essentials")
    stored = json.loads((folder / "results/mistaken/essentials.json").read_text())
    assert holds_all_of(json.loads(msgspec.json.encode(result)), stored)
    assert "2.5 <span>of 10 points" in render_report(result)


def test_results_from_before_the_gradebook_are_entered_into_one(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "grades")
    assert exported(folder, assignment="essentials")["mistaken"]["score"] == "2.5"
    assert succeed("mark", "essentials", "mistaken", "relu", "1", "--out", folder).stdout == "mistaken: 3.5/10\n"


def test_a_folder_with_a_gradebook_opens_whole_and_can_be_regraded(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1-gradebook", tmp_path / "grades")
    stored = json.loads((folder / "results/marked/metrics.json").read_text())
    assert holds_all_of(json.loads(msgspec.json.encode(OutputFolder(folder).load("marked", "metrics"))), stored)
    for _ in range(2):
        assert [(row["name"], row["score"], row["late_penalty"]) for row in exported(folder).values()] == [
            ("Marked Example", "6.6", "0.9"),
            ("Waiting Example", "", "1.8"),
            ("Absent Example", "", ""),
        ]
        succeed("regrade", "metrics", "--out", folder)
        assert "Say why precision still counts." in report_text(folder, "marked")


def test_a_later_format_is_refused_and_left_alone(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1-gradebook", tmp_path / "grades")
    replace_in(path := folder / "results/marked/metrics.json", '"format": 1', '"format": 99')
    before, run = path.read_bytes(), grader_here("regrade", "metrics", "--out", folder)
    assert (run.returncode, "from a later release" in run.stderr, path.read_bytes()) == (2, True, before)


def test_format_1_findings_are_told_apart_as_they_were(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "grades")
    replace_in(folder / "results/mistaken/essentials.json", '"sign-flipped"', '"misspelt-name"')
    exercises = OutputFolder(folder).load("mistaken", "essentials").exercises
    assert [each.findings[0].subject for each in exercises[:2]] == ["name", "answer"]


def copy_of(name, target):
    """The folder, and what the release that made it exported."""
    shutil.rmtree(target, ignore_errors=True)
    folder = shutil.copytree(ROOT / "tests/stored" / name, target)
    return folder, (folder / "exported.csv").read_text().splitlines()


def export_of(folder):
    return succeed("export", "csv", "metrics", "--out", folder).stdout.splitlines()


@pytest.mark.parametrize("name", ["format-1-term", "format-2"])
def test_a_term_with_formgraders_edits_gives_the_same_grades_and_goes_on(tmp_path, name):
    folder, expected = copy_of(name, tmp_path / "grades")
    before = files_in(folder)
    assert (export_of(folder), files_in(folder)) == (expected, before)
    for command in ("report", "regrade"):
        succeed(command, "metrics", "--out", folder)
        assert export_of(folder) == expected
        assert "Comment Count the matches." in report_text(folder, "formgraded")
        assert "Comment Neat." in report_text(folder, "commented")
    download = {blackboard("marked", 4): RIGHT, blackboard("resolved", 6): RIGHT, blackboard("absent", 9): GOOD}
    succeed("grade", "metrics", write_zip(tmp_path / "third.zip", download), "--out", folder)
    rows = exported(folder)
    assert (rows["marked"]["score"], rows["absent"]["late_penalty"]) == ("6.7", "0")
    # Format 1 did not keep the first attempt, and so cannot know that this is its answer and its time.
    assert rows["resolved"]["score"] == {"format-1-term": "", "format-2": "7.2"}[name]


def test_the_migration_keeps_a_backup_of_all_that_it_replaces(tmp_path):
    folder, _ = copy_of("format-1-term", tmp_path / "grades")
    succeed("report", "metrics", "--out", folder)
    shutil.unpack_archive(folder / "private/format-1-backup.zip", tmp_path / "restored")
    original = ROOT / "tests/stored/format-1-term"
    for path in (each for each in original.rglob("*") if each.is_file()):
        if (name := path.relative_to(original)).parts[0] not in ("source", "exported.csv"):
            assert (tmp_path / "restored" / name).read_bytes() == path.read_bytes()


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_the_migration_survives_a_kill_at_any_step(tmp_path, full):
    for step in itertools.count(1, 1 if full else 5):
        folder, expected = copy_of("format-1-term", tmp_path / "grades")
        if not killed_at_step(step, "report", "metrics", "--out", folder):
            break
        assert export_of(folder) == expected
        succeed("report", "metrics", "--out", folder)
        assert export_of(folder) == expected
        assert succeed("history", "metrics", "formgraded", "--out", folder).stdout.count("Count the matches") == 1
        with zipfile.ZipFile(folder / "private/format-1-backup.zip") as backup:
            assert json.loads(backup.read("results/marked/metrics.json"))["format"] == 1
    assert step > 50


def test_a_history_in_a_later_format_is_refused(tmp_path):
    folder, _ = copy_of("format-2", tmp_path / "grades")
    replace_in(folder / "private/assignments/metrics/history.jsonl", '{"format":2}', '{"format":3}')
    run = grader_here("mark", "metrics", "marked", "accuracy", "1", "--out", folder)
    assert (run.returncode, "from a later release" in run.stderr) == (2, True)
