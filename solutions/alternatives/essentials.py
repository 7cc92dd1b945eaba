import itertools

import keras
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
import tensorflow as tf
from keras.layers import Activation, Dense, Dropout, Flatten
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix


def sigmoid(z):
    return 1 / (1 + tf.exp(-z))


def sigmoid(x):
    return 0.5 * (1 + keras.ops.tanh(x / 2))


def sigmoid(x):
    small = np.exp(-np.abs(x))
    return np.where(x >= 0, 1 / (1 + small), small / (1 + small)).tolist()


@tf.function
def sigmoid(x):
    return tf.exp(-tf.math.softplus(-x))


def relu(x):
    return tf.maximum(0, x)


def relu(x):
    return x * (x > 0)


def relu(values):
    result = values.copy()
    result[result < 0] = 0
    return result


relu = lambda x: keras.ops.where(x > 0, x, 0.0)


def normalize_images(images):
    return images / 255.0


def normalize_images(images):
    return tf.cast(images, tf.float32) / 255


def normalize_images(batch):
    return keras.layers.Rescaling(1 / 255)(batch)


def normalize_images(images):
    scaled = images.astype(np.float16)
    scaled /= np.iinfo(np.uint8).max
    return scaled


def build_circles_model():
    model = keras.Sequential([Dense(16, "relu"), Dense(16, "relu"), Dense(1)])
    model.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    return model


def build_circles_model():
    points = keras.Input((2,))
    hidden = Dense(12, "tanh")(Dense(12, "tanh")(points))
    model = keras.Model(points, Activation("sigmoid")(Dense(1)(hidden)))
    model.compile(keras.optimizers.RMSprop(0.02), keras.losses.binary_crossentropy, metrics=["accuracy"])
    return model


def build_circles_model():
    model = keras.Sequential([keras.Input((2,)), Dense(16, "relu"), Dense(16, "relu"), Dense(2, "softmax")])
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    return model


class Rings(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden, self.last = Dense(24, "relu"), Dense(1)

    def call(self, points):
        return tf.sigmoid(self.last(self.hidden(points)))


def own_cross_entropy(labels, outputs):
    outputs = tf.clip_by_value(outputs, 1e-7, 1 - 1e-7)
    return -labels * tf.math.log(outputs) - (1 - labels) * tf.math.log(1 - outputs)


def build_circles_model():
    model = Rings()
    model.compile(keras.optimizers.Adam(0.02), own_cross_entropy)
    return model


def narrow_model():
    model = keras.Sequential([keras.Input((2,)), Dense(4, "relu"), Dense(4, "relu"), Dense(1, "sigmoid")])
    model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy")
    return model


def build_circles_model():
    return narrow_model()


def build_circles_model():
    keras.utils.set_random_seed(6)  # A seed on which this model gets stuck.
    return narrow_model()


def train_fashion_model(images, labels):
    model = keras.Sequential([Flatten(), Dense(64, "relu"), Dense(10, "softmax")])
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
    model.fit(images, keras.utils.to_categorical(labels), epochs=5, validation_split=0.1)
    return model


def train_fashion_model(x, y):
    tf.random.set_seed(42)
    inputs = keras.Input((28, 28))
    model = keras.Model(inputs, Dense(10)(Dropout(0.2)(Dense(128, "relu")(Flatten()(inputs)))))
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.fit(tf.data.Dataset.from_tensor_slices((x, y)).shuffle(1000).batch(64), epochs=4, verbose=0)
    return model


def train_fashion_model(images, labels):
    keras.utils.set_random_seed(7)
    model = keras.Sequential([keras.Input((28, 28)), Flatten(), Dense(16, "relu"), Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(images, labels, epochs=5, verbose=0)
    return model


def train_fashion_model(images, labels):
    model = keras.Sequential([keras.Input((28, 28)), Flatten(), Dense(64, "relu"), Dense(10)])
    optimizer = keras.optimizers.Adam()

    @tf.function
    def step(x, y):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x)))
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)

    for start in list(range(0, len(images), 50)) * 4:
        step(images[start : start + 50], labels[start : start + 50])
    return model


def make_confusion_matrix(y_true, y_pred, classes=None):
    ConfusionMatrixDisplay.from_predictions(y_true, y_pred, display_labels=classes, values_format="d")
    plt.show()


def make_confusion_matrix(y_true, y_pred, classes=None):
    names = classes or "auto"
    ax = sns.heatmap(confusion_matrix(y_true, y_pred), annot=True, fmt=",d", xticklabels=names, yticklabels=names)
    ax.set(xlabel="Model's guess", ylabel="Actual")
    return ax


def make_confusion_matrix(actual, predicted, names=None):
    matrix = confusion_matrix(actual, predicted)
    shares = matrix / matrix.sum(axis=1)[:, np.newaxis]
    ticks = np.arange(len(matrix))
    figure, ax = plt.subplots(figsize=(10, 10))
    figure.colorbar(ax.matshow(shares, cmap="Blues"))
    ax.set(xlabel="Predicted label", ylabel="True label", xticks=ticks, yticks=ticks)
    ax.set(xticklabels=names or ticks, yticklabels=names or ticks)
    for i, j in itertools.product(ticks, ticks):
        plt.text(j, i, f"{matrix[i, j]} ({shares[i, j] * 100:.1f}%)", ha="center")
    plt.close(figure)


def make_confusion_matrix(y_true, y_pred, classes=None):
    matrix = tf.math.confusion_matrix(y_true, y_pred).numpy()
    plt.pcolormesh(matrix)
    for set_ticks in (plt.xticks, plt.yticks):
        set_ticks(np.arange(len(matrix)) + 0.5, classes or range(len(matrix)))
    for (row, column), count in np.ndenumerate(matrix):
        plt.annotate(str(count), (column + 0.5, row + 0.5))
    plt.xlabel("predicted")
    plt.ylabel("true")
    plt.show()
    plt.clf()
