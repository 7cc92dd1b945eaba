"""The child's dealings with Keras: probes of a model, a record of each `fit`, and shortcuts that save time.

Importing this package loads nothing, so that the child can ask it questions without TensorFlow.
"""

import sys
from functools import cache


def is_ready() -> bool:
    return f"{__name__}.training" in sys.modules


@cache
def prepare() -> None:
    """Imports TensorFlow and hooks into it. It runs no op, so the process can still be forked."""
    import tensorflow as tf

    from grader.running.child import seeding
    from grader.running.child.keras import internals, models, optimizers, training  # noqa: F401

    # The graph optimiser takes longer than it saves on models this small.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    # No traceback is ever shown, and filtering them slows every traced op.
    tf.debugging.disable_traceback_filtering()
    tf.get_logger().setLevel("ERROR")
    internals.run_eager_ops_directly()
    internals.trust_source_files()
    internals.warm_up()
    optimizers.hook_optimizers()
    seeding.hook_tensorflow()
    training.hook_fit()
    training.hook_predict()
