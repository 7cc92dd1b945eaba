"""Decides whether a call of `fit` can run each epoch in one go, and prepares its data.

Keras' own `fit` still runs the epochs and the callbacks, and the model's own `train_step` does the arithmetic. Only the
batching moves. Whatever could tell the difference takes the usual path.
"""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running import sharing
from grader.running.child.keras import shortcuts
from grader.running.child.keras.epochs import Arrays, Batches, Data
from grader.running.child.keras.methods import is_stock
from grader.running.child.keras.shortcuts import Shortcut
from grader.running.child.keras.stepping import FastFit

_ALIGNMENT = 64
_MUST_BE_UNSET = ("class_weight", "sample_weight", "steps_per_epoch", "validation_steps")
_STEP_METHODS = ("train_step", "test_step", "make_train_function", "make_test_function", "evaluate")
_METRIC_METHODS = ("compute_metrics", "get_metrics_result", "reset_metrics")
_BATCH_HOOKS = [f"on_{phase}batch_{edge}" for phase in ("", "train_", "test_") for edge in ("begin", "end")]


def plan_fast_fit(model: Any, options: dict[str, Any]) -> FastFit | None:
    """Returns None where the call is not plain. That includes every faulty call, so that Keras words the error."""
    try:
        if shortcuts.is_on(Shortcut.FIT) and _is_plain(model, options):
            return FastFit(model, options, *_split(options))
    except Exception:
        return None
    return None


def _is_plain(model: Any, options: dict[str, Any]) -> bool:
    callbacks = keras.tree.flatten(options["callbacks"] or [])
    sizes = [options[name] for name in ("batch_size", "validation_batch_size")]
    return (
        model.compiled
        and not (model.run_eagerly or model.jit_compile or tf.config.functions_run_eagerly())
        and model.distribute_strategy is tf.distribute.get_strategy()
        and not tf.distribute.has_strategy()
        and all(options[name] is None for name in _MUST_BE_UNSET)
        and not any(getattr(keras.config, cap, bool)() for cap in ("max_epochs", "max_steps_per_epoch"))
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
    # Keras trains on a copy, which a callback cannot change.
    may_share = not options["callbacks"]
    if validation is None and options["validation_split"]:
        x, y = _as_tensors(training, may_share)
        cut = math.floor(len(x) * (1.0 - options["validation_split"]))
        if not 0 < cut < len(x):
            raise ValueError("nothing is left to train or to validate on")
        training, validation = (x[:cut], y[:cut]), (x[cut:], y[cut:])
    if options["y"] is None and not isinstance(training, tf.data.Dataset):
        raise TypeError("there are no labels")
    validation_size = options["validation_batch_size"] or batch_size
    held_out = None if validation is None else _data(validation, validation_size, False, may_share)
    return _data(training, batch_size, options["shuffle"], may_share), held_out


def _data(source: Any, batch_size: int, shuffle: bool, may_share: bool) -> Data:
    if not isinstance(source, tf.data.Dataset):
        return Arrays(_as_tensors(source, may_share), batch_size, shuffle)
    specs, steps = source.element_spec, int(source.cardinality())
    if steps < 1 or type(specs) is not tuple or [type(spec) for spec in specs] != [tf.TensorSpec] * 2:
        raise TypeError("not a known number of pairs of tensors")
    return Batches(source, steps)


def _as_tensors(pair: Any, may_share: bool) -> tuple[Any, Any]:
    if not isinstance(pair, tuple | list) or not all(isinstance(part, np.ndarray | tf.Tensor) for part in pair):
        raise TypeError("not a pair of arrays")
    x, y = map(_as_tensor if may_share else tf.convert_to_tensor, pair)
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
