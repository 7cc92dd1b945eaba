"""Changes a model's weights for a probe, and puts them back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import tensorflow as tf

from grader.running.child.keras import shortcuts
from grader.running.child.keras.shortcuts import Shortcut
from grader.running.child.tracebacks import ProbeFailed


@contextmanager
def own_step(doing: str) -> Iterator[None]:
    """Around a step of a probe that does not run the learner's model, so that its failure is not the learner's."""
    try:
        yield
    except (MemoryError, ProbeFailed):
        raise
    except Exception as error:
        raise ProbeFailed(f"{doing} raised {type(error).__name__}: {error}") from error


def randomise(layer: Any, scale: float, rng: np.random.RandomState) -> None:
    with own_step("Giving the model random weights"):
        for weight in layer.trainable_weights:
            fan_in = max(np.prod(weight.shape[:-1]), 1)
            assign(weight, rng.standard_normal(weight.shape) * (scale / np.sqrt(fan_in)))


@contextmanager
def restored(weights: list[Any]) -> Iterator[None]:
    with own_step("Reading the model's weights"):
        saved = [weight.numpy() for weight in weights]
    try:
        yield
    finally:
        with own_step("Putting the model's weights back"):
            for weight, value in zip(weights, saved, strict=True):
                assign(weight, value)


def assign(weight: Any, value: np.ndarray) -> None:
    value = np.asarray(value).astype(tf.as_dtype(weight.dtype).as_numpy_dtype, copy=False)
    if shortcuts.is_on(Shortcut.QUICK_ASSIGN) and is_plain(weight):
        # Several times quicker than `weight.assign`.
        tf.raw_ops.AssignVariableOp(resource=weight.value.handle, value=tf.constant(value))
    else:
        weight.assign(value)


def is_plain(weight: Any) -> bool:
    """Whether a Keras weight is a single TensorFlow variable. A distribution strategy keeps one for each device."""
    variable = getattr(weight, "value", None)
    return isinstance(variable, tf.Variable) and not isinstance(variable, tf.distribute.DistributedValues)
