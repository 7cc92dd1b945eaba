"""Which file is graded for whom, and that everything else is listed."""

import io
import zipfile
from contextlib import ExitStack

import pytest

from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.class_list import ClassList
from grader.classroom.intake.deliveries import Skipped
from grader.classroom.intake.discovery import find_deliveries
from grader.classroom.intake.roster import Roster
from grader.classroom.intake.students import by_student
from grader.errors import UsageError
from tests.damage import notebook, zipped
from tests.downloads import write_folder
from tests.support import METRICS, MISTAKEN, RIGHT, UNWRITTEN

STUB = METRICS.stubs[0].read_text()


def find(root, files, paths=(".",)):
    """Each student's file, and the reason for each thing that is not graded, marked where it costs a grade."""
    write_folder(root, files)
    with ExitStack() as opened:
        deliveries, found = find_deliveries([root / path for path in paths], METRICS, root / "out", opened)
        for each in by_student(deliveries, Roster(ClassList(), None), []):
            found += [each] if isinstance(each, Skipped) else Chooser(METRICS).choose(each)
    skipped = [each for each in found if isinstance(each, Skipped)]
    students = {each.student: each.file for each in found if each not in skipped}
    return students, {each.where.removeprefix(f"{root}/"): "LOST: " * each.is_work + each.reason for each in skipped}


def test_students_are_named_by_file_or_by_folder(tmp_path):
    files = {
        "one.py": RIGHT,
        "two.IPYNB": "",
        "three/metrics.py": RIGHT,
        "four/deep/any name.ipynb": "",
        "out/x.py": "",
    }
    files["five.zip"] = zipped({"work.py": RIGHT})
    students = {"one": "one.py", "two": "two.IPYNB", "three": "metrics.py", "four": "any name.ipynb", "five": "work.py"}
    assert find(tmp_path, files) == (students, {})


def test_a_file_named_after_the_assignment_takes_its_folders_name(tmp_path):
    paths = ["one/Metrics.py", "one", "one/../one/Metrics.py"]
    assert find(tmp_path, {"one/Metrics.py": RIGHT, "one/utils.py": ""}, paths) == ({"one": "Metrics.py"}, {})


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"class/one.py": RIGHT, "class/two.py": RIGHT}, {"one": "one.py", "two": "two.py"}),
        ({"one/metrics.py": RIGHT, "one/extra.py": ""}, {"one": "metrics.py"}),
        ({"metrics.py": RIGHT}, {"upload": "metrics.py"}),
        ({"class\\one\\a.py": RIGHT, "class\\two\\b.py": RIGHT}, {"one": "a.py", "two": "b.py"}),
        ({"download.zip": zipped({"one_7001_900_a.py": RIGHT})}, {"7001": "a.py"}),
    ],
)
def test_a_zip_reads_as_the_folder_that_was_zipped(tmp_path, files, students):
    assert find(tmp_path, {"upload.zip": zipped(files)}, ["upload.zip"]) == (students, {})


@pytest.mark.parametrize("count", [2, 30])
def test_zips_that_are_named_one_by_one_are_students(tmp_path, count):
    files = {f"s{n}.zip": zipped({"work.py": RIGHT}) for n in range(count)}
    assert find(tmp_path, files, list(files)) == ({f"s{n}": "work.py" for n in range(count)}, {})


def test_the_file_with_the_work_is_chosen(tmp_path):
    files = {"one/metrics.py": STUB, "one/plots.py": "accuracy = 0.9", "one/mine.ipynb": notebook([RIGHT])}
    assert find(tmp_path, files) == ({"one": "mine.ipynb"}, {})


def test_a_draft_with_fewer_answers_is_passed_over_and_listed(tmp_path):
    files = {"one/draft.py": UNWRITTEN.replace("==", "!="), "one/final.py": RIGHT}
    assert find(tmp_path, files) == ({"one": "final.py"}, {"one/draft.py": "final.py was graded in its place"})


def test_a_zip_past_the_limits_or_a_broken_copy_does_not_cost_the_work_beside_it(tmp_path):
    nested = zipped({"data.csv": ""})
    for _ in range(5):
        nested = zipped({"z.zip": nested})
    students, skipped = find(tmp_path, {"one/a.py": RIGHT, "one/data.zip": nested, "one/metrics.ipynb": "{"})
    assert (students, len(skipped), skipped["one/metrics.ipynb"]) == (
        {"one": "a.py"},
        2,
        "a.py was graded in its place",
    )


@pytest.mark.parametrize(
    "stamp", ["2027-01-10 09:00:00.5 UTC", "2027-01-10 10:00:00.5 CET", "2027-01-10 04:00:00.5 -0500"]
)
def test_nbgraders_timestamps_are_read_with_their_zone(tmp_path, stamp):
    write_folder(tmp_path, {"one/metrics/a.py": RIGHT, "one/metrics/timestamp.txt": stamp})
    [delivery], _ = find_deliveries([tmp_path], METRICS, tmp_path / "out", ExitStack())
    assert delivery.hand_in.at.isoformat() == "2027-01-10T09:00:00.500000+00:00"


def test_rival_files_are_reported_and_neither_is_graded(tmp_path):
    students, skipped = find(tmp_path, {"one.py": RIGHT, "One.ipynb": notebook([MISTAKEN]), "two.py": RIGHT})
    assert students == {"two": "two.py"}
    assert skipped == dict.fromkeys(
        ["one.py", "One.ipynb"], "LOST: 2 files with answers claim the student 'One'; keep only one"
    )


def test_nothing_is_dropped_silently(tmp_path):
    (tmp_path / "empty").mkdir()
    students, skipped = find(
        tmp_path, {"notes.txt": "", "one/essay.pdf": "", "two.zip": "cut short", "x" * 210 + ".py": ""}
    )
    assert (students, sorted(skipped)) == ({}, ["empty", "notes.txt", "one", "two.zip", "x" * 210 + ".py"])
    assert skipped["two.zip"].startswith("LOST: two.zip is not a whole zip")


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["one_2027_01_final.py", "two_2027_01_final.py"], ["one_2027_01_final", "two_2027_01_final"]),
        (["one.py", "two.py", "three_7001_900_a.py"], ["one", "three_7001_900_a", "two"]),
        (["one_7001_900_7002_901_a.py", "two_7002_901_a.py"], ["7001", "7002"]),
        (["user_b2_7001_900_20271234_a.py", "two_LATE_7002_901_2027_a.py"], ["7001", "7002"]),
        (["anon_x7Qz1_900_a.py", "LATE_anon_k2PPa_901_a.py"], ["anon_k2PPa", "anon_x7Qz1"]),
        (["A_1_assignsubmission_file_B_2_assignsubmission_file_a.py"], ["A"]),
        (
            ["Same Name_1_assignsubmission_file/a.py", "Same Name_2_assignsubmission_file_/a.py"],
            ["Same Name (1)", "Same Name (2)"],
        ),
        ([f"metrics_s_{n}_attempt_2027-01-10-09-00-00_a.py" for n in (1, 2)], ["s_1", "s_2"]),
        (["1-9 - Ann-Marie X - Oct 10, 2025 1022 AM - a.py"], ["1"]),
        (["one/metrics/a.py", "two/b.py", "submitted/three/metrics/a.py"], ["one", "submitted", "two"]),
    ],
)
def test_a_name_is_not_mistaken_for_another_students(tmp_path, names, students):
    found, skipped = find(tmp_path, dict.fromkeys(names, RIGHT))
    assert (sorted(found), skipped) == (students, {})


def test_strays_and_hand_ins_without_code_are_listed(tmp_path):
    files = dict.fromkeys(["a_7001_900_a.py", "b_7002_901_a.pdf", "c_7003_text.html", "mailed.py"], RIGHT)
    students, skipped = find(tmp_path, files)
    assert students == {"7001": "a.py"}
    assert {where: reason[:11] for where, reason in skipped.items()} == {
        "mailed.py": "LOST: it is",
        "b_7002_901_a.pdf": "LOST: it ho",
        "c_7003_text.html": "LOST: it ho",
    }


def test_canvas_numbering_of_a_repeated_name_is_undone(tmp_path):
    assert find(tmp_path, {"a_7001_900_work.py": MISTAKEN, "a_7001_901_work-1.py": RIGHT})[0] == {"7001": "work.py"}


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "class/one").mkdir(parents=True)
    for link in ("class/one/metrics.py", "class/two.py"):
        (tmp_path / link).symlink_to(tmp_path / "solution.py")
    links = dict.fromkeys(["class/one/metrics.py", "class/two.py"], "links are not followed")
    assert find(tmp_path, {"solution.py": RIGHT}, ["class"]) == ({}, links)


def test_a_link_that_the_shell_followed_does_not_reach_the_solutions(tmp_path):
    (tmp_path / "one").symlink_to(METRICS.solution.parent)
    found = find(tmp_path, {}, ["one/metrics.py", METRICS.solution])
    assert found == ({"solutions": "metrics.py"}, {"one/metrics.py": "links are not followed"})


def test_an_archives_tricks_are_listed_and_nothing_is_unpacked(tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("../../climber.py", f"{tmp_path}/absolute.py", "good.py", "Twin.py"):
            archive.writestr(name, RIGHT)
        archive.writestr("twin.py", MISTAKEN)
        archive.writestr("packed.py", RIGHT, zipfile.ZIP_BZIP2)
        (link := zipfile.ZipInfo("link.py")).external_attr = 0o120777 << 16
        archive.writestr(link, str(METRICS.solution))
    students, skipped = find(tmp_path, {"a/b/class.zip": packed.getvalue()}, ["a/b/class.zip"])
    assert students == {"good": "good.py"}
    reasons = [
        "leaves the archive",
        "leaves the archive",
        "unusual method",
        "links are not",
        "2 files with",
        "2 files with",
    ]
    assert sorted(next(each for each in reasons if each in reason) for reason in skipped.values()) == sorted(reasons)
    assert [path.name for path in tmp_path.rglob("*.*")] == ["class.zip"]


@pytest.mark.parametrize(
    ("path", "cause"), [("absent", "does not exist"), ("all.tar", "Unpack"), ("all.csv", "--roster")]
)
def test_a_wrong_path_is_a_usage_error(tmp_path, path, cause):
    with pytest.raises(UsageError, match=cause):
        find(tmp_path, {"all.tar": "", "all.csv": ""}, [path])
