"""A digest, for each exercise, of everything but the learner's code that its verdict depends on."""

import ast
import sys
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path

import msgspec

from grader.checking.recorded import RecordedExercise
from grader.course import Assignment
from grader.data_folder import data_files
from grader.packages import installed_version, package_versions
from grader.reading.canonical import Canonical
from grader.reading.cells import parse_quietly
from grader.reading.names import FUNCTIONS
from grader.reading.solution import read_solution

ENGINE = Path(__file__).resolve().parents[1]
_LIBRARIES = (
    "keras",
    "matplotlib",
    "numpy",
    "pandas",
    "pillow",
    "pytest",
    "scikit-learn",
    "scipy",
    "seaborn",
    "tensorflow",
)
_LESSON = (".md", ".svg")


def exercise_keys(
    assignment: Assignment, recorded: dict[str, RecordedExercise], secret: str, *, confined: bool
) -> dict[str, str]:
    software = software_digest(), package_versions(assignment.course)
    shared = secret, confined, software, _digest_of(supporting_files(assignment), assignment.course.root)
    checks, mistakes = _Code(assignment.public_checks, assignment.hidden_checks), _Code(assignment.mistakes)
    solution, keys = read_solution(assignment).programs, {}
    for name, exercise in assignment.exercises.items():
        settings = msgspec.structs.replace(exercise, hints=(), try_it="", rubric={}), assignment.limits(exercise)
        code = (
            checks.needed_by(lambda function: assignment.exercise_checked_by(function) == name),  # noqa: B023
            mistakes.needed_by(name.__eq__),
            Canonical.of(solution[name]).digest,
        )
        keys[name] = sha256(msgspec.msgpack.encode((shared, settings, code, recorded[name]))).hexdigest()
    return keys


@cache
def software_digest() -> str:
    """The engine's own files, and the versions of Python and the libraries."""
    engine = (path for path in ENGINE.iterdir() if path.name != "bundled")
    versions = [f"{name} {installed_version(name)}" for name in _LIBRARIES]
    return sha256(repr((_digest_of(engine, ENGINE), versions, sys.version_info[:2])).encode()).hexdigest()


def files_under(paths: Iterable[Path]) -> list[Path]:
    found = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return [file for file in found if file.is_file() and file.parent.name != "__pycache__"]


def _digest_of(paths: Iterable[Path], root: Path) -> str:
    digests = []
    for file in files_under(paths):
        with file.open("rb") as stream:
            name = file.relative_to(root).as_posix() if file.is_relative_to(root) else file.name
            digests.append((name, file_digest(stream, "sha256").hexdigest()))
    return sha256(repr(sorted(digests)).encode()).hexdigest()


def supporting_files(assignment: Assignment) -> list[Path]:
    """Data, helpers and shared code. Another assignment counts only where these checks name it."""
    course = assignment.course
    text = "".join(
        path.read_text(errors="replace") for path in files_under([assignment.public_checks, assignment.hidden_checks])
    )
    left_out = {assignment.public_checks, assignment.hidden_checks, assignment.recording, *assignment.stubs}
    left_out.add(assignment.settings_file)
    folders = [assignment.folder, *course.shared_folders(), course.root / "autograder_tests"]
    for other in (Assignment(course, name) for name in course.assignment_names() if name != assignment.name):
        if f"assignments.{other.name}" in text or f"test_{other.name} " in text.replace("\n", " ").replace(".", " "):
            folders.append(other.folder)
        else:
            left_out.add(other.hidden_checks)
    folders += [*course.root.glob("*.py"), *course.root.glob("assignments/*.py"), course.root / "data"]
    folders += [course.root / path for path in course.settings.data.values()]
    files = (file for file in files_under(folders) if file not in left_out and file.suffix not in _LESSON)
    files = (file for file in files if not file.name.startswith(".") and file.parent.name != ".ipynb_checkpoints")
    return [*data_files(assignment.data), *(file for file in files if not file.is_relative_to(assignment.data))]


class _Code:
    """Modules from which the functions that one exercise never reaches can be left out."""

    def __init__(self, *paths: Path) -> None:
        self._always: list[tuple[int, str]] = []
        self._roots: set[str] = set()
        self._functions: list[tuple[int, str, str, set[str]]] = []
        for number, path in enumerate(paths):
            text = path.read_bytes().decode("utf-8-sig", errors="replace") if path.is_file() else ""
            try:
                statements = parse_quietly(text).body
            except SyntaxError:
                self._always.append((number, text))
                continue
            for node in statements:
                code, words = ast.dump(node), _words(node)
                if isinstance(node, FUNCTIONS) and "autouse" not in words:
                    self._functions.append((number, node.name, code, words))
                else:
                    self._always.append((number, code))
                    self._roots |= words

    def needed_by(self, is_own: Callable[[str], bool]) -> list[tuple[int, str]]:
        names = {name for _, name, _, _ in self._functions}
        reached = self._roots | {name for name in names if is_own(name) or name.startswith("pytest_")}
        while more := {word for _, name, _, words in self._functions if name in reached for word in words} - reached:
            reached |= more
        return self._always + [(number, code) for number, name, code, _ in self._functions if name in reached]


def _words(node: ast.AST) -> set[str]:
    fields = (getattr(part, field, None) for part in ast.walk(node) for field in ("id", "attr", "arg", "name", "value"))
    return {field for field in fields if isinstance(field, str)}
