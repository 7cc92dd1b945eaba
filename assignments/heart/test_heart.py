import numpy as np

from assignments.common import datasets
from grader.vocabulary import (
    Failure,
    as_array,
    as_parts,
    assert_classifier,
    assert_learns,
    assert_matches,
    assert_same_columns,
    edge_case,
    model_facts,
    predict,
    probabilities,
    secret_order,
)

TEST_ROWS = 61


def assert_encodes(learner, reference, table):
    features, labels = as_parts(learner.encode_features(table), "X", "y")
    right_features, right_labels = reference.encode_features(table)
    assert_same_columns(features, right_features, what="X")
    assert_matches(labels, right_labels, what="y")


def unlike_columns(rng, rows, columns):
    return rng.normal(np.linspace(-20, 200, columns), np.linspace(0.5, 40, columns), size=(rows, columns))


def assert_standardises(learner, reference, train, test):
    parts = as_parts(learner.standardize(train, test), "train", "test")
    seen_train, seen_test = map(as_array, parts, ("train", "test"))
    if (seen_train.shape, seen_test.shape) == (test.shape, train.shape):
        raise Failure("results-swapped", "The two results are in the wrong order.", "Return `train` first.")
    right_train, right_test = reference.standardize(train, test)
    if (seen_train.shape, seen_test.shape) == (train.shape, test.shape):
        varying = train.std(axis=0) > 0
        # Any finite value will do in a constant column.
        right_train, right_test = (
            np.where(varying | ~np.isfinite(seen), right, seen)
            for seen, right in ((seen_train, right_train), (seen_test, right_test))
        )
        assert_no_leak(seen_train[:, varying], seen_test[:, varying])
        if np.allclose(seen_train[:, varying].std(axis=0, ddof=1), 1, atol=1e-3):
            factor = np.where(varying, np.sqrt(1 - 1 / len(train)), 1)
            right_train, right_test = right_train * factor, right_test * factor
    assert_matches(seen_train, right_train, rtol=1e-3, atol=1e-4, what="train")
    why = "The training rows are scaled correctly, but the test rows are not scaled by the same numbers."
    with edge_case(
        "test-scaled-differently", why, "Keep the training mean and deviation in variables, and use them twice."
    ):
        assert_matches(seen_test, right_test, rtol=1e-3, atol=1e-4, what="test")


def assert_no_leak(train, test):
    step = "Take the mean and the deviation from the training rows alone, and use them for both arrays."
    if np.allclose(test.mean(axis=0), 0, atol=1e-4):
        why = "The test rows are scaled by their own mean, so equal values mean different things in the two arrays."
        raise Failure("test-statistics", why, step, near=r"test\W*(mean|std)|fit\w*\(\w*test|\(\w*test, axis")
    if np.allclose(np.vstack([train, test]).mean(axis=0), 0, atol=1e-4):
        why = "The mean is taken over all rows, so something of the test set leaks into the training data."
        raise Failure("all-rows-statistics", why, step, near="stack|concat")


def assert_heart_architecture(learner, rng):
    model, inputs = learner.build_heart_model(), rng.normal(size=(16, 29)).astype(np.float32)
    output = assert_classifier(model, inputs, classes=2)
    shapes = [np.shape(weight) for weight in model.get_weights()]
    if sorted(shapes) != [(1,), (16,), (16, 1), (29, 16)]:
        why, step = "The layers are not those that were asked for.", "Use one layer of 16 units, then one of 1 unit."
        seen = f"Your model has {model_facts(model).parameters} parameters."
        raise Failure("wrong-architecture", why, step, seen=seen, expected="It should have 497.", near=r"Dense\(")
    weights = {shape: rng.normal(scale=0.4, size=shape) for shape in sorted(shapes)}
    model.set_weights([weights[shape] for shape in shapes])
    logits = np.maximum(inputs @ weights[29, 16] + weights[16,], 0) @ weights[16, 1] + weights[1,]
    if not np.allclose(
        predict(model, inputs), logits if output.kind == "logits" else 1 / (1 + np.exp(-logits)), atol=1e-4
    ):
        why = "The 16 units are not followed by a ReLU."
        raise Failure("hidden-not-relu", why, 'Give it `activation="relu"`.', near=r"16")


def split_patients(rng, column_order):
    """Standardised training rows and test rows, with the two classes in the same proportion in each."""
    table = datasets.heart()
    labels, columns = table.pop("target").to_numpy(), []
    for _, column in table.items():
        columns += (
            [column] if column.name in datasets.HEART_MEASUREMENTS else [column == each for each in column.unique()]
        )
    features = np.column_stack([columns[index] for index in column_order]).astype(float)
    by_class = np.lexsort((rng.random(len(labels)), labels))
    test = by_class[np.linspace(0, len(labels) - 1, TEST_ROWS).astype(int)]
    train = rng.permutation(np.setdiff1d(by_class, test))
    deviation = features[train].std(axis=0)
    scaled = ((features - features[train].mean(axis=0)) / np.where(deviation, deviation, 1)).astype(np.float32)
    return (scaled[train], labels[train]), (scaled[test], labels[test])


def ranking_score(inputs, labels):
    """Scores a model by the share of (class 1, class 0) pairs that it puts in the right order: the ROC AUC."""

    def score(model):
        chances = probabilities(model, inputs)[:, 1]
        return np.mean(np.sign(chances[labels == 1, None] - chances[labels == 0])) / 2 + 0.5

    return score


def assert_learns_patients(learner, reference, rng):
    """61 patients are too few to tell luck from learning, so the model must fit its own training rows too."""
    training, test = split_patients(rng, secret_order(learner, 29))

    def train(answer):
        model = answer.train_heart_model(*training)
        assert_classifier(model, training[0], classes=2, trained=True)
        return model

    assert_learns(learner, reference, train, ranking_score(*training), slack=0.1, tries=4, name="training ROC AUC")
    assert_learns(learner, reference, train, ranking_score(*test), slack=0.15, tries=4, name="ROC AUC")


def test_encode_features(learner, reference):
    """It gives the 29 columns and the target."""
    assert_encodes(learner, reference, datasets.heart())


def test_standardize_by_training_rows(learner, reference, rng):
    """Both arrays are scaled by the training rows' statistics."""
    for rows, test_rows, columns in ((8, 5, 3), (4, 1, 4)):
        arrays = unlike_columns(rng, rows, columns), unlike_columns(rng, test_rows, columns)
        assert_standardises(learner, reference, *arrays)


@edge_case(
    "wrong-with-constant-column",
    "Your function is right until a column is constant.",
    "Change only that column's deviation, and keep the column.",
)
def test_standardize_constant_column(learner, reference, rng):
    """A constant column stays finite."""
    train, test = unlike_columns(rng, 6, 4), unlike_columns(rng, 2, 4)
    for column, value in ((1, 5), (3, 0)):
        train[:, column] = test[0, column] = value
        assert_standardises(learner, reference, train, test)


def test_build_heart_model(learner, rng):
    """It has the layers that were asked for, and its output suits its loss."""
    assert_heart_architecture(learner, rng)


def test_train_heart_model(learner, reference, rng):
    """It ranks patients that it was not trained on."""
    assert_learns_patients(learner, reference, rng)
