"""Step 3: check an answer. These names are the vocabulary that checks are written in; see docs/authoring.md."""

from grader.checking.arrays import as_array, as_parts, assert_matches
from grader.checking.classifiers import assert_classifier, model_facts
from grader.checking.failures import Failure, Raised
from grader.checking.figures import draw
from grader.checking.heatmaps import assert_heatmap
from grader.checking.session import once
from grader.checking.suite import points
from grader.checking.training import assert_accurate, assert_learns, fit, predict

__all__ = [
    "Failure",
    "Raised",
    "as_array",
    "as_parts",
    "assert_accurate",
    "assert_classifier",
    "assert_heatmap",
    "assert_learns",
    "assert_matches",
    "draw",
    "fit",
    "model_facts",
    "once",
    "points",
    "predict",
]
