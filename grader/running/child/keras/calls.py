"""Calls a model as Keras would, and watches the calls of its layers."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras.methods import replaced
from grader.running.child.keras.weights import own_step


def as_batch(inputs: np.ndarray) -> Any:
    with own_step("Making a batch of the inputs"):
        return tf.constant(inputs.astype(keras.config.floatx(), copy=False) if inputs.dtype.kind == "f" else inputs)


def predicting(model: Any) -> Callable[[Any], Any]:
    """The call that `predict` makes on each batch."""
    if "training" in inspect.signature(model.call).parameters:
        return lambda batch: model(batch, training=False)
    return model  # type: ignore[no-any-return]


def first_array(outputs: Any) -> np.ndarray:
    return np.asarray(keras.tree.flatten(outputs)[0], dtype=np.float32)


def intercepted(handler: Callable[..., Any]) -> AbstractContextManager[None]:
    """Each call of a layer becomes `handler(call, layer, *arguments, **keywords)`, where `call` is the usual one."""
    call = keras.layers.Layer.__call__
    return replaced(
        keras.layers.Layer, "__call__", lambda *arguments, **keywords: handler(call, *arguments, **keywords)
    )
