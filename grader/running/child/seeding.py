"""Makes a run repeatable, and lets a further try escape an unlucky seed that the learner set."""

import random
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np

_offset = 0
_unseeded = np.random.SeedSequence(0)


def reseed(seed: int, offset: int, tensorflow: bool) -> None:
    global _offset, _unseeded
    _hook_python()
    _offset, _unseeded = 0, np.random.SeedSequence(seed)
    random.seed(seed)
    np.random.seed(seed)
    if tensorflow:
        import keras

        keras.utils.set_random_seed(seed)
    _offset = offset


def hook_tensorflow() -> None:
    import tensorflow as tf

    tf.random.set_seed = _offsetting(tf.random.set_seed)
    # Keras draws through these, however its initialisers and layers were seeded.
    for name in ("stateless_normal", "stateless_truncated_normal", "stateless_uniform"):
        setattr(tf.random, name, _offsetting_stateless(getattr(tf.random, name)))
    # Keras' `fit` shuffles through this, with a seed that no setting changes.
    tf.random.experimental.stateless_shuffle = _offsetting_stateless(tf.random.experimental.stateless_shuffle)


@cache
def _hook_python() -> None:
    default_rng = _offsetting(np.random.default_rng)
    random.seed = _offsetting(random.seed)
    np.random.seed = _offsetting(np.random.seed)
    np.random.default_rng = lambda seed=None: default_rng(_unseeded.spawn(1)[0] if seed is None else seed)


def _offsetting(function: Callable[..., Any]) -> Any:
    def shift(seed: Any) -> Any:
        return (int(seed) + _offset) % 2**31 if _offset and isinstance(seed, int | np.integer) else seed

    @wraps(function)
    def seeded(*arguments: Any, **keywords: Any) -> Any:
        if "seed" in keywords:
            keywords["seed"] = shift(keywords["seed"])
        return function(*map(shift, arguments[:1]), *arguments[1:], **keywords)

    return seeded


def _offsetting_stateless(function: Callable[..., Any]) -> Callable[..., Any]:
    import tensorflow as tf

    def shift(seed: Any) -> Any:
        seed = tf.convert_to_tensor(seed)
        return tf.bitwise.bitwise_xor(seed, tf.cast(_offset, seed.dtype))

    @wraps(function)
    def draw(*arguments: Any, **keywords: Any) -> Any:
        if _offset and "seed" in keywords:
            keywords["seed"] = shift(keywords["seed"])
        elif _offset and len(arguments) > 1:
            arguments = (arguments[0], shift(arguments[1]), *arguments[2:])
        return function(*arguments, **keywords)

    return draw
