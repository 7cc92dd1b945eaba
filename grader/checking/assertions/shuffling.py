"""Reorders training data by the course's secret, so that weights trained elsewhere do not fit it."""

import numpy as np

from grader.checking.fixtures import Learner, session_of
from grader.checking.process import derive_seed


def secret_order(learner: Learner, count: int) -> np.ndarray:
    """The numbers below `count`, with none in its own place: new numbers for classes, or a new order for columns.

    It is the same for the reference and every answer, in all of an exercise's checks and tries.
    """
    setup = session_of(learner).setup
    cycle = np.random.default_rng(derive_seed(setup.secret, "order", setup.exercise.name)).permutation(count)
    return np.roll(cycle, 1)[np.argsort(cycle)]
