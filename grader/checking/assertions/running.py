"""Trains and runs a learner's model: a Keras model, or where that makes sense a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.checking.assertions.behaviour import known_outputs, read_output
from grader.checking.assertions.callbacks import require_callback
from grader.checking.assertions.estimators import estimator_predictions, estimator_probabilities, is_estimator
from grader.checking.assertions.inputs import keras_inputs
from grader.checking.assertions.models import model_facts
from grader.checking.assertions.probing import probe_array, probe_data
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle


def fit(
    model: Handle,
    inputs: Any,
    labels: Any,
    *,
    epochs: int,
    batch_size: int = 32,
    callbacks: Sequence[Any] = (),
    validation_data: tuple[Any, Any] | None = None,
) -> dict[str, list[float]]:
    """Trains a Keras model, and gives the history: each metric's value in each epoch."""
    if not isinstance(model, Handle):
        model_facts(model)
    for callback in callbacks:
        require_callback(callback)
    held_out = None if validation_data is None else tuple(map(keras_inputs, validation_data))
    arguments = model, keras_inputs(inputs), keras_inputs(labels), epochs, batch_size, list(callbacks), held_out
    return probe_data(dict[str, list[float]], "keras.models.fit", session_of(model), *arguments)


def predict(model: Handle, inputs: Any) -> np.ndarray:
    """One row of outputs for each input."""
    return estimator_predictions(model, inputs) if is_estimator(model) else _keras_outputs(model, keras_inputs(inputs))


def probabilities(model: Handle, inputs: Any) -> np.ndarray:
    """A classifier's probability for each class, whether it gives logits or probabilities, from one unit or several."""
    return (estimator_probabilities if is_estimator(model) else keras_probabilities)(model, inputs)


def keras_probabilities(model: Handle, inputs: Any) -> np.ndarray:
    inputs = keras_inputs(inputs)
    outputs = _keras_outputs(model, inputs).astype(float)
    output = known_outputs.get(model) or read_output(model, inputs, thorough=True)
    is_logits = output.kind == "logits"
    if outputs.shape[1] == 1:
        outputs = np.hstack([np.zeros_like(outputs) if is_logits else 1 - outputs, outputs])
    if not is_logits:
        return outputs
    with np.errstate(invalid="ignore"):
        powers = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _keras_outputs(model: Handle, inputs: np.ndarray) -> np.ndarray:
    outputs = probe_array("keras.models.predict", session_of(model), model, inputs)
    if outputs.shape[:1] != (len(inputs),) or not outputs.size:
        raise Failure("output-shape", "The model should give one row of numbers for each example.")
    return outputs.reshape(len(inputs), -1)
