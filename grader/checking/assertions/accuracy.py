"""A classifier's accuracy, computed on the trusted side, for Keras models and scikit-learn estimators alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.estimators import estimator_predictions, is_estimator
from grader.checking.assertions.illustrations import illustrate_classifier
from grader.checking.assertions.inputs import keras_inputs
from grader.checking.assertions.notes import Notes
from grader.checking.assertions.running import keras_probabilities
from grader.checking.comparing.data import is_pandas, numbers_of
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle
from grader.checking.verdict import Illustration

_predictions: Notes[tuple[Any, np.ndarray]] = Notes()


def accuracy(model: Handle, inputs: Any, labels: Any, class_names: Sequence[str] | None) -> float:
    """The share of right labels, or NaN where a Keras model's outputs are NaN.

    Such a model's units stand for text labels in the order of `class_names`, or else sorted.
    """
    labels = keras_inputs(labels).ravel()
    names, truth = class_names, labels
    if is_text := numbers_of(labels) is None:
        present = set(labels.tolist())
        names = list(class_names) if class_names is not None and present <= set(class_names) else sorted(present)
        truth = _numbered(labels, names)
    gives_labels = is_estimator(model)

    def outputs_for(examples: Any) -> np.ndarray:
        return (estimator_predictions if gives_labels else keras_probabilities)(model, examples)

    def classes_in(outputs: np.ndarray) -> np.ndarray:
        if not gives_labels:
            return np.asarray(outputs.argmax(axis=1))
        _assert_like_labels(outputs, is_text)
        return _numbered(outputs[:, 0], names or ()) if is_text else outputs[:, 0]

    def illustrate() -> Illustration | None:
        if (numbers := numbers_of(inputs)) is None or numbers.dtype == bool:
            return None
        return illustrate_classifier(
            lambda examples: classes_in(outputs_for(_like(inputs, examples))).astype(int), numbers, truth, names
        )

    session_of(model).remarks.illustrate = illustrate
    # Checks that pass the very same array share the predictions.
    if (kept := _predictions.get(model)) is None or kept[0] is not inputs:
        _predictions[model] = kept = inputs, outputs_for(inputs)
    if not gives_labels and not np.isfinite(kept[1]).all():
        return float("nan")
    return float(np.mean(classes_in(kept[1]) == truth))


def _assert_like_labels(outputs: np.ndarray, is_text: bool) -> None:
    seen = f"For the first example it predicts {phrases.listed(outputs[0].tolist())}."
    if outputs.dtype.kind == "f" and not (np.isfinite(outputs).all() and np.all(outputs % 1 == 0)):
        why = "The estimator predicts amounts, as a regressor does, but the task is to predict classes."
        step = "Use a classifier, such as `LogisticRegression`."
        raise Failure("regressor-for-classes", why, step, seen=seen, near="Regress|SVR|Ridge|Lasso")
    if outputs.shape[1] != 1 or (outputs.dtype == object) != is_text:
        why = "The estimator's predictions are not in the form of the task's labels."
        step = "Fit it on the labels as they are given, without encoding or renaming them."
        raise Failure("labels-recoded", why, step, seen=seen, near=r"Encoder|\.fit\(")


def _numbered(labels: np.ndarray, names: Sequence[str]) -> np.ndarray:
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, -1) for label in labels.tolist()])


def _like(inputs: Any, examples: np.ndarray) -> Any:
    """A pipeline may pick its columns by name."""
    return type(inputs)(examples, columns=inputs.columns) if is_pandas(inputs, "DataFrame") else examples
