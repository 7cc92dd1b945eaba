"""Marks, comments, extensions and excuses: who they are for, and that nothing deletes one."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.classroom import GOOD, REWRITTEN, WEAK, WRITTEN, blackboard, canvas_gradebook, moodle, worksheet
from tests.support import RIGHT, grader, nbgraders_gradebook, replace_in, report_text


def rename(room, old, new):
    for path in (*room.course.rglob("*.py"), *room.course.rglob("*.toml")):
        path.write_text(path.read_text().replace(old, new))
    built = grader("build", "--course", room.course, "--force")
    assert built.returncode == 0, built.stderr


def test_a_mark_above_a_lowered_maximum_is_held_until_it_is_given_again(room):
    room.grade({"ana.py": RIGHT, "bo.py": RIGHT})
    room.run("mark", "ana", WRITTEN, "2")
    room.run("mark", "bo", WRITTEN, "0.5")
    replace_in(room.course / "assignments/metrics/assignment.toml", "written_points = 2", "written_points = 1")
    assert "is now worth less than your mark" in room.run("regrade").stdout
    assert room.scores() == {"ana": "", "bo": "7.5"}
    assert f"bo: {WRITTEN} was marked out of 2" in room.run("export csv").stderr
    room.run("mark", "ana", WRITTEN, "1")
    assert room.scores()["ana"] == "8"


def test_a_renamed_exercise_keeps_its_comments_and_marks(room):
    both = f"{GOOD}\n{GOOD.replace('majority_baseline', 'baseline')}"
    room.grade({"ana.py": both, "bo.py": both})
    room.run("mark", "ana", "majority_baseline", "--comment", "Neat.")
    room.run("mark", "bo", "majority_baseline", "0")
    rename(room, "majority_baseline", "baseline")
    room.run("regrade")
    assert "majority_baseline is no longer an exercise Comment Neat." in report_text(room.out, "ana")
    assert room.scores() == {"ana": "7", "bo": ""}
    with nbgraders_gradebook(room.out) as gradebook:
        assert gradebook.find_comment("majority_baseline", "metrics", "metrics", "ana").manual_comment == "Neat."
        assert gradebook.find_assignment("metrics").max_score == 9
    room.run("undo")
    assert room.scores() == {"ana": "7", "bo": "6"}


def test_an_earlier_mark_is_shown_and_stays_in_the_history(room, monkeypatch):
    room.grade({"ana.py": RIGHT, "bo.py": RIGHT})
    monkeypatch.setenv("LOGNAME", "first")
    room.run("mark", "ana", WRITTEN, "2", "--comment", "Clear.")
    monkeypatch.setenv("LOGNAME", "second")
    shown = room.run("mark", "ana", WRITTEN, "1").stderr
    assert shown.startswith("Before, by first at ") and shown.endswith(f"ana: {WRITTEN}: 2 of 2, for attempt 1\n")
    with nbgraders_gradebook(room.out) as gradebook:
        gradebook.find_grade(WRITTEN, "metrics", "metrics", "ana").manual_score = 0.5
    assert "was made in formgrader" in room.attempt("undo").stderr
    assert "by formgrader" in room.run("mark", "ana", WRITTEN, "1.5").stderr
    history = room.run("history", "ana").stdout
    places = [
        history.index(each) for each in ("first:", "2 of 2", "“Clear.”", "second:", " 1 of 2", "0.5 of 2", "1.5 of 2")
    ]
    assert places == sorted(places)


@pytest.mark.parametrize(("exercise", "later"), [(WRITTEN, REWRITTEN), ("accuracy", WEAK)])
def test_a_mark_from_a_page_that_was_opened_before_a_resubmission_is_held(room, exercise, later):
    room.grade({blackboard("ana", 1): RIGHT if exercise == WRITTEN else GOOD})
    with nbgraders_gradebook(room.out) as gradebook:
        place = exercise, "metrics", "metrics", "ana"
        on_the_page = gradebook.find_grade(*place).id, gradebook.find_comment(*place).id
    room.grade({blackboard("ana", 2): later})
    with nbgraders_gradebook(room.out) as gradebook:
        grade = gradebook.find_grade_by_id(on_the_page[0])
        grade.manual_score, grade.needs_manual_grade = 0.5, False
        gradebook.find_comment_by_id(on_the_page[1]).manual_comment = "On the first."
    assert room.rows()["ana"]["status"] == f"{exercise} was handed in again after it was marked"
    room.run("report")
    assert "comment “On the first.”, for attempt 1" in room.run("history", "ana").stdout
    with nbgraders_gradebook(room.out) as gradebook:
        grade = gradebook.find_grade(*place)
        assert (grade.manual_score, grade.needs_manual_grade) == (0.5, True)
        grade.needs_manual_grade = False
    assert room.scores() == {"ana": "7.5" if exercise == WRITTEN else "6.5"}


def test_a_mark_comes_back_with_the_attempt_that_it_was_for(room):
    room.grade({blackboard("ana", 1): RIGHT, blackboard("ana", 2): REWRITTEN})
    room.run("mark", "ana", WRITTEN, "2", "--attempt", "1")
    room.run("mark", "ana", WRITTEN, "0")
    assert room.scores() == {"ana": "7"}
    room.run("attempts", "ana", "--choose", "1")
    assert room.scores() == {"ana": "9"}


def test_formgraders_due_date_and_extensions_count(room):
    room.set_due()
    room.grade({blackboard("ana", 4): GOOD, blackboard("bo", 4): GOOD})
    with nbgraders_gradebook(room.out) as gradebook:
        gradebook.find_assignment("metrics").duedate = datetime(2027, 3, 2, 23, 59)
        gradebook.find_submission("metrics", "ana").extension = timedelta(days=1)
    for _ in range(2):
        assert room.scores() == {"ana": "6.1", "bo": "5.2"}
        room.run("report")


@pytest.mark.parametrize("when", ["2027-03-01 23:59 UTC+2", "2027-03-01 23:59 +02:00", "1 March 2027 11:59 pm GMT+2"])
def test_an_offset_is_east_of_utc(room, when):
    room.run("due", when)
    with nbgraders_gradebook(room.out) as gradebook:
        assert gradebook.find_assignment("metrics").duedate.replace(tzinfo=UTC) == datetime(
            2027, 3, 1, 21, 59, 59, tzinfo=UTC
        )


@pytest.mark.parametrize(
    ("typed", "listed", "in_file"),
    [
        ("Ana Ek", "Ek, Ana", "ekana"),
        ("IŞIK KAYA", "Kaya, Işık", "kayaışık"),  # noqa: RUF001
        ("प्रिया शर्मा", "शर्मा, प्रिया", "शर्माप्रिया"),
        ("Zoe\u0308 Müller", "Müller, Zoë", "müllerzoë"),
        ("王 小明", "王小明", "王小明"),
    ],
)
@pytest.mark.parametrize("has_roster", [True, False])
def test_an_extension_by_name_holds_for_work_that_comes_later(room, typed, listed, in_file, has_roster):
    room.set_due()
    room.run("extend", typed, "--days", "2")
    room.run("extend", "No Such", "--days", "2")
    roster = canvas_gradebook((listed, 7001, ""), ("शर्मा, प्रिय", 7002, ""))
    run = room.grade(
        {f"{in_file}_LATE_7001_900_a.py": GOOD, "शर्माप्रिय_LATE_7002_901_a.py": GOOD}, *[roster] * has_roster
    )
    assert list(room.scores().values()) == ["7", "6.1"]
    assert "The extension for 'No Such' matches nobody." in run.stdout


def test_a_name_that_two_share_is_asked_about_even_if_one_has_not_handed_in(room):
    room.set_due()
    sheet = worksheet((11, "Jo Ek", "Submitted", 3), (12, "Jo Ek", "Submitted", 3))
    room.grade({moodle("Jo Ek", 11): GOOD}, sheet)
    for command in (["extend", "Jo Ek", "--days", "2"], ["mark", "jo ek", "accuracy", "0"], ["remove", "Ek, Jo"]):
        run = room.attempt(*command)
        assert (run.returncode, "could be p11@example.org or p12@example.org" in run.stderr) == (2, True)
    room.run("extend", "p12@example.org", "--days", "2")
    room.grade({moodle("Jo Ek", 11): GOOD, moodle("Jo Ek", 12): GOOD})
    assert room.scores() == {"p11@example.org": "5.2", "p12@example.org": "7"}


def test_an_early_extension_that_comes_to_fit_two_holds_both_until_it_is_given_by_id(room):
    room.set_due()
    room.run("extend", "Jo Ek", "--days", "2")
    run = room.grade({"ekjo_LATE_7001_900_a.py": GOOD, "ekjo_LATE_7002_901_a.py": GOOD})
    assert (room.scores(), "matches 7001 and 7002" in run.stdout) == ({"7001": "", "7002": ""}, True)
    room.run("extend", "7002", "--days", "2")
    assert room.scores() == {"7001": "6.1", "7002": "7"}


def test_namesakes_without_a_worksheet_can_each_be_named(room):
    room.grade({moodle("Jo Ek", 11): GOOD})
    room.grade({moodle("Jo Ek", 12): GOOD})
    assert "could be 11 or Jo Ek (12)" in room.attempt("mark", "Jo Ek", "accuracy", "0").stderr
    room.run("mark", "11", "accuracy", "0")
    assert room.scores() == {"Jo Ek": "6", "Jo Ek (12)": "7"}


@pytest.mark.parametrize("name", ["bo_7002_901_essay.pdf", "7002/essay.pdf", "7002.pdf"])
def test_a_student_with_only_a_pdf_has_a_row_and_can_be_given_a_grade(room, name):
    files = {"ana_7001_900_a.py" if "_" in name else "7001.py": GOOD, name: "%PDF"}
    room.grade(files, status=2)
    assert room.rows()["7002"]["status"] == "not graded: it holds no .py or .ipynb file"
    assert room.run("mark", "7002", "--total", "4.5").stdout == "7002: 4.5/9\n"
    room.grade(files)
    assert room.scores() == {"7001": "7", "7002": "4.5"}
    room.grade(
        {name.replace("901", "950").replace(".pdf", ".py"): GOOD, **{key: files[key] for key in list(files)[:1]}}
    )
    assert "other work has come in since" in room.rows()["7002"]["status"]
    room.run("mark", "7002", "--clear")
    assert room.scores()["7002"] == "7"


def test_somebody_who_handed_in_nothing_can_be_given_a_grade_or_excused(room):
    room.grade({"ana_7001_900_a.py": RIGHT}, canvas_gradebook(*((f"N{n}", 7001 + n, "") for n in range(4))))
    room.run("mark", "u7001", "--excuse")
    room.run("mark", "N1", "--excuse")
    room.run("mark", "7003", "--total", "0")
    assert room.attempt("mark", "7004", "--total", "10").returncode == 2
    assert room.upload("canvas") == {"7001": "EX", "7002": "EX", "7003": "0"}
    assert [row["status"] for row in room.rows().values()] == ["excused", "excused", "graded", "handed in nothing"]
    assert "Excused" in report_text(room.out, "u7001")
