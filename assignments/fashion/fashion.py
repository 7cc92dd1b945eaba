"""A classifier of your own

Read README.md, write each answer, and check your work with: pytest assignments/fashion
"""

from pathlib import Path

import keras
import numpy as np


def train_classifier(images, labels):
    """Design and train a classifier for 10,000 raw images, uint8 of shape (n, 28, 28), and return it.

    The model must take raw images itself, and must have dropout that acts in training and only then.
    The check numbers the classes in an order of its own, so learn them from labels.
    Points rise in steps with its accuracy on hidden images, up to full marks at about 84%.
    It may train for about a minute on one core.
    """
    raise NotImplementedError


def first_layer_weights(model):
    """Return (weights, biases) of the model's first dense layer, whatever layers stand before it."""
    raise NotImplementedError


def most_confused_pair(y_true, y_pred):
    """Return (true, predicted): the two class numbers of the largest confusion-matrix cell off the diagonal.

    Every class occurs in y_true.
    """
    raise NotImplementedError


def save_and_reload(model, folder):
    """Save the model as a .keras file in the folder, a str naming one that exists. Return the model loaded from it."""
    raise NotImplementedError
