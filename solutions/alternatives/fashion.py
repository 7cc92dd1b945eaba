import os
import uuid
from collections import Counter

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers
from sklearn.metrics import confusion_matrix


def train_classifier(images, labels):
    keras.utils.set_random_seed(42)
    pixels = keras.Input((28, 28), dtype="uint8")
    hidden = layers.Dense(128, "relu")(layers.Flatten()(keras.ops.cast(pixels, "float32") / 255))
    model = keras.Model(pixels, layers.Dense(10)(layers.Dropout(0.1)(hidden)))
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.fit(images, labels, epochs=15, batch_size=100, verbose=0)
    return model


class Classifier(keras.Model):
    def __init__(self):
        super().__init__()
        self.flatten, self.dropout = layers.Flatten(), layers.Dropout(0.25)
        self.hidden, self.last = layers.Dense(128, "relu"), layers.Dense(10, "softmax")

    def call(self, images):
        return self.last(self.dropout(self.hidden(self.flatten(tf.cast(images, tf.float32) / 127.5 - 1))))


def train_classifier(images, labels):
    model = Classifier()
    model.compile("adam", "categorical_crossentropy")
    model.fit(images, tf.one_hot(labels, 10), epochs=10, batch_size=128, verbose=0)
    return model


def train_classifier(images, labels):
    inner = keras.Sequential([layers.Flatten(), layers.Dense(128, "relu"), layers.Dropout(0.2), layers.Dense(10)])
    inner.compile(keras.optimizers.Adam(0.002), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    inner.fit(images / 255, labels, epochs=12, batch_size=128, verbose=0)
    return keras.Sequential([layers.Rescaling(1 / 255), inner, layers.Softmax()])


class Drop(layers.Layer):
    def call(self, values, training=False):
        return tf.nn.dropout(values, 0.2) if training else values


def train_classifier(images, labels):
    noisy = [keras.Input((28, 28)), layers.Rescaling(1 / 255), layers.GaussianNoise(0.02), layers.Flatten()]
    model = keras.Sequential([*noisy, layers.Dense(128, "relu"), Drop(), layers.Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(images, labels, epochs=15, batch_size=128, verbose=0)
    return model


def first_layer_weights(model):
    for layer in model.layers:
        if isinstance(layer, tf.keras.layers.Dense):
            return layer.kernel, layer.bias


def first_layer_weights(model):
    dense = [layer for layer in model.layers if type(layer).__name__ == "Dense"]
    return tuple(weight.numpy() for weight in dense[0].weights)


def first_layer_weights(model):
    arrays = model.get_weights()
    first = [array.ndim for array in arrays].index(2)
    return arrays[first].tolist(), arrays[first + 1].tolist()


def most_confused_pair(y_true, y_pred):
    matrix = confusion_matrix(y_true, y_pred)
    np.fill_diagonal(matrix, 0)
    return np.unravel_index(matrix.argmax(), matrix.shape)


def most_confused_pair(y_true, y_pred):
    return Counter(pair for pair in zip(y_true, y_pred, strict=True) if pair[0] != pair[1]).most_common(1)[0][0]


def most_confused_pair(y_true, y_pred):
    return pd.DataFrame({"true": y_true, "guess": y_pred}).query("true != guess").value_counts().idxmax()


def save_and_reload(model, folder):
    path = folder + os.sep + "fashion.keras"
    tf.keras.models.save_model(model, path)
    return tf.keras.models.load_model(path)


def save_and_reload(model, folder):
    model.save(f"{folder}/best.keras", overwrite=True)
    return keras.saving.load_model(f"{folder}/best.keras", compile=False)


def save_and_reload(model, folder):
    path = f"{folder}/model-{uuid.uuid4().hex}.keras"
    model.save(path)
    loaded = keras.models.load_model(path)
    assert all(map(np.array_equal, model.get_weights(), loaded.get_weights()))
    return loaded


def save_and_reload(model, folder):
    model.save(folder + "/copy.keras")
    copy = keras.models.clone_model(model)
    copy.load_weights(folder + "/copy.keras")
    return copy
