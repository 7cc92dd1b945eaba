"""The families of ready-made functions. To forbid one member of a family is to forbid them all.

Names are compared in lower case and without underscores, so that `LeakyReLU` and `leaky_relu` are one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_SIGMOID = "(log|hard|sparse)?(sigmoid|expit)|(inplace)?logistic"
_SOFTMAX = "(log|inplace|sparse)?softmax"
_LEAKY = "(leaky|p)relu"
_RELU = "(inplace)?relu6?"
_CROSS_ENTROPY = ".*crossentropy.*|logloss|bce"
_SCORES = "(.*accuracy|precision|recall|f1|fbeta)(score)?"
# They count outcomes and leave the formula to the learner, or only wrap the learner's own function.
_NOT_SCORES = "(?!.*(confusionmatrix|contingencymatrix|positives|negatives|wrapper|pairwise))"
_LIBRARY_SCORES = (
    rf"(sklearn\.metrics\S*|keras\.src\.metrics\.(?!reduction)\w+_metrics|\S*\.metrics_impl) {_NOT_SCORES}.*"
)
_LIBRARY_LOSSES = rf"(keras\.src\.losses\.losses|\S*\.losses_impl|sklearn\._loss\S*) {_NOT_SCORES}.*"


@dataclass(frozen=True)
class Family:
    """`named_by` matches a name in `by_hand`, and `members` a function's module and name, with a space between."""

    named_by: str
    members: str


_FAMILIES = (
    Family(_SIGMOID, rf"\S+ ({_SIGMOID}|{_SOFTMAX}|silu|swish|glu|sigmoidcrossentropy.*)"),
    Family(_SOFTMAX, rf"\S+ ({_SOFTMAX}|.*softmaxcrossentropy.*)"),
    Family(_LEAKY, rf"\S+ {_LEAKY}"),
    Family(_RELU, rf"\S+ ({_RELU}|{_LEAKY}|crelu|thresholdedrelu|[cs]?elu)|keras\S* threshold"),
    Family(
        f"{_CROSS_ENTROPY}|mse|mae|mean(squared|absolute)error",
        rf"\S+ ({_CROSS_ENTROPY})|scipy\.stats\S* (entropy|bernoulligen)|{_LIBRARY_LOSSES}|{_LIBRARY_SCORES}",
    ),
    Family(_SCORES, rf"{_LIBRARY_SCORES}|{_LIBRARY_LOSSES}|scipy\.spatial\.distance (hamming|dice|jaccard)"),
)


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def forbidden_by(names: Iterable[str]) -> re.Pattern[str]:
    """Matches the members of the names' families, and any Keras activation, loss or metric of one of the names."""
    spellings = sorted(set(map(plain, names)))
    members = [each.members for each in _FAMILIES if any(re.fullmatch(each.named_by, name) for name in spellings)]
    in_keras = rf"keras\.src\.(activations|losses|metrics)\S* ({'|'.join(map(re.escape, spellings))})"
    return re.compile("|".join([*members, in_keras]))
