"""Times the reading of awkward files at a tenth of the size limit and at the limit. The ratio should be about 10."""

import time
from collections.abc import Callable

from grader.checking.search import search_readings
from grader.checking.verdict import Verdict
from grader.course import Course
from grader.reading.canonical import Canonical
from grader.reading.source import MAX_CODE_CHARACTERS, Source
from grader.reading.work import Work

_ANSWER = "def accuracy(y_true, y_pred):\n    return a, f0\n"
# Each gives the nth of the pieces that fill the file. A form feed starts a new cell.
SHAPES: dict[str, Callable[[int], str]] = {
    "open brackets": lambda n: "x = (1,\n",
    "nested brackets": lambda n: "x = (1,\n" if n % 2000 < 1000 else "1)\n",
    "open quotes": lambda n: '\\"""\n',
    "prose": lambda n: "It's not Python at all.\n",
    "appends": lambda n: f"a.append({n})\n" if n else "a = []\n",
    "rebinding": lambda n: f"a = a + {n}\n" if n else "a = 0\n",
    "one line": lambda n: f"a += {n}; ",
    "aliases": lambda n: f"a{n + 1} = [a{n or ''}]\n" if n else "a = a1 = []\n",
    "a chain of calls": lambda n: f"def f{n}(): return f{n + 1}()\nx = f{n}()\n",
    "magics in a function": lambda n: f"    x = {n}\n    !ls\n" if n else "def f0():\n",
    "indented cells": lambda n: f"\f    x = {n}\n" if n else "def f0():\n",
    "comments": lambda n: f"# precision_or_recall {n}\n",
}


def seconds_to_read(piece: Callable[[int], str], size: int) -> float:
    """Every reading of every exercise, as for a student whose answers all fail."""
    pieces: list[str] = []
    while (size := size - len(piece(len(pieces)))) > 2 * len(_ANSWER):
        pieces.append(piece(len(pieces)))
    source = Source.from_cells("work.ipynb", list(enumerate([_ANSWER, *"".join(pieces).split("\f")], start=1)))
    start = time.process_time()
    work = Work.of(source, Course.bundled().assignment("metrics"))
    for name in work.programs:
        search, failed = search_readings(work, name), Verdict(name=name, outcome="wrong", score=0, max_score=1)
        try:
            program = next(search)
            while Canonical.of(program).digest:
                program = search.send(failed)
        except StopIteration:
            continue
    return time.process_time() - start


if __name__ == "__main__":
    print(f"{'':22} {'100 kB, s':>10} {'1 MB, s':>10} {'ratio':>6}")
    for shape, piece in SHAPES.items():
        small, large = (seconds_to_read(piece, size) for size in (MAX_CODE_CHARACTERS // 10, MAX_CODE_CHARACTERS))
        print(f"{shape:22} {small:10.2f} {large:10.2f} {large / small:6.1f}", flush=True)
