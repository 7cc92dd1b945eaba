"""The child's dealings with Keras: probes of a model, a record of its training, and shortcuts that save time.

Importing this package loads no library, so that the child can ask it questions without TensorFlow.
"""

import sys
from functools import cache

from grader.running.child.keras import self_test, shortcuts


def is_ready() -> bool:
    return f"{__name__}.training" in sys.modules


@cache
def prepare() -> None:
    """Imports TensorFlow and hooks into it. It runs no op and starts no thread, so the process can still be forked."""
    test = self_test.SelfTest()
    from grader.running.child.keras import hooks, internals

    hooks.install()
    shortcuts.trust(test.passed(internals.available()))
    internals.warm_up()
