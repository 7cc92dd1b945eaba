"""Test examples that no learner has seen, drawn afresh for each secret."""

from pathlib import Path

from assignments.common import datasets

DATA = Path(__file__).resolve().parent / "data"


def fashion(rng, count):
    images, labels = datasets.fashion(DATA, "t10k")
    rows = rng.choice(len(images), count, replace=False)
    return images[rows], labels[rows]


def definitions(rng, count):
    texts, labels = datasets.definitions(DATA)
    rows = rng.choice(len(texts), count, replace=False)
    return [texts[row] for row in rows], labels[rows]
