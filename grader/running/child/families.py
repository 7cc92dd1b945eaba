"""The families of ready-made functions. To forbid one member of a family is to forbid them all.

Names are compared in lower case and without underscores, so that `LeakyReLU` and `leaky_relu` are one.
"""

import re
from collections.abc import Iterable

_IN_KERAS = ("keras.src.activations", "keras.src.losses", "keras.src.metrics")
_UFUNCS = ("expit", "log_expit")  # the members that are written in C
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


class _Family:
    """`named_by` matches a name in `by_hand`, and `members` a function's module and name, with a space between."""

    def __init__(self, named_by: str, members: str) -> None:
        self.named_by, self.members = re.compile(named_by), re.compile(members)


_FAMILIES = (
    _Family(_SIGMOID, rf"\S+ ({_SIGMOID}|{_SOFTMAX}|silu|swish|glu|sigmoidcrossentropy.*)"),
    _Family(_SOFTMAX, rf"\S+ ({_SOFTMAX}|.*softmaxcrossentropy.*)"),
    _Family(_LEAKY, rf"\S+ {_LEAKY}"),
    _Family(_RELU, rf"\S+ ({_RELU}|{_LEAKY}|crelu|thresholdedrelu|[cs]?elu)|keras\S* threshold"),
    _Family(
        f"{_CROSS_ENTROPY}|mse|mae|mean(squared|absolute)error",
        rf"\S+ ({_CROSS_ENTROPY})|scipy\.stats\S* (entropy|bernoulligen)|{_LIBRARY_LOSSES}|{_LIBRARY_SCORES}",
    ),
    _Family(_SCORES, rf"{_LIBRARY_SCORES}|{_LIBRARY_LOSSES}|scipy\.spatial\.distance (hamming|dice|jaccard)"),
)


def plain(name: str) -> str:
    return name.replace("_", "").lower()


class Forbidden:
    """The members of the names' families, and any Keras activation, loss or metric of one of the names."""

    def __init__(self, names: Iterable[str]) -> None:
        self.spellings = set(map(plain, names))
        self._members = [each.members for each in _FAMILIES if any(map(each.named_by.fullmatch, self.spellings))]
        self.ufuncs = [name for name in _UFUNCS if self.includes("scipy.special", name)]

    def includes(self, module: str, name: str) -> bool:
        is_listed = module.startswith(_IN_KERAS) and plain(name) in self.spellings
        return is_listed or any(each.fullmatch(f"{module} {plain(name)}") for each in self._members)
