"""Watches every `Model.fit`, and spares plain calls of `fit` and `predict` their per-batch overhead."""

import inspect
from contextlib import suppress
from functools import wraps
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras import calls, shortcuts, weights
from grader.running.child.keras.fast_fit import plan_fast_fit
from grader.running.child.keras.methods import is_stock
from grader.running.child.keras.shortcuts import Shortcut
from grader.running.descriptions import Fit, Point

_MAX_FITS = 1000
_EXAMPLES, _ROWS_FOR_RANGE = 60, 500
_PREDICT_VALUES = 100_000
_KERAS_BATCH = 32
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
        history = fast_fit.run(keras_fit) if fast_fit else keras_fit(model, *arguments, **keywords)
        if len(_fits) < _MAX_FITS:
            # The record only serves explanations, so data that it cannot describe must not fail the answer.
            with suppress(Exception):
                _fits.append(_describe(history.history, options["x"], options["y"]))
        return history

    keras.Model.fit = fit


def hook_predict() -> None:
    """Batches of 32 make a plot's grid of points take seconds."""
    keras_predict = keras.Model.predict

    @wraps(keras_predict)
    def predict(model: Any, x: Any, *arguments: Any, **keywords: Any) -> Any:
        if shortcuts.is_on(Shortcut.PREDICT) and not arguments and keywords.keys() <= {"verbose"}:
            # Where large batches fail or matter, Keras' own decide.
            with suppress(Exception):
                if _is_plain(model, x):
                    outputs = _in_large_batches(keras_predict, model, x, keywords)
                    shortcuts.take()
                    return outputs
        return keras_predict(model, x, *arguments, **keywords)

    keras.Model.predict = predict


def _is_plain(model: Any, x: Any) -> bool:
    return (
        isinstance(x, np.ndarray)
        and x.ndim > 1
        and x.size > 0
        and model.distribute_strategy is tf.distribute.get_strategy()
        and is_stock(model, "predict_step", "predict_on_batch", "make_predict_function")
    )


def _in_large_batches(keras_predict: Any, model: Any, x: np.ndarray, keywords: dict[str, Any]) -> Any:
    """Raises if the size of a batch shows in the outputs, as it does where a layer takes a mean over the batch."""
    if len(x) <= _KERAS_BATCH:
        return model.predict_on_batch(calls.as_batch(x))
    rows = max(_PREDICT_VALUES * len(x) // x.size, _KERAS_BATCH)
    with weights.restored(model.non_trainable_variables):
        first = calls.predicting(model)(calls.as_batch(x[:_KERAS_BATCH]))
        if len(x) <= rows:
            outputs = model.predict_on_batch(calls.as_batch(x))
        else:
            outputs = keras_predict(model, x, batch_size=rows, **keywords)
    for ours, expected in zip(keras.tree.flatten(outputs), keras.tree.flatten(first), strict=True):
        if not np.allclose(ours[:_KERAS_BATCH], expected, rtol=1e-4, atol=1e-6):
            raise ValueError("the outputs depend on the batch")
    return outputs


def take_fits() -> list[Fit]:
    fits = list(_fits)
    _fits.clear()
    return fits


def curves_of(history: dict[str, Any]) -> dict[str, list[float]]:
    curves = {}
    for name, values in history.items():
        with suppress(TypeError, ValueError):
            curves[str(name)] = [float(value) for value in values]
    return curves


def _describe(history: dict[str, Any], inputs: Any, labels: Any) -> Fit:
    label_range = _range(labels)
    whole = label_range is None or bool(np.all(np.asarray(labels, dtype=float) % 1 == 0))
    input_range, examples = _range(inputs, _ROWS_FOR_RANGE), []
    if input_range and label_range and np.asarray(labels).size == len(labels):
        rows = zip(np.asarray(inputs[:_EXAMPLES]), np.ravel(labels), strict=False)
        examples = [(float(row.sum(dtype=float)), float(label)) for row, label in rows]
    return Fit(curves_of(history), input_range, label_range, whole, examples)


def _range(values: Any, rows: int | None = None) -> Point | None:
    if not isinstance(values, np.ndarray | tf.Tensor):
        return None
    array = np.atleast_1d(values)[:rows]
    return (float(array.min()), float(array.max())) if array.size and array.dtype.kind in "biuf" else None
