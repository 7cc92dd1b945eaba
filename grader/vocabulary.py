"""The names that checks are written in. See docs/vocabulary.md."""

from grader.checking.assertions.architecture import assert_layers, assert_parameters
from grader.checking.assertions.arrays import as_array, as_parts
from grader.checking.assertions.callbacks import run_callback
from grader.checking.assertions.choices import assert_choice
from grader.checking.assertions.figures import colour_name, draw, find_curve
from grader.checking.assertions.gradients import assert_gradient
from grader.checking.assertions.heads import assert_classifier, assert_regressor
from grader.checking.assertions.heatmaps import AxisMeaning, assert_heatmap
from grader.checking.assertions.matching import assert_matches
from grader.checking.assertions.models import dropout_facts, layers_in_training, model_facts
from grader.checking.assertions.numbers import numbers_in
from grader.checking.assertions.regions import assert_regions
from grader.checking.assertions.running import fit, predict, probabilities
from grader.checking.assertions.shuffling import secret_order
from grader.checking.assertions.tables import assert_same_columns
from grader.checking.assertions.training import assert_accurate, assert_learns
from grader.checking.failures import Failure, Raised, edge_case
from grader.checking.fixtures import once
from grader.checking.reference import measure
from grader.checking.session import as_float64
from grader.checking.suite import points

__all__ = [
    "AxisMeaning",
    "Failure",
    "Raised",
    "as_array",
    "as_float64",
    "as_parts",
    "assert_accurate",
    "assert_choice",
    "assert_classifier",
    "assert_gradient",
    "assert_heatmap",
    "assert_layers",
    "assert_learns",
    "assert_matches",
    "assert_parameters",
    "assert_regions",
    "assert_regressor",
    "assert_same_columns",
    "colour_name",
    "draw",
    "dropout_facts",
    "edge_case",
    "find_curve",
    "fit",
    "layers_in_training",
    "measure",
    "model_facts",
    "numbers_in",
    "once",
    "points",
    "predict",
    "probabilities",
    "run_callback",
    "secret_order",
]
