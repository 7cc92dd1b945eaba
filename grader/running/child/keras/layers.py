"""Follows a batch through a model, to see which layers it passes and whether their results reach the output."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras import calls, dropout, models, weights
from grader.running.child.keras.methods import is_stock, replaced


def _plain(name: str) -> str:
    """The layer `LeakyReLU` and the function `leaky_relu` are one kind."""
    return name.replace("_", "").lower()


_LAYERS = {_plain(name): each for name, each in vars(keras.layers).items() if isinstance(each, type)}
# Keras' activations end in these functions, which a model may also call by itself.
_ACTIVATIONS = ("elu", "gelu", "leaky_relu", "relu", "selu", "sigmoid", "silu", "softmax", "softplus", "tanh")
_KNOWN = {*_LAYERS, *map(_plain, _ACTIVATIONS)}
_CONTAINERS = tuple(_LAYERS[name] for name in ("lambda", "pipeline") if name in _LAYERS)


@dataclass
class _Step:
    title: str
    kinds: set[str]
    results: list[Any]


def route(model: Any, inputs: np.ndarray, asked: list[str]) -> dict[str, Any]:
    """Each step with those of the `asked` kinds that it is. It runs in training mode, where every layer has a part."""
    batch = calls.as_batch(inputs)
    calls.predicting(model)(batch)

    def among_asked(kinds: set[str]) -> list[str]:
        return [name for name in asked if _plain(name) in kinds]

    with dropout.on_trial(model), _eagerly():
        with tf.GradientTape() as tape:
            steps, outputs = _follow(model, batch, partial(_watched, tape))
        linked = _linked(tape, steps, outputs)
        described = [
            {
                "title": step.title,
                "kinds": among_asked(step.kinds),
                "reaches_output": number in linked or _changes_output(model, batch, number, outputs),
            }
            for number, step in enumerate(steps)
        ]
    return {
        "steps": described,
        "created": [name for layer in models.layers_of(model) for name in among_asked(_kinds(layer))],
        "unknown": [name for name in asked if _plain(name) not in _KNOWN],
    }


def _follow(model: Any, batch: Any, change: Callable[[int, Any], Any]) -> tuple[list[_Step], list[Any]]:
    """Runs the model. `change` is given each step's number and each of its float tensors, and replaces that tensor."""
    steps: list[_Step] = []
    is_inside_step = False

    def run(run_it: Callable[[], Any], names: list[tuple[str, set[str]]], is_whole: bool) -> Any:
        """What a whole step does inside is not the model's own, such as the dropout within an attention layer."""
        nonlocal is_inside_step
        if is_inside_step:
            return run_it()
        number, is_inside_step = len(steps), is_whole
        steps.extend(own := [_Step(title, kinds, []) for title, kinds in names])
        try:
            result = run_it()
        finally:
            is_inside_step = False

        def changed(tensor: Any) -> Any:
            if _is_float(tensor):
                for offset, step in enumerate(own):
                    tensor = change(number + offset, tensor)
                    step.results.append(tensor)
            return tensor

        return keras.tree.map_structure(changed, result) if own else result

    def layer_call(call: Any, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return run(lambda: call(layer, *arguments, **keywords), *_steps_of(layer))

    def function_call(name: str, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return run(lambda: function(*arguments, **keywords), [(name, {_plain(name)})], True)

    with ExitStack() as stack:
        stack.enter_context(weights.restored(model.non_trainable_variables))
        stack.enter_context(calls.intercepted(layer_call))
        for module in (tf, tf.math, tf.nn):
            for name in vars(module).keys() & _ACTIVATIONS:
                stack.enter_context(replaced(module, name, partial(function_call, name, getattr(module, name))))
        return steps, keras.tree.flatten(model(batch, training=True))


def _steps_of(layer: Any) -> tuple[list[tuple[str, set[str]]], bool]:
    """The title and kinds of each step that a layer stands for, and whether those are all that it does."""
    if isinstance(layer, keras.Model):
        return [], False
    own = [(type(layer).__name__, _kinds(layer))]
    inner = _inner(layer)
    function = getattr(inner, "function" if isinstance(inner, keras.layers.Lambda) else "activation", None)
    is_whole = is_stock(layer, "call") and not isinstance(inner, (keras.Model, *_CONTAINERS))
    name = getattr(function, "__name__", type(function).__name__)
    is_activation = _plain(name) in map(_plain, _ACTIVATIONS) or isinstance(function, keras.layers.Layer)
    if (
        is_activation
        and is_stock(layer, "call")
        and not isinstance(layer, keras.layers.RNN | keras.layers.Bidirectional)
    ):
        return [*own, (name, {_plain(name)})], True
    return own, is_whole


def _inner(layer: Any) -> Any:
    """The layer that a wrapper applies, or else the layer itself."""
    if isinstance(layer, keras.layers.Bidirectional):
        return layer.forward_layer
    return layer.layer if isinstance(layer, keras.layers.TimeDistributed) else layer


def _kinds(layer: Any) -> set[str]:
    inner = _inner(layer)
    kinds = {name for name, kind in _LAYERS.items() if isinstance(layer, kind) or isinstance(inner, kind)}
    # A class of the learner's own is known by its name, unless that is the name of one of Keras'.
    kinds |= {_plain(kind.__name__) for kind in type(inner).__mro__} - _KNOWN
    if isinstance(inner, keras.layers.RNN):
        kinds |= {name.removesuffix("cell") for name in _kinds(inner.cell)}
    return kinds


def _watched(tape: Any, _: int, tensor: Any) -> Any:
    """A copy, since a layer that has nothing to do gives back its input, which may be used where its result is not."""
    tape.watch(copy := tf.identity(tensor))
    return copy


def _linked(tape: Any, steps: list[_Step], outputs: list[Any]) -> set[int]:
    """The steps that a gradient reaches from the output, and those with no floats, which cannot be followed."""
    gradients = [[None] for _ in steps]
    with suppress(Exception):
        gradients = tape.gradient([each for each in outputs if _is_float(each)], [step.results for step in steps])
    reached = {number for number, own in enumerate(gradients) if any(each is not None for each in own)}
    return reached | {number for number, step in enumerate(steps) if not step.results}


def _changes_output(model: Any, batch: Any, number: int, outputs: list[Any]) -> bool:
    """For a step that no gradient reaches, as behind `stop_gradient`: whether other results give another output."""

    def spoilt(step: int, tensor: Any) -> Any:
        noise = np.random.RandomState(0).normal(scale=10, size=tensor.shape)
        return tensor + tf.cast(noise, tensor.dtype) if step == number else tensor

    _, changed = _follow(model, batch, spoilt)
    return not all(np.array_equal(*pair, equal_nan=True) for pair in zip(changed, outputs, strict=True))


def _is_float(value: Any) -> bool:
    return isinstance(value, tf.Tensor) and value.dtype.is_floating


@contextmanager
def _eagerly() -> Iterator[None]:
    """A `call` that is a `tf.function` would run its graph, and no layer would be seen."""
    usual = tf.config.functions_run_eagerly()
    tf.config.run_functions_eagerly(True)
    try:
        yield
    finally:
        tf.config.run_functions_eagerly(usual)
