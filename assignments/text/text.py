"""Classifying text

Read README.md, write each answer, and check your work with: pytest assignments/text
"""

import keras
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer


def vectorize(train_texts, test_texts, max_features):
    """Turn two lists of texts into two TF-IDF matrices, dense or sparse, and return (train, test).

    Use scikit-learn's default settings, with at most max_features words, fitted on the training texts alone.
    """
    raise NotImplementedError


def build_logistic_model(n_features):
    """Return an untrained model of one dense unit that outputs logits, compiled with from_logits=True.

    The check trains it on 2,000 texts for up to 60 epochs, and scores it on others.
    That is enough for Adam, RMSprop or SGD at their default rates.
    """
    raise NotImplementedError


def predict_probabilities(model, X):
    """Return the probabilities of class 1, of shape (n,), from such a model and a dense array X of n rows."""
    raise NotImplementedError
