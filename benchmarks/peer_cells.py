"""The cells that nbgrader and otter run, from peer_checks/NAME.toml: one test cell for each exercise.

They are plain assertions on the data of our hidden checks, with the same training but a single run for each model and
no probes: the least that such a check can cost.
"""

import ast
import tomllib
from pathlib import Path

from grader.course import Assignment

_CHECKS = Path(__file__).with_name("peer_checks")


def setup_cell(assignment: Assignment) -> str:
    """It loads only the libraries that the assignment's stub does."""
    stub = ast.parse(assignment.stubs[0].read_text(encoding="utf-8"))
    imports = [ast.unparse(node) for node in stub.body if isinstance(node, ast.Import | ast.ImportFrom)]
    common = _read("common")
    return "\n".join([common["quiet"], *imports, common["setup"]])


def test_cells(assignment: Assignment) -> dict[str, str]:
    return _read(assignment.name)


def _read(name: str) -> dict[str, str]:
    return tomllib.loads((_CHECKS / f"{name}.toml").read_text(encoding="utf-8"))
