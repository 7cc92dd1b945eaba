from grader.vocabulary import assert_matches


def test_center_columns(learner, reference, rng):
    """Each column ends up with a mean of 0."""
    x = rng.normal(size=(4, 3))
    assert_matches(learner.center(x), reference.center(x))


def test_rescale_range(learner, reference, rng):
    """The values run from 0 to 1."""
    x = rng.normal(size=5)
    assert_matches(learner.rescale(x), reference.rescale(x))
