"""Results that a release has stored must open whole in every later one. Never edit the files in stored/."""

import json
import shutil

import msgspec

from grader.recording.folder import OutputFolder
from grader.reporting.html import render_report
from tests.support import ROOT


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


def test_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "grades")
    result = OutputFolder(folder).load("mistaken", "essentials")
    stored = json.loads((folder / "results/mistaken/essentials.json").read_text())
    assert holds_all_of(json.loads(msgspec.json.encode(result)), stored)
    assert "2.5 <span>of 10 points" in render_report(result)
