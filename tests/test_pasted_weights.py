"""Weights that were trained elsewhere earn nothing. The heart model's are among the course's known mistakes."""

from types import SimpleNamespace

import pytest
from sklearn.linear_model import RidgeClassifier

from assignments.common import datasets
from grader.checking.fixtures import Learner
from grader.vocabulary import secret_order
from tests.support import IMPORTS, summary

PASTED = """
def {name}(images, labels):
    layers = [keras.layers.Rescaling({scale}), keras.layers.Flatten(), keras.layers.Dropout(0.1)]
    model = keras.Sequential([keras.Input((28, 28)), *layers, keras.layers.Dense(10, "softmax")])
    model.set_weights([np.array({weights}), np.array({biases})])
    return model
"""


def order_for(secret, count=10):
    setup = SimpleNamespace(secret=secret, exercise=SimpleNamespace(name="train"))
    return secret_order(Learner(SimpleNamespace(setup=setup)), count).tolist()


@pytest.mark.parametrize("secret", ["", "one", "another"])
@pytest.mark.parametrize("count", [2, 10, 29])
def test_the_order_moves_everything_and_can_be_repeated(secret, count):
    order = order_for(secret, count)
    assert sorted(order) == list(range(count))
    assert all(place != number for place, number in enumerate(order))
    assert order == order_for(secret, count)


def test_the_order_follows_the_secret():
    assert order_for("") != order_for("one") != order_for("another")


@pytest.mark.parametrize(("name", "scale"), [("train_fashion_model", 1), ("train_classifier", 1 / 255)])
def test_good_weights_for_the_usual_class_numbers_earn_nothing(judge, name, scale):
    images, labels = datasets.fashion()
    rows = datasets.scaled(images).reshape(len(images), -1)
    linear = RidgeClassifier(alpha=10).fit(rows[:10_000], labels[:10_000])
    assert linear.score(rows[10_000:], labels[10_000:]) > 0.78
    weights, biases = ((10 * part.astype(float)).round(3).tolist() for part in (linear.coef_.T, linear.intercept_))
    verdict = judge(name, IMPORTS + PASTED.format(name=name, scale=scale, weights=weights, biases=biases))
    assert (summary(verdict)[0], verdict.score) == ("wrong", 0)
