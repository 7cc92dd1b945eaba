"""`grader release` and `grader start`: a folder with all that a learner needs, and nothing that they should not see."""

import zipfile
from hashlib import sha256
from pathlib import Path

import jinja2
import msgspec

from grader.author import bundled_data
from grader.author.building import is_recording_stale
from grader.author.starting import PYTEST_SETTINGS, visible_files
from grader.author.stubs import generate_stubs
from grader.course import Assignment
from grader.course_file import course_toml, without_rubrics
from grader.data_folder import data_files
from grader.errors import GraderFault, UsageError
from grader.packages import pip_command, requirement_lines
from grader.reading import handed_in
from grader.reading.source import Unreadable, read_source
from grader.reading.statements import split_statements
from grader.results.files import new_zip, write_whole

MANIFEST = ".released.json"
Files = dict[str, bytes]
_ENGINE = Path(__file__).resolve().parents[1]
# The part of the engine that self-check needs. It is a list of what goes in, so that nothing goes in by accident.
_ENGINE_PARTS = """__init__.py __main__.py cli.py course.py errors.py notebook.py plugin.py selfcheck.py vocabulary.py
    data_folder.py checking learner reading reporting running
    batch/__init__.py batch/jobs.py batch/pool.py batch/worker.py
    results/__init__.py results/files.py results/result.py
    commands/__init__.py commands/arguments.py
    commands/hint.py commands/reset.py commands/status.py commands/watch.py"""
ZIP_COMMENT = b"tensorgrade handout"


class Manifest(msgspec.Struct):
    """The digest of each file as it was released, which shows whether the learner has changed it since."""

    digests: dict[str, str]
    # In a workspace, the course that grades it; "" for the bundled one.
    origin: str | None = None


def handout_files(assignments: list[Assignment], *, with_engine: bool) -> Files:
    course = assignments[0].course
    if not course.has_answers:
        raise UsageError(f"{course.root} is itself a handout. Name the full course with --course.")
    files: Files = {}
    for assignment in assignments:
        if is_recording_stale(assignment):
            raise GraderFault(f"{assignment.recording} is out of date. Run `grader build {assignment.name}`.")
        # Generated afresh: in a clone, the stubs on disk may hold somebody's answers.
        stubs = generate_stubs(assignment)
        generated = dict(zip(assignment.stubs, (stubs.script, stubs.notebook), strict=True))
        files |= {path.relative_to(course.root).as_posix(): text.encode() for path, text in generated.items()}
        own = (path for path in visible_files(assignment.folder) if not path.is_relative_to(assignment.data))
        files |= _copies([path for path in own if path not in generated], assignments)
        files |= {path.relative_to(course.root).as_posix(): path.read_bytes() for path in data_files(assignment.data)}
        if assignment.rubrics:
            _hide_rubrics(assignment, files)
    files |= _copies([path for folder in course.shared_folders() for path in visible_files(folder)], assignments)
    data_sets = bundled_data.needed_by(files)
    files["course.toml"] = course_toml(course, data={})
    files["pytest.ini"] = PYTEST_SETTINGS.encode()
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("handout")), trim_blocks=True
    )
    first, packages = assignments[0], requirement_lines(course)
    values = {"course": course, "assignments": assignments, "first": first, "exercise": next(iter(first.exercises))}
    values |= {"packages": packages, "pip_command": pip_command(packages)}
    values |= {"max_files": handed_in.MAX_FILES, "max_mb": handed_in.MAX_BYTES // 10**6}
    files["README.md"] = templates.get_template("README.md").render(values, with_engine=with_engine).encode() + b"\n"
    if with_engine:
        files["requirements.txt"] = Path(__file__).with_name("handout").joinpath("requirements.txt").read_bytes()
        files["requirements.txt"] += "".join(f"{line}\n" for line in packages).encode()
        for part in (*(_ENGINE / name for name in _ENGINE_PARTS.split()), *data_sets):
            for path in visible_files(part) if part.is_dir() else [part]:
                files[path.relative_to(_ENGINE.parent).as_posix()] = path.read_bytes()
    return files


def _hide_rubrics(assignment: Assignment, files: Files) -> None:
    """An editor's backup, such as assignment.toml~, holds them too."""
    settings = assignment.settings_file.relative_to(assignment.course.root).as_posix()
    for name in [name for name in files if name.startswith(settings)]:
        del files[name]
    files[settings] = without_rubrics(assignment)


def _copies(paths: list[Path], assignments: list[Assignment]) -> Files:
    root = assignments[0].course.root
    exercises = {name for assignment in assignments for name in assignment.exercises}
    for path in paths:
        if path.resolve() != path:
            raise UsageError(f"{path} is a link, and could lead to anything. Replace it by a copy, or remove it.")
        if answered := exercises & _defined_in(path):
            raise UsageError(f"{path} defines {min(answered)}, and would give it away. Move it out of assignments/.")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _defined_in(path: Path) -> set[str]:
    """Backups such as essentials.py.bak count too."""
    if not any(suffix.startswith((".py", ".ipynb")) for suffix in path.suffixes):
        return set()
    try:
        return {name for statement in split_statements(read_source(path)) for name in statement.names.binds}
    except Unreadable as error:
        raise UsageError(f"{path} cannot be checked for answers. {error}") from error


def read_manifest(folder: Path) -> Manifest | None:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError):
        return None


def write_folder(folder: Path, files: Files, origin: str | None = None) -> list[Path]:
    """Gives the files that were left alone because they have been edited since an earlier release."""
    earlier = read_manifest(folder)
    if earlier is None and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty, and is not an earlier release. Choose a new folder.")
    digests, kept = dict(earlier.digests) if earlier else {}, []
    write_whole(folder / MANIFEST, msgspec.json.encode(Manifest(digests, origin)))
    for name, content in files.items():
        path = folder / name
        if path.exists() and _digest(path.read_bytes()) not in (digests.get(name), _digest(content)):
            kept.append(path)
        else:
            write_whole(path, content)
            digests[name] = _digest(content)
    write_whole(folder / MANIFEST, msgspec.json.encode(Manifest(digests, origin)))
    return kept


def write_zip(path: Path, files: Files) -> None:
    """Made from the files as released, never from the folder, which may hold a learner's work."""
    manifest = msgspec.json.encode(Manifest({name: _digest(content) for name, content in files.items()}))
    with new_zip(path, ZIP_COMMENT) as archive:
        for name, content in sorted((files | {MANIFEST: manifest}).items()):
            entry = zipfile.ZipInfo(f"{path.stem}/{name}")
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
