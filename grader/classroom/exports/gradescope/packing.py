"""Makes the autograder zip, on the instructor's machine."""

import re
import sys
import zipfile
from collections.abc import Iterable
from importlib.metadata import distributions, metadata, requires
from pathlib import Path

import msgspec

from grader.batch.bundle import course_files
from grader.batch.keys import ENGINE, files_under
from grader.classroom.exports.gradescope.resources import advice
from grader.classroom.exports.gradescope.settings import SETTINGS_FILE, Settings
from grader.course import Assignment
from grader.packages import requirement_lines
from grader.results.files import new_zip

_SCRIPTS = Path(__file__).with_name("scripts")
_TENSORFLOW_BUILDS = ("tensorflow-aarch64", "tensorflow-cpu", "tensorflow-intel", "tensorflow-macos")
_PUBLIC_VERSION = re.compile(r"(\d+!)?\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?")


def write_autograder(assignment: Assignment, settings: Settings, target: Path) -> None:
    """Packs the course's part for this assignment, the engine, and what it takes to install them."""
    files = {f"course/{name}": content for name, content in course_files(assignment, with_answers=True).items()}
    engine = files_under(path for path in ENGINE.iterdir() if path.name != "bundled")
    files |= {f"engine/{path.relative_to(ENGINE.parent).as_posix()}": path.read_bytes() for path in engine}
    files[SETTINGS_FILE] = msgspec.json.encode(settings)
    installed = ((each.name, each.version) for each in distributions())
    # With their markers, so that a zip made on macOS or Windows asks for what Linux needs.
    libraries = [each for each in requires("tensorgrade") or () if "extra ==" not in each]
    texts = {
        "README.txt": [advice(assignment, settings.timeout_minutes)],
        "python-preferred.txt": [f"{sys.version_info.major}.{sys.version_info.minor}"],
        "python-supported.txt": [metadata("tensorgrade")["Requires-Python"]],
        "libraries-supported.txt": libraries + requirement_lines(assignment.course),
        "libraries-preferred.txt": portable_pins(installed),
    }
    files |= {name: "".join(f"{line}\n" for line in lines).encode() for name, lines in texts.items()}
    scripts = {path.name: path.read_bytes().replace(b"\r\n", b"\n") for path in files_under([_SCRIPTS])}
    with new_zip(target, b"tensorgrade autograder") as archive:
        for name, content in sorted((files | scripts).items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def portable_pins(installed: Iterable[tuple[str | None, str | None]]) -> list[str]:
    """Names and versions as another machine can ask for them. Of two copies, the first is the one that is imported."""
    versions: dict[str, str] = {}
    for name, version in installed:
        # A suffix such as +cpu marks somebody's own build, which no registry has.
        if name and version and (public := _PUBLIC_VERSION.fullmatch(version.partition("+")[0])):
            name = re.sub(r"[-_.]+", "-", name).lower()
            versions.setdefault("tensorflow" if name in _TENSORFLOW_BUILDS else name, public[0])
    return [f"{name}=={version}" for name, version in sorted(versions.items())]
