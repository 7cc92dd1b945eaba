"""The quick ways of training, predicting and drawing must give what the libraries' own do."""

import io
import json
import os

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import make_circles

from assignments.common import datasets
from grader.batch.jobs import Job
from grader.batch.pool import Pool
from grader.checking.recorded import read_recorded
from grader.reading.readings import Reader
from grader.running.child import ENVIRONMENT
from grader.running.child.keras.shortcuts import Shortcut
from tests.support import COURSE, IMPORTS, Grading, python, source_of, summary

TOOLS = """
def unfused(optimizer):
    return type("Own", (type(optimizer),), {}).from_config(optimizer.get_config())

def assert_same(ours, theirs):
    for a, b in zip(keras.tree.flatten(ours), keras.tree.flatten(theirs), strict=True):
        np.testing.assert_allclose(a, b, rtol=2e-4, atol=2e-6)

def build_heart_model():
    print(compare())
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

class Meddling(keras.callbacks.Callback):
    # Notes what it can see of the run, and calls `act(model)` at one moment.
    def __init__(self, seen, moment=None, act=None):
        super().__init__()
        self.seen, self.moment, self.act = seen, moment, act
    def set_params(self, params):
        super().set_params(params)
        self.seen.append(dict(params))
    def reach(self, *moment):
        self.seen.append([self.params["steps"], int(self.model.optimizer.iterations)])
        if moment == self.moment:
            self.act(self.model)
    def on_train_begin(self, logs): self.reach("begin")
    def on_epoch_begin(self, epoch, logs): self.reach("epoch", epoch)
    def on_epoch_end(self, epoch, logs): self.reach("end", epoch)

def compile_again(model):
    model.compile("sgd", "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.make_train_function()

def freeze(model):
    model.layers[0].trainable = False

def stop(model):
    model.stop_training = True

class Sized(keras.layers.Layer):
    # Keras knows the size of a batch where a dataset does not.
    def call(self, x):
        return tf.reshape(x, (int(x.shape[0]), 8))

def trained(fit, optimizer):
    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(75, 4)), rng.integers(3, size=75)
    batches, seen = tf.data.Dataset.from_tensor_slices((x, y)).map(lambda a, b: (a * 2, b)).batch(20), []
    options = dict(x=x, y=y, epochs=3, verbose=0, layer=keras.layers.Identity(), metric="accuracy")
    options |= {options}
    model = keras.Sequential([keras.layers.Dense(8, "relu"), keras.layers.BatchNormalization(), options.pop("layer"),
                              keras.layers.Dropout(0.3, seed=1), keras.layers.Dense(3, "softmax")])
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=[options.pop("metric")])
    history = fit(model, **options)
    afterwards = model.evaluate(x[:20], y[:20], verbose=0)
    return model, [model.get_weights(), history.history, history.params["steps"], seen, afterwards]

def compare():
    model, ours = trained(keras.Model.fit, keras.optimizers.Adam())
    assert_same(ours, trained(keras.Model.fit.__wrapped__, unfused(keras.optimizers.Adam()))[1])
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


# Each scene runs in a fork of a prepared process, as a child does, and prints what it saw.
SCENES = """
import json, os, warnings
from grader.running.child import keras as ours, seeding
from grader.running.child.keras import shortcuts
from grader.running.child.keras.shortcuts import Shortcut
warnings.simplefilter("ignore")
ours.prepare()
import keras, numpy as np, tensorflow as tf
from grader.running.child.keras import models
x, y = np.random.default_rng(0).normal(size=(2, 64, 3))

def line():
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3, kernel_initializer="ones")])
    model.compile("sgd", "mse")
    return model

def trained(fit=keras.Model.fit):
    keras.utils.set_random_seed(5)
    fit(model := line(), x, y, batch_size=8, epochs=3, verbose=0)
    return model.get_weights()[0].tolist()

def without(shortcut):
    shortcuts.trust(set(Shortcut) - {shortcut})
    return trained()

def further_try(fit=keras.Model.fit):
    seeding.reseed(1, 77, True)
    return trained(fit)

def taken_by(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__, shortcuts.were_taken()
    return None, shortcuts.were_taken()

def signs():
    (model := line()).fit(x, y, verbose=0)
    model.predict(x, verbose=0)
    try:
        tf.ones(2) + tf.ones(3)
    except tf.errors.InvalidArgumentError as error:
        is_direct = "__wrapped__" not in str(error)
    no_optimiser = tf.config.optimizer.get_experimental_options()["disable_meta_optimizer"]
    unfiltered = not tf.debugging.is_traceback_filtering_enabled()
    return hasattr(model.train_function, "traces"), is_direct, no_optimiser, unfiltered, shortcuts.were_taken()

def broken_probe():
    type(line().weights[0]).numpy = None
    models.outputs_with_other_weights(line(), x, [1.0])

for name, scene, stock in [
    ("fast", signs, False),
    ("stock", signs, True),
    ("twice", lambda: [trained(), trained(), trained(keras.Model.fit.__wrapped__)], False),
    ("asking for the order", lambda: without(Shortcut.KNOWN_ORDER), False),
    ("further try", lambda: [further_try(), further_try(keras.Model.fit.__wrapped__)], False),
    ("before a fit", lambda: taken_by(lambda: line().missing), False),
    ("eager shapes", lambda: taken_by(lambda: tf.ones(2) + tf.ones(3)), False),
    ("shapes in a fit", lambda: taken_by(lambda: line().fit(x[:, :2], y, verbose=0)), False),
    ("after a fit", lambda: taken_by(lambda: line().fit(x, y, verbose=0).missing), False),
    ("in a graph", lambda: taken_by(lambda: tf.function(tf.gather)(tf.ones(2), tf.constant(5))), False),
    ("broken probe", lambda: taken_by(broken_probe), False),
]:
    if os.fork() == 0:
        shortcuts.begin(stock=stock)
        print(json.dumps([name, scene()]), flush=True)
        os._exit(0)
    os.wait()
"""

# A sitecustomize.py that makes the installed Keras look like another release.
OTHER_KERAS = """
from importlib.machinery import SourceFileLoader
usual = SourceFileLoader.get_code

def get_code(loader, name):
    source = loader.get_data(loader.path).decode() if name.startswith("keras.") else ""
    changed = source
    for old, new in {changes}.items():
        changed = changed.replace(old, new)
    return usual(loader, name) if changed == source else compile(changed, loader.path, "exec")

SourceFileLoader.get_code = get_code
"""
CIRCLES = """
def build_circles_model():
    model = keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(1, {activation!r})])
    model.compile(keras.optimizers.Adam(0.03), "binary_crossentropy")
    return model
"""


@pytest.fixture(scope="module")
def scenes():
    run = python("-c", SCENES, env=ENVIRONMENT)
    assert "Traceback" not in run.stderr, run.stderr
    return dict(map(json.loads, run.stdout.splitlines()))


@pytest.fixture
def run(grading):
    """What `compare()` gives in a confined child."""
    recorded = read_recorded(COURSE.assignment("heart"))["build_heart_model"]

    def run(code):
        program = Reader(source_of(IMPORTS + TOOLS + code)).wide("build_heart_model")
        verdict = grading.run(Job("heart", program, "", recorded, hidden=False)).verdict
        assert summary(verdict) == ("wrong", "returned-nothing"), verdict.findings
        return verdict.output

    return run


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ("dict(batch_size=16, validation_split=0.3)", "fast"),
        ("dict(batch_size=25, metric=Highest(), shuffle=False)", "fast"),
        ("dict(validation_split=0.2, validation_freq=2, initial_epoch=1, epochs=5, callbacks=Meddling(seen))", "fast"),
        ("dict(callbacks=Meddling(seen, ('begin',), freeze))", "fast"),
        ("dict(callbacks=Meddling(seen, ('epoch', 1), stop))", "fast"),
        ("dict(validation_split=0.2, callbacks=Meddling(seen, ('end', 0), lambda m: m.fit(x, y, verbose=0)))", "fast"),
        ("dict(validation_split=0.2, callbacks=Meddling(seen, ('end', 0), compile_again))", "usual"),
        ("dict(x=batches, y=None, callbacks=Meddling(seen, ('epoch', 1), compile_again))", "usual"),
        ("dict(x=batches.shuffle(4), y=None, epochs=4)", "fast"),
        ("dict(x=batches.take(3), y=None, layer=Sized())", "usual"),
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


@pytest.mark.parametrize(
    "layer", ["Dense(2)", "Lambda(lambda x: x - tf.reduce_mean(x, 0))", "Lambda(lambda x: tf.reshape(x, (32, 3)))"]
)
def test_predictions_match_keras(run, layer):
    code = f"""
def compare():
    model = keras.Sequential([keras.layers.{layer}])
    for rows in (32, 96):
        x = np.random.default_rng(0).normal(size=(rows, 3))
        assert_same(model.predict(x, verbose=0), keras.Model.predict.__wrapped__(model, x, verbose=0))
    return "same"
"""
    assert run(code) == "same"


def test_a_stock_load_takes_no_shortcut(scenes):
    assert (scenes["fast"], scenes["stock"]) == ([True] * 5, [False] * 5)


def test_a_shuffled_fit_repeats_in_keras_own_order(scenes):
    first, second, stock = scenes["twice"]
    assert first == second == scenes["asking for the order"]
    np.testing.assert_allclose(first, stock, atol=1e-5)


def test_a_further_try_shuffles_anew(scenes):
    ours, stock = scenes["further try"]
    np.testing.assert_allclose(ours, stock, atol=1e-5)
    assert not np.allclose(ours, scenes["twice"][0], atol=1e-4)


@pytest.mark.parametrize(
    ("scene", "error", "needs_confirming"),
    [
        ("before a fit", "AttributeError", False),
        ("eager shapes", "InvalidArgumentError", False),
        ("shapes in a fit", "ValueError", False),
        ("after a fit", "AttributeError", True),
        ("in a graph", "InvalidArgumentError", True),
        ("broken probe", "ProbeFailed", False),
    ],
)
def test_only_an_error_that_a_shortcut_could_cause_needs_confirming(scenes, scene, error, needs_confirming):
    assert scenes[scene] == [error, needs_confirming]


@pytest.mark.parametrize(
    ("changes", "off"),
    [
        ({"_backend_update_step": "_moved_update_step", "ArrayDataAdapter": "MovedAdapter"}, {"fused_updates", "fit"}),
        # Adam's two lists swap their names, and the shuffle gets another seed.
        (
            {
                "._momentums": "._swap",
                "._velocities": "._momentums",
                "._swap": "._velocities",
                "_epoch), 0]": "_epoch), 9]",
            },
            {"fused_updates", "known_order"},
        ),
    ],
    ids=["moved", "misbehaving"],
)
def test_the_verdicts_stay_when_private_names_change(tmp_path, monkeypatch, changes, off):
    (tmp_path / "sitecustomize.py").write_text(OTHER_KERAS.format(changes=changes))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with Pool(COURSE.assignments(["essentials"]), 1, None, packages={"keras"}) as pool:
        judge = Grading(pool).judge
        verdicts = [
            judge("build_circles_model", IMPORTS + CIRCLES.format(activation=each)) for each in ("sigmoid", None)
        ]
    assert list(map(summary, verdicts)) == [("passed",), ("wrong", "no-output-activation")]
    [outcome] = tmp_path.glob("tensorgrade-shortcuts/*")
    assert set(Shortcut) - set(json.loads(outcome.read_text())) == off


def test_without_forking_the_self_test_runs_once_in_other_processes(tmp_path):
    code = """
import os, subprocess
del os.fork
from grader.running.child import keras
from grader.running.child.keras import self_test, shortcuts
keras.prepare()
import tensorflow as tf
tf.config.threading.set_inter_op_parallelism_threads(2)  # raises once an op has run
subprocess.Popen = None
print(all(map(shortcuts.is_on, shortcuts.Shortcut)), len(self_test.SelfTest().passed(list(shortcuts.Shortcut))))
"""
    run = python("-c", code, env=ENVIRONMENT | {"XDG_CACHE_HOME": str(tmp_path)})
    assert run.stdout.split() == ["True", str(len(Shortcut))], run.stderr


def test_private_names_still_do_their_work(run):
    code = """
import sys
def compare():
    internals = sys.modules["grader.running.child.keras.internals"]
    for step in internals.WARM_UP_STEPS:
        step()
    from tensorflow.python.autograph.pyct import inspect_utils
    assert "_fix_linecache_record" in inspect_utils.getimmediatesource.__code__.co_names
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
