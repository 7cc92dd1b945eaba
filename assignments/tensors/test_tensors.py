import math

import numpy as np

from grader.vocabulary import Failure, as_array, as_parts, assert_matches, edge_case

PARTS = ("X_train", "X_test", "y_train", "y_test")
SHUFFLING = r"shuffle|permutation|choice|sample"


def examples(rng, count):
    """The first column numbers the rows, so that each can be traced."""
    return np.column_stack([np.arange(count), rng.normal(size=(count, 2))]), rng.permutation(count) % 3


def split_rows(learner, X, y, fraction, seed):
    """Checks that the split is a true one, and gives the numbers of its training rows and its test rows."""
    parts = as_parts(learner.split_train_test(X, y, fraction, seed), *PARTS)
    X_train, X_test, y_train, y_test = map(as_array, parts, PARTS)
    shapes = [part.shape for part in (X_train, X_test, y_train, y_test)]
    seen = f"The four parts have the shapes {', '.join(map(str, shapes))}."
    if [shape[1:] for shape in shapes] != [X.shape[1:], X.shape[1:], (), ()] or y_train.ndim + y_test.ndim != 2:
        why = "The parts are not in the order that the caller expects."
        raise Failure("parts-out-of-order", why, "Return `X_train, X_test, y_train, y_test`.", seen=seen)
    train, test = (part[:, 0].tolist() for part in (X_train, X_test))
    if set(train) & set(test):
        why = "Some rows are in both parts, so the test would reward a model for remembering them."
        raise Failure("rows-shared", why, "Draw one order without repeats, and cut it at one place.", seen=seen)
    if len(set(train + test)) < len(train + test):
        why = "Some rows occur twice, as happens when they are drawn at random with replacement."
        raise Failure("rows-repeated", why, "Use `permutation`, which gives each row once.", seen=seen, near=SHUFFLING)
    if sorted(train + test) != X[:, 0].tolist():
        why = "Some rows are in neither part."
        raise Failure("rows-lost", why, "Compute one place to cut, and use it for both parts.", seen=seen)
    for rows, features, labels in ((train, X_train, y_train), (test, X_test, y_test)):
        rows = np.array(rows, dtype=int)
        if not np.array_equal(labels, y[rows]) or not np.allclose(features, X[rows], atol=1e-5):
            why = "Rows and labels no longer belong together: X and y were put in different orders."
            raise Failure("pairs-broken", why, "Shuffle the row numbers once, and use them for both.", near=SHUFFLING)
    assert_test_size(len(test), len(X), fraction)
    if max(test) - min(test) == len(test) - 1:
        why = "The test rows are one unbroken block of the original. On sorted data, that could be a single class."
        raise Failure("not-shuffled", why, "Shuffle the rows before you cut.")
    return train, test


def assert_test_size(size, count, fraction):
    right = (math.floor(count * fraction), math.ceil(count * fraction))
    sizes = {
        "seen": f"Of {count} rows, {size} are set aside.",
        "expected": f"{fraction} of them is {count * fraction:g}.",
    }
    if count - size in right:
        why = "The training part has the size that the test part should have."
        raise Failure("sizes-swapped", why, "`test_fraction` is the share that is set aside.", **sizes)
    if size not in right:
        why = "The test part has the wrong size."
        raise Failure("wrong-test-size", why, "Multiply the number of rows by `test_fraction`, and round.", **sizes)


def assert_seed_decides(learner, X, y, seeds):
    splits = [split_rows(learner, X, y, 0.25, seed) for seed in seeds for _ in range(2)]
    if splits[::2] != splits[1::2]:
        why = "Two calls with the same seed gave different splits, so the seed is not what drives the shuffle."
        step = "Shuffle with `np.random.default_rng(seed)`, whatever the seed is: 0 is one too."
        raise Failure("not-repeatable", why, step, near=SHUFFLING)
    if splits[0] == splits[2]:
        why = "Different seeds gave the same split, so a fixed seed is used in place of the argument."
        raise Failure("seed-ignored", why, "Pass `seed` on to the random generator.", near="rng|seed|random_state")


def test_batch_shape_colour(learner, reference):
    """A batch of colour images has three channels."""
    assert_matches(learner.batch_shape(32, 24, 48, True), reference.batch_shape(32, 24, 48, True))


@edge_case(
    "wrong-for-grey",
    "Your shape is right for colour images, but not for grey ones.",
    "A grey image has a channel axis too, of length 1.",
)
def test_batch_shape_grey(learner, reference):
    """A batch of grey images has one channel."""
    assert_matches(learner.batch_shape(8, 28, 20, False), reference.batch_shape(8, 28, 20, False))


def test_flatten_images_row_by_row(learner, reference, rng):
    """Each image becomes one row."""
    images = rng.random((2, 3, 4))
    assert_matches(learner.flatten_images(images), reference.flatten_images(images))


@edge_case(
    "assumes-image-shape",
    "Your function works for plain 2-D images, but not with channels or for a batch of one.",
    "Keep the first length, and leave the rest to `-1`.",
)
def test_flatten_images_any_size(learner, reference, rng):
    """It works with channels, and for a batch of one."""
    for shape in ((5, 2, 4, 3), (1, 4, 4), (3, 3, 3), (2, 4, 3, 1)):
        images = rng.random(shape)
        assert_matches(learner.flatten_images(images), reference.flatten_images(images))


def test_one_hot_rows(learner, reference):
    """Each label becomes a row with a single 1."""
    labels = np.array([2, 0, 1, 2, 1])
    assert_matches(learner.one_hot(labels, 3), reference.one_hot(labels, 3))


@edge_case(
    "depends-on-labels-present",
    "Your function is right only when every class occurs, and there are several classes and labels.",
    "Make `num_classes` columns, and use each label itself as the column number.",
)
def test_one_hot_absent_class(learner, reference):
    """A class that does not occur still has its column."""
    for labels in (np.array([1, 3, 1]), np.array([4]), np.array([2, 0, 3, 4, 1])):
        assert_matches(learner.one_hot(labels, 5), reference.one_hot(labels, 5))


@edge_case(
    "wrong-for-two-classes",
    "With two classes there should still be two columns.",
    "Scikit-learn's binarisers give just one. Build the rows yourself.",
)
def test_one_hot_two_classes(learner, reference):
    """Two classes get two columns."""
    labels = np.array([1, 0, 1])
    assert_matches(learner.one_hot(labels, 2), reference.one_hot(labels, 2))


def test_split_train_test_parts(learner, rng):
    """Every row lands in one part, with its label."""
    for count, fraction in ((47, 0.3), (80, 0.125), (61, 0.7)):
        split_rows(learner, *examples(rng, count), fraction, 1)


def test_split_train_test_seed(learner, rng):
    """The seed decides the split."""
    assert_seed_decides(learner, *examples(rng, 40), seeds=(7, 0))


def test_batches_per_epoch_remainder(learner, reference):
    """A smaller last batch counts too."""
    assert_matches(learner.batches_per_epoch(194, 32), reference.batches_per_epoch(194, 32))


@edge_case(
    "remainder-miscounted",
    "Whatever is left over makes exactly one more batch, however few or many samples that is.",
    "Round the quotient up.",
)
def test_batches_per_epoch_nearly_full(learner, reference):
    """So does a last batch that is nearly full, nearly empty, or the only one."""
    for samples in (126, 5, 129, 127):
        assert_matches(learner.batches_per_epoch(samples, 16), reference.batches_per_epoch(samples, 16))


@edge_case(
    "wrong-for-exact-multiple",
    "Your count is right when samples are left over, but not when they divide evenly.",
    "Round the quotient up, which leaves a whole number alone.",
)
def test_batches_per_epoch_exact(learner, reference):
    """No batch is added when the samples divide evenly."""
    for samples in (200, 150, 50):
        assert_matches(learner.batches_per_epoch(samples, 50), reference.batches_per_epoch(samples, 50))


def test_count_parameters_example(learner, reference):
    """It counts the weights and biases of two layers."""
    assert_matches(learner.count_parameters(29, [16, 1]), reference.count_parameters(29, [16, 1]), rtol=0)


@edge_case(
    "assumes-two-layers",
    "Your count is right for two layers, but not for more or fewer, or where a size is repeated.",
    "Loop over all the sizes, and pass each on as the next layer's number of inputs.",
)
def test_count_parameters_any_depth(learner, reference):
    """It works for any number of layers."""
    for sizes in ([12, 7, 7, 3], [10], [9, 4, 8, 6, 2, 2]):
        assert_matches(learner.count_parameters(5, sizes), reference.count_parameters(5, sizes), rtol=0)
