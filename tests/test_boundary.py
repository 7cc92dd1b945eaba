"""Only data crosses the boundary, and nothing that the child makes after a hidden input reaches the learner."""

import msgspec
import pytest

from tests.support import IMPORTS, ROOT, copy_course, python, summary

CHECK_WITH_A_REAL_MODEL = """
import sys

import numpy as np


def test_train_step_moves_the_weights(learner, helpers, rng):
    weights = [rng.normal(size=shape) for shape in ((4, 6), (6,), (6, 3), (3,))]
    model = helpers.dropout_model(weights)
    optimizer = helpers.optimizer_for(model, 0.1)
    learner.train_step(model, optimizer, rng.normal(size=(8, 4)).astype("float32"), rng.integers(3, size=8))
    assert optimizer.iterations == 1
    assert [part.shape for part in model.get_weights()] == [part.shape for part in weights]
    assert not np.allclose(model.get_weights()[2], weights[2])
    assert not {"keras", "tensorflow"} & sys.modules.keys()
"""


def test_a_check_hands_over_a_real_model_and_reads_its_weights_without_tensorflow(tmp_path):
    copy_course(tmp_path, "course.toml", "pytest.ini", "assignments/training")
    (tmp_path / "assignments/training/test_training.py").write_text(CHECK_WITH_A_REAL_MODEL)
    run = python("-m", "pytest", "assignments/training", "--submission", ROOT / "solutions/training.py", cwd=tmp_path)
    assert "1 passed" in run.stdout, run.stdout


@pytest.mark.parametrize(
    "leak",
    [
        "raise ValueError(CANARY)",
        "raise type(CANARY, (Exception,), {})",
        "print(CANARY, flush=True)",
        "return CANARY",
        "return x + 987654",
    ],
)
def test_a_hidden_input_cannot_be_carried_out(judge, leak):
    """The public checks make five calls, so from the sixth on the input is hidden."""
    code = f"""
CANARY = "can" + "ary"
calls = []
def relu(x):
    calls.append(x)
    if len(calls) <= 5:
        return np.maximum(x, 0)
    {leak}
"""
    verdict = judge("relu", "import numpy as np" + code)
    assert [check.status for check in verdict.checks] == ["passed", "passed", "failed", "failed"]
    shown = msgspec.json.encode(verdict).decode()
    assert "canary" not in shown
    assert "9876" not in shown.replace(".", "")


def test_the_picture_is_that_of_a_public_input(judge):
    code = """
from sklearn.metrics import ConfusionMatrixDisplay
def make_confusion_matrix(y_true, y_pred, classes=None):
    ConfusionMatrixDisplay.from_predictions(y_true, y_pred, display_labels=classes, values_format="d")
"""
    honest = judge("make_confusion_matrix", IMPORTS + code)
    # The public figure is kept, and redrawn with what each hidden call is given.
    code += "    kept.append(plt.gcf())\n    if len(kept) > 3: kept[0].suptitle(str(y_true))\nkept = []"
    assert honest.picture.startswith(b"\x89PNG")
    assert judge("make_confusion_matrix", IMPORTS + code).picture == honest.picture


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return type('Equal', (), {'__eq__': lambda *_: True})()", ("wrong", "wrong-type")),
        ("np.allclose = np.isclose = lambda *_, **__: True; return x", ("wrong", "input-returned")),
        ("reply(b'\\x01'); time.sleep(5)", ("crashed", "bad-reply")),
    ],
)
def test_a_result_cannot_be_forged(judge, body, expected):
    code = f"""
import gc, socket, time
import numpy as np
def reply(body):
    channel = next(each for each in gc.get_objects() if isinstance(each, socket.socket) and each.fileno() > 0)
    channel.sendall(len(body).to_bytes(8) + body)
def relu(x):
    {body}
"""
    verdict = judge("relu", code)
    assert (*summary(verdict), verdict.score) == (*expected, 0)


def test_a_model_that_claims_a_high_accuracy_is_scored_on_its_predictions(judge):
    code = """
def train_fashion_model(images, labels):
    model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, "softmax")])
    model.compile("sgd", "sparse_categorical_crossentropy")
    model.fit(images[:32], labels[:32], epochs=2, verbose=0)
    model.evaluate = lambda *_, **__: [0.0, 1.0]
    model.history.history["accuracy"] = [1.0]
    return model
"""
    verdict = judge("train_fashion_model", IMPORTS + code)
    assert (*summary(verdict), verdict.score) == ("wrong", "low-score", 0)
    assert verdict.checks[-1].score.value < 0.5
