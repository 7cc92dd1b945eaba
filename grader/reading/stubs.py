"""Tells an answer from the stub that it started as."""

import ast
import re
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from grader.course import Assignment
from grader.errors import GraderFault
from grader.reading.cells import parse_quietly
from grader.reading.names import FUNCTIONS, root_name
from grader.reading.program import Kind, Program
from grader.reading.statements import Statement

TRY_IT_NOTE = "# Try it out, once the check passes."
CODE_BLANK, TEXT_BLANK = "# YOUR CODE HERE", "YOUR ANSWER HERE"
END_NOTE = "(End of the answer to {}.)"  # in a script, where a notebook has its check
NOTEBOOK_SETUP = """# On Colab, upload the course's zip in the Files panel, and remove the # from the next line.
# !unzip -qn "*.zip" && pip install -q msgspec "pytest>=8.4"
import sys
from pathlib import Path

folders = [Path.cwd(), *Path.cwd().parents, *Path.cwd().iterdir()]
sys.path[:0] = [str(folder) for folder in folders if (folder / "course.toml").is_file()][:1]
from grader.notebook import check, hint"""


class Placing(msgspec.Struct, frozen=True):
    """How a worksheet sets one exercise."""

    kind: Kind
    span: tuple[int, int]  # of its own cells, among the worksheet's lines
    runs_in_order: bool
    is_choice: bool  # its answer is picked and not computed, so a second try would be a second guess
    companions: tuple[str, ...] = ()  # variables that are set with it, and are no exercises


class Sheet(msgspec.Struct, frozen=True):
    """A worksheet as it was handed out."""

    lines: list[str]  # the `words` of each
    statements: list[str]  # the `gist` of each
    parts: dict[str, Placing]

    @property
    def definitions(self) -> set[str]:
        """The names of its functions and classes."""
        return {name for text in self.statements for name in re.findall(r"(?m)^(?:def|class) (\w+)", text)}


class RecordedStub(msgspec.Struct):
    stub: str


Recorded = TypeVar("Recorded", bound=RecordedStub)


class Recording(msgspec.Struct, Generic[Recorded]):
    """What `grader build` writes beside a stub, so that self-check needs no solution and no mistake's code."""

    exercises: dict[str, Recorded]
    sources_digest: str
    stub_digests: dict[str, str]
    sheet: Sheet | None = None

    @property
    def stubs(self) -> dict[str, str]:
        return {name: each.stub for name, each in self.exercises.items()}


Handout = Recording[RecordedStub]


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


def read_handout(assignment: Assignment) -> Handout:
    return read_recording(assignment, RecordedStub)


def words(line: str) -> str:
    """The same whether the line is a comment, a text cell, or a text cell that Colab has made into a string."""
    return " ".join(line.strip().strip("\"'").lstrip("# ").split())


def gist(statement: Statement) -> str:
    """The same whatever its comments, layout and kind of quotes."""
    with suppress(RecursionError, ValueError):
        return ast.unparse(statement.node) if statement.node else statement.text
    return statement.text


def is_blank(program: Program) -> bool:
    """Whether the answer holds nothing but a docstring, `pass`, `...` or `raise NotImplementedError`."""
    is_empty = isinstance(program.node, FUNCTIONS) and all(map(is_placeholder, program.node.body))
    return program.is_untouched or is_empty or is_blank_assignment(program.node)


def is_blank_assignment(node: ast.stmt | None) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant) and node.value.value is ...


def is_unchanged(program: Program, stub: str) -> bool:
    try:
        node = program.node if program.kind in ("function", "class") else None
        return node is not None and _essence(node) == _essence(parse_quietly(stub).body[0])
    except (RecursionError, ValueError):  # No stub is so deep, or has so long a number.
        return False


def parameter_count(stub: str) -> int:
    node = parse_quietly(stub).body[0]
    return len(node.args.args) if isinstance(node, FUNCTIONS) else 0


def is_started(program: Program, stub: str) -> bool:
    if program.kind in ("text", "markdown"):
        return bool(program.written)
    is_there = bool(program.definition or program.lookalike or program.kind == "code")
    return is_there and not (is_blank(program) or is_unchanged(program, stub))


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
