import keras
import numpy as np
import tensorflow as tf
from keras.layers import Dense
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer


def both(vectorizer, train_texts, test_texts):
    return vectorizer.fit_transform(train_texts), vectorizer.transform(test_texts)


@mistake(
    "refitted-on-test",
    "The vectoriser is fitted again on the test texts, so a column stands for different words in the two matrices.",
    "Use `transform` on the test texts, not `fit_transform`.",
    near="fit",
)
def vectorize(train_texts, test_texts, max_features):
    vectorizer = TfidfVectorizer(max_features=max_features)
    return vectorizer.fit_transform(train_texts), vectorizer.fit_transform(test_texts)


@mistake(
    "fitted-on-all",
    "The words and their weights are learnt from the test texts too, so those are no longer unseen.",
    "Fit on the training texts alone.",
    near="fit",
)
def vectorize(train_texts, test_texts, max_features):
    vectorizer = TfidfVectorizer(max_features=max_features).fit(train_texts + test_texts)
    return vectorizer.transform(train_texts), vectorizer.transform(test_texts)


@mistake("counts-for-tfidf", "These are plain word counts.", "Use `TfidfVectorizer`.", near="Count")
def vectorize(train_texts, test_texts, max_features):
    return both(CountVectorizer(max_features=max_features), train_texts, test_texts)


@mistake(
    "stop-words-removed",
    "Common English words are left out, which is not the default.",
    "Set only `max_features`.",
    near="stop_words",
)
def vectorize(train_texts, test_texts, max_features):
    return both(TfidfVectorizer(max_features=max_features, stop_words="english"), train_texts, test_texts)


@mistake("argument-unused")
def vectorize(train_texts, test_texts, max_features):
    return both(TfidfVectorizer(), train_texts, test_texts)


@mistake(
    "setting-changed", "Pairs of words are counted too.", "Keep scikit-learn's defaults, and set only `max_features`."
)
def vectorize(train_texts, test_texts, max_features):
    return both(TfidfVectorizer(max_features=max_features, ngram_range=(1, 2)), train_texts, test_texts)


@mistake(
    "setting-changed",
    "Capital letters are kept, so one word can count as two.",
    "Keep scikit-learn's defaults, and set only `max_features`.",
)
def vectorize(train_texts, test_texts, max_features):
    return both(TfidfVectorizer(max_features=max_features, lowercase=False), train_texts, test_texts)


@mistake(
    "setting-changed",
    "The rows are not scaled to length 1.",
    "Keep scikit-learn's defaults, and set only `max_features`.",
)
def vectorize(train_texts, test_texts, max_features):
    return both(TfidfVectorizer(max_features=max_features, norm=None), train_texts, test_texts)


@mistake("fitted-on-test", "The words are learnt from the test texts.", "Fit on the training texts.")
def vectorize(train_texts, test_texts, max_features):
    vectorizer = TfidfVectorizer(max_features=max_features).fit(test_texts)
    return vectorizer.transform(train_texts), vectorizer.transform(test_texts)


@mistake(
    "setting-changed",
    "Words that occur in only one text are left out.",
    "Keep scikit-learn's defaults, and set only `max_features`.",
)
def vectorize(train_texts, test_texts, max_features):
    return both(TfidfVectorizer(max_features=max_features, min_df=2), train_texts, test_texts)


def logistic(n_features, *layers, from_logits=True, optimizer="adam"):
    model = keras.Sequential([keras.Input((n_features,)), *layers])
    model.compile(optimizer, keras.losses.BinaryCrossentropy(from_logits=from_logits))
    return model


@mistake("probabilities-as-logits")
def build_logistic_model(n_features):
    return logistic(n_features, Dense(1, "sigmoid"))


@mistake("not-logits")
def build_logistic_model(n_features):
    return logistic(n_features, Dense(1, "sigmoid"), from_logits=False)


@mistake("no-output-activation")
def build_logistic_model(n_features):
    return logistic(n_features, Dense(1), from_logits=False)


@mistake("wrong-architecture")
def build_logistic_model(n_features):
    return logistic(n_features, Dense(8, "relu"), Dense(1))


@mistake("input-shape")
def build_logistic_model(n_features):
    return logistic(1000, Dense(1))


@mistake("low-score")
def build_logistic_model(n_features):
    return logistic(n_features, Dense(1), optimizer=keras.optimizers.SGD(1e-6))


@mistake("from-logits-misplaced")
def build_logistic_model(n_features):
    model = keras.Sequential([Dense(1)])
    model.compile("adam", "binary_crossentropy", from_logits=True)
    return model


@mistake(
    "logits-for-probabilities", "These are the model's logits, which can be any number.", "Put them through a sigmoid."
)
def predict_probabilities(model, X):
    return model.predict(X)[:, 0]


@mistake("extra-axis")
def predict_probabilities(model, X):
    return tf.sigmoid(model(X))


@mistake("softmax-on-one-unit", "Softmax over a single logit is always 1.", "Use the sigmoid.", near="softmax")
def predict_probabilities(model, X):
    return tf.nn.softmax(model(X))[:, 0]


@mistake(
    "softmax-over-examples",
    "Softmax makes the examples share one total, but each has a probability of its own.",
    "Use the sigmoid.",
    near="softmax",
)
def predict_probabilities(model, X):
    return tf.nn.softmax(model(X)[:, 0])


@mistake(
    "labels-for-probabilities",
    "These are class labels, not probabilities.",
    "Return the sigmoid of the logits, unrounded.",
)
def predict_probabilities(model, X):
    return model.predict(X)[:, 0] > 0


@mistake("sigmoid-twice", "The sigmoid is applied twice, so every result lies between 0.5 and 0.73.", "Apply it once.")
def predict_probabilities(model, X):
    return tf.sigmoid(tf.sigmoid(model(X)))[:, 0]


@mistake(
    "squeezed-to-nothing",
    "With one row, `squeeze` removes the batch axis too.",
    "Use `[:, 0]` or `reshape(-1)`.",
    near="squeeze",
)
def predict_probabilities(model, X):
    return tf.squeeze(tf.sigmoid(model(X)))


@mistake("argument-changed")
def predict_probabilities(model, X):
    model.add(keras.layers.Activation("sigmoid"))
    return model.predict(X)[:, 0]


@mistake("odds-for-probabilities", "`exp` of a logit gives the odds, which can exceed 1.", "Use the sigmoid.")
def predict_probabilities(model, X):
    return np.exp(model.predict(X)[:, 0])
