"""Watches every `Model.fit`, and spares plain calls of `fit` and `predict` their per-batch overhead."""

import inspect
from contextlib import suppress
from functools import wraps
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras.fast_fit import plan_fast_fit
from grader.running.descriptions import Fit, Point

_MAX_FITS = 1000
_EXAMPLES = 60
_PREDICT_VALUES = 100_000
_fits: list[Fit] = []


def hook_fit() -> None:
    keras_fit = keras.Model.fit
    signature = inspect.signature(keras_fit)

    @wraps(keras_fit)
    def fit(model: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            call = signature.bind(model, *arguments, **keywords)
        except TypeError:
            return keras_fit(model, *arguments, **keywords)
        call.apply_defaults()
        options = dict(list(call.arguments.items())[1:])
        fast_fit = plan_fast_fit(model, options)
        history = fast_fit(keras_fit) if fast_fit else keras_fit(model, *arguments, **keywords)
        if len(_fits) < _MAX_FITS:
            _fits.append(_describe(history.history, options["x"], options["y"]))
        return history

    keras.Model.fit = fit


def hook_predict() -> None:
    """Batches of 32 make a plot's grid of points take seconds. Their size does not change the outputs."""
    keras_predict = keras.Model.predict

    @wraps(keras_predict)
    def predict(model: Any, x: Any, *arguments: Any, **keywords: Any) -> Any:
        if arguments or keywords.keys() - {"verbose"} or not (isinstance(x, np.ndarray) and x.ndim > 1 and x.size):
            return keras_predict(model, x, *arguments, **keywords)
        rows = max(_PREDICT_VALUES * len(x) // x.size, 32)
        return model.predict_on_batch(x) if len(x) <= rows else keras_predict(model, x, batch_size=rows, **keywords)

    keras.Model.predict = predict


def take_fits() -> list[Fit]:
    fits = list(_fits)
    _fits.clear()
    return fits


def _describe(history: dict[str, Any], inputs: Any, labels: Any) -> Fit:
    curves = {}
    for name, values in history.items():
        with suppress(TypeError, ValueError):
            curves[str(name)] = [float(value) for value in values]
    label_range = _range(labels)
    whole = label_range is None or bool(np.all(np.asarray(labels, dtype=float) % 1 == 0))
    input_range, examples = _range(inputs), []
    if input_range and label_range and np.asarray(labels).size == len(labels):
        rows = zip(np.asarray(inputs[:_EXAMPLES]), np.ravel(labels), strict=False)
        examples = [(float(row.sum(dtype=float)), float(label)) for row, label in rows]
    return Fit(curves, input_range, label_range, whole, examples)


def _range(values: Any) -> Point | None:
    if not isinstance(values, np.ndarray | tf.Tensor):
        return None
    array = np.asarray(values)
    return (float(array.min()), float(array.max())) if array.size and array.dtype.kind in "biuf" else None
