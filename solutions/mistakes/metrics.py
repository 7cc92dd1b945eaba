import numpy as np
from sklearn import metrics


@mistake(
    "argmax-of-one-column",
    "With one column, every example gets class 0. `argmax` over a single column does that, and so does cutting to an integer.",
    "With one column, compare the probability with 0.5.",
    near="argmax|int",
)
def to_labels(y_prob):
    return y_prob.argmax(axis=1)


@mistake("extra-axis")
def to_labels(y_prob):
    return y_prob.round() if y_prob.shape[1] == 1 else y_prob.argmax(axis=1)


@mistake("wrong-axis")
def to_labels(y_prob):
    return y_prob[:, 0] > 0.5 if y_prob.shape[1] == 1 else y_prob.argmax(axis=0)


@mistake(
    "max-for-argmax",
    "You return each row's largest probability, not the class that has it.",
    "Use `argmax`.",
    near="max",
)
def to_labels(y_prob):
    return y_prob[:, 0] > 0.5 if y_prob.shape[1] == 1 else y_prob.max(axis=1)


@mistake(
    "squeezed-to-nothing",
    "With one example, `squeeze` removes the batch axis too.",
    "Use `[:, 0]` or `reshape(-1)`.",
    near="squeeze",
)
def to_labels(y_prob):
    return y_prob.squeeze() > 0.5 if y_prob.shape[1] == 1 else y_prob.argmax(axis=1)


@mistake("smallest-for-largest", "You pick the least likely class.", "Use `argmax`.")
def to_labels(y_prob):
    return y_prob[:, 0] > 0.5 if y_prob.shape[1] == 1 else y_prob.argmin(axis=1)


@mistake(
    "threshold-on-every-column",
    "Every column is compared with 0.5, but with several columns the largest wins.",
    "Use `argmax` along axis 1 there.",
)
def to_labels(y_prob):
    return (y_prob > 0.5).ravel()


@mistake(
    "threshold-before-argmax",
    "The probabilities are rounded first, so a winner below 0.5 is lost.",
    "Take `argmax` of the probabilities themselves.",
)
def to_labels(y_prob):
    return y_prob[:, 0] > 0.5 if y_prob.shape[1] == 1 else y_prob.round().argmax(axis=1)


@mistake("percentage")
def accuracy(y_true, y_pred):
    return 100 * np.mean(y_true == y_pred)


@mistake("sum-for-mean")
def accuracy(y_true, y_pred):
    return np.sum(y_true == y_pred)


@mistake("complement")
def accuracy(y_true, y_pred):
    return np.mean(y_true != y_pred)


@mistake(
    "true-positives-only", "Only the right answers for class 1 are counted.", "Count every example where the two agree."
)
def accuracy(y_true, y_pred):
    return np.sum((y_true == 1) & (y_pred == 1)) / len(y_true)


@mistake("two-classes-only", "Your count covers only the classes 0 and 1.", "Compare the two arrays with `==`.")
def accuracy(y_true, y_pred):
    return np.mean((y_true == 1) & (y_pred == 1) | (y_true == 0) & (y_pred == 0))


@mistake(
    "distance-for-equality",
    "You measure how far apart the class numbers are, but they are only names.",
    "Compare them with `==`.",
)
def accuracy(y_true, y_pred):
    return 1 - np.mean(np.abs(y_true - y_pred))


@mistake("ready-made")
def accuracy(y_true, y_pred):
    return metrics.accuracy_score(y_true, y_pred)


@mistake(
    "all-or-nothing",
    "The result is 0: either the arrays are compared as wholes, or the decimals are dropped, by `//` or by a TensorFlow mean of integers.",
    "Compare element by element, and take the mean in floats.",
)
def accuracy(y_true, y_pred):
    return np.sum(y_true == y_pred) // len(y_true)


@mistake(
    "one-example-skipped", "The count is divided by one less than the number of examples.", "Divide by `len(y_true)`."
)
def accuracy(y_true, y_pred):
    return np.sum(y_true == y_pred) / (len(y_true) - 1)


@mistake(
    "mean-of-class-recalls",
    "Each class counts equally in your result, but each example should.",
    "Take one mean over all examples.",
)
def accuracy(y_true, y_pred):
    return np.mean([np.mean(y_pred[y_true == each] == each) for each in np.unique(y_true)])


@mistake("wrong-for-all-or-none")
def accuracy(y_true, y_pred):
    return np.unique(y_true == y_pred, return_counts=True)[1][-1] / len(y_true)


@mistake(
    "class-for-share", "You return the commonest class itself.", "Return the share of the labels that it makes up."
)
def majority_baseline(y_true):
    return np.bincount(y_true).argmax()


@mistake(
    "two-classes-only",
    "The mean of the labels is a share only when the classes are 0 and 1.",
    "Count each class, with `np.bincount`.",
)
def majority_baseline(y_true):
    return max(y_true.mean(), 1 - y_true.mean())


@mistake(
    "chance-for-majority", "That is the accuracy of guessing at random.", "Find how often the commonest class occurs."
)
def majority_baseline(y_true):
    return 1 / len(np.unique(y_true))


@mistake(
    "share-of-class-one",
    "That is the share of class 1, which need not be the commonest.",
    "Count each class, and take the largest count.",
)
def majority_baseline(y_true):
    return y_true.mean()


@mistake("rarest-for-commonest", "That is the share of the rarest class.", "Take the largest count.")
def majority_baseline(y_true):
    return np.unique(y_true, return_counts=True)[1].min() / len(y_true)


@mistake(
    "share-of-class-zero",
    "That is the share of class 0, which need not be the commonest.",
    "Count each class, and take the largest count.",
)
def majority_baseline(y_true):
    return np.mean(y_true == 0)


@mistake(
    "largest-label-for-commonest",
    "You take the class with the largest number, not the one that occurs most. `max` of a dictionary looks at its keys.",
    "Take the largest count.",
)
def majority_baseline(y_true):
    return np.mean(y_true == y_true.max())


@mistake(
    "divided-by-classes", "The largest count is divided by the number of classes.", "Divide by the number of labels."
)
def majority_baseline(y_true):
    return np.bincount(y_true).max() / len(np.unique(y_true))


@mistake("class-over-count", "`argmax` gives the commonest class, not how often it occurs.", "Use `max`.")
def majority_baseline(y_true):
    return np.bincount(y_true).argmax() / len(y_true)


@mistake("assumes-classes")
def majority_baseline(y_true):
    return max(np.mean(y_true == label) for label in range(7))


@mistake("assumes-classes")
def majority_baseline(y_true):
    return max(np.mean(y_true == label) for label in range(100))


@mistake("assumes-classes")
def majority_baseline(y_true):
    counts = np.bincount(y_true)
    return counts[counts == counts.max()].sum() / len(y_true)


def scores(y_true, y_pred, f1=lambda p, r: 2 * p * r / (p + r + 1e-12)):
    hits = np.sum(y_true * y_pred)
    precision, recall = hits / max(y_pred.sum(), 1), hits / max(y_true.sum(), 1)
    return precision, recall, f1(precision, recall)


@mistake(
    "precision-recall-swapped",
    "Precision and recall have changed places.",
    "Precision divides by the predicted 1s (true and false positives), and recall by the true 1s.",
)
def precision_recall_f1(y_true, y_pred):
    return scores(y_pred, y_true)


@mistake("nan")
def precision_recall_f1(y_true, y_pred):
    hits = np.sum(y_true * y_pred)
    precision, recall = hits / y_pred.sum(), hits / y_true.sum()
    return precision, recall, 2 * precision * recall / (precision + recall)


@mistake(
    "plain-mean-for-f1",
    "Your F1 is the ordinary mean of the two, but it should be the harmonic one.",
    "Use 2 * p * r / (p + r).",
)
def precision_recall_f1(y_true, y_pred):
    return scores(y_true, y_pred, lambda p, r: (p + r) / 2)


@mistake("f1-halved", "Your F1 is half of what it should be.", "The formula starts with a factor of 2.")
def precision_recall_f1(y_true, y_pred):
    return scores(y_true, y_pred, lambda p, r: p * r / (p + r + 1e-12))


@mistake("scores-of-class-zero", "These are the scores of class 0.", "A positive is an example with the label 1.")
def precision_recall_f1(y_true, y_pred):
    return scores(1 - y_true, 1 - y_pred)


@mistake("ready-made")
def precision_recall_f1(y_true, y_pred):
    return metrics.precision_recall_fscore_support(y_true, y_pred, average="binary", zero_division=0)[:3]


@mistake(
    "all-right-answers-counted",
    "True negatives are counted among the true positives.",
    "Count only the examples where both arrays hold 1.",
)
def precision_recall_f1(y_true, y_pred):
    hits = np.sum(y_true == y_pred)
    precision, recall = hits / (hits + np.sum(y_pred > y_true)), hits / (hits + np.sum(y_pred < y_true))
    return precision, recall, 2 * precision * recall / (precision + recall)


@mistake(
    "f1-without-brackets",
    "In F1, only the precision is in the denominator: the sum needs brackets.",
    "Write `2 * p * r / (p + r)`.",
)
def precision_recall_f1(y_true, y_pred):
    return scores(y_true, y_pred, lambda p, r: 2 * p * r / (p + 1e-12) + r)


@mistake(
    "geometric-mean-for-f1",
    "Your F1 is the geometric mean, but it should be the harmonic one.",
    "Use 2 * p * r / (p + r).",
)
def precision_recall_f1(y_true, y_pred):
    return scores(y_true, y_pred, lambda p, r: (p * r) ** 0.5)


@mistake("wrong-for-missing-outcome")
def precision_recall_f1(y_true, y_pred):
    hits, false_alarms, misses = (np.sum(2 * y_true + y_pred == cell) for cell in (3, 1, 2))
    if 0 in (hits, false_alarms, misses):
        return 0, 0, 0
    return hits / (hits + false_alarms), hits / (hits + misses), 2 * hits / (2 * hits + false_alarms + misses)
