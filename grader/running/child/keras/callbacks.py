"""Probes of a Keras callback."""

from typing import Any

import keras
import numpy as np

from grader.running.child.keras import weights


class _Script(keras.callbacks.Callback):  # type: ignore[misc]
    """Comes before the learner's callback, which is given the same dict of logs."""

    def __init__(self, logs: list[dict[str, float]]) -> None:
        super().__init__()
        self._logs = logs
        self.rates: list[float] = []

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.rates.append(float(np.asarray(self.model.optimizer.learning_rate)))
        # Each epoch's weights are its own number, so that restored ones can be told.
        self.model.set_weights([np.full(weight.shape, epoch + 1.0) for weight in self.model.weights])
        logs.clear()
        logs.update(self._logs[epoch])


def is_callback(thing: Any) -> bool:
    return isinstance(thing, keras.callbacks.Callback)


def run(callback: Any, logs: list[dict[str, float]], learning_rate: float) -> dict[str, Any]:
    script, zeros = _Script(logs), np.zeros((2, 1), np.float32)
    with weights.own_step("Making a model for the callback"):
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, use_bias=False)])
        # Keras' callbacks look among the metrics to learn whether a higher accuracy is better.
        model.compile(keras.optimizers.SGD(float(learning_rate)), "mse", metrics=["accuracy"])
    # With inputs of 0, training leaves the weight as it is.
    model.fit(zeros, zeros, epochs=len(logs), callbacks=[script, callback], verbose=0)
    mark = model.get_weights()[0].item()
    is_an_epochs = mark in range(1, len(script.rates) + 1)
    return {"learning_rates": script.rates, "weights_from": int(mark) - 1 if is_an_epochs else None}
