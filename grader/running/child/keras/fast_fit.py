"""Trains on arrays, or on a dataset of known length, with one step of Keras' `fit` for each epoch.

Keras' own `fit` still runs the epochs and the callbacks, and the model's own `train_step` does the arithmetic. Only the
batching moves. Whatever could tell the difference takes the usual path.
"""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running import sharing
from grader.running.child.keras import internals
from grader.running.child.keras.epochs import Arrays, Batches, Data
from grader.running.child.keras.methods import is_stock, overridden

_ALIGNMENT = 64
_MUST_BE_UNSET = ("class_weight", "sample_weight", "steps_per_epoch", "validation_steps")
_STEP_METHODS = ("train_step", "test_step", "make_train_function", "make_test_function", "evaluate")
_METRIC_METHODS = ("compute_metrics", "get_metrics_result", "reset_metrics")
_BATCH_HOOKS = [f"on_{phase}batch_{edge}" for phase in ("", "train_", "test_") for edge in ("begin", "end")]


def plan_fast_fit(model: Any, options: dict[str, Any]) -> Callable[[Callable[..., Any]], Any] | None:
    """Returns None where the call is not plain. That includes every faulty call, so that Keras words the error."""
    try:
        if not _is_plain(model, options):
            return None
        training, validation = _split(options)
        changes: dict[str, Any] = {"x": internals.SingleBatch(training.epoch_of(model, "train")), "y": None}
        changes |= {"batch_size": None, "validation_split": 0.0, "verbose": options["verbose"] and 2}
        if validation:
            changes |= {"validation_data": internals.SingleBatch(validation.epoch_of(model, "test"))}
    except Exception:
        return None

    def run(keras_fit: Callable[..., Any]) -> Any:
        with overridden(model, **_stepping_by_epoch(model)):
            history = keras_fit(model, **options | changes)
        history.params["steps"] = training.steps
        return history

    return run


def _is_plain(model: Any, options: dict[str, Any]) -> bool:
    callbacks = keras.tree.flatten(options["callbacks"] or [])
    sizes = [options[name] for name in ("batch_size", "validation_batch_size")]
    return (
        model.compiled
        and not (model.run_eagerly or model.jit_compile or tf.config.functions_run_eagerly())
        and model.distribute_strategy is tf.distribute.get_strategy()
        and not tf.distribute.has_strategy()
        and all(options[name] is None for name in _MUST_BE_UNSET)
        and isinstance(options["shuffle"], bool)
        and all(size is None or (type(size) is int and size >= 0) for size in sizes)
        and is_stock(model, *_STEP_METHODS, *_METRIC_METHODS)
        and all(map(_ignores_batches, callbacks))
    )


def _ignores_batches(callback: Any) -> bool:
    saves_by_epoch = isinstance(callback, keras.callbacks.ModelCheckpoint) and callback.save_freq == "epoch"
    base = keras.callbacks.ModelCheckpoint if saves_by_epoch else keras.callbacks.Callback
    return all(getattr(getattr(callback, hook), "__func__", None) is getattr(base, hook) for hook in _BATCH_HOOKS)


def _split(options: dict[str, Any]) -> tuple[Data, Data | None]:
    training = options["x"] if options["y"] is None else (options["x"], options["y"])
    validation, batch_size = options["validation_data"], options["batch_size"] or 32
    if validation is None and options["validation_split"]:
        x, y = _as_tensors(training)
        cut = math.floor(len(x) * (1.0 - options["validation_split"]))
        if not 0 < cut < len(x):
            raise ValueError("nothing is left to train or to validate on")
        training, validation = (x[:cut], y[:cut]), (x[cut:], y[cut:])
    if options["y"] is None and not isinstance(training, tf.data.Dataset):
        raise TypeError("there are no labels")
    held_out = None if validation is None else _data(validation, options["validation_batch_size"] or batch_size, False)
    return _data(training, batch_size, options["shuffle"]), held_out


def _data(source: Any, batch_size: int, shuffle: bool) -> Data:
    if not isinstance(source, tf.data.Dataset):
        return Arrays(_as_tensors(source), batch_size, shuffle)
    specs, steps = source.element_spec, int(source.cardinality())
    if steps < 1 or type(specs) is not tuple or [type(spec) for spec in specs] != [tf.TensorSpec] * 2:
        raise TypeError("not a known number of pairs of tensors")
    return Batches(source, steps)


def _as_tensors(pair: Any) -> tuple[Any, Any]:
    if not isinstance(pair, tuple | list) or not all(isinstance(part, np.ndarray | tf.Tensor) for part in pair):
        raise TypeError("not a pair of arrays")
    x, y = map(_as_tensor, pair)
    if not 0 < len(x) == len(y):
        raise ValueError("the lengths differ")
    x, y = (tf.cast(part, keras.config.floatx()) if part.dtype.is_floating else part for part in (x, y))
    return x, y


def _as_tensor(part: Any) -> Any:
    """A large array is used where it lies, if TensorFlow's kernels can take it so."""
    is_plain = (
        type(part) is np.ndarray and part.dtype == np.float32 and part.flags.c_contiguous and part.flags.writeable
    )
    if is_plain and part.nbytes >= sharing.LEAST_BYTES and part.ctypes.data % _ALIGNMENT == 0:
        return tf.experimental.dlpack.from_dlpack(part.__dlpack__())
    return tf.convert_to_tensor(part)


def _stepping_by_epoch(model: Any) -> dict[str, Any]:
    model.make_test_function()
    steps = {name: _epoch_or(getattr(model, name)) for name in ("train_function", "test_function")}
    return steps | internals.trust_logs() | _quick_reset(model)


def _epoch_or(usual: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A callback may evaluate data of its own."""
    return lambda iterator: usual(iterator) if isinstance(iterator, tf.data.Iterator) else next(iterator)()


def _quick_reset(model: Any) -> dict[str, Any]:
    """Each of Keras' own metrics is reset by setting its variables to 0."""
    metrics = [each for metric in model.metrics for each in (metric, *getattr(metric, "metrics", ()))]
    if not all(is_stock(metric, "__init__", "reset_state") for metric in metrics):
        return {}
    variables = [variable.value for metric in model.metrics for variable in metric.variables]
    zeros = [(variable.handle, tf.zeros(variable.shape, variable.dtype)) for variable in variables]

    def reset_metrics() -> None:
        for handle, zero in zeros:
            tf.raw_ops.AssignVariableOp(resource=handle, value=zero)

    return {"reset_metrics": reset_metrics}
