"""Explains an exception from Python, NumPy, TensorFlow or Keras. The rules are in errors.toml."""

import re
from functools import cache
from pathlib import Path

import msgspec

from grader.checking.failures import Failure, Raised
from grader.running.messages import Error

_MAX_CHARACTERS = 300
_NOISE = re.compile(
    r"\x1b\[[\d;]*m|\{\{function_node.*?\}\}|\[\[\{\{node.*|\[Op:.*|Arguments received by.*|Call arguments received.*"
    r"|Exception encountered when calling [^\n]*|Graph execution error:|Detected at node[^\n]*|in user code:"
    r'|[ ]+File "[^\n]*(?:\n[ ]{8}[^\n]*)?| at 0x[0-9a-f]+|\n\.\.\.\n[^\n]*',
    re.S,
)


class _Rule(msgspec.Struct):
    cause: str
    pattern: str
    why: str
    step: str
    near: str = ""
    self_contained: bool = False


@cache
def _rules() -> list[_Rule]:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, list[_Rule]])["rule"]


def explain_error(raised: Raised) -> Failure:
    error = raised.error
    message = _message(error)
    shortened = message if len(message) <= _MAX_CHARACTERS else message[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + " ..."
    seen = f"{raised.doing} raised {error.kind}{': ' if message else ''}{shortened}"
    seen += "" if seen.endswith((".", "?", "!")) else "."
    if rule := _rule_for(error):
        return Failure(rule.cause, rule.why, rule.step, seen=seen, near=rule.near)
    return Failure("exception", seen=seen)


def is_self_contained(error: Error) -> bool:
    return bool((rule := _rule_for(error)) and rule.self_contained)


def _rule_for(error: Error) -> _Rule | None:
    text = f"{error.kind}: {_message(error)}"
    return next((rule for rule in _rules() if re.search(rule.pattern, text)), None)


def _message(error: Error) -> str:
    return " ".join(_NOISE.sub(" ", error.message).split())
