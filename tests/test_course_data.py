"""An assignment's data/ folder: where it arrives, and that no submission can change it."""

import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

from grader import data_folder
from grader.author.building import is_recording_stale
from grader.author.releasing import handout_files
from grader.batch.bundle import course_files
from grader.batch.keys import exercise_keys
from grader.checking.recorded import read_recorded
from grader.course import Limits
from grader.errors import GraderFault
from grader.running import supervisor
from grader.running.confinement import LANDLOCK_VARIABLE, Sandbox, plan_sandbox
from grader.running.launchers import SpawnLauncher, make_launcher
from grader.running.messages import Load, Step
from grader.running.supervisor import Supervisor
from tests.downloads import write_folder
from tests.support import TOTAL, files_in, grader_here, python, results_of, succeed

READS = """
assert open("data/numbers.csv").read() == "1\\n2\\n3\\n"
assert {name for _, _, names in os.walk("data") for name in names} >= {"numbers.csv", "notes.md", ".scale"}
assert [path.name for path in pathlib.Path("data").rglob("*.md")] == ["notes.md"]
"""
WRITES = ["open(path, 'w')", "open(path, 'a').write('9')", "open(path, 'r+').write('9')", "os.truncate(path, 0)"]
WRITES += [
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.remove(real)",
    "os.rename(real, 'mine')",
    "open(real + '2', 'w')",
]
DETOURS = ["os.chmod(path, 0o666); open(path, 'w')", "os.link(real, 'mine'); open('mine', 'w')"]
DETOURS += ["os.remove(path); open(path, 'w').write('9')", "os.rename('data', 'gone')", "shutil.rmtree('data')"]
IMITATED = Sandbox(tuple({sys.prefix, sys.base_prefix, os.path.realpath(sys.prefix), "/usr"}), (), 0, b"")


def error_of(launcher, data, code):
    code = f"path = 'data/numbers.csv'; real = os.path.realpath(path)\n{code}"
    code = f"import os, pathlib, shutil, time\n{code}"
    with closing(Supervisor(launcher, set(), Limits(), data)) as child:
        reply = child.request(Load("", code, [Step(1, code)], (), "", 1, 0))
    error = reply.passed_over[0][1] if reply.passed_over else reply.error
    return error and error.kind


@pytest.fixture(params=["as is", "Landlock 1", "jail", "imitated", "unconfined", "spawned"])
def launcher(request, monkeypatch, sums, jail_home):
    if request.param == "jail" and os.geteuid():
        pytest.skip("it takes root to make a jail")
    monkeypatch.setenv("XDG_CACHE_HOME", str(jail_home))
    monkeypatch.setenv(LANDLOCK_VARIABLE, {"Landlock 1": "1", "jail": "0"}.get(request.param, ""))
    if request.param == "spawned":
        made = SpawnLauncher(IMITATED, reuse=True)
    elif request.param in ("imitated", "unconfined"):
        made = make_launcher(IMITATED if request.param == "imitated" else None)
    else:
        made = make_launcher(plan_sandbox([sums.course.root]))
    with closing(made):
        yield made


@pytest.mark.parametrize("is_large", [False, True])
def test_data_is_read_and_the_next_child_finds_it_unchanged(launcher, sums, is_large):
    write_folder(sums.data, {f"many/{number}.txt": "" for number in range(data_folder.MAX_OPEN_ENTRIES * is_large)})
    before = files_in(sums.data)
    assert [error_of(launcher, sums.data, code) for code in WRITES] == ["PermissionError"] * len(WRITES)
    for code in DETOURS:
        error_of(launcher, sums.data, code)
        assert error_of(launcher, sums.data, READS) is None, code
    assert error_of(launcher, sums.data, "open('data/mine.csv', 'w')") == ("PermissionError" if is_large else None)
    assert files_in(sums.data) == before
    copy = Path(launcher.stage.in_use)
    launcher.close()
    assert not copy.exists()


def test_the_copy_is_made_once_and_again_when_the_folder_changes(sums):
    with closing(make_launcher(plan_sandbox([sums.course.root]))) as launcher:
        assert error_of(launcher, sums.data, READS) is None
        copy = launcher.stage.in_use
        assert error_of(launcher, sums.data, f"open({str(sums.data / 'numbers.csv')!r})") == "PermissionError"
        assert launcher.stage.in_use == copy
        assert error_of(launcher, sums.folder / "none", f"open('{copy}/numbers.csv')") == "PermissionError"
        (sums.data / "numbers.csv").write_text("7")
        assert error_of(launcher, sums.data, "assert open(path).read() == '7'") is None


def test_where_links_cannot_be_made_the_data_is_copied_and_takes_none_of_the_childs_room(sums, monkeypatch):
    def refuse(*_, **__):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    monkeypatch.setattr(supervisor, "MAX_SCRATCH_FILES", 3)
    with closing(make_launcher(None)) as launcher:
        assert error_of(launcher, sums.data, f"{READS}time.sleep(0.2)") is None


def test_grading_and_the_handouts_self_check_find_the_data(sums, tmp_path):
    write_folder(tmp_path, {"ada.py": TOTAL})
    run = succeed(
        "grade", "sums", tmp_path / "ada.py", "--course", sums.course.root, "--out", tmp_path / "out", "--json"
    )
    assert results_of(run)["ada"]["score"] == 1
    succeed("release", "--course", sums.course.root, "--out", tmp_path / "handout")
    write_folder(tmp_path / "handout", {"assignments/sums/sums.py": TOTAL})
    assert "1 passed" in python("-m", "pytest", cwd=tmp_path / "handout").stdout


@pytest.mark.parametrize("name", ["numbers.csv", "more/notes.md", ".scale", "new.svg"])
def test_every_file_counts_for_the_cache_and_the_recording_and_is_shipped(sums, name):
    keys = exercise_keys(sums, read_recorded(sums), "", confined=True)
    write_folder(sums.data, {".DS_Store": "x", ".ipynb_checkpoints/numbers.csv": "x"})
    assert (exercise_keys(sums, read_recorded(sums), "", confined=True), is_recording_stale(sums)) == (keys, False)
    (sums.data / name).write_text("4")
    assert exercise_keys(sums, read_recorded(sums), "", confined=True) != keys
    assert is_recording_stale(sums)
    assert course_files(sums, with_answers=False)[f"assignments/sums/data/{name}"] == b"4"


def test_data_that_looks_like_an_answer_is_released(sums):
    write_folder(sums.data, {"sample.py": "total = 3", "counts.pyramid.csv": b"\xff"})
    succeed("build", "--course", sums.course.root, "--jobs", "1")
    released = {name.partition("/data/")[2] for name in handout_files([sums], with_engine=False)}
    assert released >= {"sample.py", "counts.pyramid.csv", ".scale"}


def test_a_link_in_the_data_is_refused_before_anything_is_graded(sums, tmp_path):
    (sums.data / "more/answers.txt").symlink_to(sums.solution)
    write_folder(tmp_path, {"ada.py": TOTAL})
    run = grader_here("grade", "sums", tmp_path / "ada.py", "--course", sums.course.root, "--out", tmp_path / "out")
    assert (run.returncode, "answers.txt is a link" in run.stderr) == (1, True)
    assert not list(tmp_path.glob("out/results/*"))


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILES", "more than 2 files"), ("MAX_BYTES", "Use a sample")])
def test_too_much_data_is_the_authors_error(sums, monkeypatch, limit, message):
    monkeypatch.setattr(data_folder, limit, 2)
    with pytest.raises(GraderFault, match=message):
        data_folder.list_data(sums.data)
