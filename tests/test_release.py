import re
import shutil
import subprocess
import zipfile
from importlib.metadata import packages_distributions
from sys import stdlib_module_names

import pytest

from grader.reading.names import imported_packages
from grader.reading.statements import parse_quietly
from tests.support import ROOT, answer_sigmoid, copy_course, grader, new_environment, replace_in

STUB = "assignments/essentials/essentials.py"


def test_the_readme_gets_from_unzip_to_a_passing_sigmoid(handout, tmp_path):
    """In an environment that has the libraries, but neither tensorgrade nor nbgrader."""
    packages = new_environment(tmp_path / "environment")
    (packages / "nbgrader.py").write_text("raise ImportError")
    readme = (handout / "README.md").read_text()
    [edited], [command] = re.findall(r"open `(\S+\.py)`", readme), re.findall(r"```sh\n(pytest .*)\n```", readme)

    def run(command):
        arguments = [tmp_path / "environment/bin/python", "-m", *command.removeprefix("python -m ").split()]
        return subprocess.run(arguments, cwd=handout, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"})

    assert "This is still the stub" in run(command).stdout
    answer_sigmoid(handout / edited)
    assert "3 passed" in run(command).stdout
    assert "1 of 6 done" in run("python -m grader status").stdout
    assert "release" not in run("python -m grader --help").stdout


def test_the_requirements_cover_all_that_the_handout_imports(handout):
    required = {line.split(">")[0] for line in (handout / "requirements.txt").read_text().split()}
    imported = {name for path in handout.rglob("*.py") for name in imported_packages(parse_quietly(path.read_text()))}
    # Jinja2 brings markupsafe, a kernel brings IPython, and only confinement uses the other two.
    imported -= {*stdlib_module_names, "assignments", "grader", "markupsafe", "IPython", "py_landlock", "pyseccomp"}
    distributions = packages_distributions()
    assert [name for name in imported if required.isdisjoint(map(str.lower, distributions[name]))] == []
    assert required.isdisjoint({"nbgrader", "tensorgrade"})


def test_no_canary_from_a_private_file_reaches_the_handout(tmp_path):
    course, canary = copy_course(tmp_path / "course"), "canary_1729"
    replace_in(course / "solutions/tensors.py", "    return np.eye", f"    {canary} = 1\n    return np.eye")
    replace_in(
        course / "solutions/mistakes/tensors.py",
        "    return n_samples //",
        f"    {canary} = 1\n    return n_samples //",
    )
    assert grader("build", "tensors", cwd=course).returncode == 0
    # The instructor has tried the stub out, in place and in a checkpoint.
    answer_sigmoid(course / "assignments/tensors/tensors.py", canary)
    private = ["solutions/alternatives/tensors.py", "autograder_tests/test_tensors.py", "grades/private/secret"]
    private += ["autograder_tests/data/definitions.jsonl", "assignments/tensors/.ipynb_checkpoints/tensors.ipynb"]
    for path in (course / name for name in private):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {canary}")
    replace_in(course / "course.toml", "# fashion_mnist = ", f'{canary} = "x"\n# ')
    assert grader("release", "tensors", "--out", tmp_path / "out", cwd=course).returncode == 0
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        contents = {name.removeprefix("out/"): archive.read(name) for name in archive.namelist()}
    on_disk = {str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*") if path.is_file()}
    assert on_disk == contents.keys() > {"assignments/tensors/recorded.msgpack", "assignments/tensors/tensors.ipynb"}
    assert [name for name, content in contents.items() if canary.encode() in content] == []
    assert (ROOT / "grader/datasets/hidden/fashion_mnist.npz").read_bytes() not in contents.values()
    assert [name for name in contents if re.search("solutions|autograder|essentials|authoring|bundled", name)] == []


@pytest.mark.parametrize("name", ["essentials-Copy1.py", "essentials.py.bak"])
def test_a_stray_copy_of_the_answers_stops_the_release(tmp_path, name):
    course = copy_course(tmp_path / "course")
    shutil.copy(ROOT / "solutions/essentials.py", course / "assignments/essentials" / name)
    run = grader("release", "--out", tmp_path / "out", cwd=course)
    assert (run.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "would give it away" in run.stderr


def test_releasing_again_keeps_work_and_keeps_it_out_of_the_zip(handout):
    answer_sigmoid(handout / STUB)
    work = (handout / STUB).read_text()
    (handout / "pytest.ini").unlink()
    for _ in range(2):
        assert "which has been edited" in grader("release", "--out", handout).stdout
    assert (handout / STUB).read_text() == work
    assert (handout / "pytest.ini").exists()
    with zipfile.ZipFile(handout.with_suffix(".zip")) as archive:
        assert archive.read(f"course/{STUB}") == (ROOT / STUB).read_bytes()


@pytest.mark.parametrize("existing", ["out/notes.txt", "out.zip"])
def test_other_peoples_files_are_never_overwritten(tmp_path, existing):
    (tmp_path / existing).parent.mkdir(exist_ok=True)
    (tmp_path / existing).write_text("mine")
    run = grader("release", "--out", tmp_path / "out")
    assert (run.returncode, (tmp_path / existing).read_text()) == (2, "mine")
    assert "is not an earlier" in run.stderr
