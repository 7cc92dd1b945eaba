"""Activations and losses

Read README.md, write each answer, and check your work with: pytest assignments/losses
"""

import keras
import numpy as np
import tensorflow as tf


def leaky_relu(x, slope):
    """Return x with every negative element multiplied by slope, where 0 <= slope < 1.

    Write it by hand, with NumPy or TensorFlow: no ready-made leaky ReLU.
    """
    raise NotImplementedError


def softmax(logits):
    """Turn logits into probabilities that sum to 1 along the last axis, for a vector or a batch.

    Write it by hand, with NumPy or TensorFlow: no ready-made softmax or log_softmax.
    It must be right when one row of a batch is near 1000 and another near -1000.
    """
    raise NotImplementedError


def binary_cross_entropy(y_true, y_prob):
    """Return the mean binary cross-entropy, in natural logarithms.

    y_true holds n integers, each 0 or 1, and y_prob the n probabilities of class 1.
    The result must be finite when a probability is exactly 0 or 1; any small epsilon will do.
    Write it by hand, with NumPy or TensorFlow: no ready-made loss.
    """
    raise NotImplementedError


def binary_cross_entropy_from_logits(y_true, logits):
    """Return the mean binary cross-entropy of n integer labels, each 0 or 1, and n logits.

    It must be right for logits of 1000 and -1000.
    Write it by hand, with NumPy or TensorFlow: no ready-made loss. softplus and logaddexp are fine.
    """
    raise NotImplementedError


def sparse_categorical_cross_entropy(labels, y_prob):
    """Return the mean cross-entropy of n class numbers and probabilities of shape (n, k).

    Write it by hand, with NumPy or TensorFlow: no ready-made loss.
    """
    raise NotImplementedError


def softmax_cross_entropy(one_hot_labels, logits):
    """Fix the one bug. Return the mean cross-entropy of one-hot labels and logits, both of shape (n, k).

    You may keep using tf.nn.softmax_cross_entropy_with_logits.
    """
    losses = tf.nn.softmax_cross_entropy_with_logits(one_hot_labels, tf.nn.softmax(logits))
    return tf.reduce_mean(losses)


def choose_output(task, n_classes):
    """Return (units, activation, loss) for a model's last layer, in any spelling that Keras accepts.

    task is "regression", "binary", "multiclass" (the labels are class numbers), "multiclass_one_hot"
    or "multilabel". Regression and binary have one unit, whatever n_classes is.
    """
    raise NotImplementedError
