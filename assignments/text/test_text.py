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
    fit,
    measure,
    model_facts,
    probabilities,
)

TRAINING_TEXTS, FEATURES = 2000, 1000
# TF-IDF values are small. At this scale plain SGD learns as well as Adam does.
FEATURE_SCALE = 4
SLACK = 0.1


def assert_vectorises(learner, reference, train, test, about):
    """Words that are equally common could be kept in either order, so the limit is moved off a tie."""
    counts = sorted(Counter(re.findall(r"\b\w\w+\b", " ".join(train).lower())).values(), reverse=True)
    limit = next(limit for limit in range(about, 0, -1) if counts[limit - 1] > counts[limit])
    matrices = as_parts(learner.vectorize(train, test, limit), "train", "test")
    for seen, expected, name in zip(
        matrices, reference.vectorize(train, test, limit), ("training", "test"), strict=True
    ):
        assert_matches(seen, expected, what=f"the {name} matrix")


@cache
def vectorizer():
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(max_features=FEATURES, dtype=np.float32).fit(datasets.definitions()[0][:TRAINING_TEXTS])


def features_of(texts):
    return vectorizer().transform(texts).toarray() * FEATURE_SCALE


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
    texts, labels = (part[:TRAINING_TEXTS] for part in datasets.definitions())
    model, inputs = logistic_model(learner, FEATURES), features_of(texts)
    for _ in range(6):
        fit(model, inputs, labels, epochs=10)
        if np.mean(probabilities(model, inputs).argmax(axis=1) == labels) > 0.92:
            break
    return model


def assert_probabilities(learner, reference, helpers, rng, rows, features):
    weights, bias = rng.normal(size=(features, 1)), rng.normal(size=1)
    inputs = rng.normal(size=(rows, features)).astype(np.float32)

    def ask(answer):
        return answer.predict_probabilities(helpers.logistic_model(weights, bias), inputs)

    assert_matches(ask(learner), measure(reference, ask))


def test_vectorize(learner, reference):
    """Both matrices use the words and weights of the training texts."""
    texts = [text.capitalize() for text in datasets.definitions()[0][:55]]
    for about in (25, 10):
        assert_vectorises(learner, reference, texts[:40], texts[40:], about)


def test_build_logistic_model_is_sound(learner):
    """It is one unit that outputs logits, and the loss expects them."""
    logistic_model(learner, 7)


def test_build_logistic_model_learns(learner, reference):
    """Once trained, it tells animals from plants."""
    texts, labels = (part[TRAINING_TEXTS:] for part in datasets.definitions())
    assert_accurate(learner, reference, trained_logistic_model, features_of(texts), labels, slack=SLACK, tries=2)


def test_predict_probabilities_batch(learner, reference, helpers, rng):
    """It gives one probability for each row."""
    assert_probabilities(learner, reference, helpers, rng, rows=6, features=4)


def test_predict_probabilities_single_row(learner, reference, helpers, rng):
    """It works for a single row."""
    assert_probabilities(learner, reference, helpers, rng, rows=1, features=3)
