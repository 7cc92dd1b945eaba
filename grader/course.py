"""A course folder: its settings, its assignments and where their files are."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from grader.errors import GraderFault, UsageError

Positive = Annotated[float, msgspec.Meta(gt=0)]
Settings = TypeVar("Settings")
DATA_FOLDER = "data"
SOLUTION_MARKER = re.compile("(BEGIN|END) SOLUTION")


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Positive = 10
    memory_mb: Positive = 2048
    output_kb: Positive = 2048


class Exercise(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_]\w*$")]
    hints: tuple[str, ...] = ()
    try_it: str = ""
    either: bool = False
    by_hand: tuple[str, ...] = ()
    written_points: Positive | None = None
    seconds: Positive | None = None
    memory_mb: Positive | None = None
    output_kb: Positive | None = None
    # What a person gives the written points for. It may hold the answer, so a handout has only the sum.
    rubric: dict[str, Positive] = {}

    def __post_init__(self) -> None:
        if self.rubric:
            total = round(sum(self.rubric.values()), 6)
            if not math.isclose(self.written_points or total, total, abs_tol=1e-6):
                raise ValueError(
                    f"{self.name} has written_points = {self.written_points:g}, but its rubric adds up to {total:g}. "
                    "Leave written_points out"
                )
            msgspec.structs.force_setattr(self, "written_points", total)

    def __hash__(self) -> int:
        return hash(self.name)


class AssignmentSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    exercises: Annotated[tuple[Exercise, ...], msgspec.Meta(min_length=1)]
    number: int = 0
    follow_through: bool = True


class CourseSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    limits: Limits = Limits()
    data: dict[str, str] = {}
    packages: tuple[str, ...] = ()


def _read_settings(path: Path, kind: type[Settings]) -> Settings:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise GraderFault(f"Cannot read {path}: {error}") from error


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def open(cls, folder: Path | None, *, bundled: bool = True) -> "Course":
        """The course in `folder`; without one, the course that holds the working folder, else the bundled one."""
        if folder is None:
            if course := cls.around(Path.cwd()):
                return course
            if not bundled:
                raise UsageError("This folder is not inside a course. Name one with --course.")
            return cls.bundled()
        if not (folder / "course.toml").is_file():
            raise UsageError(f"{folder} is not a course: it has no course.toml.")
        return cls(folder.resolve())

    @classmethod
    def around(cls, path: Path) -> "Course | None":
        path = path.resolve()
        return next((cls(folder) for folder in (path, *path.parents) if (folder / "course.toml").is_file()), None)

    @classmethod
    def bundled(cls) -> "Course":
        package = Path(__file__).resolve().parent
        return cls(package / "bundled" if (package / "bundled").is_dir() else package.parent)

    @cached_property
    def settings(self) -> CourseSettings:
        return _read_settings(self.root / "course.toml", CourseSettings)

    def assignment_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("assignments/*/assignment.toml"))

    @property
    def has_answers(self) -> bool:
        """False in a handout or a workspace."""
        return (self.root / "solutions").is_dir()

    def shared_folders(self) -> list[Path]:
        """The folders beside the assignments that hold their common code and practice data."""
        folders = (path for path in self.root.glob("assignments/[!._]*") if path.is_dir())
        return sorted(folder for folder in folders if not (folder / "assignment.toml").is_file())

    def assignment(self, name: str) -> "Assignment":
        if name not in (names := self.assignment_names()):
            raise UsageError(f"This course has no assignment {name!r}. It has: {', '.join(names) or 'none'}.")
        return Assignment(self, name)

    def assignments(self, names: list[str]) -> list["Assignment"]:
        """The named assignments, or all of them, in teaching order."""
        chosen = [self.assignment(name) for name in names or self.assignment_names()]
        if not chosen:
            raise UsageError("This course has no assignment yet.")
        return sorted(chosen, key=lambda assignment: assignment.settings.number)


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @cached_property
    def settings(self) -> AssignmentSettings:
        return _read_settings(self.settings_file, AssignmentSettings)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        return {exercise.name: exercise for exercise in self.settings.exercises}

    @property
    def rubrics(self) -> dict[str, dict[str, float]]:
        return {name: exercise.rubric for name, exercise in self.exercises.items() if exercise.rubric}

    def limits(self, exercise: Exercise) -> Limits:
        default = self.course.settings.limits
        return Limits(*(getattr(exercise, name) or getattr(default, name) for name in Limits.__struct_fields__))

    def exercise_checked_by(self, function: str) -> str | None:
        """The exercise with the longest name that the check's own starts with."""
        return max(
            (name for name in self.exercises if f"{function}_".startswith(f"test_{name}_")), key=len, default=None
        )

    @property
    def folder(self) -> Path:
        return self.course.root / "assignments" / self.name

    @property
    def settings_file(self) -> Path:
        return self.folder / "assignment.toml"

    @property
    def data(self) -> Path:
        return self.folder / DATA_FOLDER

    @property
    def stubs(self) -> tuple[Path, Path]:
        return self.folder / f"{self.name}.py", self.folder / f"{self.name}.ipynb"

    @property
    def public_checks(self) -> Path:
        return self.folder / f"test_{self.name}.py"

    @property
    def helpers(self) -> Path:
        return self.folder / "helpers.py"

    @property
    def recording(self) -> Path:
        return self.folder / "recorded.msgpack"

    @property
    def hidden_checks(self) -> Path:
        return self.course.root / "autograder_tests" / f"test_{self.name}.py"

    @property
    def solution(self) -> Path:
        """Of a script and a notebook, the script counts unless only the notebook has solution markers."""
        script, notebook = (self.course.root / "solutions" / f"{self.name}{each}" for each in (".py", ".ipynb"))
        if not (script.is_file() and notebook.is_file()):
            return notebook if notebook.is_file() else script
        is_marked = [bool(SOLUTION_MARKER.search(each.read_text("utf-8", "replace"))) for each in (script, notebook)]
        return notebook if is_marked == [False, True] else script

    @property
    def mistakes(self) -> Path:
        return self.course.root / "solutions" / "mistakes" / f"{self.name}.py"

    @property
    def alternatives(self) -> Path:
        return self.course.root / "solutions" / "alternatives" / f"{self.name}.py"
