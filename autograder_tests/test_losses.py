import numpy as np

from assignments.losses import test_losses as public
from assignments.losses.test_losses import EPSILON_ROOM
from grader.vocabulary import assert_matches, points


def binary_labels(rng, count):
    return (rng.permutation(count) % 3 == 0).astype(int)


@points(1)
def test_leaky_relu(learner, reference, rng):
    """It is right for any shape and any slope."""
    for shape, slope in (((9,), rng.uniform(0.5, 0.9)), ((4, 4), rng.uniform(0.02, 0.4)), ((2, 3, 5), 0.0)):
        x = rng.permutation(np.resize([-1.0, 1.0], shape)) * rng.uniform(0.1, 20, size=shape)
        assert_matches(learner.leaky_relu(x, slope), reference.leaky_relu(x, slope))


@points(1)
def test_softmax_shapes(learner, reference, rng):
    """It is right for batches and for a vector."""
    for shape in ((rng.integers(6, 9), 4), (3, 3), (1, 5), (6,)):
        logits = rng.normal(scale=2, size=shape)
        assert_matches(learner.softmax(logits), reference.softmax(logits))


@points(1)
def test_softmax_extremes(learner, reference, rng):
    """It is right for very large and very small rows in one batch."""
    logits = rng.normal(size=(4, 5)) + rng.permutation([[1000] * 5, [-1000] * 5, [0] * 5, [-1000, 0, 0, 1000, 1000]])
    assert_matches(learner.softmax(logits), reference.softmax(logits), rtol=1e-3)


@points(1)
def test_binary_cross_entropy_values(learner, reference, rng):
    """It gives the mean loss."""
    for count in (rng.integers(8, 20), 4, 1):
        examples = binary_labels(rng, count), rng.uniform(0.05, 0.95, size=count)
        assert_matches(
            learner.binary_cross_entropy(*examples), reference.binary_cross_entropy(*examples), **EPSILON_ROOM
        )


@points(0.5)
def test_binary_cross_entropy_ends(learner, reference, rng):
    """It is finite for probabilities of exactly 0 and 1."""
    public.assert_finite_at_the_ends(learner, reference, binary_labels(rng, 5), rng.uniform(0.1, 0.9, size=5))


@points(1)
def test_binary_cross_entropy_from_logits_values(learner, reference, rng):
    """It gives the mean loss."""
    for count in (rng.integers(8, 20), 4, 1):
        examples = binary_labels(rng, count), rng.uniform(-3, 3, size=count)
        expected = reference.binary_cross_entropy_from_logits(*examples)
        assert_matches(learner.binary_cross_entropy_from_logits(*examples), expected, **EPSILON_ROOM)


@points(0.5)
def test_binary_cross_entropy_from_logits_extremes(learner, reference, rng):
    """It is right for huge logits of either sign."""
    logits = np.array([1, 1, -1, -1]) * rng.uniform(800, 1000, size=4)
    public.assert_right_at_extremes(learner, reference, np.array([0, 1, 0, 1]), logits)


@points(1)
def test_sparse_categorical_cross_entropy(learner, reference, rng):
    """It gives the mean loss, for any number of examples and classes."""
    for count, classes in ((rng.integers(8, 20), 5), (4, 4), (1, 7)):
        examples = rng.integers(classes - 1, size=count), public.class_probabilities(rng, count, classes)
        expected = reference.sparse_categorical_cross_entropy(*examples)
        assert_matches(learner.sparse_categorical_cross_entropy(*examples), expected, **EPSILON_ROOM)


@points(1)
def test_softmax_cross_entropy(learner, reference, rng):
    """It gives the mean loss, for any number of examples and classes."""
    for count, classes in ((rng.integers(8, 20), 5), (4, 4), (1, 3)):
        examples = np.eye(classes)[rng.integers(classes, size=count)], rng.uniform(-2, 2, size=(count, classes))
        expected = reference.softmax_cross_entropy(*examples)
        assert_matches(learner.softmax_cross_entropy(*examples), expected, **EPSILON_ROOM)


@points(1)
def test_choose_output_regression_and_classes(learner, helpers, rng):
    """It suits regression, and classes with either form of label."""
    for task in ("regression", "multiclass", "multiclass_one_hot"):
        public.assert_suits_task(learner, helpers, rng, task, int(rng.integers(6, 30)))


@points(1)
def test_choose_output_yes_or_no(learner, helpers, rng):
    """It suits one yes-or-no question, and several."""
    for task, classes in (("binary", 2), ("binary", 1), ("multilabel", 2), ("multilabel", int(rng.integers(6, 30)))):
        public.assert_suits_task(learner, helpers, rng, task, classes)
