"""The pytest plugin: the fixtures that checks use, self-check, and `pytest autograder_tests --submission FILE`."""

from pathlib import Path

import numpy as np
import pytest

from grader.checking.fixtures import Helpers, Learner
from grader.checking.reference import Reference
from grader.checking.suite import BENCH
from grader.selfcheck import SelfCheck, assignment_of


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tensorgrade")
    group.addoption("--submission", type=Path, metavar="FILE", help="the .py or .ipynb file to check")
    group.addoption("--no-sandbox", action="store_true", help="run the submission unconfined")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(amount): what a hidden check is worth")
    config.pluginmanager.register(SelfCheck(config), "selfcheck")


@pytest.fixture
def learner(request: pytest.FixtureRequest) -> Learner:
    """The learner's answer, which runs in another process."""
    return Learner(request.node.stash[BENCH].session)


@pytest.fixture
def helpers(request: pytest.FixtureRequest) -> Helpers:
    """The assignment's helpers.py, which runs beside the learner's function."""
    return Helpers(request.node.stash[BENCH].session)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Reference:
    """The reference solution's answer."""
    reference: Reference = request.node.stash[BENCH].reference
    return reference


@pytest.fixture
def data(request: pytest.FixtureRequest) -> Path:
    """The assignment's data/ folder."""
    assignment = assignment_of(request.path)
    assert assignment, "Only an assignment's checks have the `data` fixture."
    return assignment.data


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Fixed for a public check, and drawn from the secret for a hidden one."""
    rng: np.random.Generator = request.node.stash[BENCH].rng
    return rng
