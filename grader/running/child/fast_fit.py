"""Trains on in-memory arrays with one graph call an epoch.

Keras' own `fit` still runs the epochs and the callbacks, and the model's own `train_step` does the arithmetic. Only the
batching moves, from `tf.data` and Python into a graph loop. Whatever could tell the difference takes the usual path.
"""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

_MUST_BE_UNSET = ("class_weight", "sample_weight", "steps_per_epoch", "validation_steps")
_MUST_BE_STOCK = ("train_step", "test_step", "make_train_function", "make_test_function", "evaluate")
_BATCH_HOOKS = [f"on_{phase}batch_{edge}" for phase in ("", "train_", "test_") for edge in ("begin", "end")]
_PLACEHOLDER = "tensorgrade"
Pair = tuple[Any, Any]


def plan_fast_fit(model: Any, options: dict[str, Any]) -> Callable[[Callable[..., Any]], Any] | None:
    """Returns None where the call is not plain. That includes every faulty call, so that Keras words the error."""
    try:
        if not _is_plain(model, options):
            return None
        training, validation = _split(options)
        batch_size = options["batch_size"] or 32
        _build(model, training, batch_size)
        model.make_train_function()
        train = _epoch_function(model, "train", training, batch_size, options["shuffle"])
        test = None
        if validation:
            model.make_test_function()
            test = _epoch_function(model, "test", validation, options["validation_batch_size"] or batch_size, False)
    except Exception:
        return None

    def run(keras_fit: Callable[..., Any]) -> Any:
        usual = model.train_function, model.test_function
        placeholder = tf.data.Dataset.from_tensors(_PLACEHOLDER).repeat()
        changes = {"x": placeholder, "y": None, "batch_size": None, "steps_per_epoch": 1, "shuffle": False}
        changes |= {"validation_split": 0.0, "verbose": options["verbose"] and 2}
        model.train_function = train
        if test:
            changes |= {"validation_data": placeholder, "validation_steps": 1, "validation_batch_size": None}
            model.test_function = test
        try:
            history = keras_fit(model, **options | changes)
        finally:
            if model.train_function is train:
                model.train_function, model.test_function = usual
        history.params["steps"] = math.ceil(len(training[0]) / batch_size)
        return history

    return run


def _is_plain(model: Any, options: dict[str, Any]) -> bool:
    callbacks = keras.tree.flatten(options["callbacks"] or [])
    return (
        model.compiled
        and not (model.run_eagerly or model.jit_compile or tf.config.functions_run_eagerly())
        and all(options[name] is None for name in _MUST_BE_UNSET)
        and isinstance(options["shuffle"], bool)
        and all(type(options[name]) in (int, type(None)) for name in ("batch_size", "validation_batch_size"))
        and all(_is_stock(model, keras.Model, name) for name in _MUST_BE_STOCK)
        and all(_is_stock(callback, keras.callbacks.Callback, name) for callback in callbacks for name in _BATCH_HOOKS)
    )


def _is_stock(instance: Any, base: type, method: str) -> bool:
    return getattr(getattr(instance, method), "__func__", None) is getattr(base, method)


def _split(options: dict[str, Any]) -> tuple[Pair, Pair | None]:
    x, y = _as_tensors((options["x"], options["y"]))
    if options["validation_data"] is not None:
        return (x, y), _as_tensors(options["validation_data"])
    if not options["validation_split"]:
        return (x, y), None
    cut = math.floor(len(x) * (1.0 - options["validation_split"]))
    if not 0 < cut < len(x):
        raise ValueError("nothing is left to train or to validate on")
    return (x[:cut], y[:cut]), (x[cut:], y[cut:])


def _as_tensors(pair: Any) -> Pair:
    if not isinstance(pair, tuple | list) or not all(isinstance(part, np.ndarray | tf.Tensor) for part in pair):
        raise TypeError("not a pair of arrays")
    x, y = (tf.convert_to_tensor(part) for part in pair)
    if not 0 < len(x) == len(y):
        raise ValueError("the lengths differ")
    x, y = (tf.cast(part, keras.config.floatx()) if part.dtype.is_floating else part for part in (x, y))
    return x, y


def _build(model: Any, training: Pair, batch_size: int) -> None:
    """Variables cannot be created inside a graph loop."""
    x, y = (part[:batch_size] for part in training)
    model.compute_metrics(x, y, model(x))
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_weights)


def _epoch_function(model: Any, phase: str, data: Pair, batch_size: int, shuffle: bool) -> Callable[[Any], Any]:
    if batch_size < 1:
        raise ValueError("batches would be empty")
    usual, step = getattr(model, f"{phase}_function"), getattr(model, f"{phase}_step")

    def epoch(x: Any, y: Any, order: Any) -> Any:
        def batch(start: Any) -> tuple[Any]:
            rows = order[start : start + batch_size]
            step((tf.gather(x, rows), tf.gather(y, rows)))
            return (start + batch_size,)

        tf.while_loop(lambda start: start < tf.size(order), batch, (0,), parallel_iterations=1)
        return model.get_metrics_result()

    # Kept on Keras' own function, so that `compile` discards both together.
    traced = vars(usual).setdefault("epochs", {})
    specs = tuple(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in data)
    if (specs, batch_size) not in traced:
        function = tf.function(epoch, autograph=False)
        traced[specs, batch_size] = function.get_concrete_function(*specs, tf.TensorSpec((None,), tf.int32))
    shuffler = np.random.default_rng()

    def run_epoch(iterator: Any) -> Any:
        if getattr(iterator.element_spec, "dtype", None) != tf.string:
            return usual(iterator)  # A callback is evaluating data of its own.
        order = shuffler.permutation(len(data[0])) if shuffle else np.arange(len(data[0]))
        return traced[specs, batch_size](*data, tf.constant(order, tf.int32))

    return run_epoch
