"""From each system's download to its upload: the right people get the right grades, and nobody else's change."""

import csv
import io
import zipfile

import pytest

from tests.classroom import GOOD, WEAK, WRITTEN, blackboard, canvas_gradebook, moodle, worksheet
from tests.support import COURSE, RIGHT, ROOT, nbgraders_gradebook, succeed

GERMAN = (
    "ID,{}Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert (Abgabe),"
    "Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
    'Teilnehmer/in11,{}Zur Bewertung abgegeben,,{most},Ja,"Montag, 1. März 2027, 21:15",-,\n'
    'Teilnehmer/in12,{}Zur Bewertung abgegeben,,{most},Ja,"Mittwoch, 3. März 2027, 21:15",-,\n'
)
TEAMS = [(11, "Ana", "Red"), (12, "Bo", "Red"), (13, "Cy", "Blue"), (14, "Di", "Blue")]
TEAM_SHEET = worksheet(*((number, name, f"Submitted,{team}", 1) for number, name, team in TEAMS), extra="Status,Group")
CANVAS_TEAMS = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n" + "".join(
    f"{name},{number},S{number},u{number},A,Team {team} 1,5,\n" for number, name, team in TEAMS
)
LONG_ESSAY = f"{GOOD}{WRITTEN} = " + repr(" ".join(f"word{number}" for number in range(150)))


def test_an_upload_to_canvas_has_no_row_that_would_clear_a_grade(room):
    roster = canvas_gradebook(("Ana", 1, ""), ("Bo", 2, "12"), ("Cy", 3, "EX"), ("Di", 4, "17"), ("Ed", 5, "0"))
    room.grade({"ana_1_900_a.py": GOOD, "bo_2_901_a.py": RIGHT}, roster)
    assert room.run("export canvas").stdout.splitlines() == [
        "Student,ID,Section,Metrics (55)",
        "    Points Possible,,,18",
        "Ana,1,A,14",
    ]


def test_canvas_names_may_hold_any_script_and_files_may_start_with_a_number(room):
    room.grade(
        {
            "kayai̇pek_104501_9000001_a.py": GOOD,
            "शर्माप्रिया_987_9000003_20271234_a.py": WEAK,
            "王_98_9000004_04_a.py": GOOD,
        }
    )
    assert room.upload("canvas") == {"104501": "7", "987": "6", "98": "7"}


@pytest.mark.parametrize("rosters", [[], [canvas_gradebook(("Ana", 1, ""), heading="Lab 4 (55)")]])
def test_the_instructor_is_told_when_canvas_points_are_not_known(room, rosters):
    room.grade({"ana_1_900_a.py": GOOD}, *rosters)
    told = room.run("export canvas").stderr
    assert ("--out-of" in told, "Choose with --column: Lab 4 (55)" in told) == (True, bool(rosters))
    assert (
        "will not scale"
        not in room.run("export canvas", *(["--column", "lab 4"] if rosters else ["--out-of", "18"])).stderr
    )


def test_an_anonymous_download_gives_a_list_and_its_marks_carry_over_to_the_named_one(room):
    room.grade({"anon_aB3dE_900_a.py": RIGHT, "LATE_anon_Zk91x_901_a.py": WEAK})
    room.run("mark", "anon_aB3dE", WRITTEN, "2")
    run = room.run("export canvas")
    assert (run.stdout.split(), "do not import" in run.stderr) == (
        ["Anonymous", "ID,metrics", "aB3dE,9", "Zk91x,6"],
        True,
    )
    room.grade({"ana_1_900_a.py": RIGHT, "bo_LATE_2_901_a.py": WEAK}, canvas_gradebook(("Ana", 1, ""), ("Bo", 2, "")))
    assert room.upload("canvas") == {"1": "18", "2": "12"}


@pytest.mark.parametrize("is_known_at_once", [True, False])
def test_a_canvas_group_gets_one_mark_and_a_grade_for_each(room, is_known_at_once):
    gradebook = canvas_gradebook(*((name, number, "16") for number, name, _ in TEAMS))
    files = {"teamred1_11_900_a.py": LONG_ESSAY, "teamblue1_14_901_a.py": WEAK}
    room.grade(files, gradebook, *[CANVAS_TEAMS] * is_known_at_once)
    room.run("mark", "Ana", WRITTEN, "2")
    if not is_known_at_once:
        assert room.upload("canvas") == {"11": "18", "14": "12"}
        assert "teamred1, teamblue1 may be groups" in room.run("export canvas").stderr
    assert room.upload("canvas", *room.roster(CANVAS_TEAMS)) == {"11": "18", "12": "18", "13": "12", "14": "12"}
    assert "Alike" not in (room.out / "class-reports/metrics.html").read_text()
    run = room.run("feedback canvas", "--to", room.folder / "back.zip")
    assert (len(zipfile.ZipFile(room.folder / "back.zip").namelist()), run.stderr) == (2, "")


def test_a_list_of_groups_makes_no_group_of_a_students_own_work(room):
    room.grade({"ana_11_900_a.py": GOOD, "cy_13_901_a.py": WEAK}, CANVAS_TEAMS)
    assert room.upload("canvas") == {"11": "7", "13": "6"}


@pytest.mark.parametrize(
    "folders",
    [
        {("Red", 13): RIGHT, ("Blue", 14): WEAK},
        {("Red-Ana", 11): RIGHT, ("Red-Bo", 12): RIGHT, ("Blue-Cy", 13): WEAK, ("Blue-Di", 14): WEAK},
    ],
)
@pytest.mark.parametrize("is_known_at_once", [True, False])
def test_each_member_of_a_moodle_group_gets_their_own_groups_grade(room, folders, is_known_at_once):
    files = {moodle(*folder): code for folder, code in folders.items()}
    room.grade(files, *[TEAM_SHEET] * is_known_at_once)
    room.run("mark", "Bo" if is_known_at_once else next(iter(folders))[0], WRITTEN, "2")
    expected = {"Participant 11": "90", "Participant 12": "90", "Participant 13": "60", "Participant 14": "60"}
    assert room.upload("moodle", *room.roster(TEAM_SHEET)) == expected
    room.grade(files)
    room.run("regrade")
    assert (room.upload("moodle"), len(room.scores())) == (expected, 4)


def test_a_moodle_folder_of_a_group_that_the_worksheet_lacks_goes_to_nobody(room):
    room.grade({moodle("Renamed", 13): GOOD, moodle("Blue", 14): WEAK}, TEAM_SHEET)
    assert list(room.upload("moodle").values()) == ["", "", "60", "60"]
    assert "Left out: Renamed is not in the worksheet" in room.run("export moodle").stderr


def test_a_gradescope_group_has_one_mark_and_is_not_like_itself(room):
    def listed(number, *people):
        submitters = "".join(
            f"  - {{':name': {each}, ':sid': '0{each}', ':email': {each}@example.org}}\n" for each in people
        )
        return f"submission_{number}:\n  :submitters:\n{submitters}  :created_at: 2027-03-03 10:00:00 Z\n"

    room.set_due()
    files = {"submission_metadata.yml": listed(1, "a", "b"), "submission_1/a.py": LONG_ESSAY}
    room.grade(files)
    room.run("extend", "0a", "--days", "1")
    assert room.run("mark", "b@example.org", WRITTEN, "1").stdout.count(": 7.1/9") == 2
    with nbgraders_gradebook(room.out) as gradebook:
        gradebook.find_grade(WRITTEN, "metrics", "metrics", "0a").manual_score = 2
    assert room.scores() == {"0a": "8.1", "0b": "8.1"}
    assert "Alike" not in (page := room.out / "class-reports/metrics.html").read_text()
    room.grade(
        files | {"submission_metadata.yml": listed(1, "a", "b", "c") + listed(2, "d"), "submission_2/a.py": LONG_ESSAY}
    )
    assert (room.scores(), "Alike" in page.read_text()) == ({"0a": "8.1", "0b": "8.1", "0c": "8.1", "0d": ""}, True)


def test_a_group_stays_as_it_was_when_later_assignments_have_other_groups(room):
    files, gradebook = (
        {"teamred1_11_900_a.py": GOOD},
        canvas_gradebook(*((name, number, "") for number, name, _ in TEAMS)),
    )
    room.grade(files, gradebook, CANVAS_TEAMS)
    later = CANVAS_TEAMS.replace("u12,A,Team Red", "u12,A,Team Blue").replace("u13,A,Team Blue", "u13,A,Team Red")
    succeed("due", "tensors", "2027-04-01", "--zone", "UTC", "--out", room.out)
    succeed("report", "tensors", "--out", room.out, *room.roster(later))
    room.grade(files, gradebook)
    assert room.upload("canvas") == {"11": "14", "12": "14"}


def test_the_worksheets_due_dates_and_extensions_hold_and_a_draft_is_listed(room):
    room.set_due()
    own, usual = '"Friday, 5 March 2027, 11:59 PM"', '"Monday, 1 March 2027, 11:59 PM"'
    draft = f'"Draft (not submitted) - Extension granted until: {own[1:]},{usual}'
    rows = (11, "Ana", f"Submitted,{own}", 4), (12, "Bo", draft, 2), (13, "Cy", f"Submitted,{usual}", 2)
    run = room.grade({moodle(name, n): GOOD for n, name, *_ in rows}, worksheet(*rows, extra="Status,Due date"))
    assert list(room.upload("moodle").values()) == ["70", "70", "61"]
    assert "\np12@example.org: Moodle has it as a draft" in run.stdout


def test_an_upload_to_moodle_leaves_its_feedback_alone_and_names_what_it_would_skip(room):
    sheet = worksheet(
        (11, "Ana", f"Submitted,{'x' * 140_000}", 1), (12, "Bo", "Submitted,", 1), extra="Status,Online text"
    )
    room.grade({moodle("Ana", 11): GOOD, moodle("Bo", 12): GOOD}, sheet.replace("Yes", "No", 1))
    room.run("mark", "Bo", "--total", "9")
    run = room.run("export moodle")
    assert ("well done" in run.stdout, "xxx" in run.stdout, list(room.upload("moodle").values())) == (
        False,
        False,
        ["70", "90"],
    )
    assert "Moodle has locked the grade of p11@example.org" in run.stderr
    assert "takes no grade above" in room.attempt("export moodle", "--out-of", "100").stderr


def test_a_moodle_scale_is_refused(room):
    sheet = (
        worksheet((11, "Ana", "Submitted", 1)).replace("Maximum grade", "Scale").replace("90.00", '"Fail\nPass\nMerit"')
    )
    room.grade({moodle("Ana", 11): GOOD}, sheet)
    run = room.attempt("export moodle")
    assert (run.returncode, run.stdout, "on a scale (Fail, Pass, Merit)" in run.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("sheet", "folder", "students"),
    [
        (GERMAN.format("Vollständiger Name,", "Ana Ek,", "Bo Ek,", most=90), ["Ana Ek", "Bo Ek"], ["Ana Ek", "Bo Ek"]),
        (GERMAN.format("", "", "", most='"90,00"'), ["Teilnehmer-in"] * 2, ["Participant 11", "Participant 12"]),
    ],
)
def test_a_german_worksheet_is_filled_in(room, sheet, folder, students):
    room.set_due()
    room.grade({moodle(name, number): GOOD for number, name in enumerate(folder, 11)}, sheet)
    assert (room.upload("moodle"), list(room.scores())) == (
        {"Teilnehmer/in11": "70", "Teilnehmer/in12": "52"},
        students,
    )


@pytest.mark.parametrize("word", ["poging", "попытка", "尝试", "lần thử"])
def test_blackboard_reads_as_in_english(room, word):
    room.set_due()
    room.grade({blackboard("ana", 1, word): WEAK, blackboard("ana", 2, word): GOOD, blackboard("bo", 1, word): WEAK})
    assert room.scores() == {"ana": "6.1", "bo": "6"}


@pytest.mark.parametrize(
    "name", ["{0}-29 - 00{0}_{2}_Ek_Mar {3}, 2027 926 AM_a.py", "{0}-29 - {1} {2} Ek - Mar {3}, 2027 1035 PM/a.py"]
)
def test_brightspace_is_matched_to_its_class_export(room, name):
    room.set_due()
    roster = "OrgDefinedId,Username,Last Name,First Name,Email,End-of-Line Indicator\n"
    roster += "#00201,#ek_1,Ek,Jo,a@example.org,#\n#00202,#ek_2,Ek,Jo,b@example.org,#\n"
    room.grade({name.format(201, "ek_1", "Jo", 1): GOOD, name.format(202, "ek_2", "Jo", 3): GOOD}, roster)
    assert room.scores() == {"ek_1": "7", "ek_2": "5.2"}


def test_a_name_stays_text_in_the_terminal_and_the_export(room):
    name = "Ana\x1b[2J\nGRADER FAULT"
    runs = [room.grade({moodle(name, 11): RIGHT, moodle("Bo", 12): GOOD})]
    runs += [
        room.run(*command) for command in (["export csv"], ["export moodle"], ["attempts", "11"], ["history", "11"])
    ]
    printed = "".join(run.stdout + run.stderr for run in runs)
    assert ("\x1b" in printed, "\nGRADER" in printed, len(room.scores())) == (False, False, 2)


def test_one_export_covers_the_term(room):
    roster = canvas_gradebook(*((name, number, "") for number, name, _ in TEAMS))
    room.grade({"ana_11_900_a.py": GOOD, "bo_12_901_a.py": RIGHT, "cy_13_902_a.py": WEAK})
    answer = "def batches_per_epoch(n, size): return -(-n // size)"
    download = room.zip({"ana_11_950_a.py": answer, "bo_12_951_a.py": answer})
    succeed("grade", "tensors", download, "--course", ROOT, "--out", room.out, *room.roster(roster))
    succeed("mark", "tensors", "Cy", "--excuse", "--out", room.out)
    header, *rows = csv.reader(io.StringIO(succeed("export", "csv", "--out", room.out).stdout))
    most = float(rows[0][-2])
    assert most > 9 + len(COURSE.assignment("tensors").exercises) - 1
    assert header == ["student", "name", "email", "metrics", "tensors", "total", "max_total", "status"]
    assert [[row[0], *row[3:6], float(row[6]), row[7]] for row in rows] == [
        ["u11", "7", "1", "8", most, "graded"],
        ["u12", "", "1", "", most, f"metrics: {WRITTEN} is not marked"],
        ["u13", "6", "EX", "6", 9, "graded"],
        ["u14", "", "", "0", most, "metrics: handed in nothing; tensors: handed in nothing"],
    ]


def test_a_class_of_hundreds_in_groups(room):
    people = [(1000 + n, f"Учасник {n}", f"Submitted,Команда {n // 3}", 1) for n in range(600)]
    files = {moodle(f"Команда {team}", 1000 + team): WEAK if team % 2 else GOOD for team in range(200)}
    room.grade(files, worksheet(*people, extra="Status,Group"))
    assert room.upload("moodle") == {f"Participant {1000 + n}": "60" if n // 3 % 2 else "70" for n in range(600)}
