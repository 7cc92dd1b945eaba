"""Explains why a child was stopped, or stopped by itself."""

from grader.checking.verdict import Finding, Outcome
from grader.course import Limits
from grader.running.supervisor import MAX_REPLY_BYTES, MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES, MAX_THREADS, Ended

_LOOP_STEP = "Look for a loop that never ends"


def explain_ending(ended: Ended, limits: Limits) -> tuple[Outcome, Finding]:
    if ended.how == "exited":
        why = "Python itself stopped while your code was running."
        step = "Remove any call that ends the process, such as `os._exit`, and any low-level use of memory."
        return "crashed", Finding(cause="process-ended", seen=f"It ended with {ended.detail}.", why=why, step=step)
    if ended.how == "bad-reply":
        why = "Your code interfered with the way its results are sent to the checks."
        return "crashed", Finding(cause="bad-reply", why=why, step="Just compute the result and return it.")
    why, step = {
        "time": (f"ran for more than {limits.seconds:g} seconds", f"{_LOOP_STEP}, or far more training than is asked."),
        "memory": (
            f"needed more than {limits.memory_mb:g} MB of memory",
            "Look for a list or array that grows too far.",
        ),
        "output": (f"printed more than {limits.output_kb:g} kB", f"{_LOOP_STEP}, or a `print` inside a long one."),
        "threads": (f"started more than {MAX_THREADS} threads", "The exercise needs none."),
        "disk": (f"wrote more than {MAX_SCRATCH_BYTES >> 20} MB or {MAX_SCRATCH_FILES} files", f"{_LOOP_STEP}."),
        "reply-size": (f"returned more than {MAX_REPLY_BYTES >> 20} MB", "Check the shape of the result."),
    }[ended.how]
    return "over_limit", Finding(cause=f"{ended.how}-limit", why=f"Your code {why}, and was stopped.", step=step)
