import numpy as np


def to_labels(y_prob):
    """Turn a model's probabilities into n class numbers, of shape (n,).

    With shape (n, 1), the class is 1 where the probability is above 0.5, and otherwise 0.
    With shape (n, k), it is the column with the largest probability.
    """
    if y_prob.shape[1] == 1:
        return (y_prob[:, 0] > 0.5).astype(int)
    return y_prob.argmax(axis=1)


def accuracy(y_true, y_pred):
    """Return the fraction of the n predicted class numbers that are right, from 0 to 1.

    Write it by hand: no ready-made accuracy.
    """
    return np.mean(y_true == y_pred)


def majority_baseline(y_true):
    """Return the accuracy of always predicting the commonest class. There may be any number of classes."""
    return np.bincount(y_true).max() / len(y_true)


def precision_recall_f1(y_true, y_pred):
    """Return (precision, recall, f1) for class 1. Both arrays hold 0s and 1s.

    Each of the three is 0 where its denominator is 0. Write them by hand: no ready-made metrics.
    """
    hits = np.sum(y_true * y_pred)
    if hits == 0:
        return 0.0, 0.0, 0.0
    precision = hits / np.sum(y_pred)
    recall = hits / np.sum(y_true)
    return precision, recall, 2 * precision * recall / (precision + recall)


# A screening test picks out the people who should be examined more closely for a serious illness.
# Which matters more for it, precision or recall, and why?
# Write a few sentences between the quotes. A person will mark them.
precision_or_recall = """
Recall. A false negative sends an ill person home untreated, while a false positive costs only a second examination.
Precision still counts: too many false alarms frighten people and swamp the clinic.
"""
