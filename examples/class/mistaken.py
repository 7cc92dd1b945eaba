import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf


def sigmoid(x):
    return 1 / (1 + np.exp(x))


def relu(x):
    x[x < 0] = 0
    return x


def normalize_images(images):
    return images / images.max()


def build_circles_model():
    model = keras.Sequential([
        keras.Input(shape=(2,)),
        keras.layers.Dense(32, activation="relu"),
        keras.layers.Dense(16, activation="relu"),
        keras.layers.Dense(1),
    ])
    model.compile(optimizer=keras.optimizers.Adam(learning_rate=0.01), loss="binary_crossentropy")
    return model


def train_fashion_model(images, labels):
    model = keras.Sequential([
        keras.layers.Flatten(),
        keras.layers.Dense(64, activation="relu"),
        keras.layers.Dense(10, activation="softmax"),
    ])
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images, labels, epochs=5, validation_split=0.1)
    return model


def make_confusion_matrix(y_true, y_pred, classes=None):
    from sklearn.metrics import ConfusionMatrixDisplay
    ConfusionMatrixDisplay.from_predictions(y_pred, y_true, display_labels=classes, values_format="d", cmap="Blues")
    plt.show()
