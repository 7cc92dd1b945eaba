from pathlib import Path

import keras
import numpy as np


def train_classifier(images, labels):
    """Design and train a classifier for 10,000 raw images, uint8 of shape (n, 28, 28), and return it.

    The model must take raw images itself, and must have dropout that acts in training and only then.
    The check numbers the classes in an order of its own, so learn them from labels.
    Points rise in steps with its accuracy on hidden images, up to full marks at about 84%.
    It may train for about a minute on one core.
    """
    model = keras.Sequential(
        [
            keras.Input(shape=(28, 28)),
            keras.layers.Rescaling(1 / 255),
            keras.layers.Flatten(),
            keras.layers.Dense(128, activation="relu"),
            keras.layers.Dropout(0.2),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images, labels, epochs=15, batch_size=128, verbose=0)
    return model


def first_layer_weights(model):
    """Return (weights, biases) of the model's first dense layer, whatever layers stand before it."""
    return next(layer for layer in model.layers if isinstance(layer, keras.layers.Dense)).get_weights()


def most_confused_pair(y_true, y_pred):
    """Return (true, predicted): the two class numbers of the largest confusion-matrix cell off the diagonal.

    Every class occurs in y_true.
    """
    wrong = y_true != y_pred
    pairs, counts = np.unique(np.column_stack([y_true[wrong], y_pred[wrong]]), axis=0, return_counts=True)
    return tuple(pairs[counts.argmax()])


def save_and_reload(model, folder):
    """Save the model as a .keras file in the folder, a str naming one that exists. Return the model loaded from it."""
    path = Path(folder) / "model.keras"
    model.save(path)
    return keras.models.load_model(path)
