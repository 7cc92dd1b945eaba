"""Reads what a model's output and loss are from what they compute, however they were written."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from grader.checking.assertions.notes import Notes
from grader.checking.assertions.probing import probe_array, probe_data
from grader.checking.failures import Failure
from grader.checking.fixtures import session_of
from grader.checking.handles import Handle

OutputKind = Literal["probabilities", "logits", "always-one", "separate-probabilities", "never-negative", "squashed"]
_QUICK_SCALES = [1.0, 1.5, 1.5, 4.0, 12.0, 12.0]
_THOROUGH_SCALES = [1.0, 1.5, 2.5, 4.0, 12.0, 40.0] * 8
_PAIRS = 8
_BEND = 1e-3
_UNSATURATED = 6
# A loss on probabilities explodes at a confident wrong answer: about 20 times its value at a half. Others stay below 6.
_EXPLODES = 8


@dataclass(frozen=True)
class Output:
    units: int
    kind: OutputKind
    lowest: float
    highest: float
    bends: bool


@dataclass(frozen=True)
class Loss:
    expects: Literal["probabilities", "logits", "target-values", "margins", "nothing"]
    one_hot_labels: bool
    per_unit: bool


# What `assert_classifier` and `assert_regressor` have established.
known_outputs: Notes[Output] = Notes()


def read_output(model: Handle, inputs: np.ndarray, thorough: bool = False) -> Output:
    """Runs the model with several sets of random weights. A quick look can miss a rare behaviour, never invent one."""
    # Too few inputs are used again, with other partners.
    second_rows = np.arange(_PAIRS, 2 * _PAIRS) + (_PAIRS % len(inputs) == 0)
    first, second = inputs.take(range(_PAIRS), 0, mode="wrap"), inputs.take(second_rows, 0, mode="wrap")
    batch = np.concatenate([first, second, (first / 2 + second / 2).astype(inputs.dtype)])
    scales = _THOROUGH_SCALES if thorough else _QUICK_SCALES
    outputs = probe_array("keras.models.outputs_with_other_weights", session_of(model), model, batch, scales).astype(
        float
    )
    if outputs.ndim not in (2, 3) or outputs.shape[:2] != (len(scales), len(batch)) or not outputs.size:
        raise Failure(
            "output-shape",
            "The model should give one row of numbers for each example.",
            "If the examples are images, put a `Flatten` layer before the first `Dense` layer.",
            seen=f"For {len(batch)} examples its output has shape {outputs.shape[1:]}.",
            near=r"Dense\(",
        )
    outputs = outputs.reshape(len(outputs), len(batch), -1)
    rows = outputs[np.isfinite(outputs).all(axis=-1)]
    if not rows.size:
        raise Failure("nan", "The model's outputs are NaN, whatever its weights.", "Look for a log or a division of 0.")
    kind = _kind_of(rows)
    # The range is shown to the learner, so it comes from weights of an everyday size where those show the same.
    everyday = outputs[np.array(scales) < 3].reshape(-1, outputs.shape[-1])
    shown = everyday if np.isfinite(everyday).all() and _kind_of(everyday) == kind else rows
    return Output(outputs.shape[-1], kind, shown.min(), shown.max(), _bends(outputs, kind))


def read_loss(model: Handle, units: int, *, must_work: bool) -> Loss | None:
    """None where the loss cannot be called on its own. If it takes neither form of label, `must_work` says why."""
    outputs = _trial_outputs(units)
    forms = {False: np.full(len(outputs), int(units == 1))}
    if units > 1:
        forms[True] = np.eye(units)[forms[False]]
    readings = []
    for one_hot, labels in forms.items():
        values = _losses(model, labels[:, None], outputs[:, None])
        if values and len(values) == len(outputs):
            readings.append(_interpret(np.array(values), one_hot))
    if must_work and not readings:
        _losses(model, forms[False][:, None], outputs[:, None], must_work=True)
    # A regression loss takes either form by broadcasting, and shows what it is only against one-hot labels.
    return min(readings, key=lambda loss: loss.expects not in ("target-values", "margins"), default=None)


def errors_cancel(model: Handle) -> bool:
    """Whether the loss of a batch with one output too high and one too low is next to nothing, or an error is free."""
    targets, outputs = np.full((3, 2, 1), 2.0), np.array([[1.0, 3.0], [1.0, 1.0], [3.0, 3.0]])[..., None]
    values = _losses(model, targets, outputs)
    return bool(values and min(values) < 1e-3 * max(values))


def _losses(model: Handle, labels: np.ndarray, outputs: np.ndarray, must_work: bool = False) -> list[float] | None:
    kind: Any = list[float] | None
    arguments = model, labels, outputs, must_work
    values: list[float] | None = probe_data(kind, "keras.models.losses", session_of(model), *arguments)
    return values


def _kind_of(rows: np.ndarray) -> OutputKind:
    lowest, highest = rows.min(), rows.max()
    if lowest >= 0 and highest <= 1 + 1e-6:
        if rows.shape[-1] == 1:
            return "always-one" if lowest > 1 - 1e-6 else "probabilities"
        return "probabilities" if np.allclose(rows.sum(axis=-1), 1, atol=0.02) else "separate-probabilities"
    if lowest >= 0:
        return "never-negative"
    return "logits" if lowest < -2 else "squashed"


def _bends(outputs: np.ndarray, kind: OutputKind) -> bool:
    """Before its last activation, a linear model gives at a midpoint the mean of what it gives at the two ends."""
    with np.errstate(all="ignore"):
        if kind == "probabilities":
            outputs = np.log(outputs if outputs.shape[-1] > 1 else np.concatenate([outputs, 1 - outputs], axis=-1))
        scores = outputs[..., 0] - outputs[..., 1] if outputs.shape[-1] > 1 else outputs[..., 0]
        first, second, middle = np.split(np.where(np.abs(scores) < _UNSATURATED, scores, np.nan), 3, axis=1)
        return bool(np.any(np.abs(first + second - 2 * middle) > _BEND))


def _trial_outputs(units: int) -> np.ndarray:
    """The true class gets a half, nearly nothing, everything and too much; then three variations on the half."""
    true = np.array([0.5, 1e-6, 1.0, 4.0])[:, None]
    if units == 1:
        return true
    rows = np.hstack([true, np.repeat((1 - true) / (units - 1), units - 1, axis=1)])
    uneven = np.array([0.5, 0.49, *[0.01 / max(units - 2, 1)] * (units - 2)])
    return np.vstack([rows, uneven, rows[0] / 2, rows[0] + 1])


def _interpret(values: np.ndarray, one_hot: bool) -> Loss:
    half, nothing, everything, too_much, *variations = values
    # Cross-entropy over classes ignores how the rest is shared out, or the scale, or a shift of all logits.
    per_unit = len(variations) > 0 and not np.isclose(variations, half, rtol=1e-3).any()
    if np.allclose(values[:3], half, atol=1e-5):
        return Loss("nothing", one_hot, per_unit)
    if not nothing <= _EXPLODES * half:
        return Loss("probabilities", one_hot, per_unit)
    if abs(everything) < 1e-4:
        return Loss("target-values" if too_much > 1e-3 else "margins", one_hot, per_unit)
    return Loss("logits", one_hot, per_unit)
