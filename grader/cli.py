"""The `grader` command."""

import gc
import io
import os
import sys
from importlib import import_module

from grader.commands.arguments import make_parser
from grader.errors import GraderFault, UsageError
from grader.reading.source import Unreadable
from grader.reporting.text import printable


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # A large class is many small objects that all stay, and the collector would go through them again and again.
    gc.set_threshold(100_000)
    parser = make_parser()
    options = parser.parse_args(arguments)
    options.typed = sys.argv[1:] if arguments is None else arguments
    if options.command is None:
        parser.print_help()
        return 2
    try:
        status = int(import_module(f"grader.commands.{options.command}").run(options))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Whoever was reading, such as `head`, has had enough. Python would try to write the rest at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UsageError, Unreadable) as error:
        print(printable(f"grader: {error}"), file=sys.stderr)
        return 2
    except (GraderFault, OSError) as fault:
        print(printable(f"GRADER FAULT: {fault}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("grader: stopped.", file=sys.stderr)
        return 130
