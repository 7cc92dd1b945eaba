"""The quick ways of training, predicting and drawing must give what the libraries' own do."""

import io

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import make_circles

from assignments.common import datasets
from tests.support import IMPORTS, summary

TOOLS = """
def unfused(optimizer):
    return type("Own", (type(optimizer),), {}).from_config(optimizer.get_config())

def assert_same(ours, theirs):
    for a, b in zip(keras.tree.flatten(ours), keras.tree.flatten(theirs), strict=True):
        np.testing.assert_allclose(a, b, rtol=2e-4, atol=2e-6)

def build_heart_model():
    print(compare())
    raise SystemExit
"""

FITS = """
@tf.function
def branch(x):
    return tf.cond(tf.reduce_sum(x) > 0, lambda: x * 2, lambda: x)

class Branching(keras.layers.Layer):
    def call(self, x):
        return branch(tf.cond(tf.reduce_max(x) > 1, lambda: branch(x), lambda: -x))

class Highest(keras.metrics.Metric):
    def __init__(self):
        super().__init__(name="highest")
        self.value = self.add_variable((), keras.initializers.Constant(-9))
    def update_state(self, labels, outputs, sample_weight=None):
        self.value.assign(tf.maximum(self.value, tf.reduce_max(outputs) - 5))
    def reset_state(self):
        self.value.assign(-9.0)
    def result(self):
        return self.value

def trained(fit, optimizer):
    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(75, 4)), rng.integers(3, size=75)
    batches, seen = tf.data.Dataset.from_tensor_slices((x, y)).map(lambda a, b: (a * 2, b)).batch(20), []
    options = dict(x=x, y=y, epochs=3, shuffle=False, verbose=0, layer=keras.layers.Identity(), metric="accuracy")
    options |= {options}
    model = keras.Sequential([keras.layers.Dense(8, "relu"), keras.layers.BatchNormalization(), options.pop("layer"),
                              keras.layers.Dropout(0.3, seed=1), keras.layers.Dense(3, "softmax")])
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=[options.pop("metric")])
    history = fit(model, **options)
    afterwards = model.evaluate(x, y, verbose=0)
    return model, x, [model.get_weights(), history.history, history.params["steps"], seen, afterwards]

def compare():
    model, rows, ours = trained(keras.Model.fit, keras.optimizers.Adam())
    assert_same(ours, trained(keras.Model.fit.__wrapped__, unfused(keras.optimizers.Adam()))[2])
    assert_same(model.predict(rows), keras.Model.predict.__wrapped__(model, rows, verbose=0))
    return "fast" if getattr(model.train_function, "traces", None) else "usual"
"""

UPDATES = """
def patched(optimizer):
    optimizer.update_step = lambda *arguments: type(optimizer).update_step(optimizer, *arguments)
    return optimizer

def updated(optimizer):
    rng = np.random.default_rng(0)
    weights = [keras.Variable(rng.normal(size=shape), dtype="float32") for shape in ((3, 4), (4,))]
    optimizer.build(weights)
    apply = lambda gradients: optimizer.apply(gradients, weights)
    traced = tf.function(apply)
    for step in range(40):
        gradients = [tf.constant(rng.normal(size=each.shape) * 0.1 ** (step % 8), "float32") for each in weights]
        (traced if step % 2 else apply)(gradients)
    is_fused = "ResourceApply" in str(traced.get_concrete_function(gradients).graph.as_graph_def())
    return [each.numpy() for each in (*weights, *optimizer.variables)], is_fused

def compare():
    from keras.optimizers import SGD, Adam, AdamW, RMSprop, schedules
    ours, is_fused = updated({optimizer})
    assert_same(ours, updated(unfused({optimizer}))[0])
    return "fused" if is_fused else "usual"
"""


@pytest.fixture
def run(judge):
    """What `compare()` gives in a confined child."""

    def run(code):
        verdict = judge("build_heart_model", IMPORTS + TOOLS + code)
        assert summary(verdict) == ("crashed", "called-exit"), verdict.findings
        return verdict.output

    return run


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ("dict(batch_size=16, validation_split=0.3)", "fast"),
        ("dict(batch_size=25, metric=Highest())", "fast"),
        ("dict(layer=Branching(), validation_split=0.2)", "fast"),
        ("dict(x=batches, y=None, validation_data=batches.take(2), layer=Branching())", "fast"),
        ("dict(callbacks=[keras.callbacks.LearningRateScheduler(lambda epoch: 0.1 / (epoch + 1))])", "fast"),
        ("dict(callbacks=[keras.callbacks.ModelCheckpoint('model.keras')])", "fast"),
        (
            "dict(validation_data=(x, y), callbacks=keras.callbacks.LambdaCallback("
            "on_epoch_end=lambda *_: seen.append(model.evaluate(x[:40], y[:40], verbose=0))))",
            "fast",
        ),
        (
            "dict(callbacks=[keras.callbacks.LambdaCallback(on_train_batch_end=lambda n, logs: seen.append(n))])",
            "usual",
        ),
        ("dict(callbacks=[keras.callbacks.ModelCheckpoint('model.keras', save_freq=5)])", "usual"),
        ("dict(x=batches.repeat(), y=None, steps_per_epoch=3)", "usual"),
        ("dict(class_weight={0: 1.0, 1: 2.0, 2: 3.0})", "usual"),
    ],
)
def test_weights_history_and_callbacks_match_keras(run, options, path):
    assert run(FITS.replace("{options}", options)) == path


@pytest.mark.parametrize(
    ("optimizer", "path"),
    [
        ("Adam(0.01)", "fused"),
        ("Adam(schedules.ExponentialDecay(0.1, 5, 0.5), beta_1=0.5, epsilon=0.01, clipnorm=0.1)", "fused"),
        ("Adam(0.01, gradient_accumulation_steps=3, use_ema=True)", "fused"),
        ("AdamW(0.01, weight_decay=0.1)", "fused"),
        ("SGD(0.1)", "fused"),
        ("SGD(0.1, momentum=0.9)", "fused"),
        ("SGD(0.1, momentum=0.9, nesterov=True)", "fused"),
        ("Adam(0.01, amsgrad=True)", "usual"),
        ("patched(Adam(0.01))", "usual"),
        ("unfused(SGD(0.1))", "usual"),
        ("RMSprop(0.01)", "usual"),
    ],
)
def test_weights_and_optimiser_state_match_keras(run, optimizer, path):
    assert run(UPDATES.replace("{optimizer}", optimizer)) == path


def test_private_names_still_do_their_work(run):
    code = """
import sys
def compare():
    internals = sys.modules["grader.running.child.keras.internals"]
    for step in internals.WARM_UP_STEPS:
        step()
    assert "_fix_linecache_record" in internals.inspect_utils.getimmediatesource.__code__.co_names
    try:
        tf.ones(2) + tf.ones(3)
    except tf.errors.InvalidArgumentError as error:
        return "wrapped" if "__wrapped__" in str(error) else "direct"
"""
    assert run(code) == "direct"


def test_a_child_finds_tensorflow_unstarted(run):
    code = """
def compare():
    tf.config.threading.set_inter_op_parallelism_threads(2)
    tf.config.set_visible_devices([], "GPU")
    return int(tf.function(lambda x: x + 1, jit_compile=True)(tf.constant(1)))
"""
    assert run(code) == "2"


def test_an_error_in_a_traced_epoch_names_the_learners_line(judge):
    code = """import keras, tensorflow as tf
class Lookup(keras.layers.Layer):
    def call(self, x, training=False):
        rows = tf.shape(x)[0] * (2 if training else 0)
        return x + tf.gather(x, rows)

def train_heart_model(X, y):
    model = keras.Sequential([keras.layers.Dense(1, "sigmoid"), Lookup()])
    model.compile("adam", "binary_crossentropy")
    model.fit(X, y, verbose=0)
"""
    verdict = judge("train_heart_model", code)
    assert (verdict.outcome, verdict.findings[0].line) == ("crashed", 5)


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_a_picture_includes_what_lies_outside_the_figure(judge, layout):
    code = f"""
def make_confusion_matrix(y_true, y_pred, classes=None):
    figure, axes = plt.subplots(figsize=(4, 4), layout={layout!r})
    figure.text(1.5, 0.5, "far out")
"""
    picture = Image.open(io.BytesIO(judge("make_confusion_matrix", IMPORTS + code).picture))
    assert picture.width > 1.4 * picture.height


@pytest.mark.parametrize(("count", "seed"), [(800, 0), (91, 2**31 - 1)])
def test_circles_are_scikit_learns(count, seed):
    points, labels = make_circles(count, noise=0.03, random_state=seed)
    np.testing.assert_equal(datasets.circles(count, seed), (points.astype(np.float32), labels))
