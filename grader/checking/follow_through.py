"""Credit for an exercise that fails only because an earlier one does, and the finding that names the earlier one."""

import msgspec

from grader.checking.verdict import Finding, Verdict

FAILED = ("wrong", "crashed", "over_limit")


def with_credit(own: Verdict, on_loan: Verdict, at_fault: list[str]) -> Verdict:
    """`on_loan` is the verdict on the same answer, with the reference's in place of those that are `at_fault`."""
    is_repeatable, names = own.is_repeatable and on_loan.is_repeatable, _listed(at_fault)
    if on_loan.outcome != "passed" and (on_loan.score or 0) <= (own.score or 0):
        blamed = with_blame(own, at_fault, has_own_fault=on_loan.outcome in FAILED)
        return msgspec.structs.replace(blamed, is_repeatable=is_repeatable)
    how = "passes" if on_loan.outcome == "passed" else "earns more"
    why = f"This answer {how} with a right {names}, so it keeps those points. One mistake costs you only once."
    note = Finding(cause="follow-through", why=why, step=f"Fix {names}.")
    return msgspec.structs.replace(on_loan, findings=[*on_loan.findings, note], is_repeatable=is_repeatable)


def with_blame(own: Verdict, at_fault: list[str], *, has_own_fault: bool = False) -> Verdict:
    names = _listed(at_fault)
    why = f"This answer builds on {names}, which {'does' if len(at_fault) == 1 else 'do'} not pass yet."
    why += " It also has a mistake of its own." * has_own_fault
    note = Finding(cause="earlier-exercise", why=why, step=f"Fix {names} first.")
    return msgspec.structs.replace(own, findings=[*own.findings, note])


def _listed(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
