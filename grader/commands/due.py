from argparse import Namespace

from grader.classroom.class_report.page import write_class_report
from grader.classroom.gradebook.deadlines import zone_named
from grader.classroom.gradebook.ledger import Ledger
from grader.classroom.intake.times import parse_time
from grader.commands.access import ledger_in
from grader.commands.printing import print_notes


def run(options: Namespace) -> int:
    with ledger_in(options.out, options.assignment, may_start=True, course=options.course) as ledger:
        policy = ledger.policy
        policy.zone = zone_named(options.zone) if options.zone else policy.zone or ledger.records.zone_of_others()
        for setting in ("percent_per_day", "grace_minutes", "max_percent"):
            if getattr(options, setting) is not None:
                setattr(policy, setting, getattr(options, setting))
        due = policy.read_time(options.when) if options.when else None if options.clear else ledger.database.due
        # Downloads give times without a zone, which are then taken to be in that of the due date.
        if options.when and not policy.zone:
            policy.zone = f"{parse_time(options.when):%z}"
        ledger.records.keep(policy)
        ledger.database.set_due(due)
        print(_terms(ledger))
        if ledger.folder.students(ledger.assignment):
            standings = write_class_report(ledger)
            print(f"{sum(bool(entry.late_penalty) for entry in standings.entries)} have a late penalty.")
            print_notes(standings)
    return 0


def _terms(ledger: Ledger) -> str:
    policy, due = ledger.policy, ledger.database.due
    if due is None:
        return f"{ledger.assignment} has no due date."
    terms = f"{ledger.assignment} is due at {policy.show(due)}."
    if not policy.percent_per_day:
        return f"{terms} There is no late penalty; --percent-per-day sets one."
    grace = f", after {policy.grace_minutes:g} minutes of grace" if policy.grace_minutes else ""
    return (
        f"{terms} Each day begun costs {policy.percent_per_day:g}% of the points, up to {policy.max_percent:g}%{grace}."
    )
