"""Measuring a classifier

Read README.md, write each answer, and check your work with: pytest assignments/metrics
"""

import numpy as np


def to_labels(y_prob):
    """Turn a model's probabilities into n class numbers, of shape (n,).

    With shape (n, 1), the class is 1 where the probability is above 0.5, and otherwise 0.
    With shape (n, k), it is the column with the largest probability.
    """
    raise NotImplementedError


def accuracy(y_true, y_pred):
    """Return the fraction of the n predicted class numbers that are right, from 0 to 1.

    Write it by hand: no ready-made accuracy.
    """
    raise NotImplementedError


def majority_baseline(y_true):
    """Return the accuracy of always predicting the commonest class. There may be any number of classes."""
    raise NotImplementedError


def precision_recall_f1(y_true, y_pred):
    """Return (precision, recall, f1) for class 1. Both arrays hold 0s and 1s.

    Each of the three is 0 where its denominator is 0. Write them by hand: no ready-made metrics.
    """
    raise NotImplementedError


# A screening test picks out the people who should be examined more closely for a serious illness.
# Which matters more for it, precision or recall, and why?
# Write a few sentences between the quotes. A person will mark them.
precision_or_recall = """

"""
