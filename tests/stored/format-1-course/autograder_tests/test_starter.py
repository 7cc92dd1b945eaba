from grader.vocabulary import assert_matches, points


@points(1)
def test_center_any_size(learner, reference, rng):
    """It works for a table of any size."""
    x = rng.normal(size=(rng.integers(6, 10), 5))
    assert_matches(learner.center(x), reference.center(x))


@points(2)
def test_rescale_any(learner, reference, rng):
    """It works for any values."""
    x = rng.normal(size=9)
    assert_matches(learner.rescale(x), reference.rescale(x))
