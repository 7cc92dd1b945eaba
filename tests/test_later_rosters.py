"""A roster that comes late, in parts, by mistake or corrected costs nobody a grade."""

import pytest

from tests.classroom import GOOD, REWRITTEN, WEAK, WRITTEN, canvas_gradebook, moodle, worksheet
from tests.support import RIGHT, ROOT, files_in, nbgraders_gradebook, replace_in, report_text, succeed
from tests.test_uploads import TEAM_SHEET

EXTENDED = '"Submitted - Extension granted until: Friday, 5 March 2027, 11:59 PM"'
GRADEBOOK = canvas_gradebook(("Ek, Ana", 11, ""), ("Oko, Bo", 12, ""), ("Li, Cy", 13, ""))


def test_a_refused_command_remembers_no_roster(room):
    room.set_due()
    room.grade({moodle("Ana", 11): GOOD}, worksheet((11, "Ana", EXTENDED, 4)))
    next_week, strangers = worksheet((21, "Ana", "Submitted", 9)), worksheet((31, "Ed", "Submitted", 9))
    calls = [
        ["export moodle", *room.roster(next_week)],
        ["report", *room.roster(next_week)],
        ["export moodle", "--out-of", "100", *room.roster(strangers)],
        ["mark", "nobody", "accuracy", "1", *room.roster(GRADEBOOK)],
    ]
    before = files_in(room.out / "private/assignments")
    assert [room.attempt(*call).returncode for call in calls] == [2] * 4
    assert (files_in(room.out / "private/assignments"), (room.out / "private/roster.json").exists()) == (before, False)


def test_another_sections_worksheet_takes_no_extension_away(room):
    room.set_due()
    room.grade({moodle("Ana", 11): GOOD}, worksheet((11, "Ana", EXTENDED, 4)))
    room.grade({moodle("Bo", 12): GOOD}, worksheet((12, "Bo", "Submitted", 2)))
    assert room.upload("moodle") == {"Participant 11": "70", "Participant 12": "61"}
    run = room.grade({moodle("Cy", 13): GOOD}, worksheet((13, "Cy", "Submitted,-", 1), extra="Status,Due date"))
    assert (room.scores()["p11@example.org"], "moved" in run.stdout) == ("7", False)
    assert "Left out: Ana is only in an earlier worksheet" in room.run("export moodle").stderr


@pytest.mark.parametrize(
    "groups",
    [
        "id,group\nu11,Team 1\nU12,Team 1\n",
        "name,team\nAna Ek,Team 1\nBo Oko,Team 1\n",
        "canvas id,group\n11,Team 1\n12,Team 1\n",
    ],
)
@pytest.mark.parametrize("is_late", [False, True])
def test_a_list_of_groups_adds_to_canvas_gradebook(room, groups, is_late):
    room.grade({"team1_11_900_a.py": GOOD}, *[groups] * (not is_late), GRADEBOOK)
    assert room.upload("canvas", *room.roster(groups) * is_late) == {"11": "14", "12": "14"}
    assert room.scores() == {"u11": "7", "u12": "7", "u13": ""}


def test_what_was_decided_for_a_moodle_group_holds_once_its_members_are_known(room):
    room.run("due", "2027-02-27", "--zone", "UTC", "--percent-per-day", "10")
    room.grade({moodle("Red", 13): GOOD, moodle("Blue", 14): WEAK})
    room.run("mark", "Blue", "--total", "8")
    room.run("extend", "Red", "--days", "3")
    assert list(room.upload("moodle", *room.roster(TEAM_SHEET)).values()) == ["70", "70", "80", "80"]
    room.run("mark", "Di", "--clear")
    assert list(room.upload("moodle").values()) == ["70", "70", "80", "42"]


def test_a_corrected_roster_files_work_and_its_marks_under_the_right_ids(room):
    files = {"a_11_900_a.py": RIGHT, "b_12_901_a.py": REWRITTEN, "c_13_902_a.py": WEAK}
    room.grade(files, "id,canvas id\nana,13\nbo,11\ncy,12\n")
    room.run("mark", "11", WRITTEN, "2", "--comment", "For the first.")
    for _ in range(2):
        room.grade(files, "id,canvas id\nana,11\nbo,12\ncy,13\n")
        assert room.scores() == {"ana": "9", "bo": "", "cy": "6"}
    assert ["For the first." in report_text(room.out, each) for each in ("ana", "bo")] == [True, False]
    room.run("regrade")
    assert (room.scores()["ana"], room.rows()["bo"]["status"]) == ("9", f"{WRITTEN} is not marked")


def test_a_total_and_an_excuse_outlast_the_roster_that_they_were_given_under(room):
    room.grade(
        {"ekana_11_900_a.py": GOOD}, "name,email\nAna Ek,a@example.org\nBo Oko,b@example.org\nCy Li,c@example.org\n"
    )
    room.run("mark", "Bo Oko", "--excuse")
    room.run("mark", "Cy Li", "--total", "6")
    assert (room.upload("canvas", *room.roster(GRADEBOOK)), len(room.scores())) == (
        {"11": "14", "12": "EX", "13": "12"},
        3,
    )


def test_names_that_are_each_others_reverse_are_told_apart_in_moodle_but_not_when_typed(room):
    room.grade({moodle("Wei Li", 11): GOOD, moodle("Li Wei", 12): WEAK}, "id,name\nw,Wei Li\nl,Li Wei\n")
    assert room.scores() == {"w": "7", "l": "6"}
    assert "could be l (Li Wei) or w (Wei Li)" in room.attempt("mark", "Wei Li", "--excuse").stderr


def test_two_students_who_match_one_person_are_listed(room):
    run = room.grade({"ekjo_11_900_a.py": GOOD, "ekjo_12_901_a.py": WEAK}, "id,name\ns1,Jo Ek\n")
    assert "s1 (11), s1 (12): more than one student matches the same person" in run.stdout


def test_partners_who_were_marked_apart_are_listed(room):
    room.grade({moodle("Red", 13): RIGHT}, TEAM_SHEET)
    with nbgraders_gradebook(room.out) as gradebook:
        for points, student in enumerate(("p11@example.org", "p12@example.org"), start=1):
            gradebook.find_grade(WRITTEN, "metrics", "metrics", student).manual_score = points
    assert "partners have different marks" in room.run("export csv").stderr
    room.run("mark", "Ana", WRITTEN, "2")
    assert "partners" not in room.run("export csv").stderr


def test_the_term_joins_a_student_whose_worksheet_was_given_for_one_assignment_only(room):
    room.grade({moodle("Ana Ek", 11): GOOD}, worksheet((11, "Ana Ek", "Submitted", 1)))
    download = room.zip({moodle("Ana Ek", 21): "def batches_per_epoch(n, size): return -(-n // size)"})
    succeed("grade", "tensors", download, "--course", ROOT, "--out", room.out)
    assert [line.split(",")[:6] for line in succeed("export", "csv", "--out", room.out).stdout.splitlines()[1:]] == [
        ["p11@example.org", "Ana Ek", "p11@example.org", "7", "1", "8"]
    ]


def test_a_forgotten_course_is_the_one_that_the_folder_was_graded_with(room):
    replace_in(room.course / "assignments/metrics/assignment.toml", "written_points = 2", "written_points = 1")
    room.grade({"ana.py": GOOD, "bo.py": GOOD})
    succeed("grade", "metrics", room.zip({"ana.py": WEAK, "bo.py": GOOD}), "--out", room.out)
    assert [(row["score"], row["max_score"]) for row in room.rows().values()] == [("6", "8"), ("7", "8")]
