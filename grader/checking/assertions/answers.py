"""What kind of answer is being checked, for findings whose advice depends on it."""

from typing import Any

from grader.checking.fixtures import Learner, session_of
from grader.checking.handles import Handle


def is_variable(thing: Any) -> bool:
    """Whether this learner's answer, or the answer that this handle came from, is a variable."""
    is_known = isinstance(thing, Handle | Learner)
    return is_known and session_of(thing).program.kind == "variable"
