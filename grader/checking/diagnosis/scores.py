"""Explains why a model scored too low, from how it was trained."""

from typing import Any

import numpy as np

from grader.checking.assertions.models import model_facts
from grader.checking.failures import Failure
from grader.checking.inspection import lines_matching
from grader.checking.session import Handle, session_of
from grader.running.descriptions import Fit


def explain_low_score(model: Handle, score: float) -> tuple[Failure, bool]:
    """Why the score is low, as far as that shows, and whether another seed could change it."""
    session, facts = session_of(model), model_facts(model)
    fits = session.fits.get(session.try_number, [])
    if not np.isfinite(score):
        why = "Training blew up: the model's outputs are NaN."
        return Failure("training-diverged", why, "Lower the learning rate, and check the loss.", near="rate"), True
    if any(not fit.whole_labels and fit.label_range and fit.label_range[1] < 0.5 for fit in fits):
        why = "The labels given to `fit` are fractions. They are class numbers, so scaling them destroys them."
        return Failure("labels-scaled", why, "Pass the labels on as they are.", near=r"/|\.fit\("), False
    if any(_labels_moved(fit, session.last_arguments) for fit in fits):
        why = "The rows given to `fit` no longer have their own labels."
        return Failure(
            "pairs-broken", why, "Shuffle both by one order, or leave it to `fit`.", near="shuffle|perm"
        ), False
    largest = [max(map(abs, fit.input_range)) for fit in fits if fit.input_range]
    if largest and max(largest) / (255 if facts.rescales else 1) < 0.02:
        why = "The inputs were scaled down twice, so the model sees values too small to learn from."
        return Failure("scaled-twice", why, "Divide by 255 only where the inputs still reach 255.", near="255"), True
    if (
        largest
        and min(largest) > 100
        and not (facts.rescales or facts.normalises or lines_matching(session.program, "/ *25"))
    ):
        why = "The model is trained on values of up to 255, which makes its steps far too large."
        step = "Scale the inputs to the range 0 to 1, with a `Rescaling` layer."
        return Failure("inputs-not-scaled", why, step, near=r"Input\(|Flatten\("), True
    if sum(len(fit.history.get("loss", ())) for fit in fits) == 1:
        why = "The model trains for a single epoch, which is what `fit` does unless it is told otherwise."
        return Failure("one-epoch", why, "Pass `epochs=` to `fit`.", near=r"\.fit\("), True
    step = "Look at the training curves. More units, more epochs or another learning rate may help."
    return Failure(
        "low-score", "The model runs, but it does not learn enough.", step, near=r"\.fit\(|\.compile\("
    ), True


def _labels_moved(fit: Fit, arguments: tuple[Any, ...]) -> bool:
    """Rows are known by their sums. Those that the learner has scaled match nothing, and so show nothing."""
    if [np.ndim(each) > 1 for each in arguments] != [True, False] or not fit.whole_labels:
        return False
    inputs, labels = arguments
    sums = inputs.reshape(len(inputs), -1).sum(axis=1, dtype=float)
    matches = [(labels[np.abs(sums - total) < 1e-6], label) for total, label in fit.first_examples]
    moved = [label not in own for own, label in matches if own.size]
    return len(moved) > 20 and bool(np.mean(moved) > 0.15)
