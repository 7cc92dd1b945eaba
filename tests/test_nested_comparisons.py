"""`assert_matches` on text, dicts, sets and tables, plain and sealed."""

from types import SimpleNamespace

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checking.comparing import digests
from grader.checking.concealed import Concealed
from grader.checking.diagnosis.mistakes import KnownMistake, Symptom, Symptoms, recognise, sealed, symptom_of
from grader.checking.diagnosis.values import explain_mismatch
from grader.checking.failures import Mismatch
from grader.checking.replay import Replay
from grader.checking.seals import fits, seal
from grader.errors import GraderFault
from grader.vocabulary import Failure, as_array, as_parts, assert_matches, assert_same_columns

W, B = np.random.default_rng(0).uniform(1, 9, size=(4, 3)), np.array([0.123456, 2.345678, 7.654321])
GRADS = {"dW1": W, "db1": B}
NUMERIC = pd.DataFrame(W, columns=["age", "height", "weight"])
PEOPLE = pd.DataFrame({"name": ["Ada", "Bo", None], "age": [36.5, np.nan, 7.25]})
COUNTS = pd.Series([5, 3, 9], index=["cat", "dog", "emu"])
MEANS = NUMERIC.set_axis(["north", "south", "east", "west"])


class Hidden(Concealed):
    def __init__(self, value):
        self.summaries = {}
        super().__init__(Replay(self.summaries, "check", SimpleNamespace(program=None), is_live=True), "value", value)


class Remote:
    """Like a handle, it has operators, and none may be used."""

    _kind = "Dense"
    __hash__ = object.__hash__

    def _refuse(self, *_):
        pytest.fail("the learner's object was used")

    __eq__ = __len__ = __bool__ = __iter__ = __getitem__ = __float__ = _refuse

    def __repr__(self):
        return "<Dense>"


def problem(seen, expected, **options):
    with pytest.raises((Failure, Mismatch)) as caught:
        assert_matches(seen, expected, **options)
    return caught.value


def finding(seen, expected, arguments=(), **options):
    found = problem(seen, expected, **options)
    return explain_mismatch(found, "f", arguments) if isinstance(found, Mismatch) else found


def wording(failure):
    return " ".join([failure.seen, failure.expected, failure.why, failure.step])


@pytest.fixture(autouse=True)
def slow_calls(monkeypatch):
    """Counts the slow digests, and makes them quick."""
    calls = []
    monkeypatch.setattr(digests, "scrypt", lambda digest, **_: calls.append(digest) or digest[:12])
    digests._stretched.cache_clear()
    yield calls
    digests._stretched.cache_clear()


RIGHT = [
    ("relu", "relu"),
    (np.array(["a", "b"], dtype=object), ["a", "b"]),
    ([["a"], ["b", "c"]], (["a"], np.array(["b", "c"]))),
    ({"db1": B.tolist(), "dW1": W.astype(np.float32)}, GRADS),
    ([(W, B), (W.T, B[:1])], ([W, B], [W.T, B[:1]])),
    ({"best": None, "done": np.True_, 1.0: "x"}, {"best": None, "done": True, 1: "x"}),
    ({2.0, "a", (1, "b")}, {2, "a", (1, "b")}),
    (["b", "a"], {"a", "b"}),
    ([1, np.nan, np.inf], np.array([1, np.nan, np.inf])),
    (W.astype(np.float16), W),
    ([], []),
    ({}, {}),
    (NUMERIC[["weight", "age", "height"]], NUMERIC),
    (NUMERIC.set_axis(list("xyz"), axis=1), NUMERIC),
    (W, MEANS),
    (MEANS.iloc[::-1, ::-1], MEANS),
    (PEOPLE[["age", "name"]].astype(object), PEOPLE),
    (COUNTS.sort_values(), COUNTS),
    ({"emu": 9, "cat": 5, "dog": 3}, COUNTS),
    (COUNTS, {"emu": 9, "cat": 5, "dog": 3}),
    ([5, 3, 9], COUNTS),
    (pd.Series({"b": "y", "a": 1}), pd.Series({"a": 1, "b": "y"})),
]
WRONG = [
    ("Relu ", "relu", "text-case-or-spaces", "is 'Relu '"),
    ("tanh", "relu", "wrong-text", "is 'tanh'"),
    ("x" * 200 + "ab", "x" * 200 + "cd", "wrong-text", "xab'"),
    (3, "3", "wrong-type", "is 3"),
    (["b", "a"], ["a", "b"], "wrong-order", "Item 0 of the result"),
    ("ab", ["a", "b"], "wrong-type", "is 'ab'"),
    (["a"], [], "wrong-length", "has 1 item."),
    ({"dW1": W}, GRADS, "missing-key", "no key 'db1'"),
    ({"dw1": W, "db1": B}, GRADS, "missing-key", "It has 'dw1' instead"),
    (GRADS | {"dZ": 1}, GRADS, "extra-key", "'dZ'"),
    (GRADS | {"dW1": W.T}, GRADS, "transposed", "`dW1` in the result is an array of shape (3, 4)"),
    (GRADS | {"db1": -B}, GRADS, "wrong-sign", "`db1` in the result"),
    (GRADS | {"db1": None}, GRADS, "wrong-type", "`db1` in the result is None"),
    ((W, B), GRADS, "wrong-type", "a tuple of 2 items"),
    ([W], [W, B], "wrong-length", "has 1 item"),
    ([W, B[:, None]], [W, B], "extra-axis", "item 1 of the result"),
    ([W, B], [W, W], "wrong-shape", "Item 1 of the result"),
    ({"done": False}, {"done": True}, "wrong-values", "is False"),
    ({"a", "c"}, {"a", "b"}, "wrong-members", "lacks 'b', and should not hold 'c'"),
    (["a", "a", "b"], {"a", "b"}, "repeated-members", "repeats 'a'"),
    ([1, 0], [1, np.nan], "wrong-values", "holds 0 at [1]"),
    ([2.5, np.nan], [1.2, np.nan], "wrong-values", "holds 2.5 at [0]"),
    (NUMERIC.drop(columns="height"), NUMERIC, "wrong-shape", "no column 'height'"),
    (MEANS.assign(age=[0, *W[1:, 0]]), MEANS, "wrong-values", "at ['north', 'age']"),
    (PEOPLE[["name"]], PEOPLE, "missing-key", "no column 'age'"),
    (PEOPLE[:2], PEOPLE, "wrong-length", "has 2 rows"),
    (PEOPLE.assign(name=["Ada", "Cy", None]), PEOPLE, "wrong-text", "Item 1 of column 'name'"),
    (PEOPLE.assign(age=-PEOPLE.age), PEOPLE, "wrong-sign", "column 'age'"),
    (COUNTS.set_axis(["dog", "cat", "emu"]), COUNTS, "wrong-order", "at ['cat']"),
    (COUNTS.set_axis(["cat", "dog", "elk"]), COUNTS, "missing-key", "no label 'emu'"),
    (pd.concat([COUNTS, COUNTS[:1]]), COUNTS, "extra-key", "more than once"),
]


@pytest.mark.parametrize(("seen", "expected"), RIGHT)
def test_a_right_value_passes_in_any_container(seen, expected):
    assert_matches(seen, expected)
    assert_matches(seen, Hidden(expected))
    assert fits(seen, seal(expected, 1e-4, 1e-6))


@pytest.mark.parametrize(("seen", "expected", "cause", "words"), WRONG)
def test_the_finding_names_the_part_that_differs(seen, expected, cause, words):
    found = finding(seen, expected)
    assert (found.cause, words in found.seen) == (cause, True), found.seen
    assert problem(seen, Hidden(expected)).seen
    assert not fits(seen, seal(expected, 1e-4, 1e-6))


@pytest.mark.parametrize("expected", [1.5, [1, 2], "a", ["a"], [W, B], GRADS, {"a"}, PEOPLE, NUMERIC, COUNTS])
def test_an_object_of_the_learners_is_never_used(expected):
    for right in (expected, Hidden(expected)):
        assert problem(Remote(), right).cause == "wrong-type"
        for seen in (
            [Remote()],
            [Remote(), Remote()],
            dict.fromkeys(GRADS, Remote()),
            dict.fromkeys(COUNTS.index, Remote()),
        ):
            problem(seen, right)
    for read in (as_array, lambda value: as_parts(value, "a"), lambda value: assert_same_columns(value, NUMERIC)):
        with pytest.raises(Failure):
            read(Remote())


def test_what_cannot_be_compared_is_the_authors_fault():
    with pytest.raises(GraderFault, match="holds a object"):
        assert_matches({"a": 1}, {"a": object()})


def test_arrays_keep_the_symptom_that_recordings_hold():
    assert symptom_of(problem((1, 2.5), (1, 2))) == Symptom("the result (2,)", [1, 2.5])
    assert symptom_of(problem(-NUMERIC, NUMERIC, what="X")) == Symptom("X (4, 3)", (-W).ravel().tolist())
    old = msgspec.msgpack.encode({"a": ["the result ()", [1.5]], "b": ["wrong-type", None], "c": None})
    assert msgspec.msgpack.decode(old, type=Symptoms)["a"] == Symptom("the result ()", [1.5])


def test_a_variable_is_named_and_not_called():
    assert finding(2.5, 7, None).seen == "`f` is 2.5."
    assert finding(GRADS | {"db1": B[:2]}, GRADS, None).seen == "`db1` in `f` is an array of shape (2,)."
    assert finding(2.5, 7, None, what="the mean").seen == "For `f`, the mean is 2.5."
    for seen, expected, *_ in WRONG:
        assert not any(word in wording(finding(seen, expected, None)).lower() for word in ("return", "f("))


def test_neither_a_seal_nor_its_finding_shows_the_value():
    right = Hidden({"canary": 271.828182, "words": ["ostrich"], "means": MEANS, "tags": {"penguin"}, "people": PEOPLE})
    negated = problem(right._real | {"canary": -3.14}, right)
    assert (negated.cause, negated.seen) == ("wrong-values", "`canary` in the result is -3.14, which is not right.")
    assert (negated.why, negated.expected, "rounded" in negated.step) == ("", "", True)
    shown = [*right.summaries.values(), wording(problem(dict.fromkeys("abcde"), right)), wording(problem({}, right))]
    for secret in ("canary", "271.8", "ostrich", "penguin", "north", "height", "Ada", "36.5"):
        assert secret not in " ".join(shown)
    assert seal(GRADS, 1e-4, 0) == seal(dict(reversed(GRADS.items())), 1e-4, 0)


def test_a_seal_is_shared_by_many_numbers_but_for_its_digest():
    grids = {str(msgspec.json.decode(seal(number, 1e-4, 1e-6))[1][0]) for number in range(1, 300)}
    assert len(grids) <= 10


def test_a_pass_costs_one_slow_digest_and_one_for_the_keys(slow_calls):
    value = {f"w{number}": W * number for number in range(50)}
    fingerprint = seal(value, 1e-4, 1e-6, by_part=True)
    digests._stretched.cache_clear()
    slow_calls.clear()
    assert fits(value, fingerprint)
    assert len(slow_calls) == 2


tolerances = st.sampled_from(
    [(1e-4, 1e-6), (0, 1e-6), (1e-4, 0), (0, 0), (1e-2, 1e-2), (0.5, 0), (2, 1), (1e-9, 1e-12)]
)


@settings(max_examples=300)
@given(arrays.arrays(float, st.integers(0, 40), elements=st.floats(-1e200, 1e200)), tolerances, st.data())
def test_a_seal_is_never_stricter_than_the_plain_comparison(right, tolerance, data):
    rtol, atol = tolerance
    shares = data.draw(arrays.arrays(float, right.shape, elements=st.sampled_from([-1, 1]) | st.floats(-1, 1)))
    seen = right + shares * (atol + rtol * np.abs(right))
    assert fits(np.where(np.isclose(seen, right, rtol, atol), seen, right), seal(right, rtol, atol))


@given(
    st.integers(0, 2**32), st.sampled_from([(1, 1.6), (8, 16), (2000, 20), (100_000, 300)]), st.sampled_from([-1, 1])
)
def test_a_seal_is_nearly_as_strict(seed, size_and_reach, sign):
    size, reach = size_and_reach
    rng = np.random.default_rng(seed)
    right = rng.normal(size=size) * 10.0 ** rng.integers(-8, 8)
    fingerprint, tolerance = seal(right, 1e-4, 1e-6), 1e-6 + 1e-4 * np.abs(right)
    assert fits(right + sign * tolerance, fingerprint)
    assert not fits(right + sign * reach * tolerance * (np.arange(size) == rng.integers(size)), fingerprint)
    assert size == 8 or np.abs(right).max() < 1e-3 or not fits(right + sign * 3 * tolerance, fingerprint)


@given(st.permutations(range(3)))
def test_sealed_columns_may_come_in_any_order(order):
    right = Hidden(NUMERIC)
    assert_same_columns(W[:, order] * (1 + 9e-5), right)
    for wrong in (W[:, [order[0], order[0], order[1]]], W[::-1], W[:, :2], W[:, 0]):
        with pytest.raises(Failure) as caught:
            assert_same_columns(wrong, right)
        assert caught.value.evidence is not None
        assert "height" not in wording(caught.value) + "".join(right.summaries.values())


@pytest.mark.parametrize(
    ("right", "mistaken", "other"),
    [(0.7312, -0.7312, 0.4), (3e-7, 6e-7, 9e-7), (GRADS, GRADS | {"db1": -B}, GRADS | {"db1": 2 * B}), ("a", "b", "c")],
)
def test_a_sealed_mistake_is_still_recognised(right, mistaken, other):
    def symptoms(value):
        return {"first": None, "second": symptom_of(problem(value, Hidden(right), atol=0))}

    recorded = msgspec.json.encode(sealed(symptoms(mistaken)))
    assert not any(text in recorded for text in (b"0.7312", b"2.3456", b"wrong-values"))
    mistake = KnownMistake("cause", "why", "step", "", msgspec.json.decode(recorded, type=Symptoms))
    assert recognise(symptoms(mistaken), [mistake]) is mistake
    assert recognise(symptoms(other), [mistake]) is None


def test_a_sealed_mistake_is_ruled_out_by_another_check():
    mistake = KnownMistake("", "", "", "", sealed({"a": Symptom("k", [1.0]), "b": Symptom("k", [2.0])}))
    assert recognise({"a": Symptom("k", [1.0]), "b": Symptom("k", [2.0])}, [mistake])
    assert not recognise({"a": Symptom("k", [1.0]), "b": Symptom("k", [3.0])}, [mistake])
