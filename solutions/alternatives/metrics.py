from collections import Counter

import numpy as np
import pandas as pd
import tensorflow as tf
from sklearn.metrics import confusion_matrix


def to_labels(y_prob):
    return tf.round(y_prob)[:, 0] if y_prob.shape[-1] == 1 else tf.argmax(y_prob, axis=-1)


def to_labels(p):
    return (np.hstack([1 - p, p]) if p.shape[1] == 1 else p).argmax(axis=1)


def to_labels(rows):
    return [row[0] >= 0.5 if len(row) == 1 else row.index(max(row)) for row in rows.tolist()]


def accuracy(y_true, y_pred):
    return sum(true == predicted for true, predicted in zip(y_true, y_pred, strict=True)) / len(y_true)


def accuracy(y_true, y_pred):
    return tf.reduce_mean(tf.cast(tf.equal(y_true, y_pred), tf.float32))


def accuracy(labels, guesses):
    accuracy = 1 - np.count_nonzero(labels - guesses) / labels.size
    return accuracy


def majority_baseline(y_true):
    return Counter(y_true).most_common(1)[0][1] / len(y_true)


def majority_baseline(y_true):
    return pd.Series(y_true).value_counts(normalize=True).iloc[0]


def majority_baseline(y_true):
    return max(np.mean(y_true == label) for label in set(y_true))


def precision_recall_f1(y_true, y_pred):
    hits = np.sum((y_true == 1) & (y_pred == 1))
    precision, recall = hits / (y_pred.sum() + 1e-7), hits / (y_true.sum() + 1e-7)
    return precision, recall, 2 * precision * recall / (precision + recall + 1e-7)


def precision_recall_f1(y_true, y_pred):
    _, fp, fn, tp = confusion_matrix(y_true, y_pred, labels=[0, 1]).ravel()
    return [tp / (tp + errors) if tp else 0 for errors in (fp, fn, (fp + fn) / 2)]


def precision_recall_f1(y_true, y_pred):
    true, predicted = tf.cast(y_true, tf.float32), tf.cast(y_pred, tf.float32)
    hits, divide = tf.reduce_sum(true * predicted), tf.math.divide_no_nan
    precision, recall = divide(hits, tf.reduce_sum(predicted)), divide(hits, tf.reduce_sum(true))
    f1_score = divide(2 * precision * recall, precision + recall)
    return precision, recall, f1_score
