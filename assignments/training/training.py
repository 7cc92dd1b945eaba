"""Steering the training

Read README.md, write each answer, and check your work with: pytest assignments/training
"""

import keras
import numpy as np
import tensorflow as tf


def lr_schedule(epoch):
    """Return the learning rate for an epoch: 1e-4 at epoch 0, growing smoothly, tenfold every 20 epochs.

    It must be usable as keras.callbacks.LearningRateScheduler(lr_schedule).
    You may add a second parameter, in which Keras passes the current rate.
    """
    raise NotImplementedError


def pick_learning_rate(rates, losses):
    """Return a tenth of the rate that gave the lowest loss. Both are arrays; the losses may end in NaN."""
    raise NotImplementedError


def train_step(model, optimizer, x, labels):
    """Make one update with tf.GradientTape and the optimizer, and return the loss from before the update.

    The model outputs logits and has dropout. The loss is the mean sparse cross-entropy of the integer labels.
    """
    raise NotImplementedError


def build_regression_model():
    """Fix this model, which still has a classifier's output and loss. Return it compiled and untrained.

    It predicts one number from one feature. The check trains it on a straight line with x in [-1, 1],
    for up to 10,000 steps: long enough for Adam or SGD at their default rates.
    """
    model = keras.Sequential(
        [
            keras.Input(shape=(1,)),
            keras.layers.Dense(16, activation="relu"),
            keras.layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile(optimizer="adam", loss="binary_crossentropy")
    return model


def train_with_early_stopping(model, X, y):
    """Fit the compiled model, with any fifth of the examples held out for validation, and return the History.

    Stop after 5 epochs without a better validation loss, or else after 200 epochs.
    Leave the best epoch's weights in the model.
    """
    raise NotImplementedError
