"""The packages that a course declares beyond our own, and whether they are installed."""

import re
from contextlib import suppress
from importlib.metadata import version

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion

from grader.course import Course
from grader.errors import GraderFault, UsageError

# These go into requirements files and commands, where an address, a marker's text or `===` could carry an option.
_PLAIN = re.compile(r"(?!.*===)[\w.,*+<>=!~\[\]-]+", re.ASCII)
# pip takes such a name for a file.
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)$", re.I)


def requirement_lines(course: Course) -> list[str]:
    """The course's packages as lines of a requirements file."""
    return [str(each) for each in _requirements(course)]


def package_versions(course: Course) -> dict[str, str | None]:
    """The installed version of each of the course's packages."""
    return {each.name: installed_version(each.name) for each in _requirements(course)}


def require_packages(course: Course) -> None:
    """Raises a `UsageError` that names each package that is missing or has the wrong version, and the pip command."""
    if unmet := {str(each): problem for each in _requirements(course) if (problem := _problem_with(each))}:
        needs = "; ".join(f"{line}, {problem}" for line, problem in unmet.items())
        raise UsageError(f"The course needs {needs}. Run: {pip_command(list(unmet))}")


def pip_command(lines: list[str]) -> str:
    """With double quotes, which Windows' shells read as well."""
    return " ".join(["pip install", *(f'"{line}"' for line in lines)])


def installed_version(name: str) -> str | None:
    """Some packages, such as TensorFlow and XGBoost, are also distributed under a second name."""
    for each in (name, f"{name}-cpu"):
        with suppress(ModuleNotFoundError):
            return version(each)
    return None


def _problem_with(requirement: Requirement) -> str:
    if (installed := installed_version(requirement.name)) is None:
        return "which is not installed"
    with suppress(InvalidVersion):
        if requirement.specifier.contains(installed, prereleases=True):
            return ""
    return f"but version {installed} is installed"


def _requirements(course: Course) -> list[Requirement]:
    return [_parsed(text, course) for text in course.settings.packages]


def _parsed(text: str, course: Course) -> Requirement:
    with suppress(InvalidRequirement):
        requirement = Requirement(text)
        if _PLAIN.fullmatch(str(requirement)) and not _ARCHIVE.search(requirement.name):
            return requirement
    raise GraderFault(
        f"{course.root / 'course.toml'} lists the package {text!r}. "
        'Give only a name and its versions, such as "xgboost>=2": no option, file, address or marker.'
    )
