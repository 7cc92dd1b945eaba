"""Probes of a Keras model, through its public interface. They measure; the trusted side draws the conclusions."""

from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import keras
import numpy as np
import tensorflow as tf

from grader.running.child import impostors
from grader.running.child.keras import calls, dropout, loss, training, weights

_BATCH_VALUES = 400_000
_CALLS_WORTH_A_TRACE = 12
_samples: WeakKeyDictionary[Any, tuple[Any, Any]] = WeakKeyDictionary()  # a batch, and the model's outputs for it


def facts(model: Any) -> dict[str, Any]:
    if not isinstance(model, keras.Model):
        return {"is_model": False}
    with weights.own_step("Describing the model"):
        impostors.look_for(layers_of(model), impostors.MODEL_ACCESSORS)
        optimizer, layers = getattr(model, "optimizer", None), model.layers
        biases = [weight.numpy() for weight in model.weights if weight.name == "bias"]
        return {
            "is_model": True,
            "has_loss": loss.has_loss(model),
            "updates": int(optimizer.iterations.numpy()) if optimizer else 0,
            "as_initialised": not model.weights or (bool(biases) and not any(map(np.any, biases))),
            "parameters": sum(int(np.prod(weight.shape)) for weight in model.weights),
            "rescales": any(isinstance(each, keras.layers.Rescaling) and np.max(each.scale) < 0.1 for each in layers),
            "normalises": any(hint in type(each).__name__ for each in layers for hint in ("Normalization", "Lambda")),
        }


def layers_of(model: Any) -> Iterator[Any]:
    yield model
    for layer in model.layers if isinstance(model, keras.Model) else ():
        yield from layers_of(layer)


def predict(model: Any, inputs: np.ndarray) -> np.ndarray:
    run, rows = calls.predicting(model), max(_BATCH_VALUES // inputs[0].size, 1)
    batches = (calls.as_batch(inputs[start : start + rows]) for start in range(0, len(inputs), rows))
    return np.concatenate([calls.first_array(run(batch)) for batch in batches])


def fit(
    model: Any,
    inputs: np.ndarray,
    labels: np.ndarray,
    epochs: int,
    batch_size: int,
    callbacks: list[Any],
    held_out: Any,
) -> dict[str, list[float]]:
    options = {"callbacks": callbacks or None, "validation_data": held_out}
    history = model.fit(inputs, labels, epochs=epochs, batch_size=batch_size, verbose=0, **options)
    return training.curves_of(getattr(history, "history", {}))


def outputs_with_other_weights(model: Any, inputs: np.ndarray, scales: list[float]) -> np.ndarray:
    """One set of outputs for each scale of random weights: what the architecture can do, whatever it has learnt."""
    run, batch = calls.predicting(model), calls.as_batch(inputs)
    _samples[model] = batch, run(batch)
    if len(scales) > _CALLS_WORTH_A_TRACE:
        run = _traced(run, batch)
    rng = np.random.RandomState(0)
    outputs = []
    with weights.restored(model.trainable_weights):
        for scale in scales:
            weights.randomise(model, scale, rng)
            outputs.append(calls.first_array(run(batch)))
    return np.stack(outputs)


def layers_in_training(model: Any, inputs: np.ndarray) -> tuple[list[tuple[str, bool]], bool]:
    """The kind of each layer that runs and whether it changes its input; and whether two runs give different outputs.

    With random weights, since dead units would hide what dropout does.
    """
    batch, seen = calls.as_batch(inputs), []

    def watched(call: Any, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = call(layer, *arguments, **keywords)
        if arguments and all(hasattr(each, "numpy") for each in (arguments[0], result)):
            kind = next(each.__name__ for each in type(layer).__mro__ if each.__module__.startswith("keras"))
            seen.append((kind, not np.array_equal(arguments[0], result)))
        return result

    with dropout.on_trial(model), calls.intercepted(watched):
        return seen, dropout.varies(model, batch)


def losses(model: Any, labels: np.ndarray, outputs: np.ndarray, must_work: bool) -> list[float] | None:
    """Training's loss for each batch of labels and outputs, or None where it refuses labels of this form.

    `outputs_with_other_weights` must have run before, to show how the model's outputs are packed. With `must_work`,
    an error of one of Keras' own losses is raised.
    """
    pairs = [(calls.as_batch(label), calls.as_batch(output)) for label, output in zip(labels, outputs, strict=True)]
    with weights.own_step("Recalling the model's outputs"):
        sample = _samples[model]
    is_stock = loss.is_all_stock(model)
    with loss.training_loss(model, *sample, pairs[0][0]) as function:
        # Training runs it in a graph, where the learner's own code may do something else than outside.
        if function and not (model.run_eagerly or is_stock):
            function = tf.function(function)
        try:
            return [float(np.mean(function(*pair))) for pair in pairs] if function else None
        except Exception:
            if must_work and is_stock:
                raise
            return None


def _traced(run: Callable[[Any], Any], batch: Any) -> Any:
    """Stands in for `run` on this batch. A model that works only eagerly stands in for itself."""
    try:
        function = tf.function(lambda batch: run(batch), autograph=False).get_concrete_function(batch)
        calls.first_array(function(batch))
    except Exception:
        return run
    return function
