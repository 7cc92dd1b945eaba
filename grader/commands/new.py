from argparse import Namespace
from pathlib import Path

from grader.author.building import build
from grader.author.bundled_data import add_data, files_of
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
    data = files_of(options.data)
    assignment = Assignment(start_course(folder), name)
    if data and not options.original and name in assignment.course.assignment_names():
        add_data(assignment, data)
        print(f"Added {', '.join(data)} to {assignment.data}. Run `grader build {name}`.")
        return 0
    copy_assignment(original, assignment)
    add_data(assignment, data)
    with authors_pool([assignment], options.jobs) as pool:
        build(pool, assignment)
    print(f"Started the assignment {name} in {assignment.course.root}.")
    print(f"Edit solutions/{name}.py there, then run `grader build` and `grader verify`.")
    return 0
