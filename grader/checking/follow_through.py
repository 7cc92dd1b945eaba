"""Credit for an exercise that fails only because an earlier one does, and the finding that names the earlier one."""

import msgspec

from grader.checking.verdict import Finding, Verdict

FAILED = ("wrong", "crashed", "over_limit")


def with_credit(own: Verdict, on_loan: Verdict, at_fault: list[str]) -> Verdict:
    """`on_loan` is the verdict on the same answer, with the reference's in place of those that are `at_fault`."""
    is_better = on_loan.outcome == "passed" or (on_loan.score or 0) > (own.score or 0)
    if not is_better:
        return msgspec.structs.replace(with_blame(own, at_fault), is_repeatable=own.is_repeatable and on_loan.is_repeatable)
    names = _listed(at_fault)
    how = "is right" if on_loan.outcome == "passed" else "earns more"
    why = f"This answer {how} once {names} {'is' if len(at_fault) == 1 else 'are'} right, so it has been given those points."
    note = Finding(cause="follow-through", why=why, step=f"Fix {names}.")
    is_repeatable = own.is_repeatable and on_loan.is_repeatable
    return msgspec.structs.replace(on_loan, findings=[*on_loan.findings, note], is_repeatable=is_repeatable)


def with_blame(own: Verdict, at_fault: list[str]) -> Verdict:
    names = _listed(at_fault)
    why = f"This answer builds on {names}, which {'does' if len(at_fault) == 1 else 'do'} not pass yet."
    note = Finding(cause="earlier-exercise", why=why, step=f"Fix {names} first.")
    return msgspec.structs.replace(own, findings=[*own.findings, note])


def _listed(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
