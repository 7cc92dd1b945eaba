"""Runs beside the learner's code."""

import keras


def logistic_model(weights, bias):
    model = keras.Sequential([keras.Input((len(weights),)), keras.layers.Dense(1)])
    model.set_weights([weights, bias])
    return model
