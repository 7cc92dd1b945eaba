from assignments.text import test_text as public
from autograder_tests import hidden_data
from grader.vocabulary import assert_accurate, points


@points(4)
def test_vectorize(learner, reference, rng):
    """Both matrices use the words and weights of the training texts."""
    texts, _ = hidden_data.definitions(rng, 150)
    train, test = [text.capitalize() for text in texts[:120]], texts[120:]
    # Words that are equally common could be kept in either order, so the limit is moved off a tie.
    counts = [count for _, count in public.word_counts(train)]
    limit = next(limit for limit in range(rng.integers(40, 90), 0, -1) if counts[limit - 1] > counts[limit])
    public.assert_vectorises(learner, reference, train, test, limit)
    public.assert_vectorises(learner, reference, train[:10], test[:4], public.EVERY_WORD)


@points(3)
def test_build_logistic_model(learner, reference, rng):
    """It is one unit for any number of features, and once trained it classifies new texts."""
    public.logistic_model(learner, int(rng.integers(10, 200)))
    texts, labels = hidden_data.definitions(rng, 1500)
    train = public.trained_logistic_model
    assert_accurate(learner, reference, train, public.features_of(texts), labels, slack=public.SLACK, tries=2)


@points(2)
def test_predict_probabilities_batch(learner, reference, helpers, rng):
    """It gives one probability for each row."""
    public.assert_probabilities(learner, reference, helpers, rng, rows=rng.integers(35, 70), features=9)


@points(1)
def test_predict_probabilities_single_row(learner, reference, helpers, rng):
    """It works for a single row."""
    for logit in (rng.uniform(0.1, 0.9), rng.uniform(-4, -1)):
        public.assert_probabilities(learner, reference, helpers, rng, rows=1, features=5, logit=logit)
