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


def new_folder():
    folder = Path(tempfile.mkdtemp()) / "models"
    folder.mkdir()
    return str(folder)


def saved_files(folder, most_bytes):
    """The bytes of the folder's newest .keras files, for the check to judge."""
    paths = [path for path in Path(folder).rglob("*.keras") if path.is_file()]
    newest = sorted(paths, key=lambda path: -path.stat().st_mtime_ns)[:8]
    return [np.fromfile(path, np.uint8, min(path.stat().st_size, most_bytes)) for path in newest]


def watch_loading():
    """Gives a function that tells whether Keras has since filled a model, other than the original, from a file."""
    read, filled, fill = [], [], keras.layers.Dense.load_own_variables

    def note_reading(event, details):
        if event == "open" and str(details[0]).endswith(".keras"):
            read.append("r" in (details[1] or "r"))

    def note_filling(layer, store):
        if read[-1:] == [True]:
            filled.append(layer)
        return fill(layer, store)

    def was_loaded(model, original):
        dense = [layer for layer in getattr(model, "layers", ()) if isinstance(layer, keras.layers.Dense)]
        return model is not original and bool(dense) and all(layer in filled for layer in dense)

    sys.addaudithook(note_reading)
    keras.layers.Dense.load_own_variables = note_filling
    return was_loaded
