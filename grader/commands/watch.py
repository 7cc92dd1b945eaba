from argparse import Namespace
from contextlib import closing, suppress

from grader.learner.checker import Checker
from grader.learner.progress import current_assignment
from grader.learner.watching import Watcher
from grader.learner.workspace import open_workspace
from grader.reporting.terminal import console
from grader.running.child.libraries import EVERYTHING


def run(options: Namespace) -> int:
    course = open_workspace(options.course)
    current = course.assignment(options.assignment) if options.assignment else current_assignment(course)
    with closing(Checker(course, EVERYTHING)) as checker, suppress(KeyboardInterrupt):
        checker.warm_up()
        Watcher(course.assignments([]), current, checker, console()).run()
    return 0
