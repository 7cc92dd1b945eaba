import math

import keras
import numpy as np
import tensorflow as tf
from scipy.special import log_expit, logsumexp, xlogy


def leaky_relu(x, slope):
    return tf.where(x > 0, x, slope * x)


def leaky_relu(x, alpha):
    return tf.nn.relu(x) - alpha * tf.nn.relu(-x)


def leaky_relu(x, slope):
    return np.vectorize(lambda value: value if value > 0 else value * slope, otypes=[float])(x)


def softmax(logits):
    return np.exp(logits - logsumexp(logits, axis=-1, keepdims=True))


def softmax(z):
    powers = tf.exp(z - tf.reduce_max(z, -1, keepdims=True))
    return powers / tf.reduce_sum(powers, -1, keepdims=True)


def softmax(logits):
    if logits.ndim == 2:
        return [softmax(row) for row in logits]
    powers = [math.exp(value - max(logits)) for value in logits]
    return [power / sum(powers) for power in powers]


def binary_cross_entropy(y_true, y_prob):
    p = np.clip(y_prob, 1e-15, 1 - 1e-15)
    return -np.mean(y_true * np.log(p) + (1 - y_true) * np.log(1 - p))


def binary_cross_entropy(y_true, y_prob):
    y = tf.cast(y_true, tf.float32)
    return -tf.reduce_mean(y * tf.math.log(y_prob + 1e-7) + (1 - y) * tf.math.log(1 - y_prob + 1e-7))


def binary_cross_entropy(y, p):
    return float(-(xlogy(y, p + 1e-12) + xlogy(1 - y, 1 - p + 1e-12)).mean())


def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.maximum(logits, 0) - logits * y_true + np.log1p(np.exp(-np.abs(logits))))


def binary_cross_entropy_from_logits(y_true, logits):
    return tf.reduce_mean(tf.math.softplus(tf.where(y_true == 1, -logits, logits)))


def binary_cross_entropy_from_logits(y, z):
    return -np.mean(y * log_expit(z) + (1 - y) * log_expit(-z))


def sparse_categorical_cross_entropy(labels, y_prob):
    return -tf.reduce_mean(tf.math.log(tf.gather(y_prob, labels, batch_dims=1) + 1e-7))


def sparse_categorical_cross_entropy(labels, y_prob):
    places = tf.stack([tf.range(tf.shape(labels)[0]), labels], axis=1)
    return -tf.reduce_mean(tf.math.log(tf.gather_nd(y_prob, places)))


def sparse_categorical_cross_entropy(labels, y_prob):
    return sum(-math.log(row[label]) for label, row in zip(labels, y_prob, strict=True)) / len(labels)


def softmax_cross_entropy(one_hot_labels, logits):
    return keras.losses.CategoricalCrossentropy(from_logits=True)(one_hot_labels, logits)


def softmax_cross_entropy(one_hot_labels, logits):
    return -tf.reduce_mean(tf.reduce_sum(one_hot_labels * tf.math.log(tf.nn.softmax(logits)), axis=1))


def softmax_cross_entropy(labels, logits):
    return np.mean(logsumexp(logits, axis=1) - (labels * logits).sum(axis=1))


def choose_output(task, n_classes):
    losses = {
        "binary": keras.losses.BinaryCrossentropy,
        "multilabel": keras.losses.BinaryCrossentropy,
        "multiclass": keras.losses.SparseCategoricalCrossentropy,
        "multiclass_one_hot": keras.losses.CategoricalCrossentropy,
    }
    loss = losses[task](from_logits=True) if task in losses else keras.losses.Huber()
    return n_classes if task.startswith("multi") else 1, None, loss


def choose_output(task, n_classes):
    if task == "regression":
        return [1, keras.activations.linear, keras.losses.mean_absolute_error]
    if task.startswith("multiclass"):
        one_hot = task.endswith("hot")
        loss = keras.losses.categorical_crossentropy if one_hot else keras.losses.sparse_categorical_crossentropy
        return [n_classes, tf.nn.softmax, loss]
    return [1 if task == "binary" else n_classes, tf.sigmoid, keras.losses.binary_crossentropy]


def choose_output(task, n_classes):
    match task:
        case "regression":
            return 1, "linear", "mean_squared_logarithmic_error"
        case "binary" | "multilabel":
            return np.int64(n_classes if task == "multilabel" else 1), "sigmoid", "bce"
        case "multiclass":
            return n_classes, keras.layers.Softmax(), "SparseCategoricalCrossentropy"
    return n_classes, "softmax", keras.losses.CategoricalCrossentropy(label_smoothing=0.1)
