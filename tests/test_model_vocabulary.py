"""Layers, budgets, callbacks and estimators, each probed in a real child."""

from contextlib import closing
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from grader.checking.fixtures import Learner
from grader.checking.process import Setup
from grader.checking.reference import Reference
from grader.checking.session import Session
from grader.checking.tries import Tries
from grader.course import Exercise, Limits
from grader.errors import GraderFault
from grader.running.confinement import plan_sandbox
from grader.running.launchers import make_launcher
from grader.vocabulary import (
    Failure,
    assert_accurate,
    assert_classifier,
    assert_layers,
    assert_parameters,
    fit,
    predict,
    probabilities,
    run_callback,
)
from tests.support import COURSE, SECRET, program_of

KERAS = """
import keras, tensorflow as tf
from keras import layers as L, Sequential

class Net(keras.Model):
    def __init__(self, forward):
        super().__init__()
        self.conv, self.pool, self.flat, self.out = L.Conv2D(2, 3), L.MaxPool2D(), L.Flatten(), L.Dense(3)
        self.drop, self.forward = L.Dropout(0.5), forward

    def call(self, x, training=False):
        return self.out(self.flat(self.forward(self, x, training)))

class Traced(Net):
    @tf.function
    def call(self, x):
        return self.out(self.flat(self.pool(tf.nn.relu(self.conv(x)))))

class MyConv(L.Conv2D):
    def call(self, x):
        return 2 * super().call(x)

class Block(L.Layer):
    def __init__(self):
        super().__init__()
        self.inner = [L.Conv2D(2, 3), L.ReLU(), L.MaxPooling2D()]

    def call(self, x):
        return self.inner[2](self.inner[1](self.inner[0](x)))

def functional(*layers):
    x = inputs = keras.Input((8, 8, 1))
    for layer in layers:
        x = layer(x)
    return keras.Model(inputs, x)

class StopBelow(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        self.model.stop_training = logs["loss"] < 0.3

def compiled(*layers):
    model = Sequential(list(layers))
    model.compile(keras.optimizers.Adam(0.1), "sparse_categorical_crossentropy")
    return model
"""
SKLEARN = """
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

def pipeline(*last):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["place"]), (StandardScaler(), ["x", "z"])), *last)
"""
RNG = np.random.default_rng(0)
IMAGES = RNG.uniform(size=(4, 8, 8, 1))
LABELS = np.arange(60) % 2
POINTS = pd.DataFrame({"x": 4 * LABELS - 2 + RNG.uniform(-0.5, 0.5, 60), "z": RNG.uniform(-0.5, 0.5, 60)})
TABLE, NAMES = POINTS.assign(place=["north", "south", "east"] * 20), pd.Series(np.array(["cat", "dog"])[LABELS])


@pytest.fixture(scope="module")
def launcher():
    with closing(make_launcher(plan_sandbox([COURSE.root]))) as launcher:
        yield launcher


@pytest.fixture
def answer(launcher):
    """Makes a learner whose function `make(X, y)` returns an expression."""
    sessions = []

    def learner(given, expression):
        program = program_of(f"{dedent(given)}\ndef make(X=None, y=None):\n    return {expression}\n", "make")
        setup = Setup(
            Exercise("make"), Limits(seconds=60), 60, 60, launcher, SECRET, "", frozenset(), (), frozenset(), None
        )
        sessions.append(Session(setup, program, Tries()))
        return Learner(sessions[-1])

    yield learner
    for session in sessions:
        alarm = session.process.alarm(session.program)
        session.process.close()
        assert alarm is None


def failure(assertion, *arguments, **options):
    with pytest.raises(Failure) as caught:
        assertion(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    "model",
    [
        "Sequential([L.Conv2D(2, 3, activation='relu'), L.MaxPool2D(), L.Flatten(), L.Dense(3)])",
        "Sequential([MyConv(2, 3, activation='relu'), L.MaxPool2D(), Sequential([L.Flatten(), L.Dense(3)])])",
        "Sequential([Block(), L.Flatten(), L.Dense(3, kernel_initializer='zeros')])",
        "Sequential([L.Conv2D(2, 3), L.Lambda(tf.nn.relu), L.MaxPool2D(), L.Flatten(), L.Dense(3)])",
        "functional(L.Conv2D(2, 3), L.BatchNormalization(), L.Activation('relu'), L.MaxPool2D(), L.Dense(3))",
        "functional(L.Conv2D(2, 3), keras.ops.relu, L.AveragePooling2D(2), L.Dense(3))",
        "Net(lambda m, x, _: m.pool(keras.activations.relu(m.conv(x))))",
        "Net(lambda m, x, _: tf.stop_gradient(m.pool(tf.nn.relu(m.conv(x)))))",
        "Traced(None)",
    ],
)
def test_required_layers_are_found_in_every_style(answer, model):
    kinds = "Conv2D", "ReLU", ("MaxPooling2D", "AveragePooling2D"), "Dense"
    assert_layers(answer(KERAS, model).make(), IMAGES, *kinds, without="Dropout")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("Sequential([L.Conv2D(2, 3), L.Flatten(), L.Dense(3)])", "layer-missing"),
        ("Net(lambda m, x, _: m.conv(m.pool(x)))", "layers-out-of-order"),
        ("Net(lambda m, x, _: m.pool(x))", "layer-not-called"),
        ("Net(lambda m, x, _: [m.conv(x), m.pool(x)][1])", "layer-result-unused"),
        ("Net(lambda m, x, training: m.pool(m.conv(m.drop(x) if training else x)))", "forbidden-layer"),
        ("L.Conv2D(2, 3)", "not-a-model"),
    ],
)
def test_a_wrong_architecture_gets_its_cause(answer, model, cause):
    model = answer(KERAS, model).make()
    assert failure(assert_layers, model, IMAGES, "Conv2D", "MaxPooling2D", without=["Dropout"]).cause == cause


def test_a_classifier_can_be_probed_with_few_inputs(answer):
    learner = answer(KERAS, "(m := Sequential([L.Dense(1, 'sigmoid')]), m.compile('sgd', 'binary_crossentropy'))[0]")
    assert assert_classifier(learner.make(), np.eye(4, 3), 2).units == 1


def test_wrapped_layers_count_once_and_a_stock_layers_insides_not_at_all(answer):
    layers = "L.Embedding(9, 4), L.Bidirectional(L.LSTM(2, return_sequences=True)), L.TimeDistributed(L.Dense(2))"
    model, words = answer(KERAS, f"Sequential([{layers}, L.RNN(L.GRUCell(2))])").make(), np.ones((3, 5), int)
    assert_layers(model, words, "Embedding", "LSTM", "Dense", "GRU", without="tanh")
    assert failure(assert_layers, model, words, "LSTM", "LSTM").cause == "layer-missing"
    with pytest.raises(GraderFault, match="Dropuot"):
        assert_layers(model, words, without="Dropuot")


def test_an_own_class_counts_by_its_name_but_cannot_pose_as_a_stock_one(answer):
    model = answer(KERAS, "Sequential([Block(), type('Dense', (L.Identity,), {})()])").make()
    assert_layers(model, IMAGES, "Block", "Conv2D")
    assert failure(assert_layers, model, IMAGES, "Dense").cause == "layer-missing"


def test_looking_at_the_layers_leaves_the_model_as_it_was(answer):
    model = answer(KERAS, "functional(L.Conv2D(2, 3), L.BatchNormalization(), L.Dropout(0.5))").make()
    before = predict(model, IMAGES)
    assert_layers(model, IMAGES, "BatchNormalization", "Dropout")
    assert np.array_equal(predict(model, IMAGES), before)


def test_an_unbuilt_model_is_held_to_its_budget(answer):
    model = answer(KERAS, "Net(lambda m, x, _: m.pool(m.conv(x)))").make()
    assert "has 77 parameters" in failure(assert_parameters, model, IMAGES, at_most=76).seen
    assert assert_parameters(model, IMAGES, at_most=77) == 77


@pytest.mark.parametrize(
    ("callback", "rates", "weights_from"),
    [
        ("StopBelow()", [1, 1, 1, 1], 3),
        ("keras.callbacks.EarlyStopping('val_accuracy', patience=1, restore_best_weights=True)", [1, 1, 1], 1),
        ("keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2)", [2**-n for n in range(1, 6)], 4),
        ("keras.callbacks.ReduceLROnPlateau('val_accuracy', 0.5, patience=1)", [1, 1, 1, 0.5, 0.25], 4),
    ],
)
def test_a_callback_is_driven_by_scripted_logs(answer, callback, rates, weights_from):
    curves = zip([0.9, 0.6, 0.4, 0.2, 0.1], [0.5, 0.8, 0.7, 0.6, 0.6], strict=True)
    logs = [{"loss": loss, "val_accuracy": accuracy} for loss, accuracy in curves]
    run = run_callback(answer(KERAS, callback).make(), logs, learning_rate=1)
    assert (run.epochs, run.learning_rates, run.weights_from) == (len(rates), rates, weights_from)


def test_fit_takes_callbacks_and_tables_and_gives_the_history(answer):
    stop = "keras.callbacks.EarlyStopping('loss', min_delta=99, patience=1)"
    model, callback, kind = answer(KERAS, f"compiled(L.Dense(2, 'softmax')), {stop}, StopBelow").make()
    table, labels = POINTS.assign(flag=POINTS.z > 0), pd.Series(LABELS)
    assert_classifier(model, table, 2)
    history = fit(model, table, labels, epochs=9, callbacks=[callback], validation_data=(table, labels))
    assert len(history["loss"]) == len(history["val_loss"]) == 2
    assert probabilities(model, table).shape == (60, 2)
    for wrong in (kind, model, 3):
        assert failure(run_callback, wrong, [{}]).cause == "not-a-callback"


def accurate(learner, inputs, labels, **options):
    """With no kept outputs, so that any run of the reference is a fault."""
    options = options or {"at_least": 0.9, "tries": 1}
    assert_accurate(
        learner,
        Reference({}, "check", learner._session, is_live=False, is_hidden=True),
        lambda each: each.make(inputs, labels),
        inputs,
        labels,
        **options,
    )


def test_a_keras_model_is_scored_on_a_table_with_text_labels(answer):
    model = "(lambda m: [m.build((1, 2)), m.set_weights([tf.constant([[-1., 1], [0, 0]])]), m][2])"
    accurate(answer(KERAS, f"{model}(compiled(L.Dense(2, 'softmax', use_bias=False)))"), POINTS, NAMES)


@pytest.mark.parametrize("labels", [NAMES, LABELS, LABELS * 5 - 1, LABELS == 1])
def test_an_estimator_is_scored_without_tensorflow(answer, labels):
    learner = answer(SKLEARN, "pipeline(LogisticRegression()).fit(X, y)")
    accurate(learner, TABLE, labels)
    model = learner.make(TABLE, labels)
    assert predict(model, TABLE).ravel().tolist() == list(labels)
    assert np.array_equal(probabilities(model, TABLE).argmax(axis=1), LABELS)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("pipeline(LogisticRegression())", "never-trained"),
        ("LogisticRegression", "not-a-model"),
        ("pipeline(LogisticRegression()).fit(X, y).score(X, y)", "not-a-model"),
        ("pipeline().fit(X, y)", "cannot-predict"),
        ("pipeline(LinearRegression()).fit(X, y == 'cat')", "regressor-for-classes"),
        ("pipeline(LogisticRegression()).fit(X, y == 'cat')", "labels-recoded"),
        ("DummyClassifier().fit(X, y)", "low-score"),
    ],
)
def test_a_wrong_estimator_gets_its_cause(answer, model, cause):
    found = failure(accurate, answer(SKLEARN, model), TABLE, NAMES)
    assert (found.cause, "epoch" in found.step) == (cause, False)


def test_an_estimator_without_probabilities_is_still_scored_and_drawn(answer):
    learner = answer(SKLEARN, "LinearSVC().fit(X, y)")
    accurate(learner, POINTS, NAMES)
    assert set("".join(learner._session.remarks.illustrate().rows)) == {"0", "1"}
    assert failure(probabilities, learner.make(POINTS, NAMES), POINTS).cause == "no-probabilities"


@pytest.mark.parametrize("options", [{"tries": 1}, {"slack": 0.1, "at_least": 0.5}, {"at_least": 80}])
def test_a_score_needs_exactly_one_threshold(answer, options):
    with pytest.raises(GraderFault, match="exactly one"):
        accurate(answer("", "None"), POINTS, LABELS, **options)


def test_only_a_variable_can_stand_for_its_training(answer):
    learner = answer(SKLEARN, "DummyClassifier().fit(X, y)")
    with pytest.raises(GraderFault, match="not a variable"):
        assert_accurate(learner, None, learner.make(POINTS, LABELS), POINTS, LABELS, slack=0.1)
