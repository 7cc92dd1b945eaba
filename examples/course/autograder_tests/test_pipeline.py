from pathlib import Path

import pandas as pd

from grader.vocabulary import assert_accurate, points


@points(2)
def test_pipeline_accuracy(learner, reference):
    """It is right for 85% of other plants."""
    X = pd.read_csv(Path(__file__).with_name("other_plants.csv"))
    assert_accurate(learner, reference, learner.pipeline, X, X.pop("flowers"), at_least=0.85)
