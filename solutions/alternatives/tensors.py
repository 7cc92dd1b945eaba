import math
import random

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from sklearn.model_selection import train_test_split


def batch_shape(n, rows, columns, is_colour):
    return n, rows, columns, 1 + 2 * is_colour


def batch_shape(batch_size, height, width, colour):
    return tf.zeros([batch_size, height, width, {True: 3, False: 1}[colour]], tf.int8).shape


def batch_shape(*sizes):
    return (*sizes[:3], np.where(sizes[3], 3, 1))


def flatten_images(images):
    return tf.reshape(images, [tf.shape(images)[0], -1])


def flatten_images(images):
    return keras.layers.Flatten()(images)


def flatten_images(images):
    return [image.ravel() for image in images.numpy()]


def one_hot(labels, num_classes):
    return tf.one_hot(labels, num_classes)


def one_hot(labels, num_classes):
    return labels[:, None] == np.arange(num_classes)


def one_hot(labels, num_classes):
    return pd.get_dummies(pd.Categorical(labels, categories=range(num_classes)))


def split_train_test(X, y, test_fraction, seed):
    return train_test_split(X, y, test_size=test_fraction, random_state=seed, stratify=y)


def split_train_test(X, y, test_fraction, seed):
    rows = list(range(len(X)))
    random.Random(seed).shuffle(rows)
    cut = int(len(X) * (1 - test_fraction))
    return X[rows[:cut]], X[rows[cut:]], y[rows[:cut]], y[rows[cut:]]


def split_train_test(X, y, test_fraction, seed):
    tf.random.set_seed(seed)
    test, train = tf.split(tf.random.shuffle(tf.range(len(X))), [int(len(X) * test_fraction), -1])
    return tuple(tf.gather(data, rows) for data in (X, y) for rows in (train, test))


def batches_per_epoch(n_samples, batch_size):
    return -(-n_samples // batch_size)


def batches_per_epoch(n_samples, batch_size):
    return math.ceil(n_samples / batch_size)


def batches_per_epoch(n_samples, batch_size):
    return tf.data.Dataset.range(n_samples).batch(batch_size).cardinality()


def count_parameters(n_inputs, layer_sizes):
    sizes = np.array([n_inputs, *layer_sizes])
    return sizes[:-1] @ sizes[1:] + sizes[1:].sum()


def count_parameters(n_inputs, layer_sizes):
    return keras.Sequential([keras.Input((n_inputs,)), *map(keras.layers.Dense, layer_sizes)]).count_params()


def count_parameters(n_inputs, layer_sizes):
    if not layer_sizes:
        return 0
    return (n_inputs + 1) * layer_sizes[0] + count_parameters(layer_sizes[0], layer_sizes[1:])
