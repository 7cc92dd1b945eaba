import ast
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.reading.readings import Reader
from grader.reading.source import MAX_CODE_CHARACTERS, Source, Unreadable, read_source
from grader.reading.statements import split_statements
from tests.support import SIGMOID, notebook_text, program_of


def texts(*cells):
    statements = split_statements(Source.from_cells("work.ipynb", list(enumerate(cells, start=1))))
    return [None if statement.error else statement.text for statement in statements]


@pytest.mark.parametrize(
    "saved",
    [
        SIGMOID.encode(),
        b"\xef\xbb\xbf" + SIGMOID.encode(),
        SIGMOID.replace("\n", "\r\n").encode(),
        SIGMOID.replace("\n", "\r").encode(),
        SIGMOID.rstrip().encode(),
    ],
    ids=["plain", "byte-order mark", "CRLF", "CR", "no final newline"],
)
def test_a_script_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "work.py").write_bytes(saved)
    assert Reader(read_source(tmp_path / "work.py")).narrow("sigmoid").text == SIGMOID


def test_notebook_lines_are_located_by_cell(tmp_path):
    (tmp_path / "work.IPYNB").write_text("\ufeff" + notebook_text("import numpy as np\n", "", "x = 1\ny = 2"))
    source = read_source(tmp_path / "work.IPYNB")
    assert [source.locate(statement.line) for statement in split_statements(source)] == [(1, 1), (3, 1), (3, 2)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("work.ipynb", b'{"cells": [', "not a complete Jupyter notebook"),
        ("work.ipynb", b"", "not a complete Jupyter notebook"),
        ("work.py", SIGMOID.encode("utf-16"), "not UTF-8"),
        ("work.py", b"#" * (MAX_CODE_CHARACTERS + 1), "more than 1,000,000 characters"),
    ],
    ids=["cut short", "empty", "UTF-16", "too long"],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Unreadable, match=cause):
        read_source(tmp_path / name)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("%matplotlib inline\nx = 1", ["pass", "x = 1"]),
        ("!rm -rf data\nfiles = !ls\nnp.exp?\nx = 1", ["pass", "pass", "pass", "x = 1"]),
        ("%%time\nx = 1", ["x = 1"]),
        ("%%bash\nx=1", []),
        ("%time x = 1", ["x = 1"]),
        ("  x = 1\n  y = 2", ["x = 1", "y = 2"]),
        ("!ls\nx = (7\n% 2)", ["pass", "x = (7\n% 2)"]),
        ("if x:\n    !pip install y\n    z = 1", ["if x:\n    pass\n    z = 1"]),
        ("é = 'é'; y = 2", ["é = 'é'", "y = 2"]),
        ("import a, b as c", ["import a", "import b as c"]),
        ("def f(x)\n    return x\ny = 1", [None, "y = 1"]),
        ("x = (1,\ndef g():\n    pass", [None, "def g():\n    pass"]),
        ('x = )\ns = """\ndef f(\n"""', [None, 's = """\ndef f(\n"""']),
        ("x = )\n@a\n\n@b\ndef f(): pass", [None, "@a\n\n@b\ndef f(): pass"]),
        ("x = " + "(" * 500 + ")" * 500 + "\ny = 1", [None, "y = 1"]),
        ("x = 1\0\ny = 1", [None, "y = 1"]),
    ],
)
def test_damage_spoils_only_its_own_statement(cell, expected):
    assert texts(cell) == expected


FRAGMENTS = [
    "def f(x):",
    "    return x",
    "x = (",
    ")",
    '"""',
    "%time",
    "!ls",
    "@f",
    "else:",
    "\tpass",
    "f = 1",
    "\\",
    "",
]
FRAGMENTS += [
    "import a, b",
    "from a import *",
    "global f",
    "f(f)",
    "class f:",
    "%%time",
    "x = f; f.y = x",
    "\x0c",
    "del f",
]


@given(
    st.lists(
        st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=10).map("\n".join), min_size=1, max_size=3
    )
)
def test_any_text_gives_a_program_that_survives_pickling(cells):
    program = Reader(Source.from_cells("work.ipynb", list(enumerate(cells, start=1)))).narrow("f")
    copy = pickle.loads(pickle.dumps(program))
    assert copy.lines == program.lines
    assert list(map(ast.dump, copy.nodes)) == list(map(ast.dump, program.nodes))


def test_a_syntax_error_is_placed_at_its_line():
    definition = program_of("x = 1\n\ndef f(x):\n    y = 2\n    return y +\n", "f").definition
    assert (definition.error, definition.error_line) == ("invalid syntax", 5)


def test_saved_output_that_is_not_strict_json_does_no_harm(tmp_path):
    (tmp_path / "work.ipynb").write_text(notebook_text(SIGMOID).replace('"outputs": []', r'"outputs": [NaN, "\ud800"]'))
    assert Reader(read_source(tmp_path / "work.ipynb")).narrow("sigmoid").text == SIGMOID
