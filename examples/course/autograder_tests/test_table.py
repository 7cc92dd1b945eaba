from grader.vocabulary import assert_matches, points


@points(1)
def test_mean_height_value(learner, reference):
    """It is the mean height of the plants that flower."""
    assert_matches(learner.mean_height, reference.mean_height)
