"""Explains why a model scored too low, by comparing what `fit` was given with what the answer was given."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checking.failures import Failure
from grader.running.descriptions import Fit

_TINY_INPUTS, _HUGE_INPUTS = 0.02, 100
_ROWS_FOR_RANGE = 500


class SpoiltLabels(Failure):
    """`fit` was given other labels than the answer was, which no seed changes."""


@dataclass(frozen=True)
class Training:
    fits: list[Fit]
    arguments: tuple[Any, ...]  # of the answer
    model_rescales: bool
    model_normalises: bool

    @property
    def examples(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The inputs and the class numbers, where the answer was given just those."""
        if [np.ndim(each) > 1 for each in self.arguments if isinstance(each, np.ndarray)] != [True, False]:
            return None
        inputs, labels = (each for each in self.arguments if isinstance(each, np.ndarray))
        is_numeric = inputs.dtype.kind in "biuf" and labels.dtype.kind in "biu"
        return (inputs, labels) if is_numeric and labels.shape == (len(inputs),) else None


def explain_low_score(score: float, training: Training) -> Failure:
    """The likeliest cause."""
    fits, examples = training.fits, training.examples
    if not np.isfinite(score):
        why = "Training blew up: the model's outputs are NaN."
        return Failure("training-diverged", why, "Lower the learning rate, and check the loss.", near="rate")
    if examples and any(not fit.whole_labels and fit.label_range and fit.label_range[1] < 0.5 for fit in fits):
        why = "The labels that you were given are whole numbers, but those given to `fit` are small fractions."
        return SpoiltLabels("labels-scaled", why, "Pass class numbers on as they are.", near=r"/|\.fit\(")
    if examples and any(_labels_moved(fit, *examples) for fit in fits):
        why = "The rows given to `fit` no longer have their own labels."
        return SpoiltLabels(
            "pairs-broken", why, "Shuffle both by one order, or leave it to `fit`.", near="shuffle|perm"
        )
    if largest := [max(map(abs, fit.input_range)) for fit in fits if fit.input_range]:
        given = float(np.abs(examples[0][:_ROWS_FOR_RANGE]).max()) if examples else max(largest)
        if max(largest) / (255 if training.model_rescales else 1) < _TINY_INPUTS * min(given, 1):
            why = "The inputs were scaled down twice, so the model sees values too small to learn from."
            return Failure("scaled-twice", why, "Scale only inputs that are still large, and only once.", near="255")
        if min(largest) > _HUGE_INPUTS and not (training.model_rescales or training.model_normalises):
            why = "The inputs run into the hundreds, and no Keras layer scales them down, so training takes huge steps."
            step = "Start the model with a `Rescaling` or a `Normalization` layer."
            return Failure("inputs-not-scaled", why, step, near=r"Input\(|Flatten\(")
    if training.arguments and sum(len(fit.history.get("loss", ())) for fit in fits) == 1:
        why = "The model trains for a single epoch, which is what `fit` does unless it is told otherwise."
        return Failure("one-epoch", why, "Pass `epochs=` to `fit`.", near=r"\.fit\(")
    why = "The model runs, but it does not learn enough."
    step = "Look at the training curves. More units, more epochs or another learning rate may help."
    return Failure("low-score", why, step, near=r"\.fit\(|\.compile\(", depth="symptom")


def weak_estimator() -> Failure:
    why = "The estimator runs, but its predictions are not good enough."
    step = (
        "Check that it is fitted on all of the training rows, each with its own label. "
        "Scaling the features, other settings or another kind of estimator may help."
    )
    return Failure("low-score", why, step, near=r"\.fit\(", depth="symptom")


def _labels_moved(fit: Fit, inputs: np.ndarray, labels: np.ndarray) -> bool:
    """Rows are known by their sums. Those that the learner has scaled match nothing, and so show nothing."""
    sums = inputs.reshape(len(inputs), -1).sum(axis=1, dtype=float)
    matches = [(labels[np.abs(sums - total) < 1e-6], label) for total, label in fit.first_examples]
    moved = [label not in own for own, label in matches if own.size]
    return fit.whole_labels and len(moved) > 20 and bool(np.mean(moved) > 0.15)
