"""Runs beside the learner's code."""

import keras


def model_with_output(units, activation, loss):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(int(units), activation=activation)])
    # Keras accepts a serialised loss, but `compile` would take its keys for the names of outputs.
    model.compile("sgd", keras.losses.get(loss) if isinstance(loss, dict) else loss)
    return model
