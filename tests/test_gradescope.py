"""The autograder zip's own scripts, in a tree laid out as Gradescope lays it out."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import closing

import pytest

from grader.classroom.exports.gradescope.packing import portable_pins
from grader.classroom.exports.gradescope.resources import advice, quickest_first, recommended_timeout
from grader.classroom.exports.gradescope.turns import Examiner, take_turns
from grader.course import Course
from grader.reading.work import Work
from grader.running.confinement import plan_sandbox
from tests.damage import notebook
from tests.downloads import write_folder
from tests.support import (
    COURSE,
    MISTAKEN,
    RIGHT,
    SECRET,
    UNWRITTEN,
    grader_here,
    new_environment,
    processes_with_home,
    replace_in,
    results_of,
    small_course,
    source_of,
    succeed,
)

ENDLESS = RIGHT + "\n\ndef to_labels(y_prob):\n    while True:\n        pass\n"
CHECKED = ["to_labels", "accuracy", "majority_baseline", "precision_recall_f1"]


class Container:
    """The unpacked zip. It borrows this environment's libraries, so nothing is installed."""

    def __init__(self, archive, root, jail_home):
        self.root, self.source, self.results = root, root / "source", root / "results/results.json"
        shutil.unpack_archive(archive, self.source)
        shutil.copy(self.source / "run_autograder", root)
        new_environment(self.source / "venv")
        self.environment = os.environ | {
            "HOME": str(root / "home"),
            "XDG_CACHE_HOME": str(jail_home),
            "TENSORGRADE_LANDLOCK": "" if os.geteuid() else "0",
        }

    def build(self):
        return subprocess.run(["bash", self.source / "setup.sh"], env=self.environment, capture_output=True, text=True)

    def start(self, files):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        write_folder(self.root / "submission", files)
        self.results.unlink(missing_ok=True)
        return subprocess.Popen(["bash", self.root / "run_autograder"], cwd=self.root, env=self.environment)

    def grade(self, files):
        """None if the run fails, which must leave no result."""
        has_failed = bool(self.start(files).wait())
        assert has_failed != self.results.exists()
        return None if has_failed else self.read()

    def read(self):
        return json.loads(self.results.read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its course gives the first exercise a day, so that no limit ever ends `ENDLESS`."""
    folder = tmp_path_factory.mktemp("gradescope")
    settings = small_course(folder / "course") / "assignments/metrics/assignment.toml"
    replace_in(settings, 'name = "to_labels"', 'name = "to_labels"\nseconds = 86400')
    write_folder(folder / "out", {"private/secret": SECRET})
    succeed("gradescope", "metrics", "--course", folder / "course", "--out", folder / "out", "--to", folder / "a.zip")
    return folder


@pytest.fixture(scope="module")
def container(folder, jail_home):
    container = Container(folder / "a.zip", folder / "autograder", jail_home)
    build = container.build()
    assert build.returncode == 0, build.stderr
    return container


@pytest.fixture
def change(container):
    """Edits a file of the container for one test."""
    originals = {}

    def change(name, old, new):
        originals[container.source / name] = (container.source / name).read_bytes()
        replace_in(container.source / name, old, new)

    yield change
    for path, content in originals.items():
        path.write_bytes(content)


def unfinished(results):
    return [test["name"] for test in results["tests"] if test["output"].startswith("Not finished")]


def test_the_zips_scripts_give_the_same_scores_and_findings(folder, container):
    answers = str(container.source / "course/solutions/metrics.py")
    work = {
        "right": {"Copy of metrics.ipynb": notebook([RIGHT])},
        "mistaken": {"a/b.py": MISTAKEN},
        "prying": {"metrics.py": UNWRITTEN.replace("return np.mean(", f"open({answers!r})\n    return np.mean(")},
    }
    for student, files in work.items():
        write_folder(folder / "class" / student, files)
    options = ["--course", folder / "course", "--out", folder / "out", "--json"]
    expected = results_of(succeed("grade", "metrics", folder / "class", *options))
    for student, files in work.items():
        results, exercises = container.grade(files), expected[student]["exercises"]
        assert results["score"] == expected[student]["score"] == {"right": 7}.get(student, 6)
        assert [(test["name"], test["score"], test["max_score"]) for test in results["tests"]] == [
            (name, exercises[name]["score"], exercises[name]["max_score"]) for name in CHECKED
        ]
        assert "Not finished" not in json.dumps(results)
        if student == "mistaken":
            finding, shown = exercises["accuracy"]["findings"][0], " ".join(results["tests"][1]["output"].split())
            assert f"line {finding['line']}" in shown
            assert finding["why"] in shown


@pytest.mark.parametrize(
    ("files", "reason"),
    [({"essay.pdf": ""}, "holds no .py or .ipynb file"), ({"metrics.ipynb": "{"}, "metrics.ipynb")],
)
def test_an_upload_without_code_is_told_so_at_once(container, files, reason):
    results = container.grade(files)
    assert (results["score"], results["visibility"]) == (0, "visible")
    assert reason in results["output"]


def test_a_kill_costs_only_the_unfinished_exercise(container):
    run = container.start({"metrics.py": ENDLESS})
    try:
        while not container.results.exists() or len(unfinished(container.read())) > 1:
            assert run.poll() is None
            time.sleep(0.02)
    finally:
        run.kill()
    assert run.wait() == -9
    results = container.read()
    assert unfinished(results) == ["to_labels"]
    assert results["output"].startswith("Not finished, and counted as 0: to_labels.")
    assert results["score"] == 7 - results["tests"][0]["max_score"] < 7
    assert processes_with_home(container.environment["HOME"], seconds=60) == []


def test_it_stops_itself_with_a_result_when_time_is_up(container, change):
    change("settings.json", '"timeout_minutes":40', '"timeout_minutes":0.0001')
    results = container.grade({"metrics.py": ENDLESS})
    assert (results["score"], unfinished(results)) == (0, CHECKED)
    assert sum(test["max_score"] for test in results["tests"]) == 7


def test_a_hold_takes_back_the_results_written_before_it(container):
    looking = "\n\ndef precision_recall_f1(y_true, y_pred):\n    import tensorflow_probability\n"
    assert container.grade({"metrics.py": RIGHT + looking}) is None


def test_a_broken_solution_fails_the_build_and_leaves_no_score(container, change):
    change("course/solutions/metrics.py", "np.mean(y_true", "broken(y_true")
    assert container.grade({"metrics.py": RIGHT}) is None
    build = container.build()
    assert build.returncode == 1
    assert "The reference solution of accuracy fails" in build.stderr


def test_an_exercise_is_graded_after_another_was_cut_short(folder):
    assignment = Course(folder / "course").assignment("metrics")
    work = Work.of(source_of(ENDLESS), assignment)
    with closing(Examiner(assignment, work, SECRET, plan_sandbox([folder]))) as examiner:
        assert examiner.grade("accuracy", 600).outcome == "passed"
        assert examiner.grade("to_labels", 1) is None
        assert examiner.grade("majority_baseline", 600).outcome == "passed"


@pytest.mark.parametrize(
    ("needs", "finished"),
    [
        ({"a": 1, "b": 1, "c": 95}, "abc"),
        ({"a": math.inf, "b": 1, "c": 60}, "bc"),
        ({"a": math.inf, "b": math.inf, "c": 30}, "c"),
        ({"a": 40, "b": 1, "c": 1}, "bca"),
        ({"a": math.inf}, ""),
    ],
)
def test_turns_share_100_seconds(needs, finished):
    spent = []

    def grade(name, seconds):
        spent.append(min(needs[name], seconds))
        return name if needs[name] <= seconds else None

    assert "".join(take_turns(needs, grade, lambda: 100 - sum(spent))) == finished
    assert round(sum(spent), 6) <= 100


def test_quick_exercises_come_first():
    order = quickest_first(COURSE.assignment("essentials"))
    assert order[3:] == ["make_confusion_matrix", "build_circles_model", "train_fashion_model"]


@pytest.mark.parametrize(
    ("seconds", "memory_mb", "expected", "warnings"),
    [
        (10, 100, ["1.0 CPU, 1.5GB RAM", "10 minutes"], 0),
        (100, 2048, ["2.0 CPU, 3.0GB RAM", "20 minutes"], 0),
        (200, 4096, ["4.0 CPU, 6.0GB RAM", "40 minutes"], 0),
        (900, 8192, ["4.0 CPU, 6.0GB RAM", "40 minutes"], 2),
    ],
)
def test_the_advice_follows_the_limits(tmp_path, seconds, memory_mb, expected, warnings):
    replace_in(small_course(tmp_path) / "course.toml", "seconds = 10", f"seconds = {seconds}")
    replace_in(tmp_path / "course.toml", "memory_mb = 2048", f"memory_mb = {memory_mb}")
    assignment = Course(tmp_path).assignment("metrics")
    text = advice(assignment, recommended_timeout(assignment))
    assert [line.partition(": ")[2] for line in text.splitlines()[1:3]] == expected
    assert text.count("limits call for") == warnings


def test_the_zip_holds_the_advice_and_a_given_timeout(tmp_path):
    command = ["gradescope", "essentials", "--course", COURSE.root, "--out", tmp_path, "--to", tmp_path / "a.zip"]
    run = succeed(*command, "--timeout", "5")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        readme, settings = archive.read("README.txt").decode(), json.loads(archive.read("settings.json"))
        assert "py-landlock" in archive.read("libraries-supported.txt").decode()
    assert run.stdout.endswith(readme)
    assert all(each in readme for each in ("6.0GB RAM", "Timeout: 5 minutes", "may be left unfinished"))
    assert settings["timeout_minutes"] == 5
    assert "above 0" in grader_here(*command, "--timeout", "0").stderr


def test_pins_leave_out_what_only_the_instructors_machine_has():
    installed = [("tensorflow_cpu", "2.20.0"), ("NumPy", "2.1.3+mkl"), ("numpy", "1.26.4"), ("ml_dtypes", "0.6.0rc1")]
    installed += [("odd", "unknown"), (None, None)]
    assert portable_pins(installed) == ["ml-dtypes==0.6.0rc1", "numpy==2.1.3", "tensorflow==2.20.0"]


@pytest.mark.parametrize("source", ["conda-forge", "preferred", "supported", "none"])
def test_the_install_takes_the_nearest_python_there_is(folder, tmp_path, source):
    """With stand-ins for the installers, each of which succeeds only for one source."""
    shutil.unpack_archive(folder / "a.zip", tmp_path)
    requests = {name: (tmp_path / f"python-{name}.txt").read_text().strip() for name in ("preferred", "supported")}
    requests |= {"conda-forge": f"{tmp_path}/python/bin/python", "none": "nothing"}
    make_venv = f"mkdir -p venv/bin && ln -s '{sys.executable}' venv/bin/python"
    stand_ins = {
        "python3": f'[ "$1" != fetch_python.py ] || [ {source} = conda-forge ]',
        "uv": f"""[ "$1" != venv ] || {{ [ "${{@: -2:1}}" = '{requests[source]}' ] && {make_venv}; }}""",
    }
    for program in write_folder(tmp_path / "bin", {k: f"#!/bin/bash\n{v}\n" for k, v in stand_ins.items()}).iterdir():
        program.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    run = subprocess.run(["bash", tmp_path / "install.sh"], env=environment, capture_output=True, text=True)
    assert (run.returncode, "choose a base image" in run.stderr) == ((1, True) if source == "none" else (0, False))
    assert ("could not be installed" in run.stdout) == (source == "supported")
