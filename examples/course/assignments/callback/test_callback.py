from grader.vocabulary import assert_matches, run_callback


def test_StopBelow_stops(learner):
    """It stops once the loss is below the target."""
    run = run_callback(learner.StopBelow(0.3), [{"loss": loss} for loss in (0.9, 0.5, 0.2, 0.1)])
    assert_matches(run.epochs, 3, what="the number of epochs")
