"""The bundled data sets, for any course's checks. They work offline; CREDITS.md names their makers."""

import gzip
import json
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grader.course import Course
from grader.errors import GraderFault

if TYPE_CHECKING:
    import pandas as pd

Examples = tuple[np.ndarray, np.ndarray]
DATA = Path(__file__).resolve().parent
FILES = {"definitions": "definitions.jsonl", "fashion": "fashion_mnist.npz", "heart": "heart.csv"}
FASHION_CLASSES = ["T-shirt", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]
HEART_MEASUREMENTS = ["age", "trestbps", "chol", "thalach", "oldpeak", "slope"]


def circles(count: int, seed: int = 0) -> Examples:
    """Points on two rings, labelled 0 (outer) and 1 (inner).

    The same as scikit-learn's `make_circles(count, noise=0.03, random_state=seed)`, which takes a second to import.
    """
    sizes, rng = (count // 2, count - count // 2), np.random.RandomState(seed)
    angles = np.concatenate([np.linspace(0, 2 * np.pi, size, endpoint=False) for size in sizes])
    order = rng.permutation(count)
    labels = np.repeat([0, 1], sizes)[order]
    points = np.column_stack([np.cos(angles), np.sin(angles)])[order] * np.where(labels, 0.8, 1.0)[:, None]
    return (points + rng.normal(scale=0.03, size=points.shape)).astype(np.float32), labels


@cache
def fashion(folder: Path = DATA, part: str = "train") -> Examples:
    """Images as uint8 `(n, 28, 28)`, and labels from 0 to 9: 12,000 of them, or all where course.toml says where."""
    if (course := _course_in_use()) and (full := course.settings.data.get("fashion_mnist")):
        return read_idx(course.root / full, part)
    with np.load(_file("fashion", folder)) as file:
        return file["images"], file["labels"].astype(np.int64)


def scaled(images: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(images, 255, dtype=np.float32))


def heart() -> "pd.DataFrame":
    """303 patients. A `target` of 1 means heart disease of severity 2 to 4; 0 means less or none."""
    import pandas as pd

    return pd.read_csv(_file("heart", DATA))


@cache
def definitions(folder: Path = DATA) -> tuple[list[str], np.ndarray]:
    """3,000 dictionary definitions, labelled 0 (an animal) and 1 (a plant)."""
    rows = [json.loads(line) for line in _file("definitions", folder).read_text(encoding="utf-8").splitlines()]
    return [text for text, _ in rows], np.array([label for _, label in rows])


def read_idx(folder: Path, part: str) -> Examples:
    """Reads the original files, such as train-images-idx3-ubyte.gz. `part` is "train" or "t10k"."""
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28)
    return pixels, np.frombuffer(labels, np.uint8, offset=8).astype(np.int64)


def _file(name: str, folder: Path) -> Path:
    if not (path := folder / FILES[name]).is_file():
        raise GraderFault(f"This handout does not have the data set `{name}`, since none of its assignments uses it.")
    return path


def _course_in_use() -> Course | None:
    """Workers, pytest and a course's notebooks all put the course first on the import path."""
    return next((Course(Path(each)) for each in sys.path if Path(each, "course.toml").is_file()), None)
