import pytest
from hypothesis import HealthCheck, settings

from grader.batch.pool import Pool
from grader.running.confinement import plan_sandbox
from tests.support import COURSE, Grading

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pool():
    with Pool(COURSE.assignments([]), 2, plan_sandbox([COURSE.root])) as pool:
        yield pool


@pytest.fixture(scope="session")
def judge(pool):
    """Grades one exercise of some code, confined, as `grader grade` does."""
    return Grading(pool).judge
