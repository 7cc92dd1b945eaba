"""The self-test's experiment: a little Keras work that passes through every shortcut."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras import hooks, internals, shortcuts, weights
from grader.running.child.keras.shortcuts import Shortcut


def measure(wanted: set[Shortcut]) -> list[float]:
    """Numbers that must come out the same whichever shortcuts are on. It runs ops, so it spoils its process."""
    hooks.install()
    shortcuts.trust(wanted.intersection(internals.available()))
    shortcuts.begin(stock=False)
    internals.warm_up()
    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 3)).astype(np.float32), rng.normal(size=(40, 1)).astype(np.float32)
    results = [_trained(x, y), _updated(x), _branching(tf.constant(2.0))]
    return [float(number) for result in keras.tree.flatten(results) for number in np.ravel(result)]


def _trained(x: np.ndarray, y: np.ndarray) -> list[Any]:
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.Adam(0.1), "mse")
    weights.assign(model.weights[0], x[:3, :1])
    history = model.fit(x, y, batch_size=8, epochs=3, validation_split=0.2, verbose=0)
    model.fit(tf.data.Dataset.from_tensor_slices((x, y)).shuffle(40).batch(8), epochs=2, verbose=0)
    state = [each.numpy() for each in model.optimizer.variables]
    return [history.history, history.params["steps"], model.get_weights(), state, model.predict(x, verbose=0)]


def _updated(x: np.ndarray) -> list[Any]:
    results = []
    for optimizer in (
        keras.optimizers.AdamW(0.1, weight_decay=0.1, clipnorm=1.0),
        keras.optimizers.SGD(0.1),
        keras.optimizers.SGD(0.1, momentum=0.9, nesterov=True),
    ):
        variables = [keras.Variable(row) for row in x[:2]]
        for gradients in (x[2:4], x[4:6]):
            optimizer.apply(list(map(tf.constant, gradients)), variables)
        results += [each.numpy() for each in (*variables, *optimizer.variables)]
    return results


@tf.function  # type: ignore[untyped-decorator]
def _branching(x: Any) -> Any:
    """It works only if AutoGraph finds its source."""
    if x > 1:
        return x * 3
    return x
