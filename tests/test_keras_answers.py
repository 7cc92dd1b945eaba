"""Unusual but valid Keras gets the verdict that it deserves."""

import pytest

from tests.support import IMPORTS, summary

TOOLS = """
from keras import layers
from keras.losses import BinaryCrossentropy
from keras.optimizers import Adam

def stack(last="sigmoid", **options):
    hidden = [layers.Dense(32, "relu", **options), layers.Dense(32, "relu")]
    return [*hidden, layers.Dense(1, last)]

def net(last="sigmoid", kind=keras.Sequential, **options):
    return kind([keras.Input((2,)), *stack(last, **options)])

def functional(pack_inputs=lambda x: x, pack_outputs=lambda y: y, last="sigmoid"):
    y = x = keras.Input((2,), name="points")
    for layer in stack(None):
        y = layer(y)
    return keras.Model(pack_inputs(x), pack_outputs(layers.Activation(last, name="side")(y)))

def compiled(model, loss="binary_crossentropy", optimizer=None, **options):
    model.compile(optimizer or Adam(0.01), loss, **options)
    return model

def within(strategy, make):
    with strategy.scope():
        return make()

def noted(model, loss):
    model.loss = loss
    return model

class Subclassed(keras.Model):
    def __init__(self, pack=lambda y: y):
        super().__init__()
        self.body, self.pack = keras.Sequential(stack()), pack
    def call(self, x, training):
        return self.pack(self.body(x))

def stepping(loss):
    class Stepping(keras.Sequential):
        def train_step(self, data):
            x, y = data
            with tf.GradientTape() as tape:
                value = loss(self, y, self(x, training=True))
            self.optimizer.apply(tape.gradient(value, self.trainable_weights), self.trainable_weights)
            return {"loss": value}
    return Stepping

def computing(loss):
    class Computing(keras.Sequential):
        def compute_loss(self, x, y, y_pred, sample_weight=None):
            return loss(y, y_pred) + 1e-4 * sum(tf.reduce_sum(each**2) for each in self.trainable_weights)
    return Computing

own_loss = stepping(lambda model, y, outputs: BinaryCrossentropy()(y, outputs))
compiled_loss = stepping(lambda model, y, outputs: model.compute_loss(y=y, y_pred=outputs))
"""

IMAGES = """
from keras import layers

def net(*hidden, first=()):
    start = [keras.Input((28, 28)), layers.Rescaling(1 / 255), layers.Reshape((28, 28, 1)), *first, layers.Flatten()]
    return keras.Sequential([*start, layers.Dense(128, "relu"), *hidden, layers.Dense(10, "softmax")])

def fitted(model, *data, **options):
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(*data, epochs=2, batch_size=128, verbose=0, **options)
    return model

def looped(model, images, labels):
    optimizer = keras.optimizers.Adam()
    @tf.function
    def step(x, y):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(keras.losses.sparse_categorical_crossentropy(y, model(x, training=True)))
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    for start in range(0, len(images), 100):
        step(images[start : start + 100], labels[start : start + 100])
    return model

def copied(source, target):
    target.set_weights(source.get_weights())
    return target

def reloaded(model, *data):
    fitted(model, *data, callbacks=[keras.callbacks.ModelCheckpoint("best.keras")])
    return keras.models.load_model("best.keras")

def mirrored(make):
    with tf.distribute.MirroredStrategy().scope():
        model = make()
    return model

class Own(layers.Layer):
    def __init__(self, change):
        super().__init__()
        self.change = change
    def call(self, x, training=False):
        return self.change(x) if training else x

class Inline(keras.Model):
    def __init__(self):
        super().__init__()
        self.noise, self.hidden = layers.GaussianNoise(0.02), layers.Dense(128, "relu")
        self.last = layers.Dense(10, "softmax")
    def call(self, x, training=False):
        x = self.hidden(self.noise(tf.reshape(tf.cast(x, "float32"), (-1, 784)) / 255))
        return self.last(tf.nn.dropout(x, 0.2) if training else x)

def noise(x):
    return x + tf.random.normal(tf.shape(x), stddev=0.05)
"""


def circles(judge, model, before=""):
    return judge("build_circles_model", f"{IMPORTS}{before}\n{TOOLS}\ndef build_circles_model(): return {model}")


@pytest.mark.parametrize(
    "model",
    [
        "within(tf.distribute.MirroredStrategy(), lambda: compiled(net()))",
        "within(tf.distribute.OneDeviceStrategy('/cpu:0'), lambda: compiled(net()))",
        "compiled(Subclassed())",
        "compiled(Subclassed(lambda y: {'side': y}))",
        "compiled(functional(pack_outputs=lambda y: [y]), ['binary_crossentropy'], loss_weights=[2.0])",
        "compiled(functional(pack_inputs=lambda x: [x]), {'side': 'binary_crossentropy'})",
        "compiled(functional(pack_inputs=lambda x: {'points': x}))",
        "compiled(net(), optimizer=keras.optimizers.LossScaleOptimizer(Adam(0.01)))",
        "compiled(net(), optimizer=Adam(0.01, use_ema=True, ema_momentum=0.5), steps_per_execution=4)",
        "compiled(net(trainable=False))",
        "compiled(net(kernel_regularizer=keras.regularizers.L2(1e-4), bias_regularizer='l1'))",
        "compiled(net(), 'crossentropy')",
        "compiled(net(kind=own_loss), None)",
        "compiled(net(kind=own_loss), 'mse')",
        "compiled(net(kind=compiled_loss))",
        "compiled(net(None, computing(BinaryCrossentropy(from_logits=True))), None)",
        "noted(compiled(net()), None)",
    ],
)
def test_an_unusual_model_passes(judge, model):
    verdict = circles(judge, model)
    assert summary(verdict) == ("passed",), verdict.findings


@pytest.mark.parametrize(
    "setting",
    [
        "keras.mixed_precision.set_global_policy('mixed_float16')",
        "keras.mixed_precision.set_global_policy('mixed_bfloat16')",
        "keras.config.set_floatx('float64'); keras.config.set_dtype_policy('float64')",
        "tf.config.experimental.enable_op_determinism()",
    ],
)
def test_a_model_passes_under_a_global_setting(judge, setting):
    verdict = circles(judge, "configured()", f"def configured():\n    {setting}\n    return compiled(net())")
    assert summary(verdict) == ("passed",), verdict.findings


@pytest.mark.parametrize(
    "model",
    [
        "noted(compiled(net(None)), None)",
        "noted(compiled(net(None)), BinaryCrossentropy(from_logits=True))",
        "compiled(net(None, own_loss), BinaryCrossentropy(from_logits=True))",
        "noted(compiled(net(None, compiled_loss)), None)",
        "compiled(net(None, computing(BinaryCrossentropy())), BinaryCrossentropy(from_logits=True))",
        "within(tf.distribute.MirroredStrategy(), lambda: compiled(net(None)))",
    ],
)
def test_the_loss_that_training_uses_is_the_one_probed(judge, model):
    assert summary(circles(judge, model)) == ("wrong", "no-output-activation")


@pytest.mark.parametrize(
    "body",
    [
        "model = compiled(mlp()); model.fit(images, labels, epochs=4, verbose=0, callbacks=[Switch()])",
        "with tf.distribute.MirroredStrategy().scope(): model = compiled(mlp(layers.BatchNormalization()))\n"
        "    model.fit(images, labels, epochs=4, batch_size=64, verbose=0)",
        "x = keras.Input((28, 28)); model = keras.Model(x, [mlp()(x), layers.Dense(1)(layers.Flatten()(x))])\n"
        "    model.compile('adam', ['sparse_categorical_crossentropy', 'mse'], loss_weights=[1, 0.1])\n"
        "    model.fit(images, [labels, labels / 9], epochs=4, verbose=0)",
    ],
    ids=["compiling again", "a strategy", "two outputs"],
)
def test_unusual_training_passes(judge, body):
    code = f"""
from keras import layers
def mlp(*more):
    hidden = [layers.Flatten(), layers.Dense(128, "relu"), *more]
    return keras.Sequential([keras.Input((28, 28)), *hidden, layers.Dense(10, "softmax")])
def compiled(model, optimizer="adam"):
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model
class Switch(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        if epoch == 1:
            compiled(self.model, "sgd").make_train_function(force=True)
def train_fashion_model(images, labels):
    {body}
    return model
"""
    verdict = judge("train_fashion_model", IMPORTS + code)
    assert summary(verdict) == ("passed",), verdict.findings


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("fitted(net(Own(lambda x: tf.nn.dropout(x, 0.2)), first=[layers.GaussianNoise(0.02)]), *data)", None),
        ("fitted(net(Own(lambda x: noise(tf.nn.dropout(x, 0.2)))), *data)", None),
        ("fitted(net(layers.GaussianDropout(0.1), first=[layers.RandomFlip('horizontal')]), *data)", None),
        ("fitted(net(layers.AlphaDropout(0.05)), *data)", None),
        ("fitted(net(first=[layers.SpatialDropout2D(0.2)]), *data)", None),
        ("fitted(Inline(), *data)", None),
        ("mirrored(lambda: fitted(net(layers.BatchNormalization(), layers.Dropout(0.2)), *data))", None),
        ("reloaded(net(layers.Dropout(0.2)), *data)", None),
        ("copied(fitted(net(layers.Dropout(0.2)), *data), net(layers.Dropout(0.2)))", None),
        ("looped(copied(fitted(net(), *data), net(layers.Dropout(0.2))), *data)", None),
        ("fitted(net(Own(noise)), *data)", "no-dropout"),
        (
            "fitted(net(first=[layers.RandomTranslation(0.1, 0.1, 'constant'), layers.RandomFlip()]), *data)",
            "no-dropout",
        ),
        (
            "fitted(net(first=[layers.RandomBrightness(0.1, (0, 1)), layers.RandomContrast(0.1, (0, 1))]), *data)",
            "no-dropout",
        ),
        (
            "keras.Sequential([keras.Input((28, 28)), layers.Dropout(0.2), fitted(net(), *data)])",
            "dropout-after-training",
        ),
        ("copied(fitted(net(Own(noise)), *data), net(layers.Dropout(0.2)))", "dropout-after-training"),
        ("copied(looped(net(), *data), net(layers.Dropout(0.2)))", "dropout-after-training"),
    ],
)
def test_dropout_is_known_by_its_behaviour(judge, model, cause):
    """These models train too briefly for full marks, so only the check of their soundness counts."""
    verdict = judge("train_classifier", f"{IMPORTS}{IMAGES}\ndef train_classifier(*data): return {model}")
    if cause:
        assert summary(verdict) == ("wrong", cause)
    else:
        assert verdict.checks[0].status == "passed", verdict.findings
