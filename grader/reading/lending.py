"""Which earlier exercises an answer builds on, and the same answer with the reference's in their place."""

from dataclasses import replace

from grader.reading.in_order import works_on
from grader.reading.program import Loan, Program
from grader.reading.solution import Solution
from grader.reading.work import Work


def earlier_used(work: Work, name: str) -> list[str]:
    """The earlier exercises that the answer or its checks need, less those that a person marks."""
    first = work.programs[name]
    program = first.focused if first.kind in ("variable", "code") else work.reader.narrow(name)
    names = (each.names for each in (*program.statements, *program.module_statements))
    read = {each for found in names for each in found.reads | found.reads_when_called} | {*work.uses[name]}
    order = _teaching_order(work)
    earlier = (each for each in order[: order.index(name)] if not work.assignment.exercises[each].written_points)
    return [each for each in earlier if not read.isdisjoint(_names_of(work, each))]


def stands_below(work: Work, earlier: str, name: str) -> bool:
    """Whether the file gives the earlier exercise's answer only after this one has been computed."""
    own, other = work.programs[name], work.programs[earlier].definition
    return bool(own.kind == "variable" and own.definition and other and other.line > own.definition.line)


def on_loan(work: Work, program: Program, names: list[str], solution: Solution) -> Program:
    order, loans = _teaching_order(work), []
    for name in names:
        lent = solution.programs[name]
        texts = tuple(each.text for each in lent.statements if each.node)
        later = tuple(order[order.index(name) + 1 :])
        places = _places(work, program, name)
        loans.append(Loan(_names_of(work, name), texts, tuple(sorted(lent.packages)), later, places))
    return replace(program, loans=tuple(loans))


def _names_of(work: Work, name: str) -> tuple[str, ...]:
    return name, *(work.handout.sheet.parts[name].companions if work.handout.sheet else ())


def _teaching_order(work: Work) -> list[str]:
    sheet = work.handout.sheet
    return sorted(work.programs, key=lambda name: sheet.parts[name].span[0] if sheet else 0)


def _places(work: Work, program: Program, name: str) -> tuple[int, ...]:
    """After each definition of a function. For a variable, after the last statement of its exercise that changes it."""
    statements, names = list(enumerate(program.statements)), {*_names_of(work, name)}
    if work.programs[name].kind != "variable" or not work.worksheet:
        return tuple(place for place, each in statements if name in each.names.binds or "*" in each.names.binds)
    own = [each.line for each in work.programs[name].shown.statements]
    end = work.worksheet.landmarks.end_after(name, 0) if stands_below(work, name, program.name) or not own else None
    end = end or (max(own) + 1 if own else program.definition.line if program.definition else 0)
    shaping = [place for place, each in statements if each.line < end and any(works_on(part, each) for part in names)]
    # The two may take turns, as when this answer trains the earlier one's model.
    start = program.definition.line if program.definition else end
    return *[place for place in shaping if program.statements[place].line < start][-1:], *shaping[-1:]
