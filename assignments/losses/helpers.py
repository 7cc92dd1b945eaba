"""Runs beside the learner's code."""

import keras


def model_with_output(units, activation, loss):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(int(units), activation=activation)])
    model.compile("sgd", loss)
    return model
