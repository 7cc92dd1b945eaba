from argparse import Namespace

from grader.author.releasing import ZIP_COMMENT, handout_files, write_folder, write_zip
from grader.course import Course
from grader.results.files import refuse_foreign_zip


def run(options: Namespace) -> int:
    files = handout_files(Course.open(options.course).assignments(options.assignments), with_engine=True)
    folder = options.out.resolve()
    archive = folder.with_name(f"{folder.name}.zip")
    refuse_foreign_zip(archive, ZIP_COMMENT)
    for path in write_folder(folder, files):
        print(f"Kept {path}, which has been edited.")
    write_zip(archive, files)
    print(f"Handout: {folder}\nZip:     {archive}")
    return 0
