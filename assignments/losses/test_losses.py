import numpy as np

from grader.vocabulary import (
    Failure,
    Raised,
    as_array,
    as_float64,
    as_parts,
    assert_classifier,
    assert_matches,
    assert_regressor,
    edge_case,
)

# Leaves room for the epsilon that an answer may clip with or add.
EPSILON_ROOM = {"rtol": 1e-3, "atol": 1e-4}
ONE_EXAMPLE = (
    "wrong-for-one-example",
    "Your loss is right for several examples, but not for a single one.",
    "Take the mean of the examples' losses, and do not `squeeze` the arrays.",
)
LABEL_FORMS = {
    "binary": "integers",
    "multiclass": "integers",
    "multiclass_one_hot": "one-hot",
    "multilabel": "multi-hot",
}


def class_probabilities(rng, examples, classes):
    weights = rng.uniform(0.2, 3, size=(examples, classes))
    return weights / weights.sum(axis=1, keepdims=True)


def assert_finite_at_the_ends(learner, reference, labels, chances):
    try:
        assert_ends(learner, reference, labels, chances, np.asarray)
    except AssertionError as failure:
        # In float32, 1 - 1e-15 is exactly 1. Any small epsilon is right, so such an answer is tried in float64.
        try:
            assert_ends(learner, reference, labels, chances, as_float64)
        except (AssertionError, Raised):
            raise failure from None


def assert_ends(learner, reference, labels, chances, form):
    sure_and_right = np.append(labels, [0, 1]), np.append(chances, [0, 1])
    loss = learner.binary_cross_entropy(sure_and_right[0], form(sure_and_right[1]))
    assert_matches(loss, reference.binary_cross_entropy(*sure_and_right), **EPSILON_ROOM)
    for label in (0, 1):
        loss = as_array(learner.binary_cross_entropy(np.array([label, label]), form(np.full(2, 1.0 - label))))
        if not np.all((loss > 6) & (loss < 800)):
            raise Failure(
                "sure-and-wrong",
                "A probability of exactly 0 for the true class should cost a large but finite loss.",
                "Keep the probabilities a small epsilon, such as 1e-7, away from both 0 and 1.",
                seen=f"For the label {label} and the probability {1 - label}, your loss is {loss}.",
                near="clip|log",
            )


def assert_right_at_extremes(learner, reference, labels, logits):
    loss, expected = (each.binary_cross_entropy_from_logits(labels, logits) for each in (learner, reference))
    if np.all(as_array(loss) < expected / 4):
        raise Failure(
            "through-probabilities",
            "The logits go through a sigmoid. A huge one becomes exactly 0 or 1, and clipping then caps its loss.",
            "Compute the loss from the logit itself: log(1 + e^z) - y * z, with `np.logaddexp` or softplus.",
            seen=f"With logits near ±1000 your loss is {np.mean(loss):.4g}.",
            expected=f"It should be {expected:.4g}.",
            near="clip|exp|sigmoid",
        )
    assert_matches(loss, expected)


def assert_suits_task(learner, helpers, rng, task, classes):
    units, activation, loss = as_parts(learner.choose_output(task, classes), "units", "activation", "loss")
    wanted, inputs = 1 if task in ("regression", "binary") else classes, rng.normal(size=(16, 4))
    try:
        if not np.array_equal(as_array(units, "the number of units"), wanted):
            why = "The number of units does not fit the task."
            step = "Regression and binary have one unit. The other tasks have one for each class."
            raise Failure("wrong-output-size", why, step, seen=f"You chose {units} units, for {classes} classes.")
        model = helpers.model_with_output(units, activation, loss)
        if task == "regression":
            assert_regressor(model, inputs)
        else:
            assert_classifier(model, inputs, 2 if task == "binary" else classes, labels=LABEL_FORMS[task])
    except Failure as failure:
        failure.seen, failure.near = f'The task is "{task}". {failure.seen}'.strip(), f"""["']{task}["']"""
        raise


def test_leaky_relu_values(learner, reference):
    """Negative elements are scaled, and the others kept."""
    x = np.arange(-6, 7.6, 0.25)
    assert_matches(learner.leaky_relu(x, 0.3), reference.leaky_relu(x, 0.3), along=x)


@edge_case(
    "wrong-for-some-slopes",
    "Your function is right for one slope, but not for another, or not for an array with more axes.",
    "Use `slope` exactly as given. 0 is a real slope, though `slope or ...` treats it as missing.",
)
def test_leaky_relu_any_slope(learner, reference, rng):
    """It works for any shape and any slope, even 0."""
    for slope, shape, scale in ((0.05, (3, 4), 1), (0.0, (3, 4), 1), (0.8, (2, 1, 5), 20)):
        x = rng.normal(scale=scale, size=shape)
        assert_matches(learner.leaky_relu(x, slope), reference.leaky_relu(x, slope))


def test_softmax_batch(learner, reference, rng):
    """Each row of a batch sums to one."""
    for logits in (rng.normal(size=(5, 3)), rng.normal(size=(4, 4)), rng.normal(size=(1, 6))):
        assert_matches(learner.softmax(logits), reference.softmax(logits))


@edge_case(
    "only-for-batches",
    "Your function is right for a batch, but not for a single vector.",
    "Use `axis=-1`, and leave the shape as it is.",
)
def test_softmax_vector(learner, reference, rng):
    """It works for a single vector."""
    logits = rng.normal(size=4)
    assert_matches(learner.softmax(logits), reference.softmax(logits))


@edge_case(
    "wrong-at-extremes",
    "Your function is right for ordinary logits, but not for huge ones. Clipping loses their differences.",
    "Subtract each row's own maximum before `exp`, and do nothing else.",
)
def test_softmax_extremes(learner, reference):
    """It is right for very large and very small rows in one batch."""
    logits = np.array([[1000.0, 1001.0, 999.0], [-1000.0, -1002.0, -1001.0], [0.0, 1.0, 2.0], [1000.0, 0.0, -1000.0]])
    assert_matches(learner.softmax(logits), reference.softmax(logits), rtol=1e-3)


def test_binary_cross_entropy_values(learner, reference):
    """It gives the mean loss of a few examples."""
    labels, chances = np.array([1, 0, 1, 1, 0]), np.array([0.9, 0.2, 0.35, 0.6, 0.7])
    assert_matches(
        learner.binary_cross_entropy(labels, chances), reference.binary_cross_entropy(labels, chances), **EPSILON_ROOM
    )


@edge_case(
    "wrong-at-the-ends",
    "Your loss is right for ordinary probabilities, but not where one is exactly 0 or 1.",
    "Clip them by a tiny epsilon, such as 1e-7. A sure and right prediction should cost about 0.",
)
def test_binary_cross_entropy_ends(learner, reference):
    """It is finite for probabilities of exactly 0 and 1."""
    assert_finite_at_the_ends(learner, reference, np.array([1, 0]), np.array([0.8, 0.3]))


@edge_case(*ONE_EXAMPLE)
def test_binary_cross_entropy_one_example(learner, reference):
    """It works for a single example."""
    example = np.array([1]), np.array([0.07])
    assert_matches(learner.binary_cross_entropy(*example), reference.binary_cross_entropy(*example), **EPSILON_ROOM)


def test_binary_cross_entropy_from_logits_small(learner, reference):
    """It gives the mean loss for small positive logits."""
    examples = np.array([1, 0, 1, 1, 0]), np.array([0.9, 0.2, 0.35, 0.6, 0.7])
    expected = reference.binary_cross_entropy_from_logits(*examples)
    assert_matches(learner.binary_cross_entropy_from_logits(*examples), expected, **EPSILON_ROOM)


@edge_case(
    "wrong-for-negative-logits",
    "Your loss is right for small positive logits, but not once some are negative or larger.",
    "In the stable formula, check `max(z, 0)` and the `abs` in `exp(-abs(z))`.",
)
def test_binary_cross_entropy_from_logits_signs(learner, reference):
    """It gives the mean loss for logits of both signs."""
    examples = np.array([1, 0, 1, 0, 0, 1]), np.array([2.5, -1.0, -3.0, 1.5, -0.5, 0.3])
    expected = reference.binary_cross_entropy_from_logits(*examples)
    assert_matches(learner.binary_cross_entropy_from_logits(*examples), expected, **EPSILON_ROOM)


@edge_case(
    "wrong-at-extremes",
    "Your loss is right for ordinary logits, but not for huge ones.",
    "Do not clip the logits. Compute log(1 + e^z) with `np.logaddexp(0, z)`.",
)
def test_binary_cross_entropy_from_logits_extremes(learner, reference):
    """It is right for logits of 1000 and -1000."""
    assert_right_at_extremes(learner, reference, np.array([1, 0, 1, 0]), np.array([1000.0, 1000.0, -900.0, -1000.0]))


@edge_case(*ONE_EXAMPLE)
def test_binary_cross_entropy_from_logits_one_example(learner, reference):
    """It works for a single example."""
    example = np.array([1]), np.array([-1.7])
    expected = reference.binary_cross_entropy_from_logits(*example)
    assert_matches(learner.binary_cross_entropy_from_logits(*example), expected, **EPSILON_ROOM)


def test_sparse_categorical_cross_entropy_values(learner, reference, rng):
    """It gives the mean loss of a few examples."""
    examples = np.array([2, 0, 1, 2, 2]), class_probabilities(rng, 5, 3)
    expected = reference.sparse_categorical_cross_entropy(*examples)
    assert_matches(learner.sparse_categorical_cross_entropy(*examples), expected, **EPSILON_ROOM)


@edge_case(
    "depends-on-labels-present",
    "Your loss is right only when every class occurs among the labels.",
    "Take the number of classes from `y_prob`, not from the labels.",
)
def test_sparse_categorical_cross_entropy_absent_class(learner, reference, rng):
    """It works when some classes do not occur."""
    for labels, classes in (([1, 3, 1], 6), ([2, 0, 0, 1], 4), ([4], 7)):
        examples = np.array(labels), class_probabilities(rng, len(labels), classes)
        expected = reference.sparse_categorical_cross_entropy(*examples)
        assert_matches(learner.sparse_categorical_cross_entropy(*examples), expected, **EPSILON_ROOM)


def test_softmax_cross_entropy_values(learner, reference, rng):
    """It gives the mean loss of a few examples."""
    for labels, classes in (([2, 0, 1, 2, 2], 3), ([2, 0, 0, 1], 4), ([1], 5)):
        examples = np.eye(classes)[labels], rng.normal(scale=1.5, size=(len(labels), classes))
        expected = reference.softmax_cross_entropy(*examples)
        assert_matches(learner.softmax_cross_entropy(*examples), expected, **EPSILON_ROOM)


def test_choose_output_one_unit(learner, helpers, rng):
    """It suits regression and binary classification."""
    for task, classes in (("regression", 1), ("binary", 2), ("regression", 3), ("binary", 1)):
        assert_suits_task(learner, helpers, rng, task, classes)


def test_choose_output_several_units(learner, helpers, rng):
    """It suits several classes, and several labels."""
    for task, classes in (("multiclass", 3), ("multiclass_one_hot", 4), ("multilabel", 5), ("multilabel", 2)):
        assert_suits_task(learner, helpers, rng, task, classes)
