import pytest

from grader.errors import UsageError
from grader.reading.discovery import find_submissions


def find(root, files, paths=(".",)):
    """A file holds work unless its name says that it is a stub or a helper."""
    for file in files:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()
    found, skipped = find_submissions(
        [root / path for path in paths],
        "lab",
        lambda path: {"stub": 0, "helper": 1}.get(path.stem, 2),
        root / "course/solutions",
    )
    students = {each.student: str(each.path.relative_to(root)) for each in found}
    return students, {str(each.path.relative_to(root)): each.is_work for each in skipped}


def test_students_are_named_by_file_or_by_folder(tmp_path):
    files = ["one.py", "two.IPYNB", "three/lab.py", "four/deep/any name.ipynb"]
    assert find(tmp_path, files) == (dict(zip(["one", "two", "three", "four"], files, strict=True)), {})


def test_a_file_named_after_the_assignment_takes_its_folders_name(tmp_path):
    assert find(tmp_path, ["one/Lab.py"], ["one/Lab.py", "one", "one/../one/Lab.py"]) == ({"one": "one/Lab.py"}, {})


def test_the_file_with_the_work_is_chosen(tmp_path):
    files = [
        "one/stub.py",
        "one/helper.py",
        "one/mine.ipynb",
        "one/.ipynb_checkpoints/mine.ipynb",
        "__MACOSX/one/mine.py",
    ]
    assert find(tmp_path, files) == ({"one": "one/mine.ipynb"}, {})


def test_rival_files_are_reported_and_neither_is_graded(tmp_path):
    students, skipped = find(tmp_path, ["one.py", "One.ipynb", "two.py"])
    assert students == {"two": "two.py"}
    assert skipped == {"one.py": True, "One.ipynb": True}


def test_nothing_is_dropped_silently(tmp_path):
    assert find(tmp_path, ["notes.txt", "one/essay.pdf"]) == ({}, {"notes.txt": False, "one": False})


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "class/one").mkdir(parents=True)
    for link in ("class/one/lab.py", "class/two.py"):
        (tmp_path / link).symlink_to(tmp_path / "solution.py")
    assert find(tmp_path, ["solution.py"], ["class"]) == ({}, {"class/one": False, "class/two.py": False})


def test_a_link_that_the_shell_followed_does_not_reach_the_solutions(tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/one").symlink_to(tmp_path / "course/solutions")
    paths = ["class/one/lab.py", "course/solutions/lab.py"]
    assert find(tmp_path, paths[1:], paths) == ({"solutions": paths[1]}, {paths[0]: False})


@pytest.mark.parametrize(("path", "cause"), [("absent", "does not exist"), ("all.zip", "unpack it first")])
def test_a_wrong_path_is_a_usage_error(tmp_path, path, cause):
    with pytest.raises(UsageError, match=cause):
        find(tmp_path, ["all.zip"], [path])
