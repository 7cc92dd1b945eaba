"""Runs beside the learner's code."""

import sys
import tempfile
from pathlib import Path

import keras
import numpy as np


def model_after(leading, functional, weights, biases):
    """A model with the named layers before its first dense one, which has these weights."""
    makers = {
        "Flatten": keras.layers.Flatten,
        "Rescaling": lambda: keras.layers.Rescaling(1 / 255),
        "Dropout": lambda: keras.layers.Dropout(0.1),
        "BatchNormalization": keras.layers.BatchNormalization,
        "Conv2D": lambda: keras.layers.Conv2D(1, 1),
    }
    first = keras.layers.Dense(len(biases), "relu", name="hidden" if functional else None)
    last = keras.layers.Dense(3, "softmax", kernel_initializer=keras.initializers.Constant(0.25))
    layers = [*(makers[name]() for name in leading), first, last]
    outputs = inputs = keras.Input((len(weights), 1, 1) if "Flatten" in leading else (len(weights),))
    for layer in layers if functional else ():
        outputs = layer(outputs)
    model = keras.Model(inputs, outputs) if functional else keras.Sequential([inputs, *layers])
    first.set_weights([weights, biases])
    model.compile("adam", "sparse_categorical_crossentropy")
    return model


def watched_folder():
    """A new folder, and a function that gives its .keras files and whether one has been read since it was written."""
    folder, read = Path(tempfile.mkdtemp()) / "models", []
    folder.mkdir()

    def note_reading(event, details):
        if event == "open" and str(details[0]).endswith(".keras"):
            read.append("r" in (details[1] or "r"))

    sys.addaudithook(note_reading)
    return str(folder), lambda: (len(list(folder.rglob("*.keras"))), read[-1:] == [True])


def compare(original, loaded):
    """Whether they are one object, and whether their weights are equal."""
    first, second = original.get_weights(), loaded.get_weights()
    return original is loaded, len(first) == len(second) and all(map(np.array_equal, first, second))
