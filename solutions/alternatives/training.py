import math

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras.layers import Dense
from sklearn.model_selection import train_test_split

lr_schedule = lambda epoch: 10 ** (epoch / 20 - 4)


def lr_schedule(epoch, lr=None):
    return 1e-4 * math.exp(epoch * math.log(10) / 20)


def lr_schedule(epoch):
    return float(keras.optimizers.schedules.ExponentialDecay(1e-4, 20, 10)(epoch))


def lr_schedule(epoch, lr):
    return 1e-4 * 10 ** (epoch / 20)


def lr_schedule(epoch, lr):
    return lr * 10 ** (1 / 20) if epoch else 1e-4


def pick_learning_rate(rates, losses):
    return 0.1 * min((loss, rate) for rate, loss in zip(rates, losses, strict=True) if not math.isnan(loss))[1]


def pick_learning_rate(rates, losses):
    return pd.Series(losses, index=rates).idxmin() / 10


def pick_learning_rate(rates, losses):
    return tf.constant(rates)[tf.argmin(np.nan_to_num(losses, nan=np.inf))] / 10


@tf.function
def train_step(model, optimizer, x, labels):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(x, training=True)))
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
    return loss


cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def train_step(model, optimizer, x, y):
    before = float(cross_entropy(y, model(x, training=True)))
    with tf.GradientTape() as tape:
        loss = cross_entropy(y, model(x, training=True))
    optimizer.apply(tape.gradient(loss, model.trainable_weights))
    return before


def train_step(model, optimizer, x, labels):
    with tf.GradientTape() as tape:
        log_probs = tf.nn.log_softmax(model(x, training=True))
        loss = -tf.reduce_mean(tf.gather(log_probs, labels, batch_dims=1))
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss.numpy()


def build_regression_model():
    model = keras.Sequential([Dense(1)])
    model.compile("adam", "mse")
    return model


def build_regression_model():
    keras.utils.set_random_seed(1)
    model = keras.Sequential([keras.Input((1,)), Dense(2, "relu"), Dense(1)])
    model.compile("sgd", tf.keras.losses.mae, metrics=["mae"])
    return model


def build_regression_model():
    x = keras.Input((1,))
    model = keras.Model(x, Dense(1)(Dense(8, "tanh")(x)))
    model.compile(keras.optimizers.RMSprop(), keras.losses.Huber())
    return model


def train_with_early_stopping(model, X, y):
    X_train, X_val, y_train, y_val = train_test_split(X, y, test_size=0.2, stratify=y)
    stopping = tf.keras.callbacks.EarlyStopping(patience=5, min_delta=1e-4, restore_best_weights=True)
    return model.fit(X_train, y_train, 16, 200, validation_data=(X_val, y_val), callbacks=stopping)


class StopAtBest(keras.callbacks.Callback):
    best, waited = math.inf, 0

    def on_epoch_end(self, epoch, logs):
        self.waited += 1
        if logs["val_loss"] < self.best:
            self.best, self.waited, self.weights = logs["val_loss"], 0, self.model.get_weights()
        elif self.waited == 5:
            self.model.stop_training = True
            self.model.set_weights(self.weights)


def train_with_early_stopping(model, X, y):
    cut = len(X) // 5
    return model.fit(X[cut:], y[cut:], epochs=200, validation_data=(X[:cut], y[:cut]), callbacks=[StopAtBest()])


def train_with_early_stopping(model, X, y):
    checkpoint = keras.callbacks.ModelCheckpoint("best.weights.h5", save_best_only=True, save_weights_only=True)
    callbacks = [keras.callbacks.EarlyStopping(patience=5), checkpoint]
    history = model.fit(X, y, epochs=200, validation_split=0.2, callbacks=callbacks, verbose=0)
    model.load_weights("best.weights.h5")
    return history
