from assignments.training import test_training as public
from grader.vocabulary import assert_matches, points


@points(1)
def test_lr_schedule(learner, reference, helpers):
    """It gives the right rates, also when Keras' scheduler calls it."""
    assert_matches(public.rates_until(learner, 100), [reference.lr_schedule(epoch) for epoch in range(101)], atol=0)
    public.assert_schedules_in_keras(learner, reference, helpers)


@points(0.5)
def test_pick_learning_rate_lowest(learner, reference, rng):
    """It gives a tenth of the best rate, wherever that lies."""
    for best in (rng.integers(3, 17), 0, 19):
        sweep = public.sweep(rng, best, nans=0)
        assert_matches(learner.pick_learning_rate(*sweep), reference.pick_learning_rate(*sweep), atol=0)


@points(0.5)
def test_pick_learning_rate_nan(learner, reference, rng):
    """It copes with a sweep that ends in NaN."""
    for best, nans in ((rng.integers(3, 12), rng.integers(2, 6)), (18, 1)):
        sweep = public.sweep(rng, best, nans)
        assert_matches(learner.pick_learning_rate(*sweep), reference.pick_learning_rate(*sweep), atol=0)


@points(3)
def test_train_step(learner, reference, helpers, rng):
    """Each step gives the right loss, and moves the weights as it should."""
    public.assert_steps(learner, reference, helpers, rng, examples=rng.integers(9, 16), classes=5)


@points(2)
def test_build_regression_model(learner, reference, rng):
    """The model is sound, and once trained it follows the line."""
    public.assert_fits_line(learner, reference, rng.uniform(-1, 1, 200))


@points(3)
def test_train_with_early_stopping(learner, helpers, rng):
    """It stops 5 epochs after the best one or at epoch 200, and keeps the best weights."""
    public.assert_stops_early(learner, helpers, first_best=int(rng.integers(8, 20)))
    public.assert_stops_at_limit(learner, helpers)
