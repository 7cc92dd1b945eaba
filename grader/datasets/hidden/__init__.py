"""Test examples for hidden checks. No handout has them, and `rng` draws others for each secret."""

from pathlib import Path

import numpy as np

from grader import datasets

DATA = Path(__file__).resolve().parent


def fashion(rng: np.random.Generator, count: int) -> datasets.Examples:
    """Up to 6,000 test images of Fashion-MNIST, and their labels."""
    images, labels = datasets.fashion(DATA, "t10k")
    rows = rng.choice(len(images), count, replace=False)
    return images[rows], labels[rows]


def definitions(rng: np.random.Generator, count: int) -> tuple[list[str], np.ndarray]:
    """Up to 3,000 further definitions, and their labels."""
    texts, labels = datasets.definitions(DATA)
    rows = rng.choice(len(texts), count, replace=False)
    return [texts[row] for row in rows], labels[rows]
