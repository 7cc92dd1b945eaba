from argparse import Namespace

from grader.author.releasing import handout_files, write_folder
from grader.course import Course


def run(options: Namespace) -> int:
    course = Course.open(options.course) if options.course else Course.bundled()
    origin = str(course.root) if options.course else ""
    for path in write_folder(options.folder, handout_files(course.assignments([]), with_engine=False), origin):
        print(f"Kept {path}, which you have edited.")
    print(f"Your workspace is {options.folder.resolve()}\nGo there, read README.md, and run `grader watch`.")
    return 0
