"""Pictures that explain a verdict, as data. They are made from public inputs alone."""

import io
from collections.abc import Callable, Sequence

import numpy as np

from grader.checking.verdict import Boundary, Comparison, Example, Gallery, Illustration

_MAX_CURVE_POINTS = 100
_BOUNDARY_CELLS = 60
_MAX_POINTS = 200
_MAX_EXAMPLES = 8


def compare_curves(x: np.ndarray, seen: np.ndarray, expected: np.ndarray) -> Comparison:
    _, rising = np.unique(x, return_index=True)
    chosen = rising[np.linspace(0, len(rising) - 1, min(len(rising), _MAX_CURVE_POINTS)).astype(int)]
    x, seen, expected = (np.ravel(values)[chosen].astype(float) for values in (x, seen, expected))
    return Comparison(x.tolist(), [value if abs(value) < 1e100 else None for value in seen.tolist()], expected.tolist())


def illustrate_classifier(
    classify: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray, labels: np.ndarray, names: Sequence[str] | None
) -> Illustration | None:
    """The regions of a classifier of points, or some of the images that a classifier of images gets wrong."""
    if inputs.shape[1:] == (2,) and labels.max() < 10:
        margin = 0.1 * np.ptp(inputs, axis=0)
        low, size = inputs.min(axis=0) - margin, 12 * margin
        steps = (np.arange(_BOUNDARY_CELLS) + 0.5) / _BOUNDARY_CELLS
        places = low + size * np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        rows = classify(places).clip(0, 9).reshape(_BOUNDARY_CELLS, -1)
        shares = ((inputs[:_MAX_POINTS] - low) / size).astype(float).round(3).tolist()
        points = [(x, y, int(label)) for (x, y), label in zip(shares, labels, strict=False)]
        return Boundary(["".join(map(str, row)) for row in rows], points)
    if inputs.ndim == 3 and names:
        predicted = classify(inputs[:_MAX_POINTS]).clip(0, len(names) - 1)
        wrong = np.flatnonzero(predicted != labels[:_MAX_POINTS])[:_MAX_EXAMPLES]
        return Gallery([Example(_png(inputs[row]), names[predicted[row]], names[labels[row]]) for row in wrong])
    return None


def _png(image: np.ndarray) -> bytes:
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray((255 - image * (255 / max(float(image.max()), 1e-9))).astype(np.uint8)).save(png, "png")
    return png.getvalue()
