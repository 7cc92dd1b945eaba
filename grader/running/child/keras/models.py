"""Probes of a Keras model, through its public interface. They measure; the trusted side draws the conclusions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np
import tensorflow as tf

_BATCH_VALUES = 400_000
_CALLS_WORTH_A_TRACE = 12


def facts(model: Any) -> dict[str, Any]:
    if not isinstance(model, keras.Model):
        return {"is_model": False}
    optimizer = getattr(model, "optimizer", None)
    biases = [weight for weight in model.weights if weight.name == "bias"]
    return {
        "is_model": True,
        "has_loss": bool(model.compiled and (model.loss or type(model).compute_loss is not keras.Model.compute_loss)),
        "updates": int(optimizer.iterations) if optimizer else 0,
        "as_initialised": not model.weights or (bool(biases) and not any(np.any(bias.numpy()) for bias in biases)),
        "parameters": sum(int(np.prod(weight.shape)) for weight in model.weights),
        "rescales": any(isinstance(each, keras.layers.Rescaling) and np.max(each.scale) < 0.1 for each in model.layers),
        "normalises": any(hint in type(each).__name__ for each in model.layers for hint in ("Normalization", "Lambda")),
    }


def predict(model: Any, inputs: np.ndarray) -> np.ndarray:
    rows = max(_BATCH_VALUES // inputs[0].size, 1)
    batches = (inputs[start : start + rows] for start in range(0, len(inputs), rows))
    return np.concatenate([_outputs(model, batch) for batch in batches])


def fit(model: Any, inputs: np.ndarray, labels: np.ndarray, epochs: int, batch_size: int) -> None:
    model.fit(inputs, labels, epochs=epochs, batch_size=batch_size, verbose=0)


def outputs_with_other_weights(model: Any, inputs: np.ndarray, scales: list[float]) -> np.ndarray:
    """One set of outputs for each scale of random weights: what the architecture can do, whatever it has learnt."""
    _outputs(model, inputs)
    run = _traced(model, inputs) if len(scales) > _CALLS_WORTH_A_TRACE else model
    rng = np.random.RandomState(0)
    outputs = []
    with _restored(model.trainable_weights):
        for scale in scales:
            _randomise(model, scale, rng)
            outputs.append(_outputs(run, inputs))
    return np.stack(outputs)


def layers_in_training(model: Any, inputs: np.ndarray) -> tuple[list[tuple[str, bool]], bool]:
    """The kind of each layer that runs and whether it changes its input; and whether two runs give different outputs.

    With random weights, since dead units would hide what dropout does.
    """
    call, seen = keras.layers.Layer.__call__, []

    def watched(layer: Any, *arguments: Any, **keywords: Any) -> Any:
        result = call(layer, *arguments, **keywords)
        if arguments and all(hasattr(each, "numpy") for each in (arguments[0], result)):
            kind = next(each.__name__ for each in type(layer).__mro__ if each.__module__.startswith("keras"))
            seen.append((kind, not np.array_equal(arguments[0], result)))
        return result

    keras.layers.Layer.__call__ = watched
    try:
        with _restored(model.weights):
            _randomise(model, 1.0, np.random.RandomState(0))
            first, second = (_outputs(model, inputs, training=True) for _ in range(2))
    finally:
        keras.layers.Layer.__call__ = call
    return seen, not np.allclose(first, second, atol=1e-6)


def losses(model: Any, labels: np.ndarray, outputs: np.ndarray) -> list[float] | None:
    """The compiled loss for each batch of labels and outputs, or None where it refuses labels of this form."""
    if model.loss is None:
        return None
    is_serialised = isinstance(model.loss, dict) and "class_name" in model.loss
    loss = keras.losses.get(model.loss if is_serialised else keras.tree.flatten(model.loss)[0])
    if not isinstance(loss, keras.losses.Loss):
        loss = _as_compiled(loss)
    try:
        pairs = zip(labels, outputs.astype(np.float32), strict=True)
        return [float(np.mean(loss(tf.constant(label), tf.constant(output)))) for label, output in pairs]
    except Exception:
        return None


def _as_compiled(function: Any) -> Any:
    """`compile` casts the labels for a plain function, and gives them the outputs' last axis."""

    def loss(labels: Any, outputs: Any) -> Any:
        if labels.shape.rank == 1 and outputs.shape[-1] == 1:
            labels = labels[:, None]
        return function(tf.cast(labels, outputs.dtype), outputs)

    return loss


def _traced(model: Any, inputs: np.ndarray) -> Any:
    """Stands in for the model on these inputs. A model that works only eagerly stands in for itself."""
    try:
        function = tf.function(lambda batch: model(batch), autograph=False).get_concrete_function(_as_batch(inputs))
        _outputs(function, inputs)
    except Exception:
        return model
    return function


def _as_batch(inputs: np.ndarray) -> Any:
    return tf.constant(inputs.astype(np.float32, copy=False) if inputs.dtype.kind == "f" else inputs)


def _outputs(model: Any, inputs: np.ndarray, training: bool = False) -> np.ndarray:
    batch = _as_batch(inputs)
    outputs = model(batch, training=True) if training else model(batch)
    return np.asarray(keras.tree.flatten(outputs)[0], dtype=np.float32)


def _randomise(model: Any, scale: float, rng: np.random.RandomState) -> None:
    for weight in model.trainable_weights:
        fan_in = np.prod(weight.shape[:-1])
        _assign(weight, rng.standard_normal(weight.shape).astype(weight.dtype) * float(scale / np.sqrt(fan_in)))


@contextmanager
def _restored(weights: list[Any]) -> Iterator[None]:
    saved = [weight.numpy() for weight in weights]
    try:
        yield
    finally:
        for weight, value in zip(weights, saved, strict=True):
            _assign(weight, value)


def _assign(weight: Any, value: np.ndarray) -> None:
    """Several times quicker than `weight.assign`."""
    tf.raw_ops.AssignVariableOp(resource=weight.value.handle, value=tf.constant(value, weight.dtype))
