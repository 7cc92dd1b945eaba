"""The part of a course that grades one assignment, as files that can be taken to another machine."""

import json
from pathlib import Path

import msgspec

from grader.batch.keys import files_under, supporting_files
from grader.course import Assignment

Files = dict[str, bytes]


def course_files(assignment: Assignment, *, with_answers: bool) -> Files:
    course = assignment.course
    own = [
        assignment.folder / "assignment.toml",
        assignment.public_checks,
        assignment.hidden_checks,
        assignment.recording,
    ]
    own += [assignment.solution, assignment.mistakes] if with_answers else []
    files = {
        path.relative_to(course.root).as_posix(): path.read_bytes()
        for path in (*files_under(own), *supporting_files(assignment))
        if path.is_relative_to(course.root) and ".." not in path.parts
    }
    data = {}
    for name, place in course.settings.data.items():
        is_inside = not Path(place).is_absolute() and ".." not in Path(place).parts
        data[name], source = place if is_inside else f"outside/{name}/{Path(place).name}", course.root / place
        if not is_inside:
            files |= {
                Path(data[name], path.relative_to(source)).as_posix(): path.read_bytes()
                for path in files_under([source])
            }
    tables = {"limits": msgspec.structs.asdict(course.settings.limits), "data": data}
    lines = [f"title = {_toml(course.settings.title)}"]
    lines += [
        line
        for name, table in tables.items()
        for line in (f"[{name}]", *(f"{_toml(k)} = {_toml(v)}" for k, v in table.items()))
    ]
    return files | {"course.toml": "\n".join(lines).encode() + b"\n"}


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
