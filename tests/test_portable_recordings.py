"""What `grader build` records must hold on every processor."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from assignments.text import test_text as checks
from grader.author.answers import read_mistakes
from grader.reading.solution import read_solution
from tests.support import COURSE


@pytest.fixture
def ties(monkeypatch):
    """Each `max_features` that fell between equally common words, which NumPy sorts differently by processor."""
    found, fit_transform = [], CountVectorizer.fit_transform

    def watched(vectorizer, texts, y=None):
        unlimited = CountVectorizer(analyzer=vectorizer.build_analyzer())
        counts, limit = np.sort(fit_transform(unlimited, texts).sum(axis=0).A1)[::-1], vectorizer.max_features
        if limit and limit < len(counts) and counts[limit - 1] == counts[limit]:
            found.append(limit)
        return fit_transform(vectorizer, texts, y)

    monkeypatch.setattr(CountVectorizer, "fit_transform", watched)
    return found


def test_no_recorded_vectorize_has_to_break_a_tie(ties):
    text = COURSE.assignment("text")
    mistakes = [answer.program for answer in read_mistakes(text) if answer.program.name == "vectorize"]
    for program in (read_solution(text).programs["vectorize"], *mistakes):
        exec(program.text, names := {})
        for example in checks.vectorize_examples():
            names["vectorize"](*example)
        assert ties == [], program.text
    names["TfidfVectorizer"](max_features=1).fit(["cat dog"])
    assert ties == [1]


def test_the_features_for_training_break_no_tie(ties):
    assert len(checks.vectorizer.__wrapped__().vocabulary_) == checks.FEATURES
    assert ties == []
