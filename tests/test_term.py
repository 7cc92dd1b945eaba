"""What an instructor does after grading: marks, deadlines, regrades, exports and feedback."""

import shutil
import zipfile

import pytest

from tests.downloads import write_folder
from tests.support import (
    MISTAKEN,
    RIGHT,
    UNWRITTEN,
    exported,
    grader_here,
    replace_in,
    report_text,
    small_course,
    succeed,
)
from tests.test_rosters import CANVAS, WORKSHEET

WRITTEN = "precision_or_recall"
HOSTILE = '=SUM(1), <b>"Test"'


def blackboard(user, time):
    return f"metrics_{user}_attempt_{time}_work.py"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    files = {
        blackboard("early", "2027-03-13-23-59-30"): UNWRITTEN,
        blackboard("writer", "2027-03-13-10-00-00"): RIGHT,
        # The clocks in New York go forward in between, so this is under 24 hours late.
        blackboard("late", "2027-03-15-00-30-00"): UNWRITTEN,
        blackboard("mistaken", "2027-03-23-12-00-00"): MISTAKEN,
    }
    roster = (
        f'id,name\nearly,\nwriter,Wri Ter\nlate,\nmistaken,"{HOSTILE.replace(chr(34), chr(34) * 2)}"\nabsent,Not Here\n'
    )
    write_folder(folder, {"roster.csv": roster})
    course = small_course(folder / "course")
    succeed(
        "grade",
        "metrics",
        write_folder(folder / "in", files),
        "--course",
        course,
        "--out",
        folder / "out",
        "--roster",
        folder / "roster.csv",
    )
    return folder


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded / "out", tmp_path / "out")


def scores(out):
    return {student: row["score"] for student, row in exported(out).items()}


def regrade(out, graded, files, *options):
    shutil.rmtree(out.parent / "again", ignore_errors=True)
    return grader_here(
        "grade",
        "metrics",
        write_folder(out.parent / "again", files),
        "--course",
        graded / "course",
        "--out",
        out,
        *options,
    )


def test_unmarked_and_absent_students_are_blank_and_listed(out):
    assert scores(out) == {"early": "7", "late": "7", "mistaken": "", "writer": "", "absent": ""}
    listed = succeed("export", "csv", "metrics", "--out", out).stderr
    assert f"Blank: writer: {WRITTEN} is not marked" in listed
    assert "Blank: absent: handed in nothing" in listed
    assert "7 of 9 points so far This is not your final grade" in report_text(out, "writer")
    assert exported(out)["mistaken"]["name"] == f"'{HOSTILE}"


def test_marks_and_comments_reach_the_export_and_the_report(out):
    assert (
        succeed("mark", "metrics", "wri ter", WRITTEN, "1,5", "--comment", "Good <i>start", "--out", out).stdout
        == "writer: 8.5/9\n"
    )
    succeed("mark", "metrics", "early", "accuracy", "0.25", "--out", out)
    assert "8.5 of 9 points Every check" in report_text(out, "writer")
    assert "Comment Good <i>start" in report_text(out, "writer")
    assert "Your instructor gave 0.25 in place of the checks' 1." in report_text(out, "early")
    assert (scores(out)["writer"], scores(out)["early"]) == ("8.5", "6.25")
    succeed("mark", "metrics", "early", "accuracy", "--clear", "--out", out)
    assert scores(out)["early"] == "7"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mark", "metrics", "writr", WRITTEN, "1"], "Did you mean writer?"),
        (["mark", "metrics", "writer", "essay", "1"], "has no exercise 'essay'"),
        (["mark", "metrics", "writer", WRITTEN, "3"], "at most 2 points"),
        (["mark", "metrics", "writer", WRITTEN, "nan"], "is not a number"),
        (["mark", "metrics", "writer", WRITTEN, "1", "--clear"], "Give POINTS"),
        (["due", "metrics", "2027-03-13 23:59"], "Which time zone"),
        (["due", "metrics", "3/4/2027", "--zone", "UTC"], "could be"),
        (["due", "metrics", "2027-03-13", "--zone", "EST"], "is not a time zone"),
        (["extend", "metrics", "late", "--days", "1"], "no due date"),
        (["export", "csv", "essentials"], "It has metrics"),
        (["export", "moodle", "metrics"], "worksheet"),
    ],
)
def test_a_wrong_call_names_its_cause_and_changes_nothing(out, arguments, cause):
    before, run = exported(out), grader_here(*arguments, "--out", out)
    assert (run.returncode, run.stdout, exported(out)) == (2, "", before)
    assert cause in run.stderr


def test_the_late_policy_and_extensions(out):
    succeed("mark", "metrics", "mistaken", WRITTEN, "2", "--out", out)
    terms = ["--zone", "america/new_york", "--percent-per-day", "10", "--max-percent", "50"]
    assert "due at 2027-03-13 23:59 EST" in succeed("due", "metrics", "13 March 2027", *terms, "--out", out).stdout
    assert scores(out) == {"early": "7", "late": "6.1", "mistaken": "3.5", "writer": "", "absent": ""}
    assert "You handed it in at 2027-03-15 00:30 EDT. It counts as 1 day late. The late penalty is 0.9." in report_text(
        out, "late"
    )
    succeed("extend", "metrics", "late", "--days", "1", "--out", out)
    succeed("extend", "metrics", "mistaken", "--until", "2027-03-23 12:00", "--out", out)
    assert (scores(out)["late"], scores(out)["mistaken"]) == ("6.1", "8")
    assert "with your extension. You handed it in at 2027-03-23 12:00 EDT, in time." in report_text(out, "mistaken")
    succeed("due", "metrics", "--grace-minutes", "45", "--out", out)
    succeed("extend", "metrics", "mistaken", "--clear", "--out", out)
    assert (scores(out)["late"], scores(out)["mistaken"]) == ("7", "3.5")
    succeed("due", "metrics", "--clear", "--out", out)
    assert scores(out)["mistaken"] == "8"


def test_an_extension_can_be_given_before_the_work_arrives(out, graded):
    succeed("due", "metrics", "2027-03-13 23:59 -05:00", "--percent-per-day", "10", "--out", out)
    succeed("extend", "metrics", "Not Here", "--days", "2", "--out", out)
    regrade(out, graded, {blackboard("absent", "2027-03-16-10-00-00"): UNWRITTEN})
    assert scores(out)["absent"] == "6.1"


def test_a_time_written_by_hand_outlasts_an_export_and_counts_after_a_regrade(out):
    succeed("due", "metrics", "2027-03-13", "--zone", "Asia/Tokyo", "--percent-per-day", "10", "--out", out)
    stamp = out / "submitted/early/metrics/timestamp.txt"
    assert stamp.read_text() == "2027-03-13 14:59:30.000000 UTC"
    stamp.write_text("2027-03-14 16:00")
    assert scores(out)["early"] == "7"
    succeed("regrade", "metrics", "--out", out)
    assert scores(out)["early"] == "5.2"


def test_a_mark_stands_until_its_answer_is_handed_in_anew(out, graded):
    succeed("mark", "metrics", "writer", WRITTEN, "2", "--out", out)
    run = regrade(out, graded, {blackboard("writer", "2027-03-13-11-00-00"): f"# moved down\n{MISTAKEN}"})
    assert "writer: 9 -> 8\n  accuracy 1/1 -> 0/1: the answer has changed" in run.stdout
    rewritten = {blackboard("writer", "2027-03-13-12-00-00"): RIGHT.replace("Recall. A false", "Precision. A false")}
    assert "needs marking again" in regrade(out, graded, rewritten).stdout
    succeed("regrade", "metrics", "--out", out)
    assert (scores(out)["writer"], exported(out)["writer"]["status"]) == (
        "",
        f"{WRITTEN} was handed in again after it was marked",
    )
    assert "waits to be marked again" in report_text(out, "writer")
    succeed("mark", "metrics", "writer", WRITTEN, "2", "--out", out)
    assert scores(out)["writer"] == "9"


def test_an_earlier_attempt_does_not_replace_a_later_one(out, graded):
    run = regrade(out, graded, {blackboard("early", "2027-03-01-10-00-00"): "pass"})
    assert (scores(out)["early"], run.returncode) == ("7", 0)
    assert "a later attempt is graded already" in run.stderr


def test_a_regrade_keeps_marks_and_says_whose_score_moved_and_why(out, graded, tmp_path):
    succeed("mark", "metrics", "mistaken", WRITTEN, "1", "--out", out)
    course = shutil.copytree(graded / "course", tmp_path / "course")
    checks = course / "autograder_tests/test_metrics.py"
    check = '@points(3)\ndef test_accuracy_half(learner):\n    """Half is a half."""\n'
    checks.write_text(
        f"{checks.read_text()}\n{check}    assert learner.accuracy(np.array([0, 1]), np.array([0, 0])) == 0.5\n"
    )
    succeed("regrade", "metrics", "--course", course, "--student", "early", "--out", out)
    assert exported(out)["writer"]["status"] == "the exercises or their points have changed since it was graded"
    moved = succeed("regrade", "metrics", "--out", out).stdout
    assert "mistaken: 7 -> 10\n  accuracy 0/1 -> 3/4: it passes the new check “Half is a half.”" in moved
    assert "early:" not in moved
    assert (scores(out)["mistaken"], exported(out)["mistaken"]["max_score"]) == ("10", "12")


def test_a_fault_is_blank_until_it_is_mended_or_marked(out, graded, tmp_path):
    course = shutil.copytree(graded / "course", tmp_path / "course")
    replace_in(course / "solutions/metrics.py", "np.mean(y_true == y_pred)", "canary")
    assert grader_here("regrade", "metrics", "--course", course, "--out", out).returncode == 1
    succeed("mark", "metrics", "late", "accuracy", "1", "--out", out)
    assert (scores(out)["early"], scores(out)["late"]) == ("", "7")
    assert "canary" not in (out / "autograded/early/metrics/metrics.ipynb").read_text()
    succeed("regrade", "metrics", "--course", graded / "course", "--out", out)
    assert scores(out)["early"] == "7"


@pytest.fixture
def fresh(out):
    """With the cache, so that nothing needs to run."""
    shutil.copytree(
        out / "private", out.parent / "fresh/private", ignore=shutil.ignore_patterns("assignments", "roster.json")
    )
    return out.parent / "fresh"


def test_from_canvas_and_back(fresh, graded, tmp_path):
    files = {"onestudent_LATE_7001_900_a.py": UNWRITTEN, "twostudent_7002_901_a.py": RIGHT}
    regrade(fresh, graded, files)
    assert [list(row.values()) for row in exported(fresh, "canvas").values()] == [
        ["    Points Possible", "", "", "9"],
        ["onestudent", "7001", "", "7"],
    ]
    succeed("mark", "metrics", "7002", WRITTEN, "2", "--out", fresh)
    # A roster that comes later must not part the students from their marks.
    (tmp_path / "canvas.csv").write_text(CANVAS.replace("Two, Student", "=Two, Student"))
    regrade(fresh, graded, files, "--roster", tmp_path / "canvas.csv")
    assert (
        "counts as one day late"
        in succeed("due", "metrics", "2027-01-01", "--zone", "UTC", "--percent-per-day", "10", "--out", fresh).stderr
    )
    assert succeed("export", "canvas", "metrics", "--out", fresh).stdout.splitlines() == [
        "Student,ID,Section,Metrics (55)",
        "    Points Possible,,,20",
        '"One, Student",7001,A,13.5556',
        '"\'=Two, Student",7002,B,20',
    ]
    succeed("feedback", "canvas", "metrics", "--out", fresh, "--to", tmp_path / "back.zip")
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        assert archive.namelist() == ["onestudent_LATE_7001_900_feedback.html", "twostudent_7002_901_feedback.html"]
        assert archive.read(archive.namelist()[1]) == (fresh / "reports/7002/metrics/report.html").read_bytes()


def test_from_moodle_and_back(fresh, graded, tmp_path):
    (tmp_path / "sheet.csv").write_text(WORKSHEET.replace("502,Same Name", '502,"=Same, Name"'))
    regrade(fresh, graded, {"Same Name_501_assignsubmission_file/a.py": UNWRITTEN}, "--roster", tmp_path / "sheet.csv")
    succeed("due", "metrics", "2027-01-09", "--zone", "Europe/Berlin", "--percent-per-day", "10", "--out", fresh)
    rows = exported(fresh, "moodle")
    assert [(row["Full name"], row["Grade"], row["Last modified (grade)"]) for row in rows.values()] == [
        ("Same Name", "67.7778", "-"),
        ("'=Same, Name", "", "-"),
    ]
    assert list(exported(fresh)) == ["one@example.org", "two@example.org"]
    succeed("feedback", "moodle", "metrics", "--out", fresh, "--to", tmp_path / "back.zip")
    assert zipfile.ZipFile(tmp_path / "back.zip").namelist() == ["Same Name_501_assignsubmission_file_/feedback.html"]


def test_namesakes_in_two_moodle_downloads_stay_two_students(fresh, graded):
    regrade(fresh, graded, {"Same Name_501_assignsubmission_file/a.py": UNWRITTEN})
    regrade(fresh, graded, {"Same Name_502_assignsubmission_file/a.py": RIGHT})
    assert {key: row["Grade"] for key, row in exported(fresh, "moodle").items()} == {
        "Participant 501": "7",
        "Participant 502": "",
    }


def test_only_final_reports_go_back_and_no_other_zip_is_replaced(out, tmp_path):
    run = succeed("feedback", "files", "metrics", "--out", out, "--to", tmp_path / "back")
    assert sorted(path.name for path in (tmp_path / "back").iterdir()) == ["early-metrics.html", "late-metrics.html"]
    assert "Held back: writer" in run.stderr
    (tmp_path / "download.zip").write_text("precious")
    assert grader_here("feedback", "files", "metrics", "--out", out, "--to", tmp_path / "download.zip").returncode == 2
    assert (tmp_path / "download.zip").read_text() == "precious"


def test_the_class_report_in_a_browser(out, browser):
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto((out / "class-reports/metrics.html").as_uri())
    assert "4 graded, 2 without a final grade, 0 late, 1 on the roster with nothing" in page.inner_text("header")
    assert "Not Here" in page.inner_text("#attention")
    assert "75%" in page.inner_text("#exercises tr:has-text('accuracy')")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.inner_text("#mistakes a") == HOSTILE
    page.click("#mistakes a")
    assert page.url.endswith("reports/mistaken/metrics/report.html#accuracy")
