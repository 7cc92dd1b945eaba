"""A table of patients

Read README.md, write each answer, and check your work with: pytest assignments/heart
"""

import keras
import numpy as np
import pandas as pd


def encode_features(table):
    """Turn the DataFrame of 303 patients into (X, y), where y is the column "target".

    X has 29 numeric columns, in any order: sex, cp, fbs, restecg, exang, ca and thal one-hot encoded,
    with a column for every value that occurs, and the other six features as they are.
    Leave no True and False beside the numbers, and leave the table itself as it was.
    """
    raise NotImplementedError


def standardize(train, test):
    """Scale each column of two 2-D arrays by the training mean and standard deviation. Return (train, test).

    A column that is constant in the training rows must stay finite.
    """
    raise NotImplementedError


def build_heart_model():
    """Return an untrained model with 29 inputs, 16 ReLU units and one output: 497 parameters.

    Compile it for binary classification.
    """
    raise NotImplementedError


def train_heart_model(X, y):
    """Train a binary classifier on standardised rows of shape (242, 29) and their 0/1 labels, and return it.

    The check puts the columns in an order of its own, so learn what they mean from X and y.
    It is scored on the other 61 patients, by how well it ranks them (the area under the ROC curve).
    About 50 epochs of Adam are plenty for the model of build_heart_model.
    """
    raise NotImplementedError
