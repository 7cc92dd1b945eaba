import pytest

from assignments.fashion import test_fashion as public
from autograder_tests import hidden_data
from grader.vocabulary import once, points


def whole_pool(learner, rng):
    return hidden_data.fashion(rng, 6000)


@points(1)
@pytest.mark.parametrize("slack", [0.15, 0.09, 0.06, 0.04, 0.02])
def test_train_classifier(learner, reference, rng, slack):
    """The model is sound, and reaches this step of accuracy on new images."""
    # Every step measures the same thing, so each model is run on it once.
    images, labels = once(learner, whole_pool, rng)
    public.assert_classifies(learner, reference, images, labels, slack)


@points(2)
def test_first_layer_weights(learner, helpers, rng):
    """It finds the first dense layer, whatever stands before it."""
    designs = [([], True), (["Dropout"], False), (["Rescaling", "Conv2D", "Flatten"], False)]
    public.assert_first_weights(learner, helpers, rng, [*designs, (["BatchNormalization", "Flatten", "Dropout"], True)])


@points(2)
def test_most_confused_pair(learner, reference, rng):
    """It finds the commonest error."""
    for classes in (4, 7, 10, 13):
        public.assert_finds_pair(learner, reference, *public.confusions(rng, classes))


@points(1)
def test_save_and_reload(learner, helpers, rng):
    """The folder holds the file, and the result was loaded from it."""
    public.assert_saves_and_reloads(learner, helpers, rng)
