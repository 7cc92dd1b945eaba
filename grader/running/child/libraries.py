"""Imports the heavy libraries ahead of the learner's code, and hooks into them."""

import io
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from grader.running.child import estimators, keras  # noqa: F401 - a confined child could not import it

_MODULES = {
    "pandas": ["pandas", "pandas.plotting._matplotlib"],
    "scipy": ["scipy.special", "scipy.stats"],
    "seaborn": ["seaborn"],
    "sklearn": [
        "sklearn.compose",
        "sklearn.ensemble",
        "sklearn.impute",
        "sklearn.linear_model",
        "sklearn.metrics",
        "sklearn.model_selection",
        "sklearn.neighbors",
        "sklearn.pipeline",
        "sklearn.preprocessing",
        "sklearn.svm",
        "sklearn.tree",
        "sklearn.feature_extraction.text",
    ],
}
CAN_DRAW = {"matplotlib", "pandas", "seaborn", "sklearn"}
TENSORFLOW = {"keras", "tensorflow"}
EVERYTHING = {*_MODULES, *CAN_DRAW, *TENSORFLOW}


def preload(packages: Iterable[str]) -> None:
    wanted = set(packages)
    if wanted & TENSORFLOW:
        keras.prepare()
    if wanted & CAN_DRAW:
        _load_matplotlib()
    for package in sorted(wanted & _MODULES.keys()):
        for module in _MODULES[package]:
            import_module(module)


def matplotlib_is_ready() -> bool:
    return "grader.running.child.figures" in sys.modules


@cache
def _load_matplotlib() -> None:
    import matplotlib.pyplot as plt

    from grader.running.child import figures, regions  # noqa: F401

    plt.rcdefaults()
    # Drawing once fills the font and colour caches for every child.
    figure, axes = plt.subplots()
    figure.colorbar(axes.imshow([[0, 1]]))
    figure.savefig(io.BytesIO(), format="png")
    plt.close(figure)
    figures.hook_pyplot()
