"""Runs the reference once for each exercise, and keeps its outputs in the output folder."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import msgspec

from grader.batch.jobs import Done, Job
from grader.batch.pool import Pool
from grader.course import Assignment
from grader.reading.work import read_solution
from grader.recording.files import write_whole
from grader.recording.folder import OutputFolder

_LIBRARIES = ("keras", "matplotlib", "numpy", "pandas", "scikit-learn", "tensorflow")


def packages_of(assignments: list[Assignment]) -> set[str]:
    """What the solutions and the helpers use, which a short run has little reason to go beyond."""
    packages = {
        name for each in assignments for program in read_solution(each).programs.values() for name in program.packages
    }
    return packages | ({"keras"} if any(each.helpers.is_file() for each in assignments) else set())


def run_references(pool: Pool, assignment: Assignment, secret: str, *, hidden: bool = True) -> dict[str, Done]:
    programs = read_solution(assignment).programs
    return dict(pool.run((name, Job(assignment.name, each, secret, hidden=hidden)) for name, each in programs.items()))


def kept_references(pool: Pool, assignment: Assignment, folder: OutputFolder, *, use_cache: bool) -> dict[str, Done]:
    path = folder.private / "reference" / f"{assignment.name}.msgpack"
    key = _key(assignment, folder.secret)
    if use_cache:
        with suppress(OSError, msgspec.DecodeError):
            kept_key, checksum, body = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, bytes, bytes])
            if (kept_key, checksum) == (key, sha256(body).digest()):
                return msgspec.msgpack.decode(body, type=dict[str, Done])
    references = run_references(pool, assignment, folder.secret)
    if not any(done.fault for done in references.values()):
        body = msgspec.msgpack.encode(references)
        write_whole(path, msgspec.msgpack.encode((key, sha256(body).digest(), body)))
    return references


def digest_files(paths: Iterable[Path]) -> str:
    """A digest of the names and contents of these files, and of the files in these folders."""
    digest = sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and file.parent.name != "__pycache__":
                digest.update(file.name.encode() + sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _key(assignment: Assignment, secret: str) -> str:
    root = assignment.course.root
    inputs = [root / "course.toml", root / "assignments", root / "autograder_tests", assignment.solution]
    inputs += [root / path for path in assignment.course.settings.data.values()]
    engine = Path(__file__).parents[1]
    inputs += [engine / "checking", engine / "reading", engine / "running"]
    versions = [f"{name} {_version(name)}" for name in _LIBRARIES]
    return sha256(repr((secret, digest_files(inputs), versions)).encode()).hexdigest()


def _version(library: str) -> str:
    """TensorFlow is also distributed under other names, such as tensorflow-cpu."""
    with suppress(ModuleNotFoundError):
        return version(library)
    return "unknown"
