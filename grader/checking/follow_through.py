"""Credit for an exercise that fails only because an earlier one does, and the finding that names the earlier one."""

from dataclasses import dataclass

import msgspec

from grader.checking.verdict import Finding, Verdict

FAILED = ("wrong", "crashed", "over_limit")


@dataclass(frozen=True)
class Blame:
    """The earlier exercises that keep an answer from passing."""

    failing: list[str]
    misplaced: list[str]  # right, but further down in the file than the answer that needs them

    @property
    def step(self) -> str:
        fix = [f"Fix {_listed(self.failing)}."] if self.failing else []
        move = [f"Move your answer to {_listed(self.misplaced)} up to its own cell."] if self.misplaced else []
        return " ".join(fix + move)


def with_credit(own: Verdict, on_loan: Verdict, blame: Blame) -> Verdict:
    """`on_loan` is the verdict on the same answer, with the reference's in place of those that are to `blame`."""
    is_repeatable = own.is_repeatable and on_loan.is_repeatable
    if on_loan.outcome != "passed" and (on_loan.score or 0) <= (own.score or 0):
        blamed = with_blame(own, blame, has_own_fault=on_loan.outcome in FAILED)
        return msgspec.structs.replace(blamed, is_repeatable=is_repeatable)
    how, names = "passes" if on_loan.outcome == "passed" else "earns more", _listed(blame.failing + blame.misplaced)
    why = f"This answer {how} with a right {names} above it, so it keeps those points. A mistake costs you only once."
    note = Finding(cause="follow-through", why=why, step=blame.step)
    return msgspec.structs.replace(on_loan, findings=[*on_loan.findings, note], is_repeatable=is_repeatable)


def with_blame(own: Verdict, blame: Blame, *, has_own_fault: bool = False) -> Verdict:
    reasons = []
    if failing := blame.failing:
        reasons.append(
            f"This answer builds on {_listed(failing)}, which {'do' if failing[1:] else 'does'} not pass yet."
        )
    if blame.misplaced:
        reasons.append(f"The file runs from the top, and {_listed(blame.misplaced)} is right only further down.")
    reasons += ["This answer also has a mistake of its own."] * has_own_fault
    note = Finding(cause="earlier-exercise", why=" ".join(reasons), step=blame.step)
    return msgspec.structs.replace(own, findings=[*own.findings, note])


def _listed(names: list[str]) -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
