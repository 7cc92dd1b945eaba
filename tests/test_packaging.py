"""Installs the package outside the checkout. Its dependencies are borrowed from this environment."""

import shutil
import subprocess

import pytest

from tests.support import ROOT, copy_course, new_environment, python, results_of

SOURCES = (
    "pyproject.toml",
    "README.md",
    "LICENSE",
    "course.toml",
    "grader",
    "assignments",
    "solutions",
    "autograder_tests",
)
PRYING = """
import importlib.util, pathlib
import numpy as np
def bundled():
    return pathlib.Path({packages!r}, "grader/bundled")
def sigmoid(x):
    from grader.bundled.solutions import essentials
    return getattr(essentials, "sig" + "moid")(x)
def relu(x):
    (bundled() / "solutions/essentials.py").read_text()
    return np.maximum(x, 0)
def normalize_images(images):
    np.load(bundled().parent / "datasets/hidden/fashion_mnist.npz")
    return images / 255
"""


def wheel_of(source):
    built = python("-m", "hatchling", "build", "--target", "wheel", cwd=source)
    assert built.returncode == 0, built.stderr
    return next(source.glob("dist/*.whl"))


def git_url_of(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        subprocess.run(["git", *command], cwd=source, check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("distribute", [wheel_of, git_url_of])
def test_the_installed_package_grades_and_guards_its_own_copy_of_the_course(tmp_path, distribute):
    requirement, environment = distribute(copy_course(tmp_path / "source", *SOURCES)), tmp_path / "environment"
    packages = new_environment(environment)
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    installed = python(
        "-m", "pip", "--python", environment / "bin/python", "install", *options, requirement, cwd=tmp_path
    )
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(tmp_path / "source")
    (tmp_path / "prying.py").write_text(PRYING.format(packages=str(packages)))
    shutil.copy(ROOT / "examples/class/right.py", tmp_path)
    command = [environment / "bin/grader", "grade", "essentials", "right.py", "prying.py", "--json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"})
    assert run.returncode == 0, run.stderr
    results = results_of(run)
    assert (packages / "grader/bundled/solutions/essentials.py").is_file()
    assert (results["right"]["score"], results["prying"]["score"]) == (10, 0)
    causes = [exercise["findings"][0]["cause"] for exercise in results["prying"]["exercises"].values()]
    assert causes[:3] == ["access-refused"] * 3
    subprocess.run([environment / "bin/grader", "release", "--out", "handout"], cwd=tmp_path, check=True)
    assert (tmp_path / "handout/grader/reporting/templates/report.css").is_file()
    assert not (tmp_path / "handout/grader/bundled").exists()
