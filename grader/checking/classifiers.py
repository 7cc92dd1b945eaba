"""Probes that involve no luck: does a classifier's output suit its classes, and its loss suit its output?"""

from typing import Any

import msgspec
import numpy as np

from grader.checking import phrases
from grader.checking.arrays import require_result
from grader.checking.behaviour import Loss, Output, read_loss, read_output
from grader.checking.failures import Failure
from grader.checking.probing import probe_data
from grader.checking.session import Handle, session_of

_OUTPUT_LAYER = r"Dense\(|Activation\(|Softmax\("
_LOSS = r"loss\s*=|[Cc]rossentropy|\.compile\("


class ModelFacts(msgspec.Struct):
    is_model: bool
    has_loss: bool = False
    updates: int = 0
    parameters: int = 0
    rescales: bool = False
    normalises: bool = False


def model_facts(model: Any) -> ModelFacts:
    """Fails the check unless the learner returned a Keras model. `parameters` is 0 until the model has been run."""
    require_result(model)
    if isinstance(model, Handle) and (facts := probe_data(ModelFacts, "models.facts", model)).is_model:
        return facts
    if isinstance(model, Handle) and model._kind == "History":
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


def assert_classifier(
    model: Any, inputs: np.ndarray, classes: int, *, trained: bool = False, needs_bend: bool = False
) -> Output:
    """Probes with the first 16 `inputs`. Unless `trained`, the model must be compiled, fresh and for integer labels."""
    facts = model_facts(model)
    if not trained:
        assert_ready_to_train(facts)
    output = read_output(model, inputs)
    _assert_units(output, classes)
    loss = read_loss(model, output.units) if facts.has_loss else None
    try:
        _assert_sound(output, loss, trained, needs_bend)
    except Failure:
        output = read_output(model, inputs, thorough=True)
        _assert_sound(output, loss, trained, needs_bend)
    session_of(model).remembered[model] = output
    return output


def assert_ready_to_train(facts: ModelFacts) -> None:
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


def _assert_units(output: Output, classes: int) -> None:
    if output.units != classes and not (classes == 2 and output.units == 1):
        raise Failure(
            "wrong-output-size",
            "The size of the last layer does not fit the number of classes.",
            f"Give the last layer {'one unit' if classes == 2 else f'{classes} units, one for each class'}.",
            seen=f"Your model gives {output.units} for each example, and there are {classes} classes.",
            near=r"Dense\(",
        )


def _assert_sound(output: Output, loss: Loss | None, trained: bool, needs_bend: bool) -> None:
    _assert_usable_output(output)
    if loss:
        _assert_usable_loss(output, loss, trained)
        _assert_output_suits_loss(output, loss)
    if needs_bend and not output.bends:
        raise Failure(
            "no-non-linearity",
            "Your model can only draw a straight boundary: layers without an activation add up to one linear layer.",
            'Give it hidden layers with an activation such as `activation="relu"`.',
            near=r"Sequential\(|Input\(",
        )


def _activation_for(output: Output) -> str:
    return f'`activation="{"sigmoid" if output.units == 1 else "softmax"}"`'


def _range_of(output: Output) -> str:
    lowest, highest = phrases.number(output.lowest, 3), phrases.number(output.highest, 3)
    return f"With other weights, your model's outputs ran from {lowest} to {highest}."


def _assert_usable_output(output: Output) -> None:
    explanations = {
        "always-one": (
            "softmax-on-one-unit",
            "Softmax shares 1 out among the units, so a single unit always gets all of it and the output is always 1.",
        ),
        "separate-probabilities": (
            "sigmoid-for-classes",
            "The outputs do not add up to 1. Sigmoid rates each class alone, but each example has exactly one class.",
        ),
        "never-negative": (
            "relu-output",
            "The last layer's activation, probably ReLU, cuts off negative values but lets the output rise above 1.",
        ),
        "squashed": (
            "wrong-output-activation",
            "The last layer's activation, perhaps tanh, gives neither probabilities nor unrestricted logits.",
        ),
    }
    if output.kind in explanations:
        step = f"Use {_activation_for(output)} on the last layer."
        raise Failure(*explanations[output.kind], step, seen=_range_of(output), near=_OUTPUT_LAYER)


def _assert_usable_loss(output: Output, loss: Loss, trained: bool) -> None:
    right_loss = "binary_crossentropy" if output.units == 1 else "sparse_categorical_crossentropy"
    step = f'Use `loss="{right_loss}"` with the labels as they are.'
    if loss.expects == "target-values":
        why = "The loss measures a distance from the label, as in regression. A classifier learns from cross-entropy."
        raise Failure("regression-loss", why, step, near=_LOSS)
    if loss.expects == "nothing":
        why = (
            "A categorical loss compares classes with each other. With one output it is always 0, so nothing is learnt."
        )
        raise Failure("categorical-loss-on-one-unit", why, step, near=_LOSS)
    if loss.per_unit and output.units > 2:
        why = (
            "The binary loss treats each output as a yes-or-no question of its own, but the classes exclude each other."
        )
        raise Failure("binary-loss-for-classes", why, step, near=_LOSS)
    if loss.one_hot_labels and not trained:
        why = "The loss expects one-hot labels, but the labels are plain class numbers."
        raise Failure("labels-loss-mismatch", why, step, near=_LOSS)


def _assert_output_suits_loss(output: Output, loss: Loss) -> None:
    if output.kind == "logits" and loss.expects == "probabilities":
        raise Failure(
            "no-output-activation",
            "The last layer has no activation, so its outputs are not probabilities, yet the loss reads them as such. "
            "It may still reach a good accuracy, by luck.",
            f"Add {_activation_for(output)} to the last layer, or use a loss with `from_logits=True`.",
            seen=_range_of(output),
            expected="A probability lies between 0 and 1.",
            near=r"Dense\(",
        )
    if output.kind == "probabilities" and loss.expects == "logits":
        raise Failure(
            "probabilities-as-logits",
            "The last layer already gives probabilities, but `from_logits=True` tells the loss that it does not.",
            "Remove either `from_logits=True` or the last layer's activation.",
            near=r"from_logits",
        )
