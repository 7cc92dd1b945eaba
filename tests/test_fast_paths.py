"""The quick ways of running `fit` and `predict` must give what Keras' own do."""

import pytest

from tests.support import IMPORTS, summary

COMPARISON = """
def trained(fit):
    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(75, 4)), rng.integers(3, size=75)
    model = keras.Sequential([keras.layers.Dense(8, "relu"), keras.layers.BatchNormalization(),
                              keras.layers.Dropout(0.3, seed=1), keras.layers.Dense(3, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    seen = []
    history = fit(model, x, y, epochs=3, shuffle=False, verbose=0, **{options})
    return model, x, [model.get_weights(), history.history, history.params["steps"], seen]

def build_heart_model():
    (model, rows, ours), (_, _, theirs) = trained(keras.Model.fit), trained(keras.Model.fit.__wrapped__)
    for a, b in zip(keras.tree.flatten(ours), keras.tree.flatten(theirs), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(model.predict(rows), keras.Model.predict.__wrapped__(model, rows, verbose=0), rtol=1e-5)
    print("fast" if hasattr(model.train_function, "epochs") else "usual")
    raise SystemExit
"""


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ("dict(batch_size=16, validation_split=0.3)", "fast"),
        ("dict(callbacks=[keras.callbacks.LearningRateScheduler(lambda epoch: 0.1 / (epoch + 1))])", "fast"),
        (
            "dict(validation_data=(x, y), callbacks=keras.callbacks.LambdaCallback("
            "on_epoch_end=lambda *_: seen.append(model.evaluate(x[:9], y[:9], verbose=0))))",
            "fast",
        ),
        (
            "dict(callbacks=[keras.callbacks.LambdaCallback(on_train_batch_end=lambda n, logs: seen.append(n))])",
            "usual",
        ),
        ("dict(class_weight={0: 1.0, 1: 2.0, 2: 3.0})", "usual"),
    ],
)
def test_weights_history_and_callbacks_match_keras(judge, options, path):
    code = COMPARISON.replace("{options}", options)
    verdict = judge("build_heart_model", IMPORTS + code)
    assert summary(verdict) == ("crashed", "called-exit"), verdict.findings
    assert verdict.output == path
