import numpy as np

from grader.vocabulary import assert_gradient, assert_matches


def test_forward_values(learner, reference, rng):
    """It gives both layers' values."""
    p, X = {"W1": rng.normal(size=(3, 4)), "W2": rng.normal(size=(4, 2))}, rng.normal(size=(5, 3))
    assert_matches(learner.forward(p, X), reference.forward(p, X))


def test_backward_gradient(learner, rng):
    """The gradients agree with the loss's slopes."""
    p, X, y = {"W1": rng.random((3, 4)), "W2": rng.random((4, 2))}, rng.normal(size=(5, 3)), rng.random((5, 2))
    gradients = learner.backward(p, X, y)
    assert_gradient(gradients, lambda p: np.mean((np.tanh(X @ p["W1"]) @ p["W2"] - y) ** 2), p, prefix="d")
