"""The commands and their options, grouped by who uses them."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from pathlib import Path

_STUDENT = "an id, a name or an email"


class _Commands:
    def __init__(self, parser: ArgumentParser) -> None:
        self._parser, self._heading = parser, ""
        self._commands = parser.add_subparsers(dest="command", metavar="COMMAND", help=SUPPRESS, prog="grader")

    def heading(self, text: str) -> None:
        self._heading = f"\n{text}:\n"

    def add(self, name: str, summary: str, *, parallel: bool = False) -> ArgumentParser:
        # A handout carries only the learner's commands, and its help lists no others.
        if not Path(__file__).with_name(f"{name}.py").exists():
            return ArgumentParser()
        self._parser.description = f"{self._parser.description}{self._heading}  {name:<12}{summary}\n"
        self._heading = ""
        added = self._commands.add_parser(name, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument(
            "--course", type=Path, metavar="DIR", help="default: the course you are in, or the bundled one"
        )
        if parallel:
            added.add_argument("--jobs", type=_count, metavar="N", help="exercises run at once (default: one a core)")
        return added

    def on_folder(
        self, name: str, summary: str, *formats: str, parallel: bool = False, roster: bool = False
    ) -> ArgumentParser:
        """A command on one assignment of an output folder."""
        added = self.add(name, summary, parallel=parallel)
        if formats:
            added.add_argument("format", choices=formats)
        added.add_argument("assignment", nargs="?" if name == "export" else None, metavar="ASSIGNMENT")
        added.add_argument(
            "--out", type=Path, default=Path("grades"), metavar="DIR", help="the output folder (default: grades)"
        )
        if roster:
            about = "a class list, an export from Canvas or Moodle's worksheet; it is remembered, and may be repeated"
            added.add_argument(
                "--roster", "--worksheet", type=Path, action="append", default=[], metavar="CSV", help=about
            )
        return added


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="grader",
        usage="grader COMMAND [--help] ...",
        description="Checks neural-network exercises, and says why they fail.\n",
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = _Commands(parser)
    for add in (_for_learners, _for_grading, _for_marking, _for_sending_back, _for_authors):
        add(commands)
    return parser


def _for_learners(commands: _Commands) -> None:
    commands.heading("For learners")
    command = commands.add
    command("start", "make a workspace for studying alone").add_argument("folder", type=Path, metavar="FOLDER")
    for name, summary in (
        ("watch", "check your work each time you save it"),
        ("status", "show how far you are"),
        ("score", "grade your own work with the hidden checks"),
    ):
        command(name, summary).add_argument("assignment", nargs="?", metavar="ASSIGNMENT")
    command("hint", "show one more hint").add_argument("exercise", nargs="?", metavar="EXERCISE")
    command("reset", "put an exercise's stub back, keeping a backup").add_argument("exercise", metavar="EXERCISE")
    command("solution", "show the reference, once you have passed").add_argument("exercise", metavar="EXERCISE")


def _for_grading(commands: _Commands) -> None:
    commands.heading("For instructors, to hand out and grade")
    command, on_folder = commands.add, commands.on_folder
    command("doctor", "say what protects this machine from a submission, and try it")
    release = command("release", "make the learners' handout, as a folder and a zip")
    release.add_argument("assignments", nargs="*", metavar="ASSIGNMENT")
    release.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder; the zip is DIR.zip")

    grade = on_folder("grade", "grade submissions, and write a report for each", parallel=True, roster=True)
    grade.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a download, a folder or a file")
    regrade = on_folder("regrade", "grade the kept work again, and list whose score moved", parallel=True)
    regrade.add_argument(
        "--student", action="append", default=[], metavar="STUDENT", help="only this one; may be repeated"
    )
    for each in (grade, regrade):
        each.add_argument("--json", action="store_true", help="print the results as one JSON list")
        each.add_argument("--no-cache", action="store_true", help="run the reference and every answer afresh")
        each.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
        each.add_argument(
            "--no-sandbox", action="store_true", help="run submissions unconfined, with all of your rights"
        )

    gradescope = on_folder("gradescope", "make an autograder zip for Gradescope")
    gradescope.add_argument("--to", type=Path, metavar="ZIP", help="default: ASSIGNMENT-autograder.zip")
    gradescope.add_argument(
        "--timeout",
        type=_count,
        metavar="MINUTES",
        help="the time-out that you will set there (default: the recommended one)",
    )
    times = ("after_published", "after_due_date", "visible", "hidden")
    gradescope.add_argument(
        "--visibility", choices=times, default=times[0], help=f"of the results (default: {times[0]})"
    )

    add = command("add", "add assignments to an existing nbgrader course", parallel=True)
    add.add_argument("assignments", nargs="+", metavar="ASSIGNMENT")
    add.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder with nbgrader_config.py")


def _for_marking(commands: _Commands) -> None:
    commands.heading("For instructors, to settle grades")
    on_folder = commands.on_folder
    mark = on_folder("mark", "show or mark answers, comment, give a grade or excuse a student", roster=True)
    mark.add_argument("student", nargs="?", metavar="STUDENT", help=f"{_STUDENT}; without one, all that waits is shown")
    mark.add_argument("exercise", nargs="?", metavar="EXERCISE")
    mark.add_argument("points", nargs="?", type=_amount, metavar="POINTS", help="without them, the answer is shown")
    mark.add_argument("--comment", type=_text, metavar="TEXT")
    mark.add_argument(
        "--attempt", type=_count, metavar="N", help="the attempt that you read (default: the one that counts)"
    )
    mark.add_argument("--total", type=_amount, metavar="POINTS", help="the grade for the whole assignment")
    mark.add_argument("--excuse", action="store_true", help="the assignment does not count for this student")
    mark.add_argument(
        "--clear",
        action="store_true",
        help="take back the exercise's mark and comment, or else the total or the excuse",
    )

    due = on_folder("due", "set or show the due date and the late policy")
    due.add_argument("when", nargs="?", metavar="WHEN", help='such as "2027-03-01 23:59"')
    due.add_argument("--zone", metavar="ZONE", help="such as America/New_York; downloads' times are read in it too")
    due.add_argument(
        "--percent-per-day", type=_amount, metavar="N", help="share of the full points lost for each day begun"
    )
    due.add_argument("--grace-minutes", type=_amount, metavar="N", help="lateness that costs nothing")
    due.add_argument("--max-percent", type=_amount, metavar="N", help="the most that lateness can cost (default: 100)")
    due.add_argument("--clear", action="store_true", help="take the due date back")

    extend = on_folder("extend", "give one student more time", roster=True)
    extend.add_argument("student", type=_text, metavar="STUDENT", help=_STUDENT)
    length = extend.add_mutually_exclusive_group(required=True)
    length.add_argument("--days", type=_amount, metavar="N")
    length.add_argument("--until", metavar="WHEN")
    length.add_argument("--clear", action="store_true", help="take the extension back")

    attempts = on_folder("attempts", "list the attempts, or choose the one that counts")
    attempts.add_argument("student", nargs="?", metavar="STUDENT", help=_STUDENT)
    choice = attempts.add_mutually_exclusive_group()
    choice.add_argument("--choose", type=_count, metavar="N", help="this attempt of the student counts")
    choice.add_argument("--clear", action="store_true", help="take that choice back")
    choice.add_argument("--counts", choices=("latest", "best"), help="the rule for the class (default: latest)")

    on_folder("remove", "take a student out of an assignment").add_argument("student", metavar="STUDENT", help=_STUDENT)
    history = on_folder("history", "list every run, mark and extension, with who and when")
    history.add_argument("student", nargs="?", metavar="STUDENT", help=_STUDENT)
    undo = on_folder("undo", "take back the last command, or an earlier one")
    undo.add_argument("number", nargs="?", type=_count, metavar="N", help="its number in `grader history`")


def _for_sending_back(commands: _Commands) -> None:
    commands.heading("For instructors, to send grades back")
    on_folder = commands.on_folder
    on_folder("report", "bring the class report and the learners' reports up to date", roster=True)
    export = on_folder(
        "export",
        "print the grades as a file to upload, or those of the whole term",
        "csv",
        "canvas",
        "moodle",
        roster=True,
    )
    export.add_argument("--out-of", type=_amount, metavar="N", help="scale the scores to this maximum")
    export.add_argument("--column", metavar="TITLE", help="the assignment's name in Canvas")
    feedback = on_folder("feedback", "pack the reports to send back", "canvas", "moodle", "files", roster=True)
    feedback.add_argument("--to", type=Path, metavar="PATH", help="the zip, or for files the folder")


def _for_authors(commands: _Commands) -> None:
    commands.heading("For authors of exercises")
    command = commands.add
    new = command("new", "start a course, or an assignment in one", parallel=True)
    new.add_argument("name", metavar="NAME", help="in a course or with --course, an assignment; else a course's folder")
    new.add_argument("--from", dest="original", metavar="ASSIGNMENT", help="copy this bundled assignment")
    new.add_argument(
        "--data",
        action="append",
        default=[],
        metavar="SET",
        help="put circles, definitions, fashion or heart into data/, of an existing assignment too; may be repeated",
    )

    build = command("build", "generate the stubs, and record what self-check needs", parallel=True)
    build.add_argument("assignments", nargs="*", metavar="ASSIGNMENT")
    build.add_argument("--force", action="store_true", help="overwrite stubs that have been edited")

    verify = command("verify", "test the checks with right answers, mistakes and mutants", parallel=True)
    verify.add_argument("assignments", nargs="*", metavar="ASSIGNMENT")
    verify.add_argument("--seeds", type=_count, default=2, metavar="N", help="how many secrets to try (default: 2)")
    verify.add_argument("--first-seed", type=int, default=0, metavar="N", help="where the seeds start (default: 0)")
    verify.add_argument(
        "--exercise", action="append", default=[], metavar="NAME", help="only this one; may be repeated"
    )
    verify.add_argument("--no-mutants", action="store_true", help="leave the mutants out")


def _text(text: str) -> str:
    """A command line can hold bytes that are no text, and could not be stored."""
    return text.encode(errors="replace").decode()


def _amount(text: str) -> float:
    if not re.fullmatch(r"\d{1,5}([.,]\d{1,2})?|\d{0,5}\.\d+", text.strip()):
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 99999")
    return float(text.replace(",", "."))


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
