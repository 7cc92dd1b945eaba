from grader.vocabulary import assert_matches


def test_Scale_start(learner, reference, rng):
    """It starts by multiplying by `start`, with one weight for each feature."""
    x, layer = rng.normal(size=(4, 3)), learner.Scale(start=2.0)
    assert_matches(layer(x), reference.Scale(start=2.0)(x))
    assert_matches(layer.count_params(), 3, what="the number of weights")
