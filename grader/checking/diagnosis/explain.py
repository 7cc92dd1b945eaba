"""Turns whatever made a check fail into an outcome and one finding."""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

import msgspec

from grader.checking.diagnosis.endings import explain_ending
from grader.checking.diagnosis.errors import explain_error
from grader.checking.diagnosis.holds import hold_for_error
from grader.checking.diagnosis.values import explain_mismatch
from grader.checking.failures import Depth, Failure, Mismatch, Raised, Undefined
from grader.checking.inspection import line_near, unused_parameters
from grader.checking.verdict import Finding, Outcome
from grader.course import Limits
from grader.reading.program import Program
from grader.reading.statements import Statement
from grader.running.messages import Error
from grader.running.supervisor import Ended

_MAX_ASSERTION_CHARACTERS = 300


@dataclass(frozen=True)
class Diagnosis:
    outcome: Outcome
    finding: Finding
    depth: Depth = "cause"

    def reworded(self, **changes: Any) -> "Diagnosis":
        return replace(self, finding=msgspec.structs.replace(self.finding, **changes), depth="cause")


def explain(
    problem: BaseException, program: Program, limits: Limits, called: str = "", arguments: tuple[Any, ...] = ()
) -> Diagnosis:
    """`called` is the function or method of the answer's that was called last, with these `arguments`."""
    if isinstance(failure := problem, Mismatch):
        failure = explain_mismatch(failure, called or program.name, arguments if called else None)
    diagnosis = _explain(failure, program, limits)
    if diagnosis.depth != "cause" and hasattr(problem, "edge_case"):
        cause, why, step = problem.edge_case
        return diagnosis.reworded(cause=cause, why=why, step=step)
    return diagnosis


def _explain(problem: BaseException, program: Program, limits: Limits) -> Diagnosis:
    if isinstance(problem, Undefined):
        return Diagnosis("not_started", missing_definition(program))
    if isinstance(problem, Raised) and problem.is_out_of_memory:
        problem = Ended("memory")
    if isinstance(problem, Ended):
        outcome, finding = explain_ending(problem, limits)
        finding.line = line_near(program, r"\bwhile\b|epochs|sleep\(|exit\(|abort\(")
        return Diagnosis(outcome, finding)
    if isinstance(problem, Raised):
        return _explain_raised(problem, program)
    if not isinstance(problem, Failure):
        problem = Failure("check-failed", seen=str(problem).split("\n")[0][:_MAX_ASSERTION_CHARACTERS])
    return _diagnosis("wrong", problem, line_near(program, problem.near))


def ready_made(name: str, program: Program) -> Diagnosis:
    finding = Finding(
        cause="ready-made",
        line=line_near(program, f"(?i){re.escape(name)}"),
        seen=f"While it was checked, your answer used a library's `{name}`.",
        why="This exercise is to be done by hand, so that you see how the function works.",
        step="Write the formula yourself, from basic operations.",
    )
    return Diagnosis("wrong", finding)


def missing_definition(program: Program) -> Finding:
    if program.lookalike:
        name, line = program.lookalike
        why = f"There is no `{program.name}` in your file, but there is `{name}`."
        return Finding(
            cause="misspelt-name", line=line, why=why, step=f"Rename it to `{program.name}`.", subject="name"
        )
    step = "Copy it back from the stub, with its name unchanged and not indented."
    return Finding(cause="missing", why=f"There is no `{program.name}` in your file.", step=step)


def not_started(program: Program) -> Finding:
    if program.lookalike is None:
        line = program.definition.line if program.definition else None
        why, step = "This is still the stub.", "Read its description, and begin."
        if program.kind == "markdown":
            why, step = "Nothing is written here yet.", "Write your answer in its text cell, and save the notebook."
        return Finding(cause="not-started", line=line, why=why, step=step)
    name, line = program.lookalike
    if name == program.name:
        why = f"You define `{name}` here, but the stub further down replaces it: the last definition counts."
        return Finding(cause="replaced-by-stub", line=line, why=why, step="Delete the stub.", subject="name")
    why = f"`{program.name}` is still the stub, but there is also `{name}`, which may be meant as the answer."
    step = f"If it is, rename it to `{program.name}`, and delete the stub."
    return Finding(cause="misspelt-name", line=line, why=why, step=step, subject="name")


def statement_passed_over(error: Error, program: Program) -> list[Finding]:
    """The failure may follow from it, so it must not go unmentioned."""
    if error.line not in program.lines or not error.kind.isidentifier() or error.kind == "NotImplementedError":
        return []
    why = "Your answer depends on this line, which raised an error here and was passed over."
    step = "Make it run without your own files and without the network, or let the answer do without it."
    return [Finding(cause="line-passed-over", line=error.line, seen=f"It raised {error.kind}.", why=why, step=step)]


def syntax_error(statement: Statement) -> Finding:
    return Finding(
        cause="syntax-error",
        line=statement.error_line,
        seen=f"Python says: {statement.error}.",
        why="Python cannot read this line, so none of this definition can run.",
        step="Check its brackets, colons, quotes and indentation, and those of the line above.",
    )


def ignored_argument(program: Program, depth: Depth, count: int) -> Finding | None:
    """A parameter that is never read explains a failure better than the symptoms do, above all beside a global."""
    for parameter, optional in unused_parameters(program, count):
        for name in sorted(
            program.data_globals, key=lambda name: (-SequenceMatcher(None, name, parameter).ratio(), name)
        ):
            if name.lower()[:4] == parameter.lower()[:4] or not (optional or name.isupper()):
                return Finding(
                    cause="global-for-argument",
                    line=line_near(program, rf"\b{name}\b"),
                    why=f"Your function never uses its parameter `{parameter}`, and reads the global `{name}`. "
                    "That works only for the data that happens to be in your notebook.",
                    step=f"Use `{parameter}` there.",
                )
        if depth == "symptom" and not optional:
            why = f"Your function never uses its parameter `{parameter}`, so its result cannot depend on it."
            return Finding(cause="argument-unused", line=line_near(program), why=why, step="Use it in the calculation.")
    return None


def _explain_raised(raised: Raised, program: Program) -> Diagnosis:
    error, definition = raised.error, program.definition
    line = error.line if error.line in program.lines else None
    if hold := hold_for_error(error):
        return Diagnosis("held", msgspec.structs.replace(hold, line=line))
    if error.kind == "NotImplementedError" and line and definition:
        functions = (each for each in program.statements if each.names.has_definition and each is not definition)
        if not any(line in each.span for each in functions):
            why, step = "The stub's `raise NotImplementedError` is still there.", "Replace it with your answer."
            return Diagnosis("not_started", Finding(cause="not-started", line=line, why=why, step=step))
        why, step = "Your answer calls a function that you have not written yet.", "Finish that one first."
        return Diagnosis("crashed", Finding(cause="needs-unfinished-function", line=line, why=why, step=step))
    if error.kind == "NameError" and (broken := next((each for each in program.statements if each.error), None)):
        return Diagnosis("crashed", syntax_error(broken))
    failure = explain_error(raised)
    return _diagnosis("crashed", failure, line_near(program, failure.near) if failure.near or not line else line)


def _diagnosis(outcome: Outcome, failure: Failure, line: int | None) -> Diagnosis:
    finding = Finding(
        cause=failure.cause, line=line, seen=failure.seen, expected=failure.expected, why=failure.why, step=failure.step
    )
    return Diagnosis(outcome, finding, failure.depth)
