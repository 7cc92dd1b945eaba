"""What every model must be: a Keras model, and either fresh and compiled or trained."""

from typing import Any

import msgspec
import numpy as np

from grader.checking import phrases
from grader.checking.assertions.arrays import require_result
from grader.checking.assertions.probing import probe_data
from grader.checking.failures import Failure
from grader.checking.session import Handle, session_of


class ModelFacts(msgspec.Struct):
    is_model: bool
    has_loss: bool = False
    updates: int = 0
    as_initialised: bool = False
    parameters: int = 0
    rescales: bool = False
    normalises: bool = False


class DropoutFacts(msgspec.Struct):
    acts: bool
    trained_without: bool


def model_facts(model: Any) -> ModelFacts:
    """Fails the check unless the learner returned a Keras model. `parameters` is 0 until the model has been run."""
    require_result(model)
    if isinstance(model, Handle):
        if (facts := probe_data(ModelFacts, "keras.models.facts", session_of(model), model)).is_model:
            return facts
        if model._kind == "History":
            raise Failure(
                "returned-history",
                "`fit` gives back a record of the training, not the model, and that record is what you returned.",
                "Call `model.fit(...)` on a line of its own, then `return model`.",
            )
    raise Failure(
        "not-a-model",
        "The function should return the Keras model itself, and nothing else.",
        "End it with `return model`.",
        seen=f"Your function gave {phrases.value(model)}.",
    )


def layers_in_training(model: Handle, inputs: np.ndarray) -> tuple[list[tuple[str, bool]], bool]:
    """In training mode: each layer's Keras class and whether it changes its input; and whether the output varies."""
    return probe_data(
        tuple[list[tuple[str, bool]], bool], "keras.models.layers_in_training", session_of(model), model, inputs
    )


def dropout_facts(model: Handle, inputs: np.ndarray) -> DropoutFacts:
    """Whether dropout `acts` in training mode, and whether the learner's code certainly `trained_without` any."""
    return probe_data(DropoutFacts, "keras.dropout.facts", session_of(model), model, inputs)


def assert_fresh(facts: ModelFacts) -> None:
    if not facts.has_loss:
        raise Failure(
            "not-compiled",
            "The model has no loss, so it cannot be trained.",
            "Call `model.compile(optimizer=..., loss=...)` before you return it.",
        )
    if facts.updates:
        raise Failure(
            "already-trained",
            "The function should return a fresh model: the check does the training.",
            "Remove the call of `fit`.",
            near=r"\.fit\(",
        )


def assert_trained(facts: ModelFacts) -> None:
    if facts.as_initialised:
        raise Failure(
            "never-trained",
            "The model that you return has never been trained: it still has its starting weights.",
            "Call `model.fit(...)`, and return that same model.",
        )
