import numpy as np
import tensorflow as tf


def batch_shape(batch_size, height, width, colour):
    """Return the shape of a batch of images as a tuple, with the channels last.

    There are 3 channels if colour is true, and otherwise 1.
    """
    return (batch_size, height, width, 3 if colour else 1)


def flatten_images(images):
    """Turn a batch of shape (n, ...) into one of shape (n, d), reading each image row by row.

    It must work for any image size, with or without channels. Use NumPy or TensorFlow.
    """
    return images.reshape(len(images), -1)


def one_hot(labels, num_classes):
    """Turn n class numbers into an array of shape (n, num_classes), with a 1 for the class and 0 elsewhere.

    Some classes may not occur among the labels.
    """
    return np.eye(num_classes)[labels]


def split_train_test(X, y, test_fraction, seed):
    """Shuffle the examples, set test_fraction of them aside, and return X_train, X_test, y_train, y_test.

    Each row of X stays with its label, and lands in exactly one part. Round the size either way.
    The seed decides the shuffle: the same seed gives the same split. Leave X and y as they were.
    """
    order = np.random.default_rng(seed).permutation(len(X))
    n_test = round(len(X) * test_fraction)
    test, train = order[:n_test], order[n_test:]
    return X[train], X[test], y[train], y[test]


def batches_per_epoch(n_samples, batch_size):
    """Return how many batches it takes to go through all samples once. The last batch may be smaller.

    For example, 194 samples in batches of 32 take 7.
    """
    return int(np.ceil(n_samples / batch_size))


def count_parameters(n_inputs, layer_sizes):
    """Return the number of weights and biases in a stack of dense layers. layer_sizes is a list of their units.

    For example, 29 inputs and [16, 1] give 497.
    """
    total = 0
    for units in layer_sizes:
        total += (n_inputs + 1) * units
        n_inputs = units
    return total
