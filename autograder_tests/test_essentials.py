import numpy as np

from assignments.common import datasets
from assignments.essentials import test_essentials as public
from autograder_tests import hidden_data
from grader.vocabulary import assert_accurate, assert_matches, points


def any_shapes(rng):
    return [(rng.integers(5, 9),), (4, 4), (rng.integers(2, 4), 1), (2, rng.integers(3, 5), 1, 5)]


@points(1)
def test_sigmoid_values(learner, reference, rng):
    """It gives the right values for arrays of any shape."""
    for shape in any_shapes(rng):
        x = rng.normal(scale=3, size=shape)
        assert_matches(learner.sigmoid(x), reference.sigmoid(x))


@points(0.5)
def test_sigmoid_extremes(learner, reference, rng):
    """It is right for very large and very small inputs."""
    x = rng.permutation([-1000, -100, -12, 0, 12, 100, 1000, *rng.normal(size=5)]).reshape(3, 4)
    assert_matches(learner.sigmoid(x), reference.sigmoid(x))


@points(1)
def test_relu_values(learner, reference, rng):
    """It gives the right values for arrays of any shape."""
    for shape in any_shapes(rng):
        x = rng.permutation(np.resize([-1.0, 1.0], shape)) * rng.uniform(0.1, 5, size=shape)
        assert_matches(learner.relu(x), reference.relu(x))


@points(0.5)
def test_relu_any_size(learner, reference, rng):
    """It is right for 0, and for tiny and huge inputs."""
    x = rng.uniform(1, 2, size=(2, 7)) * [-1e4, -5, -1e-3, 0, 1e-3, 5, 1e4]
    assert_matches(learner.relu(x), reference.relu(x))


@points(0.5)
def test_normalize_images_full_range(learner, reference, rng):
    """0 becomes 0.0, and 255 becomes 1.0."""
    images = rng.integers(0, 256, size=(rng.integers(6, 10), 28, 28), dtype=np.uint8)
    assert_matches(learner.normalize_images(images), reference.normalize_images(images))


@points(0.5)
def test_normalize_images_dim_batch(learner, reference, rng):
    """A dim batch stays dim."""
    for count, darkest, brightest in ((3, rng.integers(1, 30), rng.integers(60, 200)), (1, 0, 1)):
        images = rng.integers(darkest, brightest + 1, size=(count, 28, 28), dtype=np.uint8)
        assert_matches(learner.normalize_images(images), reference.normalize_images(images))


@points(2)
def test_build_circles_model(learner, reference, rng):
    """The model is sound, and once trained it tells new points apart."""
    inputs, labels = datasets.circles(200, seed=rng.integers(2, 2**31))
    train = public.trained_circles_model
    assert_accurate(learner, reference, train, inputs, labels, slack=public.CIRCLES_SLACK, **public.CIRCLES_TRIES)


@points(2)
def test_train_fashion_model(learner, reference, rng):
    """The model is sound, and it recognises new images."""
    images, labels = hidden_data.fashion(rng, 2000)
    public.assert_sorts_clothes(learner, reference, datasets.scaled(images), labels)


@points(1)
def test_make_confusion_matrix_named(learner, rng):
    """It draws the counts of named classes, one of which is never predicted."""
    counts = rng.permutation(np.arange(1, 60))[:16].reshape(4, 4) + np.diag(rng.integers(100, 1500, size=4))
    counts[:, rng.integers(4)] = 0
    names = [str(name) for name in rng.permutation(["Dress", "Bag", "Sandal", "Ankle boot", "Pullover"])[:4]]
    public.assert_draws_counts(learner, rng, counts, names)


@points(1)
def test_make_confusion_matrix_unnamed(learner, rng):
    """It draws the counts of two classes that have no names."""
    counts = np.array([[rng.integers(111, 120), rng.integers(1, 10)], [rng.integers(15, 30), rng.integers(40, 70)]])
    public.assert_draws_counts(learner, rng, counts, None)
