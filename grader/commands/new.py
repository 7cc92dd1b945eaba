from argparse import Namespace
from pathlib import Path

from grader.author.building import build
from grader.author.starting import STARTER, check_name, copy_assignment, start_course
from grader.batch.references import authors_pool
from grader.course import Assignment, Course


def run(options: Namespace) -> int:
    original = Course.bundled().assignment(options.original) if options.original else STARTER
    is_path = Path(options.name).name != options.name
    here = None if is_path else Course.around(Path.cwd())
    if folder := options.course or (here.root if here else None):
        name = options.name
    else:
        folder, name = Path(options.name), original.name
    check_name(name)
    assignment = Assignment(start_course(folder), name)
    copy_assignment(original, assignment)
    with authors_pool([assignment], options.jobs) as pool:
        build(pool, assignment)
    print(f"Started the assignment {name} in {assignment.course.root}.")
    print(f"Edit solutions/{name}.py there, then run `grader build` and `grader verify`.")
    return 0
