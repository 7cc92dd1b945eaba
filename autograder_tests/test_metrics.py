import numpy as np

from assignments.metrics import test_metrics as public
from grader.vocabulary import assert_matches, points


def distinct_counts(rng, how_many):
    return rng.choice(range(3, 60), how_many, replace=False)


@points(1)
def test_to_labels_one_column(learner, reference, rng):
    """One column is compared with 0.5."""
    batch = rng.permutation([0.499, 0.501, *rng.uniform(0, 0.49, 5), *rng.uniform(0.51, 1, 6)])
    for y_prob in (batch[:, None], batch[:1, None]):
        assert_matches(learner.to_labels(y_prob), reference.to_labels(y_prob))


@points(1)
def test_to_labels_several_columns(learner, reference, rng):
    """Of several columns, the largest wins."""
    for count, classes in ((15, 6), (20, 13), (12, 2), (4, 4), (1, 3)):
        y_prob = rng.dirichlet(np.full(classes, 3), size=count)
        assert_matches(learner.to_labels(y_prob), reference.to_labels(y_prob))


@points(1)
def test_accuracy(learner, reference, rng):
    """It gives the fraction that is right, for any number of classes."""
    for count, classes in ((53, 2), (41, 7), (9, 3)):
        labels = rng.integers(classes, size=count)
        predictions = np.where(rng.permutation(count) < 0.6 * count, labels, rng.integers(classes, size=count))
        assert_matches(learner.accuracy(labels, predictions), reference.accuracy(labels, predictions))
    public.assert_all_or_none(learner, reference, rng.integers(3, size=11))


@points(1)
def test_majority_baseline(learner, reference, rng):
    """It gives the share of the commonest class, whichever that is."""
    rising = np.sort(distinct_counts(rng, 4))
    for classes, counts in (([0, 1], rising[:2]), ([1, 0], rising[2:]), ([6, 0, 1, 4], rising), ([2], [5])):
        labels = rng.permutation(np.repeat(classes, counts))
        assert_matches(learner.majority_baseline(labels), reference.majority_baseline(labels))
    public.assert_any_classes(learner, reference, rng)


@points(2)
def test_precision_recall_f1_values(learner, reference, rng):
    """It gives the three scores for class 1."""
    for counts in (distinct_counts(rng, 4), distinct_counts(rng, 4), (3, 0, 2, 1)):
        public.assert_scores(learner, reference, *public.outcomes(rng, *counts))


@points(1)
def test_precision_recall_f1_zero_denominators(learner, reference, rng):
    """A score is 0 where its denominator is, and only there."""
    for present in ((1, 0, 1, 0), (1, 1, 0, 0), (1, 1, 1, 0), (1, 0, 0, 0), (0, 1, 0, 1), (0, 0, 0, 1)):
        public.assert_scores(learner, reference, *public.outcomes(rng, *distinct_counts(rng, 4) * present))
