"""The part of a course that grades one assignment, as files that can be taken to another machine."""

from pathlib import Path

from grader.batch.keys import files_under, supporting_files
from grader.course import Assignment
from grader.course_file import course_toml

Files = dict[str, bytes]


def course_files(assignment: Assignment, *, with_answers: bool) -> Files:
    course = assignment.course
    own = [
        assignment.settings_file,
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
    return files | {"course.toml": course_toml(course, data)}
