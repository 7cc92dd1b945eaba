"""A better answer never scores less, and the report never contradicts the score."""

import pytest

from grader.author.building import build
from grader.batch.pool import Pool
from grader.batch.references import authors_pool
from grader.checking.verdict import Score
from grader.course import Course
from grader.running.confinement import plan_sandbox
from tests.downloads import write_folder
from tests.support import Grading, grader, report_text, results_of, summary

EXERCISES = """
title = "Scores"
[[exercises]]
name = "double"
seconds = 1
[[exercises]]
name = "total"
by_hand = ["sum", "add", "cumsum", "axis"]
[[exercises]]
name = "tally"
[[exercises]]
name = "fit_line"
seconds = 60
"""
SOLUTION = '''
import keras

def double(x):
    """Double it."""
    return 2 * x

def total(x):
    """Add it up."""
    return x @ x**0

def tally(x):
    """Count each value."""
    return {each: list(x).count(each) for each in x}

def fit_line(x, y):
    """Fit it."""
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.3), "mse")
    model.fit(x, y, epochs=20, verbose=0)
    return model
'''
PUBLIC = """
import numpy as np
from grader.vocabulary import assert_learns, assert_matches, once, predict

X = np.linspace(0, 1, 64, dtype="float32")[:, None]

def doubled(learner, x):
    return learner.double(x)

def trained(learner):
    return learner.fit_line(X, X[:, 0] / 4)

def assert_near(learner, reference, at):
    def closeness(model):
        return 1 - abs(predict(model, np.array([[at]]))[0, 0] - at / 4)
    assert_learns(learner, reference, trained, closeness, slack=0.05, tries=3, name="closeness")

def test_double(learner):
    assert [once(learner, doubled, x) for x in (1, 2, 1)] == [2, 4, 2]

def test_total(learner):
    assert_matches(learner.total(np.array([1.0, 2.0])), 3)

def test_tally(learner):
    assert learner.tally(np.array([3, 3, 5])) == {3: 2, 5: 1}

def test_fit_line(learner, reference):
    assert_near(learner, reference, 0)
"""
HIDDEN = """
import pytest
from assignments.scores import test_scores as public
from grader.vocabulary import points

@points(1)
@pytest.mark.parametrize("x", [10, 20, 30])
def test_double(learner, x):
    assert learner.double(x) == 2 * x

test_total, test_tally = (points(1)(each) for each in (public.test_total, public.test_tally))

@points(2)
def test_fit_line(learner, reference):
    public.assert_near(learner, reference, 1)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {
        "course.toml": 'title = "Scores"',
        "assignments/scores/assignment.toml": EXERCISES,
        "assignments/scores/test_scores.py": PUBLIC,
        "autograder_tests/test_scores.py": HIDDEN,
        "solutions/scores.py": SOLUTION,
    }
    write_folder(root := tmp_path_factory.mktemp("course"), files)
    course = Course(root)
    with authors_pool(course.assignments([]), 1) as pool:
        build(pool, course.assignment("scores"))
    return course


@pytest.fixture(scope="module")
def judge(course):
    with Pool(course.assignments([]), 1, plan_sandbox([course.root]), packages={"keras"}) as pool:
        yield Grading(pool, course).judge


def double_that(slips):
    return (
        "import os\ndef double(x):\n" + "".join(f"    if x == {x}: {slip}\n" for x, slip in slips) + "    return 2 * x"
    )


@pytest.mark.parametrize("x", [1, 10, 30])
@pytest.mark.parametrize(
    ("slip", "outcome", "is_repeatable"),
    [
        ("return 0", "wrong", True),
        ("raise NotImplementedError", "crashed", True),
        ("all(iter(lambda: 1, 0))", "over_limit", False),
        ("os._exit(0)", "crashed", False),
    ],
)
def test_any_failure_costs_only_its_own_check(judge, x, slip, outcome, is_repeatable):
    verdict = judge("double", double_that([(x, slip)]))
    assert (verdict.outcome, verdict.score, verdict.is_repeatable) == (outcome, 2, is_repeatable)


def test_a_time_out_after_a_wrong_value_is_not_kept(judge):
    verdict = judge("double", double_that([(10, "return 0"), (20, "all(iter(lambda: 1, 0))")]))
    assert (verdict.outcome, verdict.score, verdict.is_repeatable) == ("wrong", 1, False)


def line_through(weight, bias):
    return f"""import keras, numpy as np
def fit_line(x, y):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    model.fit(x, y, epochs=2, verbose=0)
    model.set_weights([np.array([[{weight}]]), np.array([{bias}])])
    return model
"""


def test_the_report_agrees_with_the_score(course, tmp_path):
    (tmp_path / "ada.py").write_text(line_through(-0.25, 0.5) + double_that([(1, "return 0")]))
    run = grader("grade", "scores", tmp_path / "ada.py", "--course", course.root, "--out", tmp_path / "out", "--json")
    model = results_of(run)["ada"]["exercises"]["fit_line"]
    assert (model["outcome"], model["score"], model["findings"]) == ("passed", 2, [])
    assert [check["status"] for check in model["checks"]] == ["excused", "passed"]
    text = report_text(tmp_path / "out", "ada", "scores")
    assert "practice, missed, which costs nothing" in text
    assert "The hidden checks that passed are worth 3, but the mistake above costs 1 of that." in text


def test_small_targets_are_not_called_class_numbers_and_get_every_seed(judge):
    verdict = judge("fit_line", line_through(1, 0.5))
    assert (*summary(verdict), verdict.checks[-1].score.tries) == ("wrong", "low-score", 3)


@pytest.mark.parametrize(("value", "is_enough"), [(0.72851, True), (0.72849, False)])
def test_a_score_is_judged_as_it_is_shown(value, is_enough):
    assert Score("accuracy", value, 0.7294, 1).is_enough is is_enough


def test_a_dict_with_numpy_keys_is_data(judge):
    code = "import numpy as np\ndef tally(x): return dict(zip(*np.unique(x, return_counts=True)))"
    assert summary(judge("tally", code)) == ("passed",)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("sum(x)", "ready-made"),
        ("x.sum()", "ready-made"),
        ("np.cumsum(x)[-1]", "ready-made"),
        ("np.add.reduce(x)", "ready-made"),
        ("getattr(np, 's' + 'um')(x)", "ready-made"),
        ("np.average(x, axis=-1) * 2", "ready-made"),
        ("np.average(x) * len(x)", "passed"),
        ("{'sum': x[0] + x[1]}['sum']", "passed"),
    ],
)
def test_a_courses_own_by_hand_list_forbids_the_calls_that_it_names(judge, body, expected):
    assert summary(judge("total", f"import numpy as np\ndef total(x): return {body}"))[-1] == expected
