from grader.datasets import circles
from grader.vocabulary import assert_accurate


def test_model_accuracy(learner, reference):
    """It is right for 90% of new points."""
    assert_accurate(learner, reference, learner.model, *circles(300, seed=1), at_least=0.9)
