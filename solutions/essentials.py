import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf


def sigmoid(x):
    """Return 1 / (1 + e^-x) for every element of x, an array of any shape.

    Write it by hand, with NumPy or TensorFlow: no ready-made sigmoid or expit.
    It must be right at 1000 and -1000. An overflow warning is fine there, NaN is not.
    """
    return 1 / (1 + np.exp(-x))


def relu(x):
    """Return x, an array of any shape, with every negative element replaced by 0.

    Write it by hand, with NumPy or TensorFlow: no ready-made relu. Leave x itself as it was.
    """
    return np.maximum(x, 0)


def normalize_images(images):
    """Return the images, uint8 of shape (n, 28, 28), as floats of the same shape.

    A pixel of 0 becomes 0.0 and a pixel of 255 becomes 1.0, however dim the batch is.
    """
    return images.astype("float32") / 255


def build_circles_model():
    """Fix the one bug. Return a compiled, untrained model that tells two rings of points apart.

    Each point has 2 features and a label of 0 or 1. The check trains your model on 800 points,
    for 25 epochs in batches of 32, and scores it on 200 others.
    """
    model = keras.Sequential(
        [
            keras.Input(shape=(2,)),
            keras.layers.Dense(16, activation="relu"),
            keras.layers.Dense(16, activation="relu"),
            # stub: keras.layers.Dense(1),
            keras.layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile(optimizer=keras.optimizers.Adam(learning_rate=0.01), loss="binary_crossentropy", metrics=["accuracy"])
    return model


def train_fashion_model(images, labels):
    """Fix the one bug. Train a model that sorts pictures of clothes into 10 classes, and return it.

    images is float32 of shape (6000, 28, 28), already scaled to [0, 1]. labels holds integers from 0 to 9.
    The check numbers the classes in an order of its own, so learn them from labels.
    The model is scored on 2,000 other images of the same kind.
    """
    model = keras.Sequential(
        [
            keras.Input(shape=(28, 28)),
            keras.layers.Flatten(),
            keras.layers.Dense(64, activation="relu"),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )
    # stub: model.compile(optimizer="adam", loss="categorical_crossentropy", metrics=["accuracy"])
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images, labels, epochs=5, verbose=0)
    return model


def make_confusion_matrix(y_true, y_pred, classes=None):
    """Draw the confusion matrix of two arrays of class numbers. Every class occurs in y_true.

    Put the true classes in rows and the predicted ones in columns, and title both axes.
    Write each cell's count in it, in full; its share of the row may stand beside it.
    Name the ticks by classes, a list, or by the class numbers if that is None.
    """
    size = y_true.max() + 1
    matrix = np.zeros((size, size), dtype=int)
    np.add.at(matrix, (y_true, y_pred), 1)
    names = range(size) if classes is None else classes

    _, ax = plt.subplots(figsize=(5, 4))
    ax.imshow(matrix, cmap="Blues")
    ax.set_xticks(range(size), labels=names)
    ax.set_yticks(range(size), labels=names)
    ax.set_xlabel("Predicted class")
    ax.set_ylabel("True class")
    for (row, column), count in np.ndenumerate(matrix):
        ax.text(column, row, count, ha="center", va="center", color="white" if count > matrix.max() / 2 else "black")
