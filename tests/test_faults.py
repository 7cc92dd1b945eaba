"""Kills, full disks and crowded machines. Whatever happens, the next run ends where an undisturbed one does."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from tests.damage import answers_of, script
from tests.downloads import write_folder
from tests.support import (
    COURSE,
    METRICS,
    RIGHT,
    UNWRITTEN,
    exported,
    processes_with_home,
    replace_in,
    small_course,
    succeed,
)

GRADES = """
select s.student_id, s.timestamp, n.late_submission_penalty, c.name, g.auto_score, g.manual_score, g.needs_manual_grade,
    (select group_concat(manual_comment) from comment where notebook_id = n.id)
from submitted_assignment s left join submitted_notebook n on n.assignment_id = s.id
    left join grade g on g.notebook_id = n.id left join base_cell c on c.id = g.cell_id order by 1, 4
"""
# Scripts for a mount namespace of their own, in which $0 is the small disk and "$@" the run.
IN_A_NEARLY_FULL_FOLDER = """
mount -t tmpfs none "$0" && cp -a "$KEPT"/. "$0" && mount -o remount,size=$(($(du -sk "$0" | cut -f1) + 40))k "$0"
"$@"; status=$?
rm -r "$KEPT" && cp -a "$0" "$KEPT" && exit $status
"""
# s05's code does not fit. A second worker might find the disk full as it starts, and Python would give it another.
WITH_A_TINY_SCRATCH_DISK = 'mount -t tmpfs -o size=64k none "$0" && TMPDIR="$0" "$@" --jobs 1'


def state_of(out):
    with closing(sqlite3.connect(out / "gradebook.db")) as gradebook:
        grades = gradebook.execute(GRADES).fetchall()
    parts = ("reports", "class-reports", "results", "autograded", "submitted", "source")
    files = (path for part in parts for path in (out / part).rglob("*") if path.is_file())
    return {str(path.relative_to(out)): path.read_bytes() for path in files} | {"gradebook": grades}


class Class:
    """A class that hands in twice, with marks in between. `starts` are the folder when new, and when marked."""

    def __init__(self, folder):
        self.folder, self.course = folder, small_course(folder / "course")
        self.starts = [write_folder(folder / "new", {"private/secret": "fixed"}), folder / "marked"]
        for turn in (0, 1):
            files = {f"s{n:02}.py": script(answers_of(METRICS, n + 100 * turn * (n % 2))) for n in range(16)}
            files["s01.py"] = files["s01.py"].replace(b"Recall.", b"Recall!" * turn)
            files["s05.py"] += b"accuracy.__doc__ = '%s'\n" % (b"long " * 20_000)
            # A pause of its own makes each answer distinct, and gives a kill something to hit.
            files = {
                name: code
                + b"import time\naccuracy = (lambda f, _: f)(accuracy, time.sleep(0.0%d))\n" % (30 + n + turn)
                for n, (name, code) in enumerate(files.items())
            }
            write_folder(folder / f"turn{turn}", files)
        marked = shutil.copytree(*self.starts)
        succeed("grade", "metrics", folder / "turn0", "--course", self.course, "--out", marked)
        for student in ("s00", "s01", "s02"):
            succeed("mark", "metrics", student, "precision_or_recall", "1.5", "--comment", student, "--out", marked)
        self.expected, self.seconds = [], 0
        for start in self.starts:
            begun = time.monotonic()
            self.finish(out := self.copy(start, folder / "undisturbed"))
            self.expected.append(state_of(out))
            self.seconds = max(self.seconds, time.monotonic() - begun)

    def copy(self, start, out):
        shutil.rmtree(out, ignore_errors=True)
        return shutil.copytree(start, out)

    def command(self, out):
        return [
            sys.executable,
            "-m",
            "grader",
            "grade",
            "metrics",
            self.folder / "turn1",
            "--course",
            self.course,
            "--out",
            out,
        ]

    def start(self, out, prefix=(), **variables):
        environment = os.environ | {"HOME": str(self.folder), **variables}
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [*prefix, *self.command(out)], env=environment, start_new_session=True, preexec_fn=allow_interrupts, **pipes
        )

    def finish(self, out):
        run = self.start(out)
        assert (run.communicate(timeout=300)[1], run.returncode) == ("", 0)


def allow_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = Class(tmp_path_factory.mktemp("school"))
    assert [row[5:7] for row in school.expected[1]["gradebook"] if row[5]] == [(1.5, 0), (1.5, 1), (1.5, 0)]
    return school


def test_kills_at_random_moments_lose_nothing(school, tmp_path, full):
    rng, kills, rounds = random.Random(1), 0, 0
    stops = [
        (os.kill, signal.SIGKILL),
        (os.killpg, signal.SIGKILL),
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGTERM),
    ]
    while kills < (50 if full else 6):
        rounds += 1
        out = school.copy(school.starts[rounds % 2], tmp_path / "out")
        for _ in range(3):
            run = school.start(out)
            with suppress(subprocess.TimeoutExpired):
                run.wait(rng.uniform(0.05, 0.9) * school.seconds)
                run.communicate()
                break
            send, number = stops[kills % len(stops)]
            send(run.pid, number)
            kills += 1
            run.communicate(timeout=60)
            assert processes_with_home(school.folder) == []
        school.finish(out)
        assert state_of(out) == school.expected[rounds % 2]


def family_of(run):
    """The run's workers, its fork servers, and the children that run a submission."""
    family = {"worker": [], "server": [], "child": []}
    for each in psutil.Process(run.pid).children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(each.cmdline())
            if "spawn_main" in command:
                family["worker"].append(each)
            elif "running.server" in command:
                family["child" if "tensorgrade-" in each.cwd() else "server"].append(each)
    return family


@pytest.mark.parametrize("victim", ["worker", "server", "child"])
def test_the_run_goes_on_when_one_of_its_processes_is_killed(school, tmp_path, victim):
    run, killed = school.start(out := school.copy(school.starts[1], tmp_path / "out")), 0
    while not killed and run.poll() is None:
        if (family := family_of(run))["child"]:
            for process in family[victim]:
                with suppress(psutil.Error):
                    process.kill()
                    killed += 1
    assert (run.communicate(timeout=300)[1], run.returncode, killed > 0) == ("", 0, True)
    assert state_of(out) == school.expected[1]
    assert processes_with_home(school.folder) == []


def test_two_runs_in_one_folder_take_turns(school, tmp_path):
    runs = [school.start(school.copy(school.starts[0], tmp_path / "out"))]
    runs.append(school.start(tmp_path / "out"))
    assert sum("waiting for another run" in run.communicate(timeout=300)[1] for run in runs) == 1
    assert ([run.returncode for run in runs], state_of(tmp_path / "out")) == ([0, 0], school.expected[0])


def test_a_damaged_cache_or_result_is_made_again(school, tmp_path):
    out = school.copy(school.starts[1], tmp_path / "out")
    entries = sorted(path for path in (out / "private/cache").rglob("*") if path.is_file())
    contents = [path.read_bytes() for path in entries]
    for number, path in enumerate(entries):
        own = contents[number]
        path.write_bytes([b"", own[:-9], own.replace(b"passed", b"passes"), contents[number - 1]][number % 4])
    (out / "results/s04/metrics.json").write_text("{")
    replace_in(out / "results/s06/metrics.json", '"score": 1.0', '"score": 0.5')
    for path in sorted(out.glob("private/assignments/metrics/archive/*"))[::2]:
        path.write_bytes(path.read_bytes().replace(b"passed", b"passes"))
    assert exported(out) == exported(school.starts[1])
    school.finish(out)
    assert state_of(out) == school.expected[1]


@pytest.mark.parametrize("place", ["output folder", "scratch folder"])
def test_a_full_disk_stops_the_run_and_costs_nobody_a_point(school, tmp_path, place):
    (small := tmp_path / "small").mkdir()
    if subprocess.run(["unshare", "--mount", "mount", "-t", "tmpfs", "none", small], capture_output=True).returncode:
        pytest.skip("no small file system can be mounted here")
    out = school.copy(school.starts[1], tmp_path / "out")
    mounted = ["unshare", "--mount", "sh", "-c"]
    if place == "output folder":
        run = school.start(small, [*mounted, IN_A_NEARLY_FULL_FOLDER, small], KEPT=str(out))
    else:
        run = school.start(out, [*mounted, WITH_A_TINY_SCRATCH_DISK, small])
    errors = run.communicate(timeout=300)[1]
    assert (run.returncode, "Traceback" in errors) == (1, False), errors
    assert "No space left" in errors or "is full" in errors
    allowed = {
        (row[0], row[3], score)
        for state in (school.expected[1], state_of(school.starts[1]))
        for row in state["gradebook"]
        for score in (row[4], None)
    }
    assert {(row[0], row[3], row[4]) for row in state_of(out)["gradebook"]} <= allowed
    school.finish(out)
    assert state_of(out) == school.expected[1]


WORKS_IN_A_THREAD = """
import threading, time
def work():
    while time.thread_time() < 0.6:
        pass
def after_work(function):
    (thread := threading.Thread(target=work)).start()
    thread.join()
    return function
accuracy = after_work(accuracy)
"""


def test_grades_are_the_same_on_one_core_on_many_and_on_a_crowded_machine(tmp_path, full):
    """Two answers need most of the time limit, so that any time spent waiting would put them over it."""
    course, name = (COURSE.root, "essentials") if full else (small_course(tmp_path / "course"), "metrics")
    files = {f"s{n}.py": script(answers_of(COURSE.assignment(name), n)) for n in range(12 if full else 4)}
    if not full:
        replace_in(course / "course.toml", "seconds = 10", "seconds = 1")
        files |= {f"slow{n}.py": f"{UNWRITTEN}{WORKS_IN_A_THREAD}" for n in range(2)}
    write_folder(tmp_path / "class", files)
    states = []
    for jobs, hogs in ((1, 0), (8, 0), (2, 6)):
        out = write_folder(tmp_path / f"out{len(states)}", {"private/secret": "fixed"})
        with ExitStack() as stack:
            for _ in range(hogs):
                stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
            succeed("grade", name, tmp_path / "class", "--course", course, "--out", out, "--jobs", jobs, "--no-cache")
        states.append(state_of(out))
    assert states[0] == states[1] == states[2]
    assert full or exported(out)["slow0"]["score"] == "7"


def test_the_time_limit_grows_with_the_references_own_time(tmp_path):
    course = small_course(tmp_path / "course")
    replace_in(course / "course.toml", "seconds = 10", "seconds = 0.3")
    (course / "solutions/metrics.py").write_text(
        RIGHT.replace(
            "    return np.mean(",
            "    import time\n    while time.process_time() < 0.25:\n        pass\n    return np.mean(",
        )
    )
    write_folder(tmp_path / "class", {"slow.py": f"{UNWRITTEN}{WORKS_IN_A_THREAD}"})
    succeed("grade", "metrics", tmp_path / "class", "--course", course, "--out", tmp_path / "out")
    assert exported(tmp_path / "out")["slow"]["score"] == "7"
