"""Packages that a course declares."""

import tomllib
import zipfile

import pytest
import tomli_w

from grader import packages
from grader.author.releasing import handout_files
from grader.batch import cluster
from grader.batch.keys import exercise_keys
from grader.checking.recorded import read_recorded
from grader.commands import doctor
from grader.course import Course
from grader.errors import GraderFault, UsageError
from tests.downloads import write_folder
from tests.support import TOTAL, grader_here, succeed


def declaring(sums, *lines):
    (sums.course.root / "course.toml").write_text(tomli_w.dumps({"title": "Data", "packages": lines}))
    return Course(sums.course.root).assignment("sums")


@pytest.mark.parametrize("command", ["build", "verify", "doctor", "grade"])
def test_a_missing_or_old_package_is_named_and_nothing_is_recorded(sums, tmp_path, monkeypatch, command):
    monkeypatch.setattr(doctor, "try_guards", lambda _: {})
    declaring(sums, "no-such-package >= 2", "pytest<1", "numpy")
    more = ["sums", write_folder(tmp_path / "in", {"ada.py": TOTAL}), "--out", tmp_path / "out"] * (command == "grade")
    run = grader_here(command, *more, "--course", sums.course.root)
    assert (bool(run.returncode), (tmp_path / "out").exists()) == (True, False)
    assert f"which is not installed; pytest<1, but version {pytest.__version__} is" in run.stdout + run.stderr
    assert 'pip install "no-such-package>=2" "pytest<1"\n' in run.stdout + run.stderr


@pytest.mark.parametrize(
    "text",
    ["--pre", "-r x", "a\n--pre", "a --pre", "a @ file:///a", "./a", "a.whl", "a===${A}", 'a; os_name=="b --pre"', ""],
)
def test_only_names_and_versions_are_taken(sums, text):
    with pytest.raises(GraderFault, match="Give only a name"):
        packages.requirement_lines(declaring(sums, text).course)


def test_the_cache_and_the_cluster_follow_the_versions(sums, monkeypatch):
    assignment = declaring(sums, "rich")
    keys, plugin = exercise_keys(assignment, read_recorded(sums), "", confined=True), cluster._Grading(assignment, True)
    monkeypatch.setattr(packages, "version", lambda _: "0.1")
    assert exercise_keys(assignment, read_recorded(sums), "", confined=True) != keys
    with pytest.raises(UsageError, match='pip install "rich=='):
        plugin._start(None)


def test_the_handout_and_the_autograder_carry_them(sums, tmp_path):
    files = handout_files([declaring(sums, "pyyaml >= 6")], with_engine=True)
    assert tomllib.loads(files["course.toml"].decode())["packages"] == ["pyyaml>=6"]
    assert files["requirements.txt"].endswith(b"\npyyaml>=6\n")
    assert b'\npip install "pyyaml>=6"\n' in files["README.md"]
    succeed("gradescope", "sums", "--course", sums.course.root, "--to", tmp_path / "a.zip", "--out", tmp_path / "out")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.read("libraries-supported.txt").endswith(b"\npyyaml>=6\n")
        assert b"pyyaml>=6" in archive.read("course/course.toml")
        assert archive.read("course/assignments/sums/data/.scale") == b"1"
