"""Probes that involve no luck: does a model's output suit its task, and its loss suit its output and labels?"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.behaviour import Loss, Output, errors_cancel, known_outputs, read_loss, read_output
from grader.checking.assertions.inputs import keras_inputs
from grader.checking.assertions.models import assert_fresh, assert_trained, model_facts
from grader.checking.failures import Failure
from grader.checking.handles import Handle

Labels = Literal["integers", "one-hot", "multi-hot"]
_OUTPUT_LAYER = r"Dense\(|Activation\(|Softmax\("
_LOSS = r"loss\s*=|[Cc]rossentropy|\.compile\("
_UNUSABLE_OUTPUTS = {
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


def assert_classifier(
    model: Any,
    inputs: Any,
    classes: int,
    *,
    trained: bool = False,
    labels: Labels = "integers",
    needs_bend: bool = False,
) -> Output:
    """Probes with the first 16 `inputs`. Unless `trained`, the model must be fresh, and compiled for such `labels`."""
    facts, inputs = model_facts(model), keras_inputs(inputs)
    (assert_trained if trained else assert_fresh)(model, facts)
    output = read_output(model, inputs)
    if output.units != classes and not (classes == 2 and output.units == 1 and labels == "integers"):
        step = f"Give the last layer {'one unit' if classes == 2 else f'{classes} units, one for each class'}."
        raise _wrong_size(step, f"Your model gives {output.units} for each example, and there are {classes} classes.")
    loss = read_loss(model, output.units, must_work=not trained) if facts.has_loss else None

    def assert_sound(output: Output) -> None:
        _assert_usable_output(output, labels)
        if loss:
            _assert_usable_loss(output, loss, labels, trained)
            _assert_output_suits_loss(output, loss, labels)
        if needs_bend and not output.bends:
            raise Failure(
                "no-non-linearity",
                "Your model can draw only a straight boundary: layers with no activation add up to one linear layer.",
                'Give it hidden layers with an activation such as `activation="relu"`.',
                near=r"Sequential\(|Input\(",
            )

    return _confirmed(model, inputs, output, assert_sound)


def assert_regressor(model: Any, inputs: Any) -> None:
    """The model must be fresh, give one unrestricted number for each example, and have a regression loss."""
    assert_fresh(model, model_facts(model))
    inputs = keras_inputs(inputs)
    output = read_output(model, inputs)
    if output.units != 1:
        raise _wrong_size("Give the last layer one unit.", f"Your model gives {output.units} numbers for each example.")

    def assert_unbounded(output: Output) -> None:
        if output.kind != "logits":
            why = "The last layer's activation restricts the output, but a regression target can be any number."
            raise Failure(
                "bounded-output", why, "Leave that activation out.", seen=_range_of(output), near=_OUTPUT_LAYER
            )

    _confirmed(model, inputs, output, assert_unbounded)
    loss = read_loss(model, 1, must_work=True)
    if loss and loss.expects == "target-values" and errors_cancel(model):
        why = "In your loss, an output that is too high can cost nothing, or cancel one that is too low."
        raise Failure(
            "errors-cancel", why, "Square each error, or take its size, before the mean.", near="mean|" + _LOSS
        )
    if loss and loss.expects != "target-values":
        why = "The loss is made for classes. Regression needs one that measures the distance from the target."
        raise Failure("classification-loss", why, 'Use `loss="mse"` or `loss="mae"`.', near=_LOSS)


def _confirmed(model: Handle, inputs: np.ndarray, output: Output, assertion: Callable[[Output], None]) -> Output:
    """Nothing fails on a quick look alone."""
    try:
        assertion(output)
    except Failure:
        output = read_output(model, inputs, thorough=True)
        assertion(output)
    known_outputs[model] = output
    return output


def _wrong_size(step: str, seen: str) -> Failure:
    return Failure(
        "wrong-output-size", "The size of the last layer does not fit the task.", step, seen=seen, near=r"Dense\("
    )


def _activation_for(output: Output, labels: Labels) -> str:
    return f'`activation="{"sigmoid" if output.units == 1 or labels == "multi-hot" else "softmax"}"`'


def _range_of(output: Output) -> str:
    lowest, highest = phrases.number(output.lowest, 3), phrases.number(output.highest, 3)
    return f"Tried with random weights, your model's outputs ran from {lowest} to {highest}."


def _assert_usable_output(output: Output, labels: Labels) -> None:
    step = f"Use {_activation_for(output, labels)} on the last layer."
    if labels == "multi-hot" and output.kind == "separate-probabilities":
        return
    if labels == "multi-hot" and output.kind == "probabilities":
        why = "Softmax makes the outputs compete for a total of 1, but here several labels can be true at once."
        raise Failure("softmax-for-multilabel", why, step, near=_OUTPUT_LAYER)
    if output.kind in _UNUSABLE_OUTPUTS:
        raise Failure(*_UNUSABLE_OUTPUTS[output.kind], step, seen=_range_of(output), near=_OUTPUT_LAYER)


def _assert_usable_loss(output: Output, loss: Loss, labels: Labels, trained: bool) -> None:
    """A model that its learner trained has met labels of the learner's own making."""
    prefix = {"integers": "sparse_categorical", "one-hot": "categorical", "multi-hot": "binary"}[labels]
    step = f'Use `loss="{"binary" if output.units == 1 else prefix}_crossentropy"` with the labels as they are.'
    cause = why = ""
    if loss.expects in ("target-values", "margins"):
        cause = "regression-loss"
        why = "The loss measures a distance from the label, as in regression. A classifier learns from cross-entropy."
    elif loss.expects == "nothing":
        cause = "categorical-loss-on-one-unit"
        why = (
            "A categorical loss compares classes with each other. With one output it is always 0, so nothing is learnt."
        )
    elif labels == "multi-hot":
        if not loss.per_unit:
            cause = "categorical-loss-for-multilabel"
            why = "A categorical loss assumes exactly one true class, but here each label is a question of its own."
    elif loss.per_unit and output.units > 2:
        cause = "binary-loss-for-classes"
        why = (
            "The binary loss treats each output as a yes-or-no question of its own, but the classes exclude each other."
        )
    elif not trained and loss.one_hot_labels != (labels == "one-hot"):
        forms = ("one-hot rows", "plain class numbers")[:: 1 if loss.one_hot_labels else -1]
        cause, why = "labels-loss-mismatch", f"The loss expects {forms[0]}, but the labels are {forms[1]}."
    if cause:
        raise Failure(cause, why, step, near=_LOSS)


def _assert_output_suits_loss(output: Output, loss: Loss, labels: Labels) -> None:
    if output.kind == "logits" and loss.expects == "probabilities":
        raise Failure(
            "no-output-activation",
            "The last layer has no activation, so its outputs are not probabilities, yet the loss reads them as such. "
            "It may still reach a good accuracy, by luck.",
            f"Add {_activation_for(output, labels)} to the last layer, or use a loss with `from_logits=True`.",
            seen=_range_of(output),
            expected="A probability lies between 0 and 1.",
            near=r"Dense\(",
        )
    if output.kind != "logits" and loss.expects == "logits":
        raise Failure(
            "probabilities-as-logits",
            "The last layer already gives probabilities, but `from_logits=True` tells the loss that it does not.",
            "Remove either `from_logits=True` or the last layer's activation.",
            near=r"from_logits",
        )
