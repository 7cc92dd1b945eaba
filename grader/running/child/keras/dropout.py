"""Tells by behaviour whether a model has dropout, and whether dropout acted while the learner's code trained."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras import calls, shortcuts, weights

# The record keeps its layers alive, so it must not grow with a long search over models.
_MAX_LAYERS = 300
_ROWS = 32


@dataclass
class _Record:
    """The layers that have been called in training mode, by id, each with its first argument's shape and type."""

    layers: dict[int, tuple[Any, tuple[Any, Any] | None]] = field(default_factory=dict)
    is_paused: bool = False


_record = _Record()


def watch_training() -> None:
    """`fit`, `train_on_batch` and a loop of the learner's own all call the model with `training=True`."""
    call = keras.layers.Layer.__call__

    @wraps(call)
    def watched(layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if keywords.get("training") is True and not _record.is_paused and len(_record.layers) < _MAX_LAYERS:
            first = arguments[0] if len(arguments) == 1 else None
            if not isinstance(first, keras.KerasTensor):
                spec = (first.shape, first.dtype) if isinstance(first, tf.Tensor | np.ndarray) else None
                _record.layers.setdefault(id(layer), (layer, spec))
        return call(layer, *arguments, **keywords)

    keras.layers.Layer.__call__ = watched
    shortcuts.at_begin(_record.layers.clear)


def facts(model: Any, inputs: np.ndarray) -> dict[str, bool]:
    acts = _has_dropout(model, calls.as_batch(inputs))
    return {"acts": acts, "trained_without": not (acts and id(model) in _record.layers) and _trained_without()}


@contextmanager
def on_trial(layer: Any) -> Iterator[None]:
    """Gives it random weights, since dead units would hide what dropout does. Calls are not recorded as training."""
    _record.is_paused = True
    try:
        with weights.restored(layer.weights):
            weights.randomise(layer, 1.0, np.random.RandomState(0))
            yield
    finally:
        _record.is_paused = False


def varies(layer: Any, batch: Any) -> bool:
    first, second = (calls.first_array(layer(batch, training=True)) for _ in range(2))
    return not np.allclose(first, second, atol=1e-6)


def _trained_without() -> bool:
    """True only where that is certain: weights were trained, and nothing that ran in training mode has dropout."""
    seen, rng = list(_record.layers.values()), np.random.RandomState(0)
    if len(seen) == _MAX_LAYERS or not any(isinstance(each, keras.Model) and each.weights for each, _ in seen):
        return False
    with suppress(Exception):
        for layer, spec in seen:
            # A model's own layers are tried as part of it.
            if spec is None and not isinstance(layer, keras.Model):
                continue
            if spec is None or _has_dropout(layer, tf.cast(rng.randint(2, size=(_ROWS, *spec[0][1:])), spec[1])):
                return False
        return True
    return False


def _has_dropout(model: Any, batch: Any) -> bool:
    """Whether it still varies in training once noise and augmentation are switched off.

    Randomness that is not in a layer of its own cannot be tried alone, and counts as dropout.
    """
    is_noise: dict[int, bool] = {}
    dropping: list[Any] = []

    def classified(call: Any, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        found_before = len(dropping)
        result = call(layer, *arguments, **keywords)
        if arguments and isinstance(arguments[0], tf.Tensor) and not layer.trainable_weights:
            # Where this fails, the layer needs other inputs than we can make up, and stays on.
            with suppress(Exception), calls.intercepted(lambda _, *given, **named: call(*given, **named)):
                if len(dropping) == found_before and _is_random(layer, arguments[0]):
                    is_noise[id(layer)] = not _drops(layer, arguments[0])
                    dropping.extend([] if is_noise[id(layer)] else [layer])
        return result

    def silenced(call: Any, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = call(layer, *arguments, **keywords)
        if is_noise.get(id(layer)):
            # Not through `call`: Keras would hand `training=False` on to the layers that follow.
            with suppress(Exception):
                return tf.cast(layer.call(arguments[0], training=False), result.dtype)
        return result

    with on_trial(model):
        with calls.intercepted(classified):
            model(batch, training=True)
        with calls.intercepted(silenced):
            return varies(model, batch)


def _is_random(layer: Any, like: Any) -> bool:
    """Zeros would hide some kinds of randomness, and large values those that clip."""
    return not layer.weights and (varies(layer, like) or varies(layer, tf.cast(_dense(like), like.dtype)))


def _drops(layer: Any, like: Any) -> bool:
    """Whether a random layer wipes out some of its inputs, or multiplies each by a factor of its own."""

    def run(values: np.ndarray) -> np.ndarray:
        return calls.first_array(layer(tf.cast(values, like.dtype), training=True)).reshape(len(values), -1)

    dense = _dense(like)
    inputs, outputs = dense.reshape(len(dense), -1), run(dense)
    if outputs.shape != inputs.shape:
        return bool(np.any((outputs == 0) != (run(dense) == 0)))
    holed = dense * np.random.RandomState(1).randint(2, size=dense.shape)
    keeps_zeros = not run(holed)[holed.reshape(inputs.shape) == 0].any()
    # A change of contrast can keep zeros too, but it leaves an example's values in their order.
    reorders = np.any(np.diff(np.take_along_axis(outputs, inputs.argsort(), axis=1)) < -1e-3)
    return bool(keeps_zeros and reorders) or _wipes(inputs, outputs)


def _wipes(inputs: np.ndarray, outputs: np.ndarray) -> bool:
    """Some outputs are a constant or next to 0, whatever their inputs, and the rest still follow theirs."""
    values, counts = np.unique(outputs, return_counts=True)
    for wiped in (outputs == values[counts.argmax()], np.abs(outputs) < 0.5):
        if 2 < wiped.sum() < wiped.size - 2:
            is_blind = abs(inputs[wiped].mean() - inputs.mean()) < inputs.std() * (0.1 + 4 / np.sqrt(wiped.sum()))
            ranks = [each[~wiped].argsort().argsort() for each in (inputs, outputs)]
            if is_blind and np.corrcoef(*ranks)[0, 1] > 0.97:
                return True
    return False


def _dense(like: Any) -> np.ndarray:
    """Values of the same shape that are all well above 0."""
    values: np.ndarray = np.random.RandomState(0).uniform(2, 10, like.shape)
    return values if like.dtype.is_floating else np.floor(values * 20)
