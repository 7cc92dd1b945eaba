"""Tells a scikit-learn estimator from a Keras model, and runs it."""

from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.arrays import require_result
from grader.checking.assertions.models import model_facts
from grader.checking.assertions.probing import probe_data
from grader.checking.comparing.data import items_of, numbers_of
from grader.checking.failures import Failure, Raised
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle


def is_estimator(model: Any) -> bool:
    """False for a Keras model. Fails the check for anything that is neither."""
    require_result(model)
    kind = probe_data(str, "estimators.kind_of", session_of(model), model) if isinstance(model, Handle) else "other"
    if kind == "history":
        model_facts(model)
    if kind in ("estimator", "keras"):
        return kind == "estimator"
    seen = f"The result is {'a class' if kind == 'class' else phrases.value(model)}."
    if kind == "transformer":
        why = "This prepares the data, but it cannot predict anything."
        step = "Make a `Pipeline` whose last step is a classifier or a regressor."
        raise Failure("cannot-predict", why, step, seen=seen, near="[Pp]ipeline")
    why = "The answer should be the trained model itself, and nothing else."
    step = "Give the object on which you called `fit`, not its class, its predictions or its score."
    raise Failure("not-a-model", why, step, seen=seen)


def estimator_predictions(model: Handle, inputs: Any) -> np.ndarray:
    """One row for each input. Labels may be text."""
    outputs = _ask(model, "predict", inputs)
    if (array := numbers_of(outputs)) is None and (items := items_of(outputs)) is not None:
        array = np.array(items, dtype=object) if all(isinstance(item, str) for item in items) else None
    return _rows(array, inputs)


def estimator_probabilities(model: Handle, inputs: Any) -> np.ndarray:
    if not probe_data(bool, "estimators.has_probabilities", session_of(model), model):
        why = "This estimator gives classes, but no probabilities: it has no `predict_proba`."
        raise Failure("no-probabilities", why, "Use one that has, or wrap it in `CalibratedClassifierCV`.")
    return _rows(numbers_of(_ask(model, "predict_proba", inputs)), inputs).astype(float)


def _ask(model: Handle, method: str, inputs: Any) -> Any:
    try:
        return session_of(model).probe("estimators.call", model, method, inputs)
    except Raised as raised:
        if raised.error.kind != "NotFittedError":
            raise
    why = "The estimator has not been fitted, so it cannot predict yet."
    step = "Call its `fit` with the training data. `cross_val_score` and `GridSearchCV` fit only copies of it."
    raise Failure("never-trained", why, step)


def _rows(outputs: np.ndarray | None, inputs: Any) -> np.ndarray:
    count = np.shape(inputs)[0]
    if outputs is None or outputs.shape[:1] != (count,) or not outputs.size:
        raise Failure("output-shape", "The model should give one prediction for each example.")
    return outputs.reshape(count, -1)
