import pandas as pd

from grader.vocabulary import assert_accurate


def test_pipeline_accuracy(learner, reference, data):
    """It is right for 85% of the plants."""
    X = pd.read_csv(data / "plants.csv")
    assert_accurate(learner, reference, learner.pipeline, X, X.pop("flowers"), at_least=0.85)
