"""A small class on `metrics`, for tests of what happens to its records. All the people in these tests are made up."""

import itertools
import shutil

from tests.downloads import write_folder, write_zip
from tests.support import COURSE, MISTAKEN, RIGHT, UNWRITTEN, exported, grader_here, small_course, succeed

WRITTEN = "precision_or_recall"
# These two need no marking, and earn 7 and 6 of the 9 points.
GOOD, WEAK = UNWRITTEN, MISTAKEN[: MISTAKEN.index("# A screening")]
REWRITTEN = RIGHT.replace("Recall. A false", "Precision. A false")
NEXT_WEEK = COURSE.assignment("tensors").solution.read_text()


def prepare(folder):
    """A course, and an output folder's secret and cache, with which the usual answers need not be run again."""
    course = small_course(folder / "course")
    answers = {f"{number}.py": code for number, code in enumerate([GOOD, WEAK, RIGHT, MISTAKEN, REWRITTEN, "pass"])}
    succeed("grade", "metrics", write_folder(folder / "in", answers), "--course", course, "--out", folder / "out")
    shutil.rmtree(folder / "out/private/assignments")
    return folder


class Classroom:
    def __init__(self, folder, prepared):
        self.folder, self.out, self._numbers = folder, folder / "out", itertools.count()
        self.course = shutil.copytree(prepared / "course", folder / "course")
        shutil.copytree(prepared / "out/private", self.out / "private")

    def arguments(self, command, *arguments):
        return *command.split(), "metrics", *arguments, "--out", self.out, "--course", self.course

    def attempt(self, command, *arguments):
        return grader_here(*self.arguments(command, *arguments))

    def run(self, command, *arguments):
        return succeed(*self.arguments(command, *arguments))

    def zip(self, files):
        return write_zip(self.folder / f"download{next(self._numbers)}.zip", files)

    def roster(self, *texts):
        paths = [self.folder / f"roster{next(self._numbers)}.csv" for _ in texts]
        write_folder(self.folder, {path.name: text for path, text in zip(paths, texts, strict=True)})
        return [f"--roster={path}" for path in paths]

    def grade(self, files, *rosters, status=0):
        run = self.attempt("grade", self.zip(files), *self.roster(*rosters))
        assert run.returncode == status, run.stderr
        return run

    def set_due(self):
        self.run("due", "2027-03-01 23:59", "--zone", "UTC", "--percent-per-day", "10")

    def rows(self, kind="csv", *options, by=0):
        return exported(self.out, kind, *options, by=by)

    def scores(self):
        return {student: row["score"] for student, row in self.rows().items()}

    def upload(self, kind, *options):
        """The grade in each row of the file for Canvas or Moodle, by the id there."""
        if kind == "canvas":
            return {user: [*row.values()][-1] for user, row in self.rows(kind, *options, by=1).items() if user}
        rows = self.rows(kind, *options).items()
        return {name: next(row[key] for key in ("Grade", "Bewertung") if key in row) for name, row in rows}


def blackboard(user, day, word="attempt"):
    return f"Lab 4_{user}_{word}_2027-03-{day:02}-10-00-00_metrics.py"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/metrics.py"


def worksheet(*rows, extra="Status"):
    """Each row is a number, a name, the cells under `extra`, and the day in March on which the work came."""
    header = f"Identifier,Full name,Email address,{extra},Grade,Maximum grade,Grade can be changed,"
    header += "Last modified (submission),Last modified (grade),Feedback comments\n"
    line = 'Participant {0},{1},p{0}@example.org,{2},,90.00,Yes,"{3} March 2027, 10:00 AM",-,"- well done"\n'
    return header + "".join(line.format(*row) for row in rows)


def canvas_gradebook(*rows, heading="Metrics (55)"):
    """Each row is a name, a user id and the grade that Canvas has. The login is `u` and the id."""
    header = f"Student,ID,SIS User ID,SIS Login ID,Section,{heading},Current Score (2027)\n"
    header += ",,,,,Manual Posting,\n    Points Possible,,,,,18.00,(read only)\n"
    return header + "".join(f'"{name}",{user},S{user},u{user},A,{grade},\n' for name, user, grade in rows)
