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
)

TRUE = AxisMeaning("true class", r"true|truth|actual|real|ground|target|expected|correct|observed|reference")
PREDICTED = AxisMeaning("predicted class", r"pred|guess|model|output|estimat|assigned|\bhat\b")
CIRCLES_SLACK = 0.1
CIRCLES_TRIES = 16
FASHION_SLACK = 0.1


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
    model = learner.train_fashion_model(images, labels)
    assert_classifier(model, images, classes=10, trained=True)
    return model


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
    x = rng.normal(scale=4, size=(2, 3, 4))
    assert_matches(learner.sigmoid(x), reference.sigmoid(x))


@edge_case(
    "wrong-at-extremes",
    "Your function is right for ordinary inputs, but not for huge ones, where `exp` overflows.",
    "Do not clip the input or paper over NaN. `1 / (1 + inf)` is 0, which is already right.",
)
def test_sigmoid_extremes(learner, reference):
    """It is right for very large and very small inputs."""
    x = np.array([[-1000.0, -30.0, -9.0], [9.0, 30.0, 1000.0]])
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
    x = rng.normal(size=(2, 3, 4)) * [0.001, 1, 10, 10_000]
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
    assert_accurate(learner, reference, trained_circles_model, points, labels, slack=CIRCLES_SLACK, tries=CIRCLES_TRIES)


def test_train_fashion_model_is_sound(learner):
    """Training runs, and the model's output suits its loss."""
    once(learner, trained_fashion_model)


def test_train_fashion_model_learns(learner, reference):
    """The model recognises images that it was not trained on."""
    images, labels = scaled_fashion(10_000, 12_000)
    names = datasets.FASHION_CLASSES
    assert_accurate(learner, reference, trained_fashion_model, images, labels, slack=FASHION_SLACK, class_names=names)


def test_make_confusion_matrix_named(learner, rng):
    """It draws the counts of three named classes."""
    counts = np.array([[123, 7, 0], [15, 41, 9], [3, 26, 1058]])
    assert_draws_counts(learner, rng, counts, ["Shirt", "Coat", "Sneaker"])


def test_make_confusion_matrix_unnamed(learner, rng):
    """It needs no names, and copes with a class that is never predicted."""
    assert_draws_counts(learner, rng, np.array([[31, 4, 2, 0], [9, 17, 0, 0], [1, 6, 52, 0], [5, 3, 11, 0]]))
