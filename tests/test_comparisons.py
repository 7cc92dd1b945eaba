import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checking.diagnosis.errors import explain_error
from grader.checking.diagnosis.values import explain_mismatch
from grader.checking.failures import Mismatch
from grader.running.child.tracebacks import describe_error
from grader.running.messages import Error
from grader.vocabulary import Failure, Raised, assert_matches, assert_same_columns, numbers_in

shapes = arrays.array_shapes(min_dims=0, max_dims=3)
finite = arrays.arrays(np.float64, shapes, elements=st.floats(-1e6, 1e6))
X = np.random.default_rng(0).uniform(1, 9, size=(5, 3))
SQUARE = X[:3] ** 2


def diagnosis(seen, expected, *arguments):
    with pytest.raises(Mismatch) as caught:
        assert_matches(seen, expected)
    return explain_mismatch(caught.value, "f", arguments)


@given(finite, st.data())
def test_rounding_and_containers_are_forgiven_but_one_wrong_value_is_not(expected, data):
    assert_matches(expected.astype(np.float32), expected)
    assert_matches(expected.tolist(), expected)
    wrong = expected.copy()
    index = data.draw(st.integers(0, wrong.size - 1))
    wrong.flat[index] += 0.01 * (1 + abs(wrong.flat[index]))
    assert "It should be" in diagnosis(wrong, expected).expected


@given(finite)
def test_shapes_are_never_broadcast(expected):
    assert diagnosis(expected[..., None], expected).cause == "extra-axis"


@given(arrays.arrays(np.float64, arrays.array_shapes(min_dims=0, min_side=0)), finite)
def test_any_wrong_array_gets_a_finding(seen, expected):
    finding = diagnosis(seen, expected + np.pi * 1e7, X)
    assert finding.cause
    assert finding.seen.endswith(".")


@pytest.mark.parametrize(
    ("seen", "expected", "cause"),
    [
        (-(X**2), X**2, "wrong-sign"),
        (X**2 * 3, X**2, "constant-factor"),
        (X**2 + 3, X**2, "constant-offset"),
        ((X**2).T, X**2, "transposed"),
        (SQUARE.T, SQUARE, "transposed"),
        ((X**2).ravel(), X**2, "reshaped"),
        (np.trunc(X**2), X**2, "truncated"),
        ((X / 10).round(2), X / 10, "rounded"),
        (X, X**2, "input-returned"),
        (X / X.sum(axis=0), X / X.sum(axis=1, keepdims=True), "wrong-axis"),
        (X.max(axis=0), X.max(axis=1), "wrong-axis"),
        (X.max(), X**2, "reduced-to-one-number"),
        (X[:, 0], X[:, 0].mean(), "not-reduced"),
        (X[:, 0].sum(), X[:, 0].mean(), "sum-for-mean"),
        (np.log2(X), np.log(X), "log-base"),
        (X[:, :1] - X[:, 1], X[:, 0] - X[:, 1], "broadcast"),
        (np.where(X > 5, np.nan, X), X**2, "nan"),
        (np.sin(X), X**2, "wrong-values"),
    ],
)
def test_a_general_diagnosis_names_the_cause_or_does_not_guess(seen, expected, cause):
    finding = diagnosis(seen, expected, X)
    assert finding.cause == cause
    assert bool(finding.why) == (cause != "wrong-values")


@pytest.mark.parametrize(
    ("value", "cause"), [(None, "returned-nothing"), ("0.5", "wrong-type"), ([[1], [1, 2]], "wrong-type")]
)
def test_what_is_not_an_array_is_named(value, cause):
    with pytest.raises(Failure, match=cause):
        assert_matches(value, 0.5)


@given(st.permutations(range(3)))
def test_columns_may_come_in_any_order_but_each_must_be_there(order):
    table = pd.DataFrame(X, columns=list("abc"))
    assert_same_columns(X[:, order], table)
    with pytest.raises(Failure) as caught:
        assert_same_columns(X[:, [order[0], order[0], order[1]]], table)
    assert f"values of: {'abc'[order[2]]}." in caught.value.seen


@given(st.integers(0, 10**7), st.floats(0.02, 1), st.sampled_from(["{:.1%}", "{:.0%}", "{:.2f}", "{:.2e}"]))
def test_counts_and_shares_are_read_in_any_format(count, share, form):
    for text in (f"{count} ({form.format(share)})", f"n={count:,}\n{form.format(share)}"):
        first, second = numbers_in(text)
        assert first.is_count(count)
        assert not first.is_count(count + 1)
        assert second.is_share(share)
        assert not second.is_share(share + 0.03)


@pytest.mark.parametrize(
    ("text", "is_read"), [("9e+01%", False), ("9e+01", False), ("8.7e+01%", True), ("87%", True), ("0.9", True)]
)
def test_a_percentage_is_not_rounded_to_tens(text, is_read):
    assert numbers_in(text)[0].is_share(0.87) == is_read


def test_an_unknown_error_is_quoted_and_not_guessed_at():
    finding = explain_error(Raised(Error("LookupError", "\x1b[1m'pixels'\x1b[0m"), "Calling `f()`"))
    assert (finding.cause, finding.seen, finding.why) == (
        "exception",
        "Calling `f()` raised LookupError: 'pixels'.",
        "",
    )


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("np.zeros(2, 3)", "shape-without-brackets"),
        ("X[: len(X) * 0.5]", "float-for-integer"),
        ("X.shape()", "not-a-function"),
        ("1 - X.mean", "call-left-out"),
        ("10 ^ 0.5", "caret-for-power"),
        ("X.mean(dim=0)", "unknown-keyword"),
        ("X.means()", "unknown-attribute"),
        ("a, b, c = X.shape", "unpacking-count"),
        ("pd.DataFrame(X).drop('a')", "missing-key"),
        ("X - X.sum(axis=1)", "shapes-do-not-fit"),
        ("X[5]", "index-out-of-range"),
        ("X.sum().numpy()", "tensor-method-on-array"),
    ],
)
def test_a_real_error_is_explained(code, cause):
    with pytest.raises(Exception) as caught:
        exec(code)
    assert explain_error(Raised(describe_error(caught.value), "Calling")).cause == cause
