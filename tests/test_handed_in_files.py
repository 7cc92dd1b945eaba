"""Data files that come with the work."""

import json
from contextlib import ExitStack

import pytest

from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.discovery import find_deliveries
from grader.classroom.intake.kept import kept_notebook, read_kept
from grader.learner.workspace import own_work
from grader.reading.canonical import Canonical
from grader.reading.handed_in import MAX_BYTES, MAX_FILES
from grader.reading.source import Unreadable
from grader.reading.submission import Submission
from grader.reading.work import Work
from tests import downloads
from tests.damage import zipped
from tests.downloads import Student, write_folder
from tests.support import TOTAL, report_text, results_of, succeed


def reading(path):
    return TOTAL.replace('"data/numbers.csv"', path).encode()


def received(sums, folder, files, given=""):
    """The last attempt in the download."""
    with ExitStack() as opened:
        deliveries, _ = find_deliveries([write_folder(folder, files) / given], sums, folder / "out", opened)
        return [each for each in Chooser(sums).choose(deliveries) if isinstance(each, Submission)][-1]


@pytest.mark.parametrize("system", ["canvas", "moodle", "moodle_flat", "blackboard", "brightspace"])
def test_separate_uploads_go_where_the_code_looks_for_them(sums, tmp_path, system):
    own = {"sums.py": reading('"results/My scores.csv"'), "My_scores (1).csv": b"6", "extra.json": b"{}", "m.pkl": b""}
    files, _ = getattr(downloads, system)([Student(1, own)], "sums")
    assert received(sums, tmp_path / "in", files).source.files == {"results/My scores.csv": b"6", "extra.json": b"{}"}


def test_canvas_numbers_are_taken_off_unless_they_are_the_students_own(sums, tmp_path):
    own = {"sums-1.py": reading('"a.csv"') + b"'run-2.csv'", "a-1.csv": b"a", "run-2.csv": b"r"}
    files, _ = downloads.canvas([Student(1, own | {"fold-1.csv": b"1", "fold-2.csv": b"2"})], "sums")
    assert [*received(sums, tmp_path / "in", files).source.files] == ["a.csv", "fold-1.csv", "fold-2.csv", "run-2.csv"]


OWN = {"sums.py": TOTAL.encode(), "a.csv": b"a", "data/mine.csv": b"b"}


@pytest.mark.parametrize(
    ("files", "given"),
    [
        ({f"ada/{name}": content for name, content in OWN.items()}, ""),
        ({f"ada/{name}": content for name, content in OWN.items()}, "ada"),
        ({"ada.zip": zipped({f"work/{name}": content for name, content in OWN.items()}), "bob.py": b""}, "ada.zip"),
        ({"ada.zip": zipped({name.replace("sums", "mine"): content for name, content in OWN.items()})}, "ada.zip"),
        ({"ada/sums.py": TOTAL, "ada/a.csv": "a", "ada/files.zip": zipped({"data/mine.csv": b"b"})}, ""),
    ],
)
def test_files_keep_their_path_from_the_work(sums, tmp_path, files, given):
    assert received(sums, tmp_path / "in", files, given).source.files == {"a.csv": b"a", "data/mine.csv": b"b"}


def test_a_file_among_several_students_is_nobodys(sums, tmp_path):
    files = {"sums.py": TOTAL, "bob.py": TOTAL, "roster.csv": "id"}
    with ExitStack() as opened:
        deliveries, _ = find_deliveries([write_folder(tmp_path / "in", files)], sums, tmp_path / "out", opened)
    assert [len(each.files) for each in deliveries] == [1, 1]


def test_copies_of_what_was_handed_out_leave_the_work_as_it_was(sums, tmp_path):
    write_folder(sums.folder, {"lesson.png": "picture"})
    copies = {"ada/data/numbers.csv": "9", "ada/lesson.png": "picture", "ada/timestamp.txt": ""}
    copies["ada/numbers.csv"] = (sums.data / "numbers.csv").read_text()
    plain = received(sums, tmp_path / "plain", {"ada/sums.py": TOTAL})
    assert received(sums, tmp_path / "in", {"ada/sums.py": TOTAL} | copies).digest == plain.digest
    assert ":" not in plain.digest
    assert b"files" not in kept_notebook(plain)


def test_only_the_programs_that_name_a_file_depend_on_it(sums, tmp_path):
    def work(folder, code, files):
        return own_work(write_folder(tmp_path / folder, {"sums.py": code} | files) / "sums.py", sums)

    def digest(work):
        return Canonical.of(work.programs["total"]).digest

    unused = work("b", TOTAL, {"a.csv": "1"})
    assert digest(work("a", TOTAL, {})) == digest(unused)
    *_, whole = unused.reader.further(unused.programs["total"], may_lack_code=True)
    assert whole.files == (("a.csv", b"1"),)
    for number, path in enumerate(['"own/a.csv"', 'f"own/{factor}.csv"', 'glob("own/*")[0]', 'join("own", "a.csv")']):
        one, other = (work(f"{number}{text}", reading(path), {"own/a.csv": text, "b.txt": ""}) for text in "12")
        assert one.programs["total"].files == (("own/a.csv", b"1"),)
        assert digest(one) != digest(other)


@pytest.mark.parametrize("path", ["../a.csv", "/a.csv", "a\\..\\a.csv", "C:a.csv", "a.py", ".line", "a//a.csv"])
def test_a_forged_kept_notebook_cannot_choose_any_path(sums, tmp_path, path):
    submission = received(sums, tmp_path / "in", {"ada/sums.py": TOTAL, "ada/a.csv": "1"})
    kept, empty = kept_notebook(submission), Submission("ada", "", None)
    assert read_kept(kept, empty).digest == submission.digest
    assert Work.of(read_kept(kept, empty).source, sums).source.files == {"a.csv": b"1"}
    with pytest.raises(Unreadable):
        read_kept(kept.replace(b'"a.csv"', json.dumps(path).encode()), empty)


def test_files_are_graded_kept_and_limited(sums, tmp_path):
    many = {f"many/{number}.txt": "" for number in range(MAX_FILES)}
    files = {
        "right/sums.py": reading('"data/mine.csv"'),
        "right/data/mine.csv": "6",
        "wrong/sums.py": reading('"data/mine.csv"'),
        "wrong/data/mine.csv": "7",
        "unnamed/sums.py": reading('"".join(reversed("vsc.a"))'),
        "unnamed/a.csv": "6",
        "replacing/sums.py": TOTAL,
        "replacing/data/numbers.csv": "7",
        "large/sums.py": reading('"big.csv"'),
        "large/big.csv": "6" + " " * MAX_BYTES,
        "many/sums.py": reading('"z.csv"'),
        "many/z.csv": "6",
    }
    options = ["--course", sums.course.root, "--out", tmp_path / "out", "--json"]
    run = succeed("grade", "sums", write_folder(tmp_path / "in", files | many), *options)
    scores = {"right": 1, "wrong": 0, "unnamed": 1, "replacing": 1, "large": 0, "many": 1}
    assert {name: each["score"] for name, each in results_of(run).items()} == scores
    assert "big.csv is left out: at most 20 data files and 5 MB" in run.stderr
    assert "9.txt is left out" in run.stderr
    assert "big.csv was left out: at most 20" in report_text(tmp_path / "out", "large", "sums")
    again = succeed("regrade", "sums", "--no-cache", *options)
    assert {name: each["score"] for name, each in results_of(again).items()} == scores
