from argparse import Namespace

from grader.authoring.building import build, refuse_to_overwrite_work
from grader.batch.pool import Pool, usable_cores
from grader.batch.references import packages_of
from grader.course import Course


def run(options: Namespace) -> int:
    assignments = Course.open(options.course, bundled=False).assignments(options.assignments)
    for assignment in assignments if not options.force else ():
        refuse_to_overwrite_work(assignment)
    with Pool(
        assignments, options.jobs or usable_cores(), sandbox=None, own_code=True, packages=packages_of(assignments)
    ) as pool:
        for assignment in assignments:
            build(pool, assignment)
            print(f"Built {assignment.folder}")
    return 0
