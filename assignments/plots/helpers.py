"""Runs beside the learner's code."""

import keras


def dense_model(input_shape, weights, biases):
    last = keras.layers.Dense(len(biases), activation="sigmoid" if len(biases) == 1 else "softmax")
    flatten = [keras.layers.Flatten()] if len(input_shape) > 1 else []
    model = keras.Sequential([keras.Input(input_shape), *flatten, last])
    model.set_weights([weights, biases])
    return model


def history_of(curves):
    history = keras.callbacks.History()
    history.history, history.epoch = curves, list(range(len(curves["loss"])))
    history.set_params({"verbose": 0, "epochs": len(history.epoch), "steps": 25})
    return history
