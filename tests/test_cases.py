"""Whole files whose right verdict is known. They are model-written and model-labelled; see cases/README.md."""

import tomllib
from pathlib import Path

import pytest

from tests.support import summary

CASES = {
    f"{path.stem}-{number}": case
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for number, case in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["answer"], start=1)
}
OUTCOMES = {
    "passed": {"passed"},
    "fails": {"wrong", "crashed", "over_limit"},
    "held": {"held"},
    "passed or held": {"passed", "held"},
    "no full marks": {"wrong", "crashed", "over_limit", "held"},
    "as in self-check": {"crashed"},
    "needs_marking": {"needs_marking"},
    "not_started": {"not_started"},
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_verdict_is_the_expected_one(grading, case):
    verdict = grading.judge(case["exercise"], case["code"], case.get("modules"))
    assert verdict.outcome in OUTCOMES[case["expect"]], (case["note"], verdict.findings)
    assert (verdict.score == verdict.max_score) == (verdict.outcome == "passed")
    assert [text for text in case.get("holds", ()) if text not in verdict.written_answer] == []
    if case["expect"] in ("fails", "as in self-check"):
        assert summary(grading.self_check(case["exercise"], case["code"], case.get("modules"))) == summary(verdict)
