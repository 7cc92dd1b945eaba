"""What every model must be: a Keras model, and either fresh and compiled or trained."""

from typing import Any

import msgspec

from grader.checking import phrases
from grader.checking.assertions.answers import is_variable
from grader.checking.assertions.arrays import require_result
from grader.checking.assertions.inputs import keras_inputs
from grader.checking.assertions.probing import probe_data
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle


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
    """Fails the check unless this is a Keras model. `parameters` is 0 until the model has been run."""
    require_result(model)
    if isinstance(model, Handle):
        if (facts := probe_data(ModelFacts, "keras.models.facts", session_of(model), model)).is_model:
            return facts
        if model._kind == "History":
            ending = "and keep the model in the variable" if is_variable(model) else "then `return model`"
            raise Failure(
                "returned-history",
                "`fit` gives back a record of the training, not the model, and your answer is that record.",
                f"Call `model.fit(...)` on a line of its own, {ending}.",
            )
    # Data does not tell which kind of answer it came from.
    is_returned = isinstance(model, Handle) and not is_variable(model)
    raise Failure(
        "not-a-model",
        "The answer should be the Keras model itself, and nothing else.",
        "End it with `return model`." if is_returned else "Give the model alone, without its history or its score.",
        seen=f"The result is {phrases.value(model)}.",
    )


def layers_in_training(model: Handle, inputs: Any) -> tuple[list[tuple[str, bool]], bool]:
    """In training mode: each layer's Keras class and whether it changes its input; and whether the output varies."""
    name, batch = "keras.models.layers_in_training", keras_inputs(inputs)
    return probe_data(tuple[list[tuple[str, bool]], bool], name, session_of(model), model, batch)


def dropout_facts(model: Handle, inputs: Any) -> DropoutFacts:
    """Whether dropout `acts` in training mode, and whether the learner's code certainly `trained_without` any."""
    return probe_data(DropoutFacts, "keras.dropout.facts", session_of(model), model, keras_inputs(inputs))


def assert_fresh(model: Handle, facts: ModelFacts) -> None:
    if not facts.has_loss:
        when = "once it is built" if is_variable(model) else "before you return it"
        raise Failure(
            "not-compiled",
            "The model has no loss, so it cannot be trained.",
            f"Call `model.compile(optimizer=..., loss=...)` {when}.",
        )
    if facts.updates:
        raise Failure(
            "already-trained",
            "The model should be fresh: the check does the training.",
            "Remove the call of `fit`.",
            near=r"\.fit\(",
        )


def assert_trained(model: Handle, facts: ModelFacts) -> None:
    if facts.as_initialised:
        raise Failure(
            "never-trained",
            "Your model has never been trained: it still has its starting weights.",
            "Call `fit` on it." if is_variable(model) else "Call `model.fit(...)`, and return that same model.",
        )
