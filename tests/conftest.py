import shutil

import pytest
from hypothesis import HealthCheck, settings

from grader.batch.pool import Pool
from grader.course import Course
from grader.running.confinement import plan_sandbox
from tests.classroom import Classroom, prepare
from tests.support import COURSE, Grading, data_course, grader
from tests.worksheets import Week

# These are courses, whose checks are no tests of ours.
collect_ignore = ["stored", "week"]
settings.register_profile(
    "seeded",
    derandomize=True,
    report_multiple_bugs=False,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pool():
    with Pool(COURSE.assignments([]), 2, plan_sandbox([COURSE.root])) as pool:
        yield pool


@pytest.fixture(scope="session")
def grading(pool):
    return Grading(pool)


@pytest.fixture(scope="session")
def judge(grading):
    """Grades one exercise of some code, confined, as `grader grade` does."""
    return grading.judge


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released") / "course"
    run = grader("release", "--out", folder)
    assert run.returncode == 0, run.stderr
    return folder


@pytest.fixture
def handout(released, tmp_path):
    """A learner's own copy, unpacked from the zip."""
    shutil.unpack_archive(released.with_suffix(".zip"), tmp_path)
    return tmp_path / "course"


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the sweeps among the tests at their full size")


@pytest.fixture(scope="session")
def full(request):
    return request.config.getoption("full")


@pytest.fixture(scope="session")
def jail_home(tmp_path_factory):
    """One for all tests, since a jail may have to copy the libraries."""
    yield (folder := tmp_path_factory.mktemp("jail"))
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("prepared"))


@pytest.fixture
def room(prepared, tmp_path):
    return Classroom(tmp_path, prepared)


@pytest.fixture(scope="session")
def built_data_course(tmp_path_factory):
    return data_course(tmp_path_factory.mktemp("data") / "course")


@pytest.fixture
def sums(built_data_course, tmp_path):
    """The assignment of a course with a data/ folder, in a copy that the test may change."""
    return Course(shutil.copytree(built_data_course, tmp_path / "course")).assignment("sums")


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    return Week.built(tmp_path_factory.mktemp("week"))
