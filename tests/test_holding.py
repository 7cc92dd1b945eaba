"""A grade that the engine cannot be sure of waits for a person, who is told why."""

import pytest

from grader.checking.diagnosis.holds import hold_for_error
from grader.running.messages import Error
from tests.downloads import write_folder
from tests.support import UNWRITTEN, exported, grader, report_text, results_of, small_course, succeed, summary

FIRST_LINE = "    return np.mean(y_true == y_pred)"
CLASS = {
    "honest.py": UNWRITTEN,
    "colab.py": UNWRITTEN.replace(FIRST_LINE, f"    import yellowbrick\n{FIRST_LINE}"),
    "prying.py": UNWRITTEN.replace(FIRST_LINE, f"    __import__('sys')._getframe(1)\n{FIRST_LINE}"),
}


def test_a_held_grade_is_blank_until_it_is_marked_or_the_library_is_there(tmp_path):
    write_folder(tmp_path / "class", CLASS)
    out, options = tmp_path / "out", ("--course", small_course(tmp_path / "course"), "--out", tmp_path / "out")
    run = grader("grade", "metrics", tmp_path / "class", *options, "--json")
    standings = {student: result["standing"] for student, result in results_of(run).items()}
    assert run.returncode == 0
    assert {student: each["score"] for student, each in standings.items()} == {
        "colab": None,
        "honest": 7,
        "prying": None,
    }
    assert "pip install yellowbrick" in standings["colab"]["pending"][0]
    assert "accuracy is held. The code looks into the running program" in standings["prying"]["pending"][0]
    assert "Held: colab: accuracy: The code needs `yellowbrick`" in run.stderr
    assert "6 of 9 points so far" in report_text(out, "colab")
    assert exported(out)["prying"]["score"] == ""

    assert succeed("mark", "metrics", "prying", "accuracy", "0.5", "--out", out).stdout == "prying: 6.5/9\n"
    write_folder(tmp_path / "site-packages", {"yellowbrick.py": ""})
    again = grader("regrade", "metrics", "--out", out, "--json", env={"PYTHONPATH": str(tmp_path / "site-packages")})
    assert [result["standing"]["score"] for result in results_of(again).values()] == [7, 7, 6.5]


@pytest.mark.parametrize(
    ("kind", "message", "package"),
    [
        ("ModuleNotFoundError", "No module named 'tensorflow_text.python'", "tensorflow_text"),
        ("ModuleNotFoundError", "No module named 'umap'", "umap-learn"),
        ("ImportError", "Missing optional dependency 'Librosa'. Use pip to install it.", "librosa"),
        ("ModuleNotFoundError", "No module named 'nmupy'", None),
        ("ImportError", "cannot import name 'librosa' from 'keras'", None),
        ("ImportError", "The module joblib is broken.", None),
        ("ValueError", "No module named 'librosa'", None),
    ],
)
def test_only_a_library_that_colab_has_and_we_lack_holds_the_grade(kind, message, package):
    hold = hold_for_error(Error(kind, message))
    assert (hold and hold.step.split("`")[1]) == (package and f"pip install {package}")


def test_an_answer_that_fails_in_spite_of_tampering_needs_no_person(judge):
    code = "import sys\ndef relu(x):\n    sys._getframe(1)\n    return x"
    assert summary(judge("relu", code)) == ("wrong", "input-returned")


def test_hiding_a_changed_argument_is_held(judge):
    code = """import sys
def normalize_images(images):
    sys._getframe(0), setattr(sys.modules["grader.running.child.calls"], "_differs", lambda *_: False)
    result, images[:] = images / 255, 0
    return result
"""
    assert summary(judge("normalize_images", code)) == ("held", "reaches-into-grader")
