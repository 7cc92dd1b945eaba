"""Draws the pictures in the lessons."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from grader import datasets

ASSIGNMENTS = Path(__file__).resolve().parents[1] / "assignments"
BLUE, ORANGE = "#1a4fa3", "#b45309"


@contextmanager
def picture(path: str, panels: int = 1) -> Iterator[Any]:
    figure, axes = plt.subplots(1, panels, figsize=(1.6 + 2.6 * panels, 2.6), layout="constrained")
    yield axes
    figure.savefig(ASSIGNMENTS / path, metadata={"Date": None, "Creator": None})


def draw_activations() -> None:
    x = np.linspace(-5, 5, 101)
    with picture("essentials/activations.svg", 2) as panels:
        for axes, name, y in zip(panels, ("ReLU", "Sigmoid"), (np.maximum(x, 0), 1 / (1 + np.exp(-x))), strict=True):
            axes.plot(x, y, color=BLUE)
            axes.set(title=name, xlabel="input", ylabel="output")


def draw_dense() -> None:
    with picture("tensors/dense.svg") as axes:
        for unit in (0.5, 1.5):
            axes.plot([[0] * 3, [1] * 3], [range(3), [unit] * 3], color="grey", zorder=0)
            axes.text(1.12, unit, "+ bias", va="center")
        axes.scatter([0, 0, 0, 1, 1], [0, 1, 2, 0.5, 1.5], s=500, c=[BLUE] * 3 + [ORANGE] * 2)
        for x, label in enumerate(("3 inputs", "6 weights", "2 units")):
            axes.text(x / 2, -0.55, label, ha="center")
        axes.set(xlim=(-0.3, 1.5), ylim=(-0.7, 2.3))
        axes.axis("off")


def draw_cross_entropy() -> None:
    chances = np.geomspace(0.005, 1, 100)
    with picture("losses/cross_entropy.svg") as axes:
        axes.plot(chances, -np.log(chances), color=BLUE)
        axes.set(xlabel="probability given to the true class", ylabel="loss")


def draw_boundary() -> None:
    points, labels = datasets.circles(90)
    xs, ys = np.meshgrid(*np.linspace([-1.2, -1.2], [1.2, 1.2], 40).T)
    boundaries = {"No hidden activation": xs + ys / 2, "ReLU hidden layers": 0.9 - np.hypot(xs, ys)}
    with picture("plots/boundary.svg", 2) as panels:
        for axes, (title, score) in zip(panels, boundaries.items(), strict=True):
            axes.contourf(xs, ys, score, [-9, 0, 9], colors=[BLUE, ORANGE], alpha=0.2)
            for label, (colour, marker) in enumerate(((BLUE, "o"), (ORANGE, "^"))):
                axes.plot(*points[labels == label].T, marker, color=colour, markersize=4)
            axes.set(title=title, aspect="equal", xticks=[], yticks=[])


def draw_sweep() -> None:
    rates = np.geomspace(1e-4, 1, 100)
    losses = 0.1 + 0.6 / (1 + (rates / 0.005) ** 1.2) + 0.9 * rates**2
    best = rates[losses.argmin()]
    with picture("training/sweep.svg") as axes:
        axes.semilogx(rates, losses, color=BLUE)
        for rate, label in ((best, "lowest loss"), (best / 10, "a tenth")):
            axes.axvline(rate, color=ORANGE, linestyle="--")
            axes.text(rate * 0.85, 1, label, rotation=90, ha="right", va="top")
        axes.set(xlabel="learning rate", ylabel="loss")


if __name__ == "__main__":
    plt.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "", "axes.spines.top": False, "axes.spines.right": False}
    )
    for draw in (draw_activations, draw_dense, draw_cross_entropy, draw_boundary, draw_sweep):
        draw()
