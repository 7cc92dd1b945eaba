from functools import cache

import numpy as np

from assignments.common import datasets
from grader.vocabulary import (
    AxisMeaning,
    assert_accurate,
    assert_classifier,
    assert_heatmap,
    assert_matches,
    draw,
    edge_case,
    fit,
    once,
    probabilities,
    secret_order,
)

TRUE = AxisMeaning("true class", r"true|truth|actual|real|ground|target|expected|correct|observed|reference")
PREDICTED = AxisMeaning("predicted class", r"pred|guess|model|output|estimat|assigned|\bhat\b")
CIRCLES_SLACK = 0.1
# Even a model that learns the rings on only one seed in twenty fails 200 tries less than once in 10,000.
CIRCLES_TRIES = {"tries": 32, "tries_if_near": 200}
FASHION_SLACK = 0.1
SHAPES = ((2, 3, 4), (4, 4), (3, 1), (2, 3, 1, 4))


@cache
def scaled_fashion(start, stop):
    images, labels = datasets.fashion()
    return datasets.scaled(images[start:stop]), labels[start:stop]


def sound_circles_model(learner):
    model = learner.build_circles_model()
    assert_classifier(model, datasets.circles(800)[0], classes=2, needs_bend=True)
    return model


def trained_circles_model(learner):
    model = once(learner, sound_circles_model)
    fit(model, *datasets.circles(800), epochs=25, batch_size=32)
    return model


def trained_fashion_model(learner):
    images, labels = scaled_fashion(0, 6000)
    model = learner.train_fashion_model(images, secret_order(learner, 10)[labels])
    assert_classifier(model, images, classes=10, trained=True)
    return model


def assert_sorts_clothes(learner, reference, images, labels):
    order = secret_order(learner, 10)
    names = [datasets.FASHION_CLASSES[label] for label in np.argsort(order)]
    train = trained_fashion_model
    assert_accurate(learner, reference, train, images, order[labels], slack=FASHION_SLACK, class_names=names)


def assert_draws_counts(learner, rng, counts, *names):
    cells = rng.permutation(np.repeat(np.arange(counts.size), counts.ravel()))
    panels = draw(learner.make_confusion_matrix, *np.divmod(cells, len(counts)), *names)
    assert_heatmap(panels, counts, names[0] if names else None, rows=TRUE, columns=PREDICTED)


def test_sigmoid_values(learner, reference):
    """It follows the S-shaped curve."""
    x = np.arange(-5, 6.1, 0.5)
    assert_matches(learner.sigmoid(x), reference.sigmoid(x), along=x)


@edge_case(
    "only-for-vectors",
    "Your function is right for a row of numbers, but not for an array with more axes.",
    "Use whole-array operations, which keep any shape. A loop walks the first axis only.",
)
def test_sigmoid_any_shape(learner, reference, rng):
    """It works on an array of any shape."""
    for shape in SHAPES:
        x = rng.normal(scale=4, size=shape)
        assert_matches(learner.sigmoid(x), reference.sigmoid(x))


@edge_case(
    "wrong-at-extremes",
    "Your function is right for ordinary inputs, but not for huge ones, where `exp` overflows.",
    "Do not clip the input or paper over NaN. `1 / (1 + inf)` is 0, which is already right.",
)
def test_sigmoid_extremes(learner, reference):
    """It is right for very large and very small inputs."""
    x = np.array([[-1000.0, -100.0, -30.0, -9.0], [9.0, 30.0, 100.0, 1000.0]])
    assert_matches(learner.sigmoid(x), reference.sigmoid(x))


def test_relu_values(learner, reference):
    """It keeps positive numbers, and turns negative ones into 0."""
    x = np.arange(-6, 7.6, 0.75)
    assert_matches(learner.relu(x), reference.relu(x), along=x)


@edge_case(
    "only-for-plain-inputs",
    "Your function is right for a row of ordinary numbers, but not for more axes, or tiny or huge values.",
    "Use one whole-array operation, with no loop, upper limit or rounding.",
)
def test_relu_any_shape(learner, reference, rng):
    """It works on an array of any shape, with tiny and huge numbers."""
    for shape in SHAPES:
        x = rng.normal(size=shape) * np.resize([0.001, 1, 10, 10_000], shape)
        assert_matches(learner.relu(x), reference.relu(x))


def test_normalize_images_full_range(learner, reference, rng):
    """0 becomes 0.0, and 255 becomes 1.0."""
    images = rng.integers(0, 256, size=(2, 28, 28), dtype=np.uint8)
    assert_matches(learner.normalize_images(images), reference.normalize_images(images), along=images)


@edge_case(
    "scale-depends-on-batch",
    "Your function is right for a bright batch but not for a dim one, so its scale depends on the pixels present.",
    "Always divide by 255, and do nothing else.",
)
def test_normalize_images_dim_batch(learner, reference, rng):
    """A dim batch stays dim."""
    for darkest, brightest in ((20, 100), (0, 1)):
        images = rng.integers(darkest, brightest + 1, size=(1, 28, 28), dtype=np.uint8)
        assert_matches(learner.normalize_images(images), reference.normalize_images(images), along=images)


def test_build_circles_model_is_sound(learner):
    """The model's output suits its loss, and it can draw a curved boundary."""
    once(learner, sound_circles_model)


def test_build_circles_model_learns(learner, reference):
    """Once trained, it tells the two rings apart."""
    points, labels = datasets.circles(200, seed=1)
    assert_accurate(learner, reference, trained_circles_model, points, labels, slack=CIRCLES_SLACK, **CIRCLES_TRIES)


def test_train_fashion_model_is_sound(learner):
    """Training runs, and the model's output suits its loss."""
    once(learner, trained_fashion_model)


def test_train_fashion_model_learns(learner, reference):
    """The model recognises images that it was not trained on."""
    assert_sorts_clothes(learner, reference, *scaled_fashion(10_000, 12_000))


def test_make_confusion_matrix_named(learner, rng):
    """It draws the counts of three named classes."""
    counts = np.array([[123, 7, 0], [15, 41, 9], [3, 26, 1058]])
    assert_draws_counts(learner, rng, counts, ["Shirt", "Coat", "Sneaker"])


def test_make_confusion_matrix_unnamed(learner, rng):
    """It needs no names, and copes with classes that are never predicted."""
    counts = np.array([[31, 0, 4, 2, 0], [8, 0, 7, 12, 0], [9, 0, 17, 0, 0], [1, 0, 6, 52, 0], [5, 0, 3, 11, 0]])
    assert_draws_counts(learner, rng, counts)


def test_make_confusion_matrix_two_classes(learner, rng):
    """It draws two classes, when `classes` is given as None."""
    assert_draws_counts(learner, rng, np.array([[114, 6], [21, 53]]), None)
