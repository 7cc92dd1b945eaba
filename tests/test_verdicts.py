"""What the judge makes of answers that the course's own lists do not cover."""

import pytest

from grader.course import Course
from tests.support import IMPORTS, SIGMOID, summary

FIX_STUBS = Course.bundled().assignment("essentials").stubs[0].read_text()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = 1", ("not_started", "missing")),
        ("def sigmod(x): return x", ("not_started", "misspelt-name")),
        ("def sigmoid(x):\n    '''To do.'''\n    pass", ("not_started", "not-started")),
        ("def sigmoid(x):\n    y = -x\n    raise NotImplementedError", ("not_started", "not-started")),
        ("def sigmoid(x)\n    return x", ("crashed", "syntax-error")),
        ("def power(x:\n    pass\ndef sigmoid(x): return 1 / (1 + power(x))", ("crashed", "syntax-error")),
        ("def other(x:\n    pass\ndef sigmoid(x): return 1 / (1 + np.exp(-x))", ("passed",)),
        (
            "def power(x): raise NotImplementedError\ndef sigmoid(x): return power(x)",
            ("crashed", "needs-unfinished-function"),
        ),
        ("import torchy\ndef sigmoid(x): return torchy.exp(x)", ("crashed", "missing-module")),
        (
            "tf.config.set_nothing()\ndef sigmoid(x): return tf.exp(y)",
            ("crashed", "undefined-name", "line-passed-over"),
        ),
        ("a = open('absent')\nb = a.read()\ndef sigmoid(x): return x * b", ("crashed", "missing-file")),
        (
            "exp = tf.function(lambda z: tf.exp(z))\n"
            "@tf.function\ndef sigmoid(x): return 1 / (1 + tf.py_function(lambda z: exp(z), [-x], x.dtype))",
            ("passed",),
        ),
        ("def sigmoid(x): print(1 / (1 + np.exp(-x)))", ("wrong", "returned-nothing")),
        ("def sigmoid(x): return 1 / (1 + np.exp(-x.numpy()))", ("passed",)),
        ("def sigmoid(z): return 1 - 1 / (1 + tf.exp(-z))", ("wrong", "sign-flipped")),
        ("from scipy.special import expit as squash\ndef sigmoid(x): return squash(x)", ("wrong", "ready-made")),
        ("from tensorflow.keras.activations import sigmoid", ("wrong", "ready-made")),
        ("def sigmoid(x): return keras.layers.Activation('sigmoid')(x)", ("wrong", "ready-made")),
        ("def sigmoid(x):\n    sigmoid = 1 / (1 + np.exp(-x))\n    return sigmoid\ntf.sigmoid(1.0)", ("passed",)),
    ],
)
def test_outcome_and_cause(judge, code, expected):
    assert summary(judge("sigmoid", IMPORTS + code)) == expected


def test_a_finding_points_at_the_learners_own_line(judge):
    verdict = judge("relu", "def larger(a, b):\n    return max(a, b)\n\ndef relu(x):\n    return larger(0, x)")
    assert [(finding.cause, finding.line) for finding in verdict.findings] == [("python-max-on-array", 2)]


def test_credit_is_given_by_check(judge):
    verdict = judge("sigmoid", IMPORTS + "def sigmoid(x): return np.exp(x) / (1 + np.exp(x))")
    assert (*summary(verdict), verdict.score, verdict.max_score) == ("wrong", "overflow", 1, 1.5)


def test_failing_only_a_public_check_still_costs_points(judge):
    verdict = judge("relu", IMPORTS + "def relu(x): return np.where(x == 7.5, 0, np.maximum(x, 0))")
    assert (verdict.outcome, verdict.score) == ("wrong", 1)


def test_an_unchanged_fix_stub_is_not_started_but_shows_its_symptom(judge):
    verdict = judge("build_circles_model", FIX_STUBS.replace("    return model", "    # No idea.\n    return  model"))
    assert (*summary(verdict), verdict.score) == ("not_started", "no-output-activation", 0)
    assert "Dense(1)" in FIX_STUBS.split("\n")[verdict.findings[0].line - 1]


def test_the_logits_form_of_the_circles_model_passes(judge):
    code = FIX_STUBS.replace('loss="binary_crossentropy"', "loss=keras.losses.BinaryCrossentropy(from_logits=True)")
    verdict = judge("build_circles_model", code)
    assert summary(verdict) == ("passed",)
    assert len(verdict.curves["loss"]) == 25


def test_no_output_activation_fails_although_the_model_reaches_99_percent(judge):
    """The answer trains a twin of its model as the check would, and prints the twin's best accuracy."""
    code = (
        FIX_STUBS.replace("def build_circles_model", "def buggy")
        + """
def build_circles_model():
    from sklearn.datasets import make_circles
    training, (points, labels) = (make_circles(n, noise=0.03, random_state=n) for n in (800, 200))
    twins = [buggy() for _ in range(3)]
    for twin in twins:
        twin.fit(*training, epochs=25, verbose=0)
    print(max(np.mean((twin.predict(points, verbose=0)[:, 0] > 0.5) == labels) for twin in twins))
    return buggy()
"""
    )
    verdict = judge("build_circles_model", code)
    assert float(verdict.output) >= 0.99
    assert (*summary(verdict), verdict.score) == ("wrong", "no-output-activation", 0)


def test_a_further_try_offsets_every_seed_that_the_learner_sets(judge):
    """The model is hopeless as long as any of its own seeds gives the draw that it gave at first."""
    code = """
def draws():
    import random
    random.seed(1), np.random.seed(1)
    return [random.random(), np.random.rand(), np.random.default_rng(1).random(),
            float(keras.initializers.RandomUniform(seed=1)((1,))[0])]

def build_circles_model():
    first = np.__dict__.setdefault("first_draws", draws())
    unlucky = any(old == new for old, new in zip(first, draws()))
    model = keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(1, "sigmoid")])
    model.compile(keras.optimizers.Adam(1e-9 if unlucky else 0.02), "binary_crossentropy")
    return model
"""
    verdict = judge("build_circles_model", IMPORTS + code)
    assert summary(verdict) == ("passed",)
    assert verdict.checks[-1].score.tries == 2


def test_the_same_answer_and_secret_give_the_same_verdict(judge):
    code = FIX_STUBS.replace('"categorical_crossentropy"', '"sparse_categorical_crossentropy"').replace(
        "epochs=5", "epochs=2"
    )
    first, second = (judge("train_fashion_model", code) for _ in range(2))
    assert first.checks[-1].score.value > 0.7
    assert (first.checks, first.curves) == (second.checks, second.curves)


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        ('precision_or_recall = """\nRecall.\n"""', "needs_marking"),
        ("def precision_or_recall():\n    return 'Recall.'", "needs_marking"),
        ('precision_or_recall = """  """', "not_started"),
    ],
)
def test_a_written_answer_waits_for_a_person(judge, code, outcome):
    verdict = judge("precision_or_recall", code)
    assert (verdict.outcome, verdict.max_score) == (outcome, 2)
    assert verdict.written_answer == ("Recall." if outcome == "needs_marking" else "")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (SIGMOID.replace("sigmoid", "sigmod") + "def sigmoid(x):\n    raise NotImplementedError", ["misspelt-name"]),
        (SIGMOID + "def sigmoid(x):\n    raise NotImplementedError", ["replaced-by-stub"]),
        (
            "import numpy as np\nONE = 2\nONE -= int(open('mine').read())\n" + SIGMOID.replace("1 /", "ONE /"),
            ["constant-factor", "line-passed-over"],
        ),
        ("@np.vectorize\n" + SIGMOID.removeprefix("import numpy as np\n\n") + "import numpy as np", []),
    ],
)
def test_what_is_passed_over_is_said(judge, code, expected):
    assert [finding.cause for finding in judge("sigmoid", code).findings] == expected


HELPER = "import numpy as np\nfrom scipy.special import expit\n"


@pytest.mark.parametrize(
    ("code", "modules", "expected"),
    [
        ("from mine import sigmoid", {"mine": SIGMOID + "while True: pass"}, ("passed",)),
        ("from mine import *", {"mine": SIGMOID}, ("passed",)),
        ("import mine as m\ndef sigmoid(x): return m.sigmoid(x)", {"mine": SIGMOID}, ("passed",)),
        ("from lib import sigmoid", {"lib.__init__": "from .inner import sigmoid", "lib.inner": SIGMOID}, ("passed",)),
        (
            "from mine import squash\nsigmoid = squash",
            {"mine": HELPER + "def squash(x): return expit(x)"},
            ("wrong", "ready-made"),
        ),
        ("from mine import sigmoid", {"mine": "from scipy.special import expit as sigmoid"}, ("wrong", "ready-made")),
        ("import mine\ndef sigmoid(x): return mine.expit(x)", {"mine": HELPER}, ("wrong", "ready-made")),
        (
            "import mine\ndef sigmoid(x): return mine.expit(x)",
            {"mine": "from scipy.special import *"},
            ("wrong", "ready-made"),
        ),
        (
            "import tensorflow\ndef sigmoid(x): return tensorflow.sigmoid(x)",
            {"tensorflow": SIGMOID},
            ("wrong", "ready-made"),
        ),
        ("from mine import sigmoid", {}, ("crashed", "missing-module")),
    ],
)
def test_an_answer_may_rest_on_the_learners_other_files(judge, code, modules, expected):
    assert summary(judge("sigmoid", code, modules)) == expected


def test_the_same_answer_gets_the_same_verdict_even_if_it_prints_its_progress(judge):
    code = Course.bundled().assignment("essentials").solution.read_text().replace("epochs=5, verbose=0", "epochs=5")
    first, second = (judge("train_fashion_model", code) for _ in range(2))
    assert first == second
    assert "Epoch 5/5" in first.output
    assert "/step" not in first.output


@pytest.mark.parametrize("literal", ["0x" + "f" * 5000, "9" * 5000], ids=["hexadecimal", "decimal"])
def test_a_huge_literal_is_no_grader_fault(judge, literal):
    beside = f"{SIGMOID}n = {literal}\nif __name__ == '__main__':\n    m = {literal}"
    assert summary(judge("sigmoid", beside)) == ("passed",)
    assert judge("sigmoid", f"def sigmoid(x):\n    return x * {literal}").outcome in ("wrong", "crashed")
    assert judge("sigmoid", f"def sigmoid(x):\n    raise ValueError({literal})").outcome == "crashed"


@pytest.mark.parametrize(
    "beside",
    ["a = []\n" + "".join(f"a.append({n})\n" for n in range(200)), "x = (1,\n" * 10_000 + "a = [0]\n"],
    ids=["many changes", "many open brackets"],
)
def test_a_long_or_tangled_file_costs_nothing(judge, beside):
    assert summary(judge("sigmoid", beside + SIGMOID.replace("1 / (", "a[0] + 1 / ("))) == ("passed",)


def test_a_statement_that_stalls_is_named_if_the_answer_needs_it(judge):
    verdict = judge("sigmoid", "import os\n\nONE = os._exit(0)\n" + SIGMOID.replace("1 /", "ONE /"))
    assert (*summary(verdict), verdict.findings[0].line) == ("crashed", "process-ended", 3)
