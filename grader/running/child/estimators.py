"""Probes of a scikit-learn estimator. They load no library, so they also tell what a thing is without TensorFlow."""

import sys
from typing import Any


def kind_of(thing: Any) -> str:
    if keras := sys.modules.get("keras"):
        if isinstance(thing, keras.Model):
            return "keras"
        if isinstance(thing, keras.callbacks.History):
            return "history"
    if isinstance(thing, type):
        return "class"
    if not hasattr(thing, "fit"):
        return "other"
    return "estimator" if hasattr(thing, "predict") else "transformer" if hasattr(thing, "transform") else "other"


def has_probabilities(estimator: Any) -> bool:
    return hasattr(estimator, "predict_proba")


def call(estimator: Any, method: str, inputs: Any) -> Any:
    return getattr(estimator, method)(inputs)
