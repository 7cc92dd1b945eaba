import re
from collections import Counter
from functools import cache

import numpy as np

from assignments.common import datasets
from grader.vocabulary import (
    Failure,
    as_parts,
    assert_accurate,
    assert_classifier,
    assert_matches,
    edge_case,
    fit,
    measure,
    model_facts,
    predict,
    probabilities,
)

TRAINING_TEXTS, FEATURES = 2000, 1000
# TF-IDF values are small. At this scale plain SGD learns as well as Adam does.
FEATURE_SCALE = 4
SLACK = 0.1
EVERY_WORD = 5000  # a limit that the texts do not reach


def word_counts(texts):
    """The commonest words first. Equally common ones keep the order in which they first occur."""
    return Counter(re.findall(r"\b\w\w+\b", " ".join(texts).lower())).most_common()


def vectorize_examples():
    """Training texts, test texts and a limit.

    Which of two equally common words scikit-learn keeps depends on the processor. So no limit here falls on a tie,
    for the solution or for any known mistake.
    """
    texts = [text.capitalize() for text in datasets.definitions()[0]]
    train, test = texts[754:794], texts[794:809]
    return [(train, test, 16), (train, test, 6), (texts[:8], texts[8:12], EVERY_WORD)]


def assert_vectorises(learner, reference, train, test, limit):
    seen_train, seen_test = as_parts(learner.vectorize(train, test, limit), "train", "test")
    right_train, right_test = reference.vectorize(train, test, limit)
    assert_matches(seen_train, right_train, what="the training matrix")
    why = "The training matrix is right, but the test texts do not get the same words and weights."
    with edge_case("refitted-on-test", why, "Fit one vectoriser once, and only `transform` the test texts with it."):
        assert_matches(seen_test, right_test, what="the test matrix")


@cache
def vectorizer():
    from sklearn.feature_extraction.text import TfidfVectorizer

    # `max_features` would choose among equally common words differently on each processor.
    texts = datasets.definitions()[0][:TRAINING_TEXTS]
    words = sorted(word for word, _ in word_counts(texts)[:FEATURES])
    return TfidfVectorizer(vocabulary=words, dtype=np.float32).fit(texts)


def features_of(texts):
    return vectorizer().transform(texts).toarray() * FEATURE_SCALE


@cache
def training_examples():
    texts, labels = (part[:TRAINING_TEXTS] for part in datasets.definitions())
    return features_of(texts), labels


def logistic_model(learner, features):
    model = learner.build_logistic_model(features)
    output = assert_classifier(model, np.random.default_rng(0).normal(size=(16, features)), classes=2)
    if (parameters := model_facts(model).parameters) != features + 1:
        why, step = "Logistic regression is a single dense unit.", "Keep just `Dense(1)`, with its bias."
        seen = f"For {features} features your model has {parameters} parameters."
        raise Failure(
            "wrong-architecture", why, step, seen=seen, expected=f"It should have {features + 1}.", near="Dense"
        )
    if output.kind != "logits":
        why = "The model outputs probabilities, but this exercise asks for logits."
        raise Failure(
            "not-logits", why, "Remove the activation, and pass `from_logits=True` to the loss.", near="sigmoid"
        )
    return model


def trained_logistic_model(learner):
    model, (inputs, labels) = logistic_model(learner, FEATURES), training_examples()
    for _ in range(6):
        fit(model, inputs, labels, epochs=10)
        if np.mean(probabilities(model, inputs).argmax(axis=1) == labels) > 0.92:
            break
    return model


def assert_probabilities(learner, reference, helpers, rng, rows, features, logit=None):
    """Given a `logit`, the first row has that one."""
    weights, inputs = rng.normal(size=(features, 1)), rng.normal(size=(rows, features)).astype(np.float32)
    bias = rng.normal(size=1) if logit is None else logit - inputs[0] @ weights

    def ask(answer):
        model = helpers.logistic_model(weights, bias)
        return answer.predict_probabilities(model, inputs), predict(model, inputs)

    (seen, logits_after), (expected, logits) = ask(learner), measure(reference, ask)
    assert_matches(seen, expected)
    if not np.allclose(logits_after, logits, atol=1e-4):
        why = "Your function changes the model that it is given, which no longer outputs logits afterwards."
        raise Failure("argument-changed", why, "Apply the sigmoid to the model's result.", near=r"activation|\.add\(")


def test_vectorize(learner, reference):
    """Both matrices use the words and weights of the training texts."""
    for example in vectorize_examples():
        assert_vectorises(learner, reference, *example)


def test_build_logistic_model_is_sound(learner):
    """It is one unit that outputs logits, and the loss expects them."""
    logistic_model(learner, 7)


def test_build_logistic_model_learns(learner, reference):
    """Once trained, it tells animals from plants."""
    texts, labels = (part[TRAINING_TEXTS:] for part in datasets.definitions())
    assert_accurate(learner, reference, trained_logistic_model, features_of(texts), labels, slack=SLACK, tries=2)


def test_predict_probabilities_batch(learner, reference, helpers, rng):
    """It gives one probability for each row."""
    for rows, features in ((6, 4), (70, 2)):
        assert_probabilities(learner, reference, helpers, rng, rows, features)


@edge_case(
    "wrong-for-single-row",
    "Your function is right for a batch, but not for a single row, whose logit may look like a probability.",
    "Always apply the sigmoid, whatever the logits look like, and keep the batch axis.",
)
def test_predict_probabilities_single_row(learner, reference, helpers, rng):
    """It works for a single row."""
    for logit in (0.7, -2.5):
        assert_probabilities(learner, reference, helpers, rng, rows=1, features=3, logit=logit)
