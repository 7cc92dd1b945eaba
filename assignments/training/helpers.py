"""Runs beside the learner's code."""

import keras
import numpy as np
import tensorflow as tf


def scheduled_rates(schedule, epochs):
    """The rates that Keras' own callback sets from the schedule."""
    model = keras.Sequential([keras.Input((1,))])
    model.compile("sgd", "mse")
    scheduler = keras.callbacks.LearningRateScheduler(schedule)
    scheduler.set_model(model)
    rates = []
    for epoch in epochs:
        scheduler.on_epoch_begin(epoch)
        rates.append(float(model.optimizer.learning_rate))
    return rates


class SteadyDropout(keras.layers.Dropout):
    """Always drops the same units, so that an update can be compared with the reference's."""

    def call(self, inputs, training=False):
        return inputs * np.resize([2, 0], inputs.shape[-1]).astype("float32") if training else inputs


def dropout_model(weights):
    inputs, hidden, classes = len(weights[0]), *weights[2].shape
    layers = [keras.layers.Dense(hidden, "tanh"), SteadyDropout(0.5), keras.layers.Dense(classes)]
    model = keras.Sequential([keras.Input((inputs,)), *layers])
    model.set_weights(weights)
    return model


def optimizer_for(model, rate):
    optimizer = keras.optimizers.SGD(rate, momentum=0.5)
    # Built here, because an answer under `tf.function` may create variables only in its first call.
    optimizer.build(model.trainable_weights)
    return optimizer


def scripted_model(validation_losses, rows):
    """A model whose validation loss after each epoch is set in advance, and a function that tells how it was used.

    The first feature numbers the rows, and the sign of the second gives the label away.
    """
    trained, validated = tf.Variable(tf.zeros(rows)), tf.Variable(tf.zeros(rows))

    @keras.saving.register_keras_serializable()
    class Script(keras.layers.Layer):
        def build(self, _):
            self.kernel = self.add_weight(shape=(1,), initializer="zeros")
            # A weight, so that restoring an epoch's weights also turns this back.
            self.visits = self.add_weight(shape=(rows,), initializer="zeros", trainable=False)

        def call(self, inputs, training=False):
            present = tf.reduce_sum(tf.one_hot(tf.cast(tf.round(inputs[:, 0] * rows), tf.int32), rows), axis=0)
            if training:
                trained.assign_add(present)
                self.visits.assign_add(present)
            epoch = tf.reduce_max(self.visits)
            if training:
                loss = 0.6 - 0.002 * tf.minimum(epoch, 250)
            else:
                validated.assign_add(present * tf.sign(epoch))
                loss = tf.gather(validation_losses, tf.minimum(tf.cast(epoch, tf.int32), len(validation_losses) - 1))
            right = tf.exp(-loss) + 0 * self.kernel
            return tf.where(inputs[:, 1:2] > 0, right, 1 - right)

        def compute_output_shape(self, shape):
            return shape[0], 1

    script = Script()
    model = keras.Sequential([keras.Input((2,)), script])
    model.compile("sgd", "binary_crossentropy", metrics=["accuracy"])
    return model, lambda: (trained.numpy(), validated.numpy(), int(np.max(script.visits.numpy())))


def epochs_in(history):
    return len(history.history.get("val_loss", ())) if isinstance(history, keras.callbacks.History) else None
