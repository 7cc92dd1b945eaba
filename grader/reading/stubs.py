"""Tells an answer from the stub that it started as."""

import ast
from typing import Generic, TypeVar

import msgspec

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.cells import parse_quietly
from grader.reading.names import FUNCTIONS, root_name
from grader.reading.program import Program

TRY_IT_NOTE = "# Try it out, once the check passes."


class RecordedStub(msgspec.Struct):
    stub: str


Recorded = TypeVar("Recorded", bound=RecordedStub)


class Recording(msgspec.Struct, Generic[Recorded]):
    """What `grader build` writes beside a stub, so that self-check needs no solution and no mistake's code."""

    exercises: dict[str, Recorded]
    sources_digest: str
    stub_digests: dict[str, str]


def read_recording(assignment: Assignment, kind: type[Recorded]) -> Recording[Recorded]:
    """Decodes as much of each exercise as `kind` has fields for."""
    advice = f"The course's author should run `grader build {assignment.name}`."
    try:
        recording: Recording[Recorded] = msgspec.msgpack.decode(assignment.recording.read_bytes(), type=Recording[kind])  # type: ignore[valid-type]
    except (OSError, msgspec.DecodeError) as error:
        raise GraderFault(f"{assignment.recording} is missing or damaged. {advice}") from error
    if recording.exercises.keys() != assignment.exercises.keys():
        raise GraderFault(f"{assignment.recording} is for other exercises than assignment.toml lists. {advice}")
    return recording


def read_stubs(assignment: Assignment) -> dict[str, str]:
    return {name: each.stub for name, each in read_recording(assignment, RecordedStub).exercises.items()}


def is_blank(program: Program) -> bool:
    """Whether the definition holds nothing but a docstring, `pass` or `raise NotImplementedError`."""
    return isinstance(program.node, FUNCTIONS) and all(map(is_placeholder, program.node.body))


def is_unchanged(program: Program, stub: str) -> bool:
    try:
        return program.node is not None and _essence(program.node) == _essence(parse_quietly(stub).body[0])
    except (RecursionError, ValueError):  # No stub is so deep, or has so long a number.
        return False


def parameter_count(stub: str) -> int:
    node = parse_quietly(stub).body[0]
    return len(node.args.args) if isinstance(node, FUNCTIONS) else 0


def is_started(program: Program, stub: str) -> bool:
    is_there = bool(program.definition or program.lookalike)
    return bool(program.written) or (is_there and not (is_blank(program) or is_unchanged(program, stub)))


def is_bare_constant(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_placeholder(node: ast.stmt) -> bool:
    raises = isinstance(node, ast.Raise) and root_name(node.exc or node) == "NotImplementedError"
    return raises or isinstance(node, ast.Pass) or is_bare_constant(node)


def _essence(node: ast.stmt) -> list[str]:
    """The code, without the docstring, comments or layout."""
    if not isinstance(node, FUNCTIONS):
        return [ast.dump(node)]
    return [ast.dump(part) for part in (*node.decorator_list, *node.body) if not is_bare_constant(part)]
