import numpy as np

from grader.vocabulary import as_parts, assert_matches, edge_case


def outcomes(rng, true_negatives, false_positives, false_negatives, true_positives):
    """The labels and the predictions, in a random order."""
    cells = np.repeat(np.arange(4), [true_negatives, false_positives, false_negatives, true_positives])
    return np.divmod(rng.permutation(cells), 2)


def assert_scores(learner, reference, labels, predictions):
    scores = as_parts(learner.precision_recall_f1(labels, predictions), "precision", "recall", "f1")
    expected = reference.precision_recall_f1(labels, predictions)
    assert_matches(scores, expected, atol=1e-4, what="(precision, recall, f1)")


def test_to_labels_one_column(learner, reference):
    """One column is compared with 0.5."""
    y_prob = np.array([[0.9], [0.2], [0.51], [0.49], [0.7]])
    assert_matches(learner.to_labels(y_prob), reference.to_labels(y_prob))


@edge_case(
    "wrong-for-several-columns",
    "Your function is right for one column, but not for several.",
    "Take `argmax` along axis 1. The winner may be below 0.5.",
)
def test_to_labels_several_columns(learner, reference):
    """Of several columns, the largest wins, even below 0.5."""
    y_prob = np.array([[0.1, 0.2, 0.7], [0.4, 0.35, 0.25], [0.3, 0.4, 0.3], [0.25, 0.3, 0.45]])
    assert_matches(learner.to_labels(y_prob), reference.to_labels(y_prob))


@edge_case(
    "wrong-for-small-batches",
    "Your function goes wrong for two columns, or for a single example.",
    "Only a single column is compared with 0.5. Keep the batch axis, even at length 1.",
)
def test_to_labels_small_batches(learner, reference):
    """It works for two columns, and for a single example."""
    for y_prob in (np.array([[0.8, 0.2], [0.3, 0.7], [0.6, 0.4]]), np.array([[0.8]]), np.array([[0.2, 0.1, 0.7]])):
        assert_matches(learner.to_labels(y_prob), reference.to_labels(y_prob))


def test_accuracy_two_classes(learner, reference, rng):
    """It gives the fraction that is right."""
    labels, predictions = outcomes(rng, 16, 3, 8, 14)
    assert_matches(learner.accuracy(labels, predictions), reference.accuracy(labels, predictions))


@edge_case(
    "two-classes-only",
    "Your function is right for the classes 0 and 1, but not for more.",
    "Count where the two arrays are equal, with `==`.",
)
def test_accuracy_many_classes(learner, reference):
    """It works for more than two classes."""
    labels, predictions = np.array([0, 3, 2, 2, 1, 3, 4]), np.array([0, 1, 2, 4, 1, 3, 0])
    assert_matches(learner.accuracy(labels, predictions), reference.accuracy(labels, predictions))


def test_majority_baseline_two_classes(learner, reference, rng):
    """Either of two classes can be the commonest."""
    for counts in ([26, 11], [5, 14]):
        labels = rng.permutation(np.repeat([0, 1], counts))
        assert_matches(learner.majority_baseline(labels), reference.majority_baseline(labels))


@edge_case(
    "two-classes-only",
    "Your function is right for the classes 0 and 1, but not for more, or where a class number is unused.",
    "Count every class, and divide the largest count by the number of labels.",
)
def test_majority_baseline_many_classes(learner, reference, rng):
    """It works for more than two classes."""
    labels = rng.permutation(np.repeat([0, 1, 3, 4], [5, 3, 13, 8]))
    assert_matches(learner.majority_baseline(labels), reference.majority_baseline(labels))


def test_precision_recall_f1_values(learner, reference, rng):
    """It gives the three scores for class 1."""
    assert_scores(learner, reference, *outcomes(rng, 16, 3, 8, 14))


@edge_case(
    "wrong-for-zero-denominator",
    "Your scores are right in the ordinary case, but not where a denominator is 0.",
    "Make each of the three 0 there.",
)
def test_precision_recall_f1_zero_denominators(learner, reference, rng):
    """A score is 0 where its denominator is."""
    for counts in ((4, 0, 3, 0), (4, 2, 0, 0), (3, 2, 1, 0), (5, 0, 0, 0)):
        assert_scores(learner, reference, *outcomes(rng, *counts))
