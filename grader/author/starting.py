"""`grader new`: starts a course, and copies an assignment into it."""

import re
import shutil
from pathlib import Path

import tomli_w

from grader.course import Assignment, Course
from grader.errors import UsageError

STARTER = Assignment(Course(Path(__file__).resolve().parent / "starter"), "starter")
PYTEST_SETTINGS = """[pytest]
addopts = -p grader.plugin --import-mode=importlib
pythonpath = .
testpaths = assignments
"""
_TEXT_SUFFIXES = (".py", ".md", ".toml")


def start_course(folder: Path) -> Course:
    """Opens the course in `folder`, making it first where there is none."""
    if not (folder / "course.toml").is_file():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "course.toml").write_text(tomli_w.dumps({"title": folder.resolve().name}), encoding="utf-8")
        if not (folder / "pytest.ini").exists():
            (folder / "pytest.ini").write_text(PYTEST_SETTINGS, encoding="utf-8")
    return Course.open(folder)


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise UsageError(f"An assignment's name has lower-case letters, digits and underscores, unlike {name!r}.")


def copy_assignment(original: Assignment, copy: Assignment) -> None:
    """Copies all but the generated files, and whatever the original's course shares among its assignments."""
    generated = (*original.stubs, original.recording)
    own = [path for path in visible_files(original.folder) if path not in generated]
    own += [original.solution, original.mistakes, original.alternatives, original.hidden_checks]
    renamed = re.compile(
        rf"(?<=assignments[./]){original.name}\b|(?<=\btest_){original.name}\b|\b{original.name}(?=\.(py|ipynb)\b)"
        rf"|(?<=^# ){original.name}$|(?<=^title = \"){original.name}(?=\")",
        re.M,
    )
    targets = {
        path: copy.course.root / renamed.sub(copy.name, path.relative_to(original.course.root).as_posix())
        for path in own
        if path.is_file()
    }
    if taken := [target for target in (copy.folder, *targets.values()) if target.exists()]:
        raise UsageError(f"{taken[0]} is already there.")
    for path, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in _TEXT_SUFFIXES:
            target.write_text(renamed.sub(copy.name, path.read_text(encoding="utf-8")), encoding="utf-8")
        else:
            shutil.copyfile(path, target)
    for path in _shared_files(original.course):
        if not (target := copy.course.root / path.relative_to(original.course.root)).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)


def _shared_files(course: Course) -> list[Path]:
    hidden = [path for path in visible_files(course.root / "autograder_tests") if not path.name.startswith("test_")]
    return hidden + [path for folder in course.shared_folders() for path in visible_files(folder)]


def visible_files(folder: Path) -> list[Path]:
    hidden = re.compile(r"__pycache__|\.")
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in found if not any(map(hidden.match, path.relative_to(folder).parts)))
