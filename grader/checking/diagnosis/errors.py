"""Explains an exception from Python, NumPy, TensorFlow or Keras. The rules are in errors.toml."""

import re
from functools import cache
from pathlib import Path

import msgspec

from grader.checking.failures import Failure, Raised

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


@cache
def _rules() -> list[_Rule]:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, list[_Rule]])["rule"]


def explain_error(raised: Raised) -> Failure:
    error = raised.error
    message = " ".join(_NOISE.sub(" ", error.message).split())
    shortened = message if len(message) <= _MAX_CHARACTERS else message[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + " ..."
    seen = f"{raised.doing} raised {error.kind}{': ' if message else ''}{shortened}"
    seen += "" if seen.endswith((".", "?", "!")) else "."
    for rule in _rules():
        if re.search(rule.pattern, f"{error.kind}: {message}"):
            return Failure(rule.cause, rule.why, rule.step, seen=seen, near=rule.near)
    return Failure("exception", seen=seen)
