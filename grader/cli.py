"""The `grader` command."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from grader.errors import GraderFault, UsageError


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return int(import_module(f"grader.commands.{options.command}").run(options))
    except UsageError as error:
        print(f"grader: {error}", file=sys.stderr)
        return 2
    except (GraderFault, OSError) as fault:
        print(f"GRADER FAULT: {fault}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("grader: stopped.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="grader", description="Grades neural-network exercises, and says why.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument(
            "--course", type=Path, metavar="DIR", help="default: the course you are in, or the bundled one"
        )
        added.add_argument(
            "--jobs", type=_count, metavar="N", help="exercises run at once (default: one for each core)"
        )
        return added

    grade = command("grade", "grade submissions and write a report for each")
    grade.add_argument("assignment", metavar="ASSIGNMENT")
    grade.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder of files or of folders")
    grade.add_argument("--out", type=Path, default=Path("grades"), metavar="DIR", help="default: grades")
    grade.add_argument("--json", action="store_true", help="print the results as one JSON list")
    grade.add_argument("--no-cache", action="store_true", help="run the reference again, even if its outputs are kept")
    grade.add_argument("--no-sandbox", action="store_true", help="run submissions unconfined, with all of your rights")

    build = command("build", "generate the stubs, and record what self-check needs")
    build.add_argument("assignments", nargs="*", metavar="ASSIGNMENT")
    build.add_argument("--force", action="store_true", help="overwrite stubs that have been edited")

    verify = command("verify", "test the checks with right answers, mistakes and mutants")
    verify.add_argument("assignments", nargs="*", metavar="ASSIGNMENT")
    verify.add_argument("--seeds", type=_count, default=2, metavar="N", help="how many secrets to try (default: 2)")
    verify.add_argument("--first-seed", type=int, default=0, metavar="N", help="where the seeds start (default: 0)")
    verify.add_argument(
        "--exercise", action="append", default=[], metavar="NAME", help="only this one; may be repeated"
    )
    verify.add_argument("--no-mutants", action="store_true", help="leave the mutants out")

    new = command("new", "start a course, or an assignment in one")
    new.add_argument(
        "name", metavar="NAME", help="an assignment if in a course or given --course; else a course's folder"
    )
    new.add_argument("--from", dest="original", metavar="ASSIGNMENT", help="copy this bundled assignment")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
