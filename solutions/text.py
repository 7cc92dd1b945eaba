import keras
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer


def vectorize(train_texts, test_texts, max_features):
    """Turn two lists of texts into two TF-IDF matrices, dense or sparse, and return (train, test).

    Use scikit-learn's default settings, with at most max_features words, fitted on the training texts alone.
    """
    vectorizer = TfidfVectorizer(max_features=max_features)
    return vectorizer.fit_transform(train_texts), vectorizer.transform(test_texts)


def build_logistic_model(n_features):
    """Return an untrained model of one dense unit that outputs logits, compiled with from_logits=True.

    The check trains it on 2,000 texts for up to 60 epochs, and scores it on others.
    That is enough for Adam, RMSprop or SGD at their default rates.
    """
    model = keras.Sequential([keras.Input(shape=(n_features,)), keras.layers.Dense(1)])
    model.compile(optimizer="adam", loss=keras.losses.BinaryCrossentropy(from_logits=True))
    return model


def predict_probabilities(model, X):
    """Return the probabilities of class 1, of shape (n,), from such a model and a dense array X of n rows."""
    logits = model.predict(X, verbose=0)[:, 0]
    return 1 / (1 + np.exp(-logits))
