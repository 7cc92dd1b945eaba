from grader.vocabulary import assert_matches, points


@points(2)
def test_Scale_weights(learner, rng):
    """It uses its weights."""
    x, w, layer = rng.normal(size=(6, 5)), rng.normal(size=5), learner.Scale(start=0.5)
    assert_matches(layer(x), x / 2)
    layer.set_weights([w.reshape(layer.get_weights()[0].shape)])
    assert_matches(layer(x), x * w)
