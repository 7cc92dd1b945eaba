"""Finds the loss that a model's training uses. `model.loss` is only a note, which an answer can overwrite."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

import keras
import numpy as np
import tensorflow as tf

from grader.running.child.keras import calls, weights
from grader.running.child.keras.methods import is_from_keras, is_stock, overridden, replaced

Loss = Callable[[Any, Any], Any]  # takes labels and outputs


def has_loss(model: Any) -> bool:
    is_its_own = not is_stock(model, "compute_loss", "train_step")
    return bool(model.compiled and (is_its_own or _held_losses(model) or model.loss is not None))


def is_all_stock(model: Any) -> bool:
    """Whether only Keras' own code computes the loss."""
    pending, seen = list(_held_losses(model).values()), set()
    while pending:
        if id(part := pending.pop()) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, keras.losses.Loss) and is_stock(part, "__call__", "call"):
            pending += keras.tree.flatten(list(vars(part).values()))
        elif callable(part) and not is_from_keras(part):
            return False
    return is_stock(model, "compute_loss", "train_step")


@contextmanager
def training_loss(model: Any, batch: Any, outputs: Any, labels: Any) -> Iterator[Loss | None]:
    """The loss on the model's first output, without penalties on its weights. None where that cannot be told.

    `outputs` are the model's for `batch`, and `labels` are for its first row.
    """
    with ExitStack() as stack:
        with weights.own_step("Setting the model's loss apart"):
            # A compiled loss settles on the form of the first labels that it sees, so copies are called.
            copies = {name: _copy(each) for name, each in _held_losses(model).items()}
            stack.enter_context(overridden(model, **copies))
            stack.enter_context(replaced(keras.layers.Layer, "losses", property(lambda _: [])))
            if not is_stock(model, "compute_loss"):
                stack.enter_context(weights.restored(model.trainable_weights))
                weights.randomise(model, 0.0, np.random.RandomState(0))
        if len(keras.tree.flatten(outputs)) > 1:
            yield _first_of_several(model)
        elif loss := _through_compute_loss(model) if is_stock(model, "train_step") else _called(model, batch, labels):
            yield lambda *pair: loss(*(keras.tree.pack_sequence_as(outputs, [each]) for each in pair))
        else:
            yield None


def _held_losses(model: Any) -> dict[str, Any]:
    return {name: each for name, each in vars(model).items() if isinstance(each, keras.losses.Loss)}


def _copy(loss: Any) -> Any:
    """`copy.copy` would go through its config, which a compiled loss lacks."""
    twin = object.__new__(type(loss))
    vars(twin).update(vars(loss))
    return twin


def _through_compute_loss(model: Any) -> Loss:
    """There are no inputs to give, so a `compute_loss` that runs the model again raises."""
    keywords = {"training": True} if "training" in inspect.signature(model.compute_loss).parameters else {}
    return lambda labels, outputs: model.compute_loss(None, labels, outputs, None, **keywords)


def _first_of_several(model: Any) -> Loss | None:
    """`compute_loss` would need labels for the other outputs too, so this reads what `compile` was given."""
    try:
        given = model.get_compile_config()["loss"]
        if isinstance(given, dict) and "class_name" not in given:
            outputs = getattr(model, "output", None)
            given = given[min(given) if isinstance(outputs, dict | None) else model.output_names[0]]
        return keras.losses.get(given[0] if isinstance(given, list) else given)  # type: ignore[no-any-return]
    except Exception:
        return None


def _called(model: Any, batch: Any, labels: Any) -> Loss | None:
    """The one loss that a `train_step` of the learner's own applies to the outputs. The step is traced, never run."""
    results: list[Any] = []
    found: list[Loss | None] = []
    compute_loss = _through_compute_loss(model)

    def layer_called(call: Any, layer: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = call(layer, *arguments, **keywords)
        if layer is model:
            results.append(result)
        return result

    def loss_called(loss: Loss, y_true: Any = None, y_pred: Any = None, *_: Any, **__: Any) -> Any:
        found.append(loss if any(y_pred is each for each in results) else None)
        return tf.zeros(())

    def computed(x: Any = None, y: Any = None, y_pred: Any = None, *_: Any, **__: Any) -> Any:
        return loss_called(compute_loss, y, y_pred)

    def stop(*_: Any, **__: Any) -> NoReturn:
        raise RuntimeError("the loss has been computed")

    with (
        calls.intercepted(layer_called),
        replaced(keras.losses.Loss, "__call__", loss_called),
        replaced(tf.GradientTape, "gradient", stop),
        overridden(model, compute_loss=computed),
        suppress(Exception),
    ):
        tf.function(lambda *data: model.train_step(data), autograph=False).get_concrete_function(batch[:1], labels)
    return found[0] if len(found) == 1 else None
