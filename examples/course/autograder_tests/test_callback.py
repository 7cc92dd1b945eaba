from grader.vocabulary import assert_matches, points, run_callback


@points(1)
def test_StopBelow_any_target(learner, rng):
    """It works for any target."""
    target = int(rng.integers(2, 5)) + 0.5
    run = run_callback(learner.StopBelow(target), [{"loss": float(loss)} for loss in range(9, 0, -1)])
    assert_matches(run.epochs, 10 - int(target))
