"""Hooks into TensorFlow and Keras. A hook that serves a shortcut does nothing while that shortcut is off."""

from functools import cache, wraps
from typing import Any

import keras
import tensorflow as tf

from grader.running.child import seeding
from grader.running.child.keras import callbacks, dropout, internals, layers, models, optimizers, shortcuts, training  # noqa: F401
from grader.running.child.keras.shortcuts import Shortcut


@cache
def install() -> None:
    tf.get_logger().setLevel("ERROR")
    shortcuts.at_begin(_apply_settings)
    _watch_op_errors()
    internals.run_eager_ops_directly()
    internals.trust_source_files()
    internals.convert_unwatched()
    optimizers.hook_optimizers()
    seeding.hook_tensorflow()
    training.hook_fit()
    training.hook_predict()
    dropout.watch_training()
    _skip_model_diagrams()


def _skip_model_diagrams() -> None:
    """Drawing one starts Graphviz, which no confined child may do, and nobody would see the picture."""
    for utils in (keras.utils, tf.keras.utils):
        utils.plot_model = wraps(utils.plot_model)(lambda *_, **__: None)


def _apply_settings() -> None:
    # The graph optimiser takes longer than it saves on models this small.
    tf.config.optimizer.set_experimental_options(
        {"disable_meta_optimizer": shortcuts.is_on(Shortcut.NO_GRAPH_OPTIMISER)}
    )
    # No traceback is ever shown, and filtering them slows every traced op.
    if shortcuts.is_on(Shortcut.UNFILTERED_TRACEBACKS):
        tf.debugging.disable_traceback_filtering()
    else:
        tf.debugging.enable_traceback_filtering()


def _watch_op_errors() -> None:
    """An op can fail here that the graph optimiser would have removed, or given another kernel."""
    initialise = tf.errors.OpError.__init__

    @wraps(initialise)
    def watched(error: Any, *arguments: Any, **keywords: Any) -> None:
        initialise(error, *arguments, **keywords)
        is_rewritten = shortcuts.is_on(Shortcut.DIRECT_OPS) or shortcuts.is_on(Shortcut.NO_GRAPH_OPTIMISER)
        if is_rewritten and not _happens_anyway(error):
            shortcuts.take()

    tf.errors.OpError.__init__ = watched


def _happens_anyway(error: Any) -> bool:
    """The end of a dataset, or a single eager op that is given the wrong shapes or types."""
    is_in_graph = "node " in str(error.message)
    return isinstance(error, tf.errors.OutOfRangeError) or (
        isinstance(error, tf.errors.InvalidArgumentError) and not is_in_graph
    )
