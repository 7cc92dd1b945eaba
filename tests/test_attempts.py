"""Which attempt counts, and that a slip with a download can neither cost a grade nor be beyond repair."""

import json
import shutil
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from grader.results.folder import OutputFolder
from tests.classroom import GOOD, NEXT_WEEK, REWRITTEN, WEAK, WRITTEN, blackboard, moodle, worksheet
from tests.damage import notebook
from tests.downloads import write_folder
from tests.support import MISTAKEN, RIGHT, ROOT, copy_course, files_in, grader_here, replace_in, report_text, succeed

CLASS = {"ana_7001_900_metrics.py": GOOD, "bo_7002_901_metrics.py": WEAK}


@pytest.mark.parametrize("is_in_the_course", [True, False])
def test_next_weeks_download_is_refused_and_changes_nothing(room, is_in_the_course):
    if is_in_the_course:
        copy_course(room.course, "assignments/tensors/assignment.toml")
    room.grade(CLASS)
    kept = files_in(room.out / "submitted")
    run = room.grade(
        {f"{name}_{7001 + n}_{950 + n}_a.py": NEXT_WEEK for n, name in enumerate(["ana", "bo", "cy"])}, status=2
    )
    assert ("It looks like work for tensors" in run.stderr, "not work for metrics" in run.stderr) == (
        is_in_the_course,
        True,
    )
    assert (room.scores(), files_in(room.out / "submitted")) == ({"7001": "7", "7002": "6"}, kept)
    assert room.grade(CLASS).stderr == ""


def test_one_students_file_for_another_assignment_displaces_nothing_and_earns_no_zero(room):
    copy_course(room.course, "assignments/tensors/assignment.toml")
    room.grade(CLASS)
    with_helper = f"{NEXT_WEEK}\ndef accuracy(a, b):\n    return np.mean(a == b)\n"
    room.grade({"ana_7001_950_a.py": with_helper, "bo_7002_951_a.py": GOOD, "cy_7003_952_a.py": with_helper})
    assert room.scores() == {"7001": "7", "7002": "7", "7003": ""}
    assert "looks like work for tensors" in room.rows()["7003"]["status"]
    room.run("attempts", "7003", "--choose", "1")
    assert room.scores()["7003"] == "1"


@pytest.mark.parametrize("later", [{"a.py": "pass"}, {"a.ipynb": "{"}, {"a.pdf": "%PDF"}])
def test_work_with_no_answers_never_displaces_work_with_answers(room, later):
    room.grade(CLASS)
    room.grade({f"ana_7001_950_{name}": content for name, content in later.items()})
    assert room.scores()["7001"] == "7"
    assert "7001: the last attempt has no answers" in room.run("export csv").stderr


def test_moodle_work_that_cannot_be_shown_to_be_newer_replaces_nothing(room):
    name, student = moodle("Ana Ek", 11), "p11@example.org"
    room.grade({name: RIGHT}, worksheet((11, "Ana Ek", "Submitted", 2)))
    room.run("mark", student, WRITTEN, "2")
    assert "grade it again with a fresh worksheet" in room.grade({name: WEAK}, status=2).stderr
    assert room.scores() == {student: "9"}
    room.grade({name: GOOD}, worksheet((11, "Ana Ek", "Submitted", 1)))
    assert room.scores() == {student: "9"}
    room.grade({name: MISTAKEN}, worksheet((11, "Ana Ek", "Submitted", 3)))
    assert room.scores() == {student: "8"}
    room.grade({name: RIGHT})
    assert room.scores() == {student: "8"}


def test_a_worksheet_that_comes_later_gives_the_time(room):
    room.set_due()
    room.grade({moodle("Ana Ek", 11): GOOD})
    assert room.upload("moodle", *room.roster(worksheet((11, "Ana Ek", "Submitted", 3)))) == {"Participant 11": "52"}


def test_plain_files_count_as_they_come_but_an_old_one_does_not_come_back(room):
    old, new = room.zip({"ana.py": WEAK, "bo.py": WEAK}), room.zip({"ana.py": GOOD, "bo.py": WEAK})
    for path in (old, new, old):
        run = room.run("grade", path)
    assert (room.scores()["ana"], "a later attempt is graded already" in run.stderr) == ("7", True)
    for code, score in ((GOOD, "7"), (WEAK, "6"), (GOOD, "7")):
        room.run("grade", write_folder(room.folder / "mail", {"cy.py": code}))
        assert room.scores()["cy"] == score


def test_the_same_answers_keep_their_first_time_and_either_attempt_can_count(room):
    room.set_due()
    saved_again = {blackboard("cy", 3).replace(".py", " (1).ipynb"): notebook([f"# once more\n{GOOD}"])}
    files = {blackboard(student, 1): GOOD for student in ("ana", "bo", "cy")} | saved_again
    run = room.grade(files | {blackboard("ana", 3): GOOD, blackboard("bo", 3): WEAK})
    assert room.scores() == {"ana": "7", "bo": "4.2", "cy": "7"}
    assert "\nbo: another attempt would give a higher grade" in run.stdout
    listed = room.run("attempts", "bo").stdout
    assert "attempt 1 (kept): 7/9\n    handed in at 2027-03-01 10:00 UTC, from " in listed
    assert "attempt 2 (counts): 4.2/9, after a late penalty of 1.8" in listed
    for options, score in (
        (["--choose", "1"], "7"),
        (["--choose", "2"], "4.2"),
        (["--choose", "1"], "7"),
        (["--clear"], "4.2"),
    ):
        room.run("attempts", "bo", *options)
        assert (room.scores()["bo"], f"{score} of 9 points" in report_text(room.out, "bo")) == (score, True)


def test_an_unmarked_essay_that_the_latest_attempt_lacks_is_listed(room):
    assert "ana: another attempt" in room.grade({blackboard("ana", 1): RIGHT, blackboard("ana", 2): GOOD}).stdout


def test_the_same_file_is_not_late_on_canvas_for_being_handed_in_again(room):
    room.set_due()
    room.grade(CLASS)
    room.grade({"ana_LATE_7001_950_metrics-1.py": GOOD, "bo_LATE_7002_951_metrics-1.py": GOOD})
    assert room.scores() == {"7001": "7", "7002": "6.1"}


def test_under_best_counts_whatever_could_be_best_is_marked(room):
    room.run("attempts", "--counts", "best")
    room.grade({blackboard("ana", 1): RIGHT, blackboard("ana", 2): REWRITTEN, blackboard("ana", 3): WEAK})
    room.run("mark", "ana", WRITTEN, "1")
    assert room.scores() == {"ana": ""}
    room.run("mark", "ana", WRITTEN, "0.5")
    assert room.scores() == {"ana": "8"}
    assert "attempt 2 (counts): 8/9" in room.run("attempts", "ana").stdout


def test_a_flood_of_attempts_is_cut_to_the_latest(room):
    start = datetime(2027, 3, 1)
    files = {
        f"m_ana_attempt_{start + timedelta(minutes=n):%Y-%m-%d-%H-%M-%S}_a.py": WEAK if n else GOOD for n in range(2000)
    }
    assert "last 50 attempts" in room.grade(files).stderr
    assert (room.scores(), room.run("attempts", "ana").stdout.count("  attempt ")) == ({"ana": "6"}, 50)


def test_undo_takes_a_run_back_and_leaves_what_a_later_one_brought_too(room):
    room.grade(CLASS)
    room.grade({"ana_7001_950_a.py": WEAK, "cy_7003_952_a.py": GOOD})
    assert "7001: 6 -> 7" in room.run("undo").stdout
    assert room.scores() == {"7001": "7", "7002": "6"}
    assert not list(room.out.glob("*/7003"))
    room.run("undo", "3")
    room.grade({"cy_7003_952_a.py": GOOD, "di_7004_953_a.py": GOOD})
    room.run("undo", "2")
    room.run("regrade")
    assert room.scores() == {"7001": "7", "7002": "6", "7003": "7", "7004": "7"}
    assert [line.endswith("(undone)") for line in room.run("history").stdout.splitlines() if line[0] != " "] == [
        *[False, True, True, False, False, False]
    ]


def test_work_that_is_undone_and_graded_again_is_one_attempt_even_if_the_undo_is_taken_back(room):
    room.grade(CLASS)
    room.run("undo")
    room.grade(CLASS)
    assert room.scores() == {"7001": "7", "7002": "6"}
    room.run("undo", "2")
    assert room.run("attempts", "7001").stdout.count("  attempt ") == 1


def test_a_removed_student_stays_out_until_that_is_undone(room):
    room.grade(CLASS)
    room.run("mark", "7002", "accuracy", "0.5")
    assert "grader undo metrics 3" in room.run("remove", "7002").stdout
    room.run("regrade")
    assert "7002 has been removed" in room.grade(CLASS).stderr
    assert (room.scores(), list(room.out.glob("*/7002"))) == ({"7001": "7"}, [])
    room.run("undo", "3")
    assert (room.scores()["7002"], "6.5 of 9" in report_text(room.out, "7002")) == ("6.5", True)


@pytest.mark.parametrize("change", ["title", "points"])
def test_another_courses_assignment_of_the_same_name_is_refused(room, change):
    room.grade(CLASS)
    other = shutil.copytree(room.course, room.folder / "other")
    if change == "title":
        replace_in(other / "course.toml", 'title = "', 'title = "Advanced ')
    else:
        replace_in(other / "assignments/metrics/assignment.toml", "written_points = 2", "written_points = 5")
    run = grader_here("grade", "metrics", room.zip({"x_8001_990_a.py": GOOD}), "--course", other, "--out", room.out)
    assert (run.returncode, "has a different metrics" in run.stderr) == (2, True)
    assert room.scores() == {"7001": "7", "7002": "6"}


def test_a_course_that_has_moved_is_still_the_same(room):
    room.grade(CLASS)
    room.course = room.course.rename(room.folder / "moved")
    room.grade({"cy_7003_952_a.py": GOOD})
    assert room.scores() == {"7001": "7", "7002": "6", "7003": "7"}


def test_a_kept_copy_that_a_person_has_mended_is_a_new_attempt_with_the_same_time(room):
    room.set_due()
    room.grade({"bo_LATE_7002_901_metrics.py": WEAK})
    replace_in(room.out / "submitted/7002/metrics/metrics.ipynb", "y_true != y_pred", "y_true == y_pred")
    room.run("report")
    room.run("regrade")
    room.grade({"bo_LATE_7002_901_metrics.py": WEAK})
    assert (room.scores(), room.run("attempts", "7002").stdout.count("  attempt ")) == ({"7002": "6.1"}, 2)


def test_commands_that_read_write_nothing_and_wait_for_nobody(room):
    room.grade(CLASS, roster := "id,canvas id\nana,7001\nbo,7002\n")
    same_roster, before = room.roster(roster), files_in(room.out)
    commands = [["export csv"], ["export canvas", *same_roster], ["attempts"], ["history"], ["due"]]
    commands.append(["feedback files", "--to", room.folder / "back"])
    for command in commands:
        room.run(*command)
    succeed("export", "csv", "--out", room.out)
    assert files_in(room.out) == before
    with OutputFolder(room.out).locked():
        command = [sys.executable, "-m", "grader", *room.arguments("export csv")]
        assert "ana,ana,,7," in subprocess.run(command, capture_output=True, text=True, timeout=300).stdout


def test_a_line_that_a_kill_cut_off_has_not_happened_and_other_damage_is_named(room):
    room.grade(CLASS)
    room.run("mark", "7001", "accuracy", "0")
    path = room.out / "private/assignments/metrics/history.jsonl"
    path.write_bytes((whole := path.read_bytes()) + whole.splitlines()[-1][:-9])
    room.run("mark", "7002", "accuracy", "1")
    assert room.scores() == {"7001": "6", "7002": "7"}
    assert [json.loads(line).get("number") for line in path.read_text().splitlines()] == [None, 1, 2, 3]
    replace_in(path, '"number":2', '"number":')
    before, run = files_in(room.out / "results"), room.attempt("regrade")
    assert (run.returncode, "damaged at line 3" in run.stderr, files_in(room.out / "results")) == (2, True, before)


def test_everything_but_the_history_and_the_work_can_be_made_again(room):
    room.grade({blackboard("ana", 1): RIGHT})
    room.run("mark", "ana", WRITTEN, "1", "--comment", "Nearly.")
    for part in (
        "results",
        "reports",
        "submitted",
        "autograded",
        "private/cache",
        "private/assignments/metrics/archive",
    ):
        shutil.rmtree(room.out / part)
    (room.out / "gradebook.db").unlink()
    assert room.scores() == {"ana": "8"}
    room.run("regrade")
    assert "Comment Nearly." in report_text(room.out, "ana")


def test_a_reader_that_has_had_enough_is_no_fault():
    with subprocess.Popen(
        [sys.executable, "-m", "grader", "status"], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
