"""Finds the learner's own line, and turns an exception into data."""

import errno
import re
import traceback
from pathlib import Path

from grader.running.messages import MAX_MESSAGE_CHARACTERS, Error

MODULE_NAME = "submission"
FILE_NAME = f"{MODULE_NAME}.py"


class ProbeFailed(Exception):
    """A probe could not do a step of its own, as opposed to one that runs the learner's model."""


def describe_error(error: BaseException) -> Error:
    try:
        message = str(error)
    except Exception:
        message = ""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    line = next((line for frame, line in frames if Path(frame.f_code.co_filename).name == FILE_NAME), None)
    # `tf.function` runs a rewritten copy of the code, and quotes the original line in its message.
    if quoted := re.findall(rf'{FILE_NAME}", line (\d{{1,7}})', message):
        line = int(quoted[-1])
    if isinstance(error, SyntaxError) and Path(error.filename or "").name == FILE_NAME:
        line, message = error.lineno, error.msg
    if len(message) > MAX_MESSAGE_CHARACTERS:
        half = MAX_MESSAGE_CHARACTERS // 2 - 3
        message = f"{message[:half]}\n...\n{message[-half:]}"
    out_of_memory = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    kind = "MemoryError" if out_of_memory else type(error).__name__
    return Error(kind[:80], message.encode(errors="replace").decode(), line, isinstance(error, ProbeFailed))
