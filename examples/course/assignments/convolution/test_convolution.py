from grader.vocabulary import assert_layers, assert_parameters


def test_build_cnn_layers(learner, rng):
    """It convolves, then pools, within the budget."""
    model, images = learner.build_cnn(), rng.random((2, 28, 28, 1))
    assert_layers(model, images, "Conv2D", ("MaxPooling2D", "AveragePooling2D"), "Dense")
    assert_parameters(model, images, at_most=20_000)
