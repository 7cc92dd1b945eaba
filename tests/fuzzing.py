"""Mutates real replies and real submissions, and feeds them to what decodes them. Only clean refusals may come out."""

import ast
import io
import json
import random
import time
import zipfile
from collections import Counter
from functools import cache

import msgspec
import numpy as np
import pandas as pd

from grader.checking import phrases
from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.deliveries import Delivery
from grader.classroom.intake.files import File
from grader.classroom.intake.kept import kept_notebook, read_kept
from grader.reading.canonical import Canonical
from grader.reading.source import Unreadable
from grader.reading.submission import Submission
from grader.reading.work import Work
from grader.running.descriptions import Axes, Figure, Fit, Grid, Line, Text
from grader.running.messages import Error, Reply
from grader.running.supervisor import Ended, decode_reply
from grader.running.values import Pointer, pack, unpack
from tests.damage import DAMAGE, answers_of
from tests.support import COURSE

ASSIGNMENT = COURSE.assignment("metrics")
ODD_VALUES = [None, True, -1, 0, 1, 2**31, 2**63 - 1, -(2**63), 1e308, float("nan"), "", "x" * 90, "bool", "float64"]
ODD_VALUES += ["Array", "Table", "List", "ObjectArray", "Mapping", "code", "raw", [], {}, [[]], [0, 2**40], [1] * 17]
ODD_TEXT = [
    "\n",
    "\n    ",
    "(",
    ")",
    '"""',
    "'",
    "\\",
    "\\\n",
    "#",
    ";",
    "\0",
    "\x0c",
    "\r",
    "@",
    ":",
    "\t",
    "é",
    "\u2028",
]
ODD_TEXT += [
    "%%time\n",
    "%run helpers\n",
    "from helpers import *\n",
    "from . import x\n",
    "\nglobal accuracy\n",
    "lambda: ",
]
ODD_TEXT += [
    '\nif __name__ == "__main__":\n    ',
    "# coding: rot13\n",
    "\naccuracy = ",
    "\ndel accuracy\n",
    "f'{",
    "\nexec(x)\n",
]


def fuzz(target, *, seed, cases=None, seconds=None):
    """Gives the number of cases by how they ended."""
    endings, deadline = Counter(), time.monotonic() + (seconds or 10**6)
    while endings.total() != cases and time.monotonic() < deadline:
        case = f"{seed}/{endings.total()}"
        try:
            endings[target(random.Random(case))] += 1
        except Exception as error:
            error.add_note(f"Repeat it with {target.__name__}(random.Random({case!r}))")
            raise
    return endings


def mutated_bytes(rng, content, pieces=()):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at, other, length = rng.randint(0, len(content)), rng.randint(0, len(content)), rng.choice([1, 1, 2, 4, 40])
        choices = [rng.randbytes(length), b"\xff" * length, bytes(length), b"", content[other : other + length]]
        new = rng.choice(pieces).encode() if pieces and rng.random() < 0.7 else rng.choice(choices)
        content[at : at + rng.choice([0, len(new), length])] = new
    return bytes(content)


def mutated_tree(rng, value):
    if not isinstance(value, list | dict) or not value or rng.random() < 0.12:
        return rng.choice([*ODD_VALUES, [value], [value] * 3])
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    value = value.copy()
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = mutated_tree(rng, value[key])
    return value


@cache
def real_replies():
    text = Text("a", (0, 0, 0))
    axes = Axes(0, [text], text, text, (0, 1), (0, 1), [(0, "a")], [], [text], [Grid([0], [0], [[1]])], [Line("", [])])
    table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
    values = [np.ones((2, 3)), np.array([True]), np.array([["a"], [None]]), {"a": (1, [2.0, None])}, table, object()]
    replies = [Reply(pack(value, lambda _: Pointer(0, "object"))) for value in (*values, values)]
    replies.append(
        Reply(1, Error("E", "m", 1), [0], [Figure(0, [axes], [], "", "")], [Fit({"loss": [1]}, None, None, True, [])])
    )
    return [msgspec.msgpack.encode(reply) for reply in replies]


def decode_a_reply(rng):
    body = rng.choice(real_replies())
    if rng.random() < 0.7:
        tree = msgspec.msgpack.decode(body)
        for _ in range(rng.randint(1, 3)):
            tree = mutated_tree(rng, tree)
        body = msgspec.msgpack.encode(tree)
    else:
        body = mutated_bytes(rng, body)
    try:
        value = unpack(decode_reply(body).value, repr)
    except (Ended, ValueError, RecursionError):
        return "refused"
    assert isinstance(phrases.value(value), str)
    return "decoded"


@cache
def chooser():
    return Chooser(ASSIGNMENT)


def mutated_file(rng, name, content):
    if name.endswith(".ipynb") and rng.random() < 0.8:
        notebook = json.loads(content)
        for cell in rng.choices(notebook["cells"], k=2):
            cell["source"] = mutated_bytes(rng, "".join(cell["source"]).encode(), ODD_TEXT).decode(errors="replace")
        return json.dumps(mutated_tree(rng, notebook) if rng.random() < 0.3 else notebook).encode()
    return mutated_bytes(rng, content, ODD_TEXT if name.endswith(".py") else ())


def read_a_submission(rng):
    damage = rng.choice([each for each in DAMAGE if each.__name__ != "huge_output"])
    files = {
        name: mutated_file(rng, name, content)
        for name, content in damage(ASSIGNMENT, answers_of(ASSIGNMENT, 0)).items()
    }
    if rng.random() < 0.3:
        with zipfile.ZipFile(
            packed := io.BytesIO(), "w", rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
        ) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content[: rng.choice([50, 10**6])], archive.compression)
        files = {"work.zip": mutated_bytes(rng, packed.getvalue())}
    handed = [
        File(tuple(name.split("/")), name, len(data), lambda data=data: io.BytesIO(data))
        for name, data in files.items()
    ]
    found = list(chooser().choose([Delivery("one", "one", handed)]))
    assert found
    # That is how an error of our own is listed.
    assert not [each for each in found if "it cannot be read (" in getattr(each, "reason", "")]
    submission = next((each for each in found if isinstance(each, Submission)), None)
    if submission is None:
        return "listed"
    assert read_kept(kept_notebook(submission), submission).digest == submission.digest
    try:
        programs = Work.of(submission.source, ASSIGNMENT).programs if submission.source else None
    except Unreadable:
        programs = None
    for program in (programs or {}).values():
        assert list(map(ast.dump, Canonical.of(program).program.parsed().nodes)) == list(map(ast.dump, program.nodes))
        assert program.packages is not None
    return "read" if programs else "refused"
