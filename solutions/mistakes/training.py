import keras
import numpy as np
import tensorflow as tf
from keras.callbacks import EarlyStopping
from keras.layers import Dense


@mistake(
    "stepwise",
    "The rate stands still and then jumps, because the exponent is a whole number.",
    "Divide with `/`, not `//`.",
)
def lr_schedule(epoch):
    return 1e-4 * 10 ** (epoch // 20)


@mistake("starts-too-high", "Every rate is ten times too large. Note that `10e-4` is 0.001.", "Start from `1e-4`.")
def lr_schedule(epoch):
    return 10e-4 * 10 ** (epoch / 20)


@mistake("shrinks", "The rate falls, but it should grow.", "Make the exponent positive.")
def lr_schedule(epoch):
    return 1e-4 * 10 ** (-epoch / 20)


@mistake("times-for-power", "You multiply by the exponent instead of raising 10 to it.", "The power operator is `**`.")
def lr_schedule(epoch):
    return 1e-4 * 10 * (epoch / 20)


@mistake(
    "exponent-without-brackets",
    "`10 ** epoch / 20` divides after the power is taken.",
    "Put brackets around the exponent.",
)
def lr_schedule(epoch):
    return 1e-4 * 10**epoch / 20


@mistake("base-e", "The rate grows by a factor of e every 20 epochs, not of 10.", "Use `10 ** ...` in place of `exp`.")
def lr_schedule(epoch):
    return 1e-4 * np.exp(epoch / 20)


@mistake("rate-not-a-float")
def lr_schedule(epoch):
    return 1e-4 * tf.pow(10.0, epoch / 20)


@mistake(
    "second-parameter",
    "Keras passes the current rate to any second parameter, so each epoch builds on the one before.",
    "Take only `epoch`, and keep the starting rate inside the function.",
)
def lr_schedule(epoch, start=1e-4):
    return start * 10 ** (epoch / 20)


@mistake(
    "epoch-off-by-one",
    "The schedule runs one epoch ahead, so it does not start at 1e-4.",
    "Keras counts epochs from 0: add nothing.",
)
def lr_schedule(epoch):
    return 1e-4 * 10 ** ((epoch + 1) / 20)


@mistake("linear-growth", "The rate grows in a straight line, but it should multiply.", "Use a power of 10.")
def lr_schedule(epoch):
    return 1e-4 * (1 + 9 * epoch / 20)


@mistake(
    "base-and-period-swapped",
    "The factor and the number of epochs have changed places.",
    "It is tenfold every 20 epochs.",
)
def lr_schedule(epoch):
    return 1e-4 * 20 ** (epoch / 10)


@mistake("power-of-the-product", "The starting rate is inside the power.", "Raise only the 10, then multiply.")
def lr_schedule(epoch):
    return (1e-4 * 10) ** (epoch / 20)


@mistake(
    "starts-from-optimizer",
    "The schedule starts from whatever rate the optimizer has, which need not be 1e-4.",
    "Return `1e-4` at epoch 0.",
)
def lr_schedule(epoch, lr):
    return lr * 10 ** (1 / 20) if epoch else lr


@mistake(
    "nan-as-lowest",
    "`argmin` takes the first NaN for the lowest loss, so you pick a rate that blew up.",
    "Use `np.nanargmin`.",
    near="min",
)
def pick_learning_rate(rates, losses):
    return rates[np.argmin(losses)] / 10


@mistake(
    "not-a-tenth", "That is the rate with the lowest loss, which is already close to blowing up.", "Divide it by 10."
)
def pick_learning_rate(rates, losses):
    return rates[np.nanargmin(losses)]


@mistake("ten-times", "That is ten times the best rate.", "Divide by 10.")
def pick_learning_rate(rates, losses):
    return rates[np.nanargmin(losses)] * 10


@mistake("loss-for-rate", "That is a tenth of the lowest loss.", "Use its position to look up the rate.")
def pick_learning_rate(rates, losses):
    return np.nanmin(losses) / 10


@mistake("highest-loss", "You pick the rate with the highest loss.", "Look for the lowest.", near="max")
def pick_learning_rate(rates, losses):
    return rates[np.nanargmax(losses)] / 10


@mistake("position-for-rate", "That is a tenth of the lowest loss's position.", "Use the position to look up the rate.")
def pick_learning_rate(rates, losses):
    return np.nanargmin(losses) / 10


@mistake("lowest-rate", "That is a tenth of the lowest rate.", "Find the lowest loss, and take its rate.")
def pick_learning_rate(rates, losses):
    return rates.min() / 10


@mistake(
    "neighbouring-rate", "You take the rate just before the best one.", "Use the position of the lowest loss as it is."
)
def pick_learning_rate(rates, losses):
    return rates[np.nanargmin(losses) - 1] / 10


@mistake("first-rate-skipped", "The first rate of the sweep is never chosen.", "Look at every loss.")
def pick_learning_rate(rates, losses):
    return rates[1:][np.nanargmin(losses[1:])] / 10


def mean_loss(labels, logits, from_logits=True):
    return keras.losses.SparseCategoricalCrossentropy(from_logits=from_logits)(labels, logits)


def update(model, optimizer, compute_loss, sign=1):
    with tf.GradientTape() as tape:
        loss = compute_loss()
    gradients = tape.gradient(loss, model.trainable_weights)
    optimizer.apply([sign * each for each in gradients], model.trainable_weights)
    return loss


@mistake(
    "dropout-off",
    "The model runs as it does for predictions, so its dropout does nothing.",
    "Call it with `training=True`.",
    near=r"model\(",
)
def train_step(model, optimizer, x, labels):
    return update(model, optimizer, lambda: mean_loss(labels, model(x)))


@mistake(
    "logits-as-probabilities",
    "The loss takes the model's logits for probabilities.",
    "Pass `from_logits=True` to it.",
    near="rossentropy",
)
def train_step(model, optimizer, x, labels):
    return update(model, optimizer, lambda: mean_loss(labels, model(x, training=True), from_logits=False))


@mistake("sum-for-mean")
def train_step(model, optimizer, x, labels):
    return update(model, optimizer, lambda: len(x) * mean_loss(labels, model(x, training=True)))


@mistake(
    "gradient-of-the-sum",
    "The tape is given one loss for each example, so it differentiates their sum, and the step is far too large.",
    "Take the mean inside the `with` block.",
    near="mean|gradient",
)
def train_step(model, optimizer, x, labels):
    return update(model, optimizer, lambda: len(x) * mean_loss(labels, model(x, training=True))) / len(x)


@mistake("loss-after-update", "You return the loss from after the update.", "Return the one that the tape recorded.")
def train_step(model, optimizer, x, labels):
    update(model, optimizer, lambda: mean_loss(labels, model(x, training=True)))
    return mean_loss(labels, model(x, training=True))


@mistake("loss-after-update", "You return the loss from after the update.", "Return the one that the tape recorded.")
def train_step(model, optimizer, x, labels):
    update(model, optimizer, lambda: mean_loss(labels, model(x, training=True)))
    return mean_loss(labels, model(x))


@mistake("wrong-sign")
def train_step(model, optimizer, x, labels):
    return update(model, optimizer, lambda: mean_loss(labels, model(x, training=True)), sign=-1)


@mistake("no-gradients")
def train_step(model, optimizer, x, labels):
    with tf.GradientTape() as tape:
        logits = model(x, training=True)
    loss = mean_loss(labels, logits)
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_weights), model.trainable_weights))
    return loss


@mistake("gradients-not-applied")
def train_step(model, optimizer, x, labels):
    with tf.GradientTape() as tape:
        loss = mean_loss(labels, model(x, training=True))
    tape.gradient(loss, model.trainable_weights)
    return loss


@mistake(
    "softmax-twice",
    "Softmax is applied to the logits, and again inside the loss.",
    "Give the loss the logits as they are.",
)
def train_step(model, optimizer, x, labels):
    return update(model, optimizer, lambda: mean_loss(labels, tf.nn.softmax(model(x, training=True))))


@mistake("weights-left-out")
def train_step(model, optimizer, x, labels):
    with tf.GradientTape() as tape:
        loss = mean_loss(labels, model(x, training=True))
    weights = model.trainable_weights[-2:]
    optimizer.apply(tape.gradient(loss, weights), weights)
    return loss


@mistake("optimizer-state-lost")
def train_step(model, optimizer, x, labels):
    return update(
        model, keras.optimizers.SGD(float(optimizer.learning_rate)), lambda: mean_loss(labels, model(x, training=True))
    )


@mistake("assumes-sizes")
def train_step(model, optimizer, x, labels):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(x, training=True))) / 8
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss


def regression_model(last, loss, optimizer="adam"):
    model = keras.Sequential([keras.Input((1,)), Dense(16, "relu"), last])
    model.compile(optimizer, loss)
    return model


@mistake("bounded-output")
def build_regression_model():
    return regression_model(Dense(1, "sigmoid"), "mse")


@mistake("bounded-output")
def build_regression_model():
    return regression_model(Dense(1, "relu"), "mae")


@mistake("classification-loss")
def build_regression_model():
    return regression_model(Dense(1), "binary_crossentropy")


@mistake("wrong-output-size")
def build_regression_model():
    return regression_model(Dense(2), "mse")


@mistake("training-diverged")
def build_regression_model():
    return regression_model(Dense(1), "mse", keras.optimizers.SGD(100.0))


@mistake("errors-cancel")
def build_regression_model():
    return regression_model(Dense(1), lambda target, output: tf.reduce_mean(target - output) ** 2)


def stop_and_fit(model, X, y, stopping={}, **options):
    callback = EarlyStopping(**{"patience": 5, "restore_best_weights": True} | stopping)
    return model.fit(X, y, **{"epochs": 200, "validation_split": 0.2, "callbacks": [callback], "verbose": 0} | options)


@mistake("best-weights-not-restored")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, {"restore_best_weights": False})


@mistake("wrong-patience")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, {"patience": 3})


@mistake("never-stops")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, {"monitor": "loss"})


@mistake("monitor-not-logged")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, {"monitor": "val_acc"})


@mistake("wrong-monitor")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, {"monitor": "val_accuracy"})


@mistake("no-validation")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, validation_split=0)


@mistake("validates-on-training-rows")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, validation_data=(X[-20:], y[-20:]))


@mistake("wrong-share-held-out")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, validation_split=0.8)


@mistake("wrong-epoch-limit")
def train_with_early_stopping(model, X, y):
    return stop_and_fit(model, X, y, epochs=50)


@mistake("not-a-history")
def train_with_early_stopping(model, X, y):
    stop_and_fit(model, X, y)
    return model
