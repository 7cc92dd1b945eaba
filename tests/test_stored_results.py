"""Results that a release has stored must open whole in every later one. Never edit the files in stored/."""

import json
import shutil

import msgspec

from grader.reporting.html import render_report
from grader.results.folder import OutputFolder
from tests.support import ROOT, exported, grader_here, replace_in, report_text, succeed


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
        assert "Say why precision still counts." in report_text(folder, "marked")
        succeed("regrade", "metrics", "--out", folder)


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


def test_format_2_opens_whole_and_can_be_regraded(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-2", tmp_path / "grades")
    stored = json.loads((folder / "results/held/metrics.json").read_text())
    assert holds_all_of(json.loads(msgspec.json.encode(OutputFolder(folder).load("held", "metrics"))), stored)
    for _ in range(2):
        assert (exported(folder)["held"]["score"], exported(folder)["held"]["precision_or_recall"]) == ("", "2")
        assert "a missed case goes untreated" in report_text(folder, "held")
        succeed("regrade", "metrics", "--out", folder)
