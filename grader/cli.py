"""The `grader` command."""

import io
import sys
from argparse import ArgumentParser, ArgumentTypeError
from importlib import import_module
from pathlib import Path

from grader.errors import GraderFault, UsageError
from grader.reading.source import Unreadable


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command is None:
        parser.print_help()
        return 2
    try:
        return int(import_module(f"grader.commands.{options.command}").run(options))
    except (UsageError, Unreadable) as error:
        print(f"grader: {error}", file=sys.stderr)
        return 2
    except (GraderFault, OSError) as fault:
        print(f"GRADER FAULT: {fault}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("grader: stopped.", file=sys.stderr)
        return 130


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="grader", description="Checks neural-network exercises, and says why they fail.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, *, parallel: bool = False) -> ArgumentParser:
        # A handout carries only the learner's commands, and its help lists no others.
        if not Path(__file__).with_name("commands").joinpath(f"{name}.py").exists():
            return ArgumentParser()
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument(
            "--course", type=Path, metavar="DIR", help="default: the course you are in, or the bundled one"
        )
        if parallel:
            added.add_argument("--jobs", type=_count, metavar="N", help="exercises run at once (default: one a core)")
        return added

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

    release = command("release", "make the learners' handout, as a folder and a zip")
    release.add_argument("assignments", nargs="*", metavar="ASSIGNMENT")
    release.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder; the zip is DIR.zip")

    grade = command("grade", "grade submissions, and write a report for each", parallel=True)
    grade.add_argument("assignment", metavar="ASSIGNMENT")
    grade.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder of files or of folders")
    grade.add_argument("--out", type=Path, default=Path("grades"), metavar="DIR", help="default: grades")
    grade.add_argument("--json", action="store_true", help="print the results as one JSON list")
    grade.add_argument("--no-cache", action="store_true", help="run the reference again, even if its outputs are kept")
    grade.add_argument("--no-sandbox", action="store_true", help="run submissions unconfined, with all of your rights")

    new = command("new", "start a course, or an assignment in one", parallel=True)
    new.add_argument("name", metavar="NAME", help="in a course or with --course, an assignment; else a course's folder")
    new.add_argument("--from", dest="original", metavar="ASSIGNMENT", help="copy this bundled assignment")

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
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
