"""The bundled data sets, used from a course outside the checkout."""

import gzip

import numpy as np
import pytest

from grader import datasets
from grader.author.bundled_data import needed_by
from grader.errors import UsageError
from tests.downloads import write_folder
from tests.support import ROOT, grader_here, python, replace_in, results_of, succeed

PUBLIC = """
from grader.datasets import heart

def test_center_ages(learner, data):
    assert heart().shape == (303, 14) and (data / "heart.csv").is_file()
    assert abs(learner.center(heart()[["age"]].to_numpy()).mean()) < 1e-9
"""
HIDDEN = """
from grader.datasets import hidden

@points(1)
def test_center_images(learner, rng):
    assert abs(learner.center(hidden.fashion(rng, 5)[0].reshape(5, -1)).mean()) < 1e-9
"""


def test_a_new_course_uses_the_sets_and_its_handout_has_only_those_it_needs(tmp_path):
    course, handout = tmp_path / "course", tmp_path / "handout"
    succeed("new", course, "--data", "heart", "--jobs", "1")
    assert "Added circles.csv" in succeed("new", "starter", "--course", course, "--data", "circles").stdout
    data = course / "assignments/starter/data"
    assert sorted(path.name for path in data.iterdir()) == ["CREDITS.md", "circles.csv", "heart.csv"]
    assert np.loadtxt(data / "circles.csv", delimiter=",", skiprows=1).shape == (1000, 3)
    for name, text in (("assignments/starter/test_starter.py", PUBLIC), ("autograder_tests/test_starter.py", HIDDEN)):
        (course / name).write_text((course / name).read_text() + text)
    succeed("build", "--course", course, "--jobs", "1")
    solution = (course / "solutions/starter.py").read_text()
    work = write_folder(tmp_path / "in", {"ada.py": solution})
    run = succeed("grade", "starter", work, "--course", course, "--out", tmp_path / "out", "--json")
    assert results_of(run)["ada"]["score"] == 2
    succeed("release", "--course", course, "--out", handout)
    assert sorted(path.name for path in handout.glob("grader/datasets/*")) == ["CREDITS.md", "__init__.py", "heart.csv"]
    write_folder(handout, {"assignments/starter/starter.py": solution})
    assert "2 passed" in python("-m", "pytest", cwd=handout).stdout
    replace_in(data / "heart.csv", "age", "years")
    assert "differs" in grader_here("new", "starter", "--course", course, "--data", "heart").stderr


def test_an_unknown_set_starts_nothing(tmp_path):
    assert "There are: circles, " in grader_here("new", tmp_path / "course", "--data", "mnist").stderr
    assert not (tmp_path / "course").exists()


def test_a_handout_needs_no_set_unless_it_imports_ours_and_never_the_hidden_ones():
    assert needed_by({"a.py": b"from assignments.common import datasets\ndatasets.heart()"}) == []
    assert needed_by({"a.py": b"from grader import datasets as d\nd.fashion()"})[-1].name == "fashion_mnist.npz"
    for code in (HIDDEN, "import grader.datasets.hidden", "from grader.datasets import (\n  heart,\n  hidden)"):
        with pytest.raises(UsageError, match="no handout has"):
            needed_by({"a.py": code.encode()})


def test_a_course_can_name_the_full_fashion_mnist(tmp_path):
    files = {
        "course.toml": 'title = "x"\n[data]\nfashion_mnist = "full"',
        "full/train-images-idx3-ubyte.gz": gzip.compress(bytes(16 + 3 * 28 * 28)),
        "full/train-labels-idx1-ubyte.gz": gzip.compress(bytes(8 + 3)),
    }
    code = "from grader.datasets import fashion; print(len(fashion()[1]))"
    assert python("-c", code, cwd=write_folder(tmp_path, files), env={"PYTHONPATH": str(ROOT)}).stdout == "3\n"
    assert len(datasets.fashion()[1]) == 12_000
