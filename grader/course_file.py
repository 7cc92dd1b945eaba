"""Writes the settings of a course for a copy of it: a handout, a cluster's worker or an autograder."""

import tomllib

import msgspec
import tomli_w

from grader.course import Assignment, Course
from grader.packages import requirement_lines


def course_toml(course: Course, data: dict[str, str]) -> bytes:
    """The copy's course.toml. `data` is its [data] table."""
    settings = {"title": course.settings.title, "packages": requirement_lines(course)}
    tables = {"limits": msgspec.structs.asdict(course.settings.limits), "data": data}
    return tomli_w.dumps(
        {key: value for key, value in (settings | tables).items() if value != [] and value != {}}
    ).encode()


def without_rubrics(assignment: Assignment) -> bytes:
    """The assignment.toml for learners, with each rubric's sum in its place. Comments go too, as they may quote it."""
    settings = tomllib.loads(assignment.settings_file.read_text(encoding="utf-8-sig"))
    for exercise in settings["exercises"]:
        if exercise.pop("rubric", None):
            exercise["written_points"] = assignment.exercises[exercise["name"]].written_points
    return tomli_w.dumps(settings, multiline_strings=True).encode()
