import numpy as np
import pytest

from grader.checking.diagnosis.values import explain_mismatch
from grader.checking.failures import Mismatch
from grader.errors import GraderFault
from grader.vocabulary import Failure, assert_choice, assert_gradient
from tests.test_nested_comparisons import Hidden, Remote, wording

PHRASES = ["Too few epochs", "Overfitting, mostly", "Bias and variance"]


def refusal(*arguments, **options):
    with pytest.raises(Failure) as caught:
        assert_choice(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    ("seen", "options", "right"),
    [
        *((seen, "abcd", "b") for seen in ("B", " b) ", "(b)", "b.", ["b"], {"B"}, np.array(["b"], dtype=object))),
        *((seen, [1, 2, 3], "2") for seen in (2, "2", 2.0, np.int64(2), "(2)")),
        ("1e-2", [0.1, 0.01], 0.01),
        ("true", [True, False], True),
        (False, [True, False], False),
        *((phrase.upper(), PHRASES, phrase) for phrase in PHRASES),
    ],
)
def test_an_option_may_be_typed_in_any_way(seen, options, right):
    for expected in (None, right, Hidden(right)):
        assert_choice(seen, options, expected)


@pytest.mark.parametrize("seen", [["c", "a"], "a, c", {"a", "c"}, "A and C", "ca", "a c", "(a), (c)", ("a)", "C")])
def test_several_options_count_only_where_several_are_asked_for(seen):
    for expected in (None, "ac", Hidden(["a", "c"])):
        assert_choice(seen, "abcd", expected, several=True)
    for expected in ("a", "abc", Hidden("a"), []):
        assert refusal(seen, "abcd", expected, several=True).cause == "wrong-choice"
    assert refusal(seen, "abcd", "a").cause == "several-options"


@pytest.mark.parametrize(
    "seen", ["e", "", "...", [], "a or b", "b, because", 1, {"b": 1}, [["b"]], Remote(), [Remote()]], ids=str
)
def test_anything_else_is_not_an_option(seen):
    assert refusal(seen, "abcd").cause == "not-an-option"


@pytest.mark.parametrize("form", [str, Hidden])
def test_a_wrong_option_gets_its_feedback_and_no_hint_of_the_right_one(form):
    feedback = {"A": "That is underfitting."}
    assert refusal("a", "abcd", form("b"), feedback=feedback).why == feedback["A"]
    assert len({wording(refusal("d", "abcd", form(right), feedback=feedback)) for right in "abc"}) == 1


@pytest.mark.parametrize(
    "options",
    [{"options": "aA"}, {"expected": "z"}, {"expected": "ab"}, {"feedback": {"z": "No."}}],
)
def test_a_faulty_question_is_the_authors_fault(options):
    with pytest.raises(GraderFault):
        assert_choice("a", **{"options": "abc"} | options)


RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(6, 4)), RNG.normal(size=(6, 2))
WEIGHTS = {"W1": RNG.normal(size=(4, 3)), "b1": RNG.normal(size=3), "W2": RNG.normal(size=(3, 2))}


def loss(p):
    return np.mean((np.maximum(X @ p["W1"] + p["b1"], 0) @ p["W2"] - Y) ** 2)


def backward(p):
    hidden = np.maximum(X @ p["W1"] + p["b1"], 0)
    outer = 2 * (hidden @ p["W2"] - Y) / Y.size
    inner = outer @ p["W2"].T * (hidden > 0)
    return {"dW2": hidden.T @ outer, "dW1": X.T @ inner, "db1": inner.sum(axis=0)}


def test_a_right_gradient_passes_in_any_structure():
    single = {name: each.astype(np.float32) for name, each in WEIGHTS.items()}
    assert_gradient(backward(single), loss, single, prefix="d")
    assert_gradient(2 * X, lambda x: np.sum(x**2), X)
    assert_gradient([2, 4], lambda x: x @ x, [1, 2])
    assert_gradient((3 * np.ones_like(X), X.sum()), lambda pair: pair[0].sum() * pair[1], (X, 3))


@pytest.mark.parametrize(
    ("change", "cause"),
    [(np.negative, "wrong-sign"), (np.transpose, "transposed"), (lambda g: 6 * g, "constant-factor")],
)
def test_the_wrong_part_of_a_gradient_is_named(change, cause):
    gradient = backward(WEIGHTS)
    with pytest.raises(Mismatch) as caught:
        assert_gradient(gradient | {"dW1": change(gradient["dW1"])}, loss, WEIGHTS, prefix="d")
    finding = explain_mismatch(caught.value, "backward", ())
    assert (finding.cause, "`dW1`" in finding.seen) == (cause, True)


@pytest.mark.parametrize("at_zero", [0, 0.5, 1])
def test_any_slope_will_do_at_a_corner_but_not_all_may_be_corners(at_zero):
    assert_gradient([0, at_zero, 1], lambda x: np.maximum(x, 0).sum(), [-1, 0, 2])
    with pytest.raises(GraderFault):
        assert_gradient([at_zero], lambda x: np.maximum(x, 0).sum(), [0])
