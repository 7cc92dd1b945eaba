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


def assert_all_or_none(learner, reference, labels):
    for predictions in (labels.copy(), (labels + 1) % 3):
        assert_matches(learner.accuracy(labels, predictions), reference.accuracy(labels, predictions))


def assert_any_classes(learner, reference, rng):
    """A single class, two that are equally common, and more classes than an answer would think to list."""
    many = rng.integers(1100, 1200)
    for classes, counts in (
        ([2], 5),
        ([0, 1, 2], [7, 3, 7]),
        (range(many), [*[1] * (many - 1), rng.integers(200, 400)]),
    ):
        labels = rng.permutation(np.repeat(classes, counts))
        assert_matches(learner.majority_baseline(labels), reference.majority_baseline(labels))


def test_to_labels_one_column(learner, reference):
    """One column is compared with 0.5."""
    y_prob = np.array([[0.9], [0.2], [0.501], [0.499], [0.7]])
    assert_matches(learner.to_labels(y_prob), reference.to_labels(y_prob))


@edge_case(
    "wrong-for-several-columns",
    "Your function is right for one column, but not for several.",
    "Take `argmax` along axis 1. The winner may be below 0.5.",
)
def test_to_labels_several_columns(learner, reference, rng):
    """Of several columns, the largest wins, even below 0.5."""
    y_prob = np.array([[0.1, 0.2, 0.7], [0.4, 0.35, 0.25], [0.3, 0.4, 0.3], [0.25, 0.3, 0.45]])
    for batch in (y_prob, rng.dirichlet(np.ones(4), size=4), rng.dirichlet(np.ones(12), size=9)):
        assert_matches(learner.to_labels(batch), reference.to_labels(batch))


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


@edge_case(
    "wrong-for-all-or-none",
    "Your function goes wrong when every prediction is right, or when none is.",
    "Take the mean of `y_true == y_pred`, which needs neither outcome to occur.",
)
def test_accuracy_all_or_none(learner, reference, rng):
    """It works when all predictions are right, and when none is."""
    assert_all_or_none(learner, reference, rng.integers(3, size=6))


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


@edge_case(
    "assumes-classes",
    "Your function is right for a few classes, but not for just one, for very many, or for two equally common ones.",
    "Count the classes that occur, with `np.unique` or `np.bincount`, and take the largest count once.",
)
def test_majority_baseline_any_classes(learner, reference, rng):
    """It works for any number of classes."""
    assert_any_classes(learner, reference, rng)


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


@edge_case(
    "wrong-for-missing-outcome",
    "Your scores go wrong when one of the four outcomes never occurs, although no denominator is 0.",
    "Make a score 0 only where its own denominator is.",
)
def test_precision_recall_f1_missing_outcomes(learner, reference, rng):
    """It works with no false positives, no false negatives, or no class 0 at all."""
    for counts in ((3, 0, 2, 1), (0, 2, 0, 3), (0, 0, 0, 4)):
        assert_scores(learner, reference, *outcomes(rng, *counts))
