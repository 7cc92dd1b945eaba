"""Which earlier exercises an answer builds on, and the same answer with the reference's in their place."""

from dataclasses import replace

from grader.reading.program import Loan, Program
from grader.reading.solution import Solution
from grader.reading.work import Work


def earlier_used(work: Work, name: str) -> list[str]:
    """The earlier exercises that the answer or its checks need. A person's marks say nothing yet of those they give."""
    first = work.programs[name]
    program = first.focused if first.kind == "variable" else work.reader.narrow(name)
    names = (each.names for each in (*program.statements, *program.module_statements))
    read = {each for found in names for each in found.reads | found.reads_when_called} | {*work.uses[name]}
    order = _teaching_order(work)
    return [
        each
        for each in order[: order.index(name)]
        if each in read and not work.assignment.exercises[each].written_points
    ]


def on_loan(work: Work, program: Program, names: list[str], solution: Solution) -> Program:
    order, loans = _teaching_order(work), []
    for name in names:
        lent = solution.programs[name]
        texts = tuple(each.text for each in lent.statements if each.node)
        later = tuple(order[order.index(name) + 1 :])
        loans.append(Loan(name, texts, tuple(sorted(lent.packages)), later, _places(work, program, name)))
    return replace(program, loans=tuple(loans))


def _teaching_order(work: Work) -> list[str]:
    sheet = work.handout.sheet
    return sorted(work.programs, key=lambda name: sheet.parts[name].span[0] if sheet else 0)


def _places(work: Work, program: Program, name: str) -> tuple[int, ...]:
    """After each definition of a function. For a variable, after the last statement of its exercise that changes it."""
    statements = list(enumerate(program.statements))
    if work.programs[name].kind != "variable":
        return tuple(place for place, each in statements if name in each.names.binds or "*" in each.names.binds)
    own = work.programs[name].shown.statements
    last = max((each.line for each in own), default=0)
    shaping = [
        place for place, each in statements if each.line <= last and name in each.names.binds | each.names.changes
    ]
    return tuple(shaping[-1:])
