"""What runs again after each kind of change, and that a shared verdict shows each student only their own."""

import shutil
from collections import Counter

import pytest

from grader.batch import keys
from grader.batch.pool import Pool
from tests.downloads import write_folder
from tests.support import METRICS, UNWRITTEN, grader_here, replace_in, report_text, results_of, small_course, succeed

EVERYTHING = set(METRICS.exercises)
WORK = f"import tools\n{UNWRITTEN}".replace("np.mean(y_true", "tools.mean(y_true")


def grade(folder, *options):
    return succeed(
        "grade", "metrics", folder / "class", "--course", folder / "course", "--out", folder / "out", *options
    )


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    small_course(folder / "course")
    files = {
        "class/one/metrics.py": WORK,
        "class/one/tools.py": "from numpy import mean\nUNUSED = 1\n",
        "course/autograder_tests/data/rows.csv": "1",
    }
    grade(write_folder(folder, files))
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "copy")


@pytest.fixture
def ran(monkeypatch):
    """How many answers to each exercise have been run, the reference's aside."""
    counts, submit = Counter(), Pool.submit
    monkeypatch.setattr(
        Pool, "submit", lambda pool, job: counts.update([job.program.name] * bool(job.recorded)) or submit(pool, job)
    )
    return counts


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("class/one/metrics.py", "import tools", "# a comment\n\nimport tools  # another", set()),
        ("class/one/tools.py", "UNUSED = 1", "UNUSED = 2", set()),
        ("course/assignments/metrics/README.md", " ", "  ", set()),
        ("class/one/metrics.py", ".max() /", ".max() * 1 /", {"majority_baseline"}),
        ("class/one/tools.py", "import mean", "import average as mean", {"accuracy"}),
        ("course/autograder_tests/test_metrics.py", "(53, 2)", "(54, 2)", {"accuracy"}),
        (
            "course/autograder_tests/test_metrics.py",
            "range(3, 60)",
            "range(3, 61)",
            {"majority_baseline", "precision_recall_f1"},
        ),
        ("course/assignments/metrics/test_metrics.py", "def test_to_labels_", "def test_to_labels_new_", {"to_labels"}),
        ("course/solutions/metrics.py", "np.mean(y_true", "np.average(y_true", {"accuracy"}),
        (
            "course/solutions/mistakes/metrics.py",
            "def accuracy(y_true, y_pred):",
            "def accuracy(y_true, y_pred, _=0):",
            {"accuracy"},
        ),
        (
            "course/assignments/metrics/assignment.toml",
            'name = "accuracy"',
            'name = "accuracy"\nseconds = 9',
            {"accuracy"},
        ),
        ("course/autograder_tests/data/rows.csv", "1", "2", EVERYTHING),
        ("course/course.toml", "output_kb = 2048", "output_kb = 2000", EVERYTHING),
        ("out/private/secret", "", "0", EVERYTHING),
    ],
)
def test_a_change_regrades_what_depends_on_it_and_nothing_else(folder, ran, path, old, new, expected):
    replace_in(folder / path, old, new)
    assert (results_of(grade(folder, "--json"))["one"]["score"], set(ran)) == (7, expected)


@pytest.mark.parametrize("change", ["engine", "library", "--no-cache", "--no-sandbox"])
def test_other_software_or_options_regrade_everything(folder, ran, monkeypatch, request, change):
    if change == "engine":
        monkeypatch.setattr(keys, "ENGINE", shutil.copytree(keys.ENGINE, folder / "grader"))
        assert keys.software_digest.__wrapped__() == keys.software_digest()
        replace_in(folder / "grader/checking/diagnosis/errors.toml", 'why = "', 'why = "So: ')
    if change == "library":
        version = keys.installed_version
        monkeypatch.setattr(keys, "installed_version", lambda name: version(name) + "1" * (name == "numpy"))
    request.addfinalizer(keys.software_digest.cache_clear)
    keys.software_digest.cache_clear()
    grade(folder, *[change] * change.startswith("--"))
    assert set(ran) == EVERYTHING


def test_identical_answers_run_once_and_each_student_sees_only_their_own(folder, ran):
    wrong = "import numpy as np\ndef accuracy(y_true, y_pred):\n    # {0}\n{1}"
    wrong += "    print(__import__('inspect').getsource(accuracy))  # {0}\n    return np.mean(y_true != y_pred)\n"
    write_folder(
        folder / "class",
        {"first.py": wrong.format("FIRST", ""), "second.py": "\n" * 20 + wrong.format("SECOND", "\n\n")},
    )
    results = results_of(grade(folder, "--json"))
    assert ran["accuracy"] == 1
    assert [results[student]["exercises"]["accuracy"]["findings"][0]["line"] for student in ("first", "second")] == [
        5,
        27,
    ]
    assert "getsource" in results["second"]["exercises"]["accuracy"]["output"]
    assert ["FIRST" in report_text(folder / "out", student) for student in ("first", "second")] == [True, False]
    assert results_of(grade(folder, "--json", "--no-cache")) == results
    assert ran["accuracy"] == 1 + 3


def test_time_outs_and_faults_are_run_again(folder, ran):
    replace_in(folder / "course/course.toml", "seconds = 10", "seconds = 0.5")
    replace_in(
        folder / "course/autograder_tests/test_metrics.py",
        '    """It gives the share',
        "    1 / int(learner.majority_baseline(np.array([0, 0])))\n    " + '"""It gives the share',
    )
    write_folder(
        folder / "class", {"slow.py": "def accuracy(a, b):\n    while True: pass\ndef majority_baseline(y): return 0"}
    )
    for _ in range(2):
        ran.clear()
        run = grader_here("grade", "metrics", folder / "class", "--course", folder / "course", "--out", folder / "out")
    assert (run.returncode, ran) == (1, {"accuracy": 1, "majority_baseline": 1})
