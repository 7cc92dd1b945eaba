"""The `essentials` assignment as an nbgrader course: the same data, training and kinds of check, in test cells."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import nbformat

from benchmarks.cohort import Answers

ROOT = Path(__file__).resolve().parents[1]
SETUP = f"""
import os, warnings
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
warnings.simplefilter("ignore")
import keras, matplotlib.pyplot as plt, numpy as np, tensorflow as tf
from sklearn.datasets import make_circles
rng = np.random.default_rng(0)
practice = np.load({str(ROOT / "assignments/common/data/fashion_mnist.npz")!r})
hidden = np.load({str(ROOT / "autograder_tests/data/fashion_mnist.npz")!r})
def matches(function, x, expected):
    return any(np.allclose(function(form), expected, 1e-3, 1e-6) for form in (x.copy(), tf.constant(x)))
"""
ELEMENTWISE = """
for shape, scale in (((7,), 3), ((4, 4), 3), ((2, 3, 1, 5), 3), ((3, 4), 1000)):
    x = rng.normal(scale=scale, size=shape).astype("float32")
    assert matches({name}, x, {formula})
"""
# One training run for each model, and no further seeds: the least that this check can cost.
TESTS = {
    "sigmoid": ELEMENTWISE.format(name="sigmoid", formula="1 / (1 + np.exp(-x))"),
    "relu": ELEMENTWISE.format(name="relu", formula="np.maximum(x, 0)"),
    "normalize_images": """
for top in (256, 100):
    x = rng.integers(0, top, size=(8, 28, 28), dtype="uint8")
    assert np.allclose(normalize_images(x), x / 255, 1e-3)
""",
    "build_circles_model": """
model = build_circles_model()
model.fit(*make_circles(800, noise=0.03, random_state=0), epochs=25, batch_size=32, verbose=0)
points, labels = make_circles(200, noise=0.03, random_state=1)
outputs = np.asarray(model(points))
guesses = outputs.argmax(axis=1) if outputs.shape[1] > 1 else outputs[:, 0] > (0.5 if outputs.min() >= 0 else 0)
assert np.mean(guesses == labels) > 0.9
""",
    "train_fashion_model": """
model = train_fashion_model(practice["images"][:6000].astype("float32") / 255, practice["labels"][:6000].astype(int))
outputs = np.asarray(model(hidden["images"][:2000].astype("float32") / 255))
assert np.mean(outputs.argmax(axis=1) == hidden["labels"][:2000]) > 0.74
""",
    "make_confusion_matrix": """
from unittest import mock
for size, names in ((4, list("abcd")), (2, None)):
    true, predicted = rng.integers(size, size=(2, 600))
    with mock.patch.multiple(plt, show=mock.DEFAULT, close=mock.DEFAULT, clf=mock.DEFAULT):
        make_confusion_matrix(true, predicted, names)
    texts = [text.get_text().split()[0] for text in plt.gcf().axes[0].texts]
    assert texts == [str(count) for count in np.bincount(true * size + predicted)]
    plt.show() if names else plt.close()
""",
}


def create(folder: Path, cohort: list[Answers], hidden: bool = True) -> None:
    """Writes the course into `folder`, and the cohort's notebooks into its `submitted`."""
    (folder / "source/essentials").mkdir(parents=True)
    (folder / "nbgrader_config.py").write_text('c = get_config()\nc.CourseDirectory.course_id = "benchmark"\n')
    cells = [nbformat.v4.new_code_cell(SETUP)]
    for name, test in TESTS.items():
        cells.append(_cell(name, "### BEGIN SOLUTION\npass\n### END SOLUTION", solution=True))
        source = f"### BEGIN HIDDEN TESTS{test}### END HIDDEN TESTS" if hidden else test
        cells.append(_cell(f"test-{name}", source, solution=False))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "source/essentials/essentials.ipynb")
    timed(["nbgrader", "generate_assignment", "essentials"], folder)
    for number, answers in enumerate(cohort):
        notebook = nbformat.read(folder / "release/essentials/essentials.ipynb", 4)
        for cell in notebook.cells:
            cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        (target := folder / f"submitted/student{number:03}/essentials").mkdir(parents=True)
        nbformat.write(notebook, target / "essentials.ipynb")


def timed(command: list[str], folder: Path) -> float:
    """Seconds of wall-clock time, with this environment's programs first on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - start


def _cell(name: str, source: str, solution: bool) -> Any:
    metadata = {
        "grade_id": name,
        "schema_version": 3,
        "solution": solution,
        "grade": not solution,
        "locked": not solution,
    }
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata | ({} if solution else {"points": 1})})
