from grader.datasets import circles
from grader.vocabulary import assert_accurate, points


@points(3)
def test_model_accuracy(learner, reference, rng):
    """It is right for 90% of hidden points."""
    assert_accurate(learner, reference, learner.model, *circles(500, seed=rng.integers(2**31)), at_least=0.9)
