from argparse import Namespace

from grader.author.building import build, refuse_to_overwrite_work
from grader.batch.references import authors_pool
from grader.course import Course
from grader.packages import require_packages


def run(options: Namespace) -> int:
    assignments = Course.open(options.course, bundled=False).assignments(options.assignments)
    require_packages(assignments[0].course)
    for assignment in assignments if not options.force else ():
        refuse_to_overwrite_work(assignment)
    with authors_pool(assignments, options.jobs) as pool:
        for assignment in assignments:
            build(pool, assignment)
            print(f"Built {assignment.folder}")
    return 0
