"""Updates each weight with one of TensorFlow's fused kernels, where Keras spells the same formula out op by op."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from grader.running.child.keras import internals, shortcuts
from grader.running.child.keras.methods import is_stock
from grader.running.child.keras.weights import is_plain

_MUST_BE_STOCK = ("update_step", "assign", "assign_add", "assign_sub")
Kernel = Callable[[Any, Any], Any]  # takes a weight and its gradient


def hook_optimizers() -> None:
    for kind in _KERNELS:
        internals.intercept_updates(kind, _update)


def _update(optimizer: Any, gradients: list[Any], weights: list[Any], rate: Any) -> bool:
    can_fuse = (
        type(optimizer) in _KERNELS
        and is_stock(optimizer, *_MUST_BE_STOCK)
        and not tf.distribute.has_strategy()
        and all(map(_is_dense_pair, weights, gradients))
    )
    if not can_fuse or not (kernel := _KERNELS[type(optimizer)](optimizer, rate)):
        return False
    shortcuts.take()
    for weight, gradient in zip(weights, gradients, strict=True):
        kernel(weight, gradient)
    return True


def _is_dense_pair(weight: Any, gradient: Any) -> bool:
    return (
        isinstance(weight, keras.Variable)
        and is_plain(weight)
        and isinstance(gradient, tf.Tensor)
        and (weight.dtype, gradient.dtype) == ("float32", tf.float32)
        and gradient.shape == weight.shape
    )


def _scalars(**values: Any) -> dict[str, Any] | None:
    """None unless each is one number: Keras would broadcast an array."""
    tensors = {name: keras.ops.convert_to_tensor(keras.ops.cast(value, "float32")) for name, value in values.items()}
    return tensors if all(tensor.shape.rank == 0 for tensor in tensors.values()) else None


def _adam(adam: Any, rate: Any) -> Kernel | None:
    if adam.amsgrad or not (settings := _scalars(lr=rate, beta1=adam.beta_1, beta2=adam.beta_2, epsilon=adam.epsilon)):
        return None
    step = tf.cast(tf.convert_to_tensor(adam.iterations) + 1, tf.float32)
    powers = {f"{beta}_power": tf.pow(settings[beta], step) for beta in ("beta1", "beta2")}
    return lambda weight, gradient: tf.raw_ops.ResourceApplyAdam(
        var=weight.value.handle,
        m=internals.slot(adam, "_momentums", weight),
        v=internals.slot(adam, "_velocities", weight),
        grad=gradient,
        **settings,
        **powers,
    )


def _sgd(sgd: Any, rate: Any) -> Kernel | None:
    if not (settings := _scalars(lr=rate, momentum=sgd.momentum)):
        return None
    if sgd.momentum == 0:
        return lambda weight, gradient: tf.raw_ops.ResourceApplyGradientDescent(
            var=weight.value.handle, alpha=settings["lr"], delta=gradient
        )
    return lambda weight, gradient: tf.raw_ops.ResourceApplyKerasMomentum(
        var=weight.value.handle,
        accum=internals.slot(sgd, "momentums", weight),
        grad=gradient,
        use_nesterov=bool(sgd.nesterov),
        **settings,
    )


_KERNELS = {keras.optimizers.Adam: _adam, keras.optimizers.AdamW: _adam, keras.optimizers.SGD: _sgd}
