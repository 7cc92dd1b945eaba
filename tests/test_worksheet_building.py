"""What `grader build` hands out of a worksheet, and what it refuses."""

import json
import re
import shutil
import struct

import jupytext
import msgspec
import nbformat
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.author.stubs import generate_stubs
from grader.course import Course
from grader.errors import GraderFault
from grader.reading.landmarks import Landmarks
from grader.reading.source import Source
from grader.reading.stubs import Placing, Sheet
from tests.downloads import write_folder
from tests.support import grader_here, replace_in, small_course, succeed

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


def stubs_of(folder, solution, *exercises, suffix=".py"):
    settings = 'title = "T"\n' + "".join(f"[[exercises]]\nname = {each}\n" for each in exercises or ['"x"'])
    files = {"course.toml": 'title = "C"', "assignments/a/assignment.toml": settings, f"solutions/a{suffix}": solution}
    return generate_stubs(Course(write_folder(folder, files)).assignment("a"))


def test_the_handout_holds_all_that_is_given_and_nothing_of_the_answers(week, tmp_path):
    succeed("release", "--course", week.course, "--out", tmp_path / "handout")
    files = {path: path.read_bytes() for path in (tmp_path / "handout").rglob("*") if path.is_file()}
    assert [path for path, content in files.items() if b"CANARY" in content] == []
    for suffix in ("py", "ipynb"):
        text = "\n".join(
            cell.source for cell in jupytext.read(tmp_path / f"handout/assignments/week/week.{suffix}").cells
        )
        for kept in (r"\frac{1}{1 + e^{-z}}", "def standardised(", "def __iter__(", "z = x * w + bias", "return p"):
            assert kept in text
    heights = pd.read_csv(week.stubs / "data/plants.csv").query("height >= 300")["height"]
    recording = files[tmp_path / "handout/assignments/week/recorded.msgpack"]
    for value in (heights.mean(), heights.median(), heights.iloc[0] - heights.mean()):
        forms = [struct.pack(form, value) for form in ("<d", ">d", "<f")] + [f"{value:.2f}".encode()]
        assert [form for form in forms if form in recording] == []
    assert msgspec.msgpack.decode(recording)["exercises"]["cause"]["outputs"] == {}


def test_a_notebooks_outputs_metadata_and_unused_pictures_stay_behind(tmp_path):
    pictures = {name: {"image/png": name} for name in ("given.png", "CANARY.png")}
    text = f"![](attachment:given.png)\n{BEGIN}\n![](attachment:CANARY.png)\n{END}"
    answer = nbformat.v4.new_code_cell(f"{BEGIN}\nx = 41 + 1\n{END}\nx", metadata={"note": "CANARY"})
    answer.outputs.append(nbformat.v4.new_output("stream", text="CANARY"))
    whole = nbformat.v4.new_code_cell("y = 'CANARY'", metadata={"nbgrader": {"solution": True}})
    cells = [nbformat.v4.new_markdown_cell(text, attachments=pictures), answer, whole]
    solution = nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"note": "CANARY"}))
    stubs = stubs_of(tmp_path, solution, '"x"', '"y"', suffix=".ipynb")
    assert "CANARY" not in stubs.script + stubs.notebook
    assert [*json.loads(stubs.notebook)["cells"][2]["attachments"]] == ["given.png"]
    assert stubs.exercises == {"x": "x = ...", "y": "y = ..."}


@pytest.mark.parametrize(
    ("solution", "stub"),
    [
        # Markers at the margin, inside a function.
        (f"def x(a):\n{BEGIN}\n    return a\n{END}", "def x(a):\n    # YOUR CODE HERE\n    raise NotImplementedError"),
        (f"{BEGIN}\nx, other = 1, 2\n{END}\nprint(other)", "# YOUR CODE HERE\nx = ...\nother = ...\nprint(other)"),
        (f"for x in [1]:\n    {BEGIN}\n    x += 1\n    {END}\n{BEGIN}\nx += 2\n{END}", "Error\n# YOUR CODE HERE"),
        (f"### START CODE HERE ###\n{BEGIN}\nx = 1\n{END}\n### END CODE HERE ###", "x = ...\n### END CODE HERE"),
        (f"def x(a):\n    return a + 1\n{BEGIN}\nx.calls = 0\n{END}", "def x(a):\n    # YOUR CODE HERE\n    raise"),
        (f"# Define `half`.\n{BEGIN}\ndef half(): ...\nx: int = 1\n{END}\nhalf()", "half = ...\nx = ...\nhalf()"),
        (f"x = 0\n# %%\n{BEGIN}\nx = 1\n{END}", "# YOUR CODE HERE\nx = ..."),
        (f"{BEGIN}\npart = 2\nx = part\n{END}", "# YOUR CODE HERE\nx = ...\n"),
        (f"# Set `rate`.\n{BEGIN}\nrate = 2\n{END}\nx = rate * 2", "rate = ...\nx = rate * 2"),
        (f"def x(a):\n    return a + 1\n{BEGIN}\ny = 1\n{END}", "def x(a):\n    # YOUR CODE HERE\n    raise Not"),
        (f"def x(a):\n    # stub: return -a\n    return a\n{BEGIN}\ny = 1\n{END}", "def x(a):\n    return -a\n#"),
        (
            'def x(a):\n    "Do."\n    # stub: return f(1,\n    return f(2,\n             3)',
            "return f(1,\n             3)",
        ),
    ],
)
def test_a_blank_fits_its_place(tmp_path, solution, stub):
    assert stub in stubs_of(tmp_path, solution).script


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        (f"{BEGIN}\nx = 1", "line 1: there is no `END SOLUTION` below"),
        (f"{BEGIN}\nx = 1\n# %%\n{END}", "line 1: there is no `END SOLUTION` below"),
        (f"{BEGIN}\nx = 1\n{END}\n# %%\n### BEGIN SOLUTON\ny = 2\n{END}", "line 5: write this marker as"),
        (f"{BEGIN}\nx = 1\n{END}\ny = 2\n{END}", "line 5: there is no `BEGIN SOLUTION` above"),
        (f"{BEGIN}\nx = 1\n{END}\n# begin solution\ny = 2\n# end solution", "line 4: write this marker as"),
        (f"{BEGIN}\ny = 1\n{END}\n# %%\nx = 2", "line 5: `x` gets its last value here, in code that is handed out"),
        (f"{BEGIN}\nx = 1\n{END}\n# %%\n\nx = 2", "line 6: `x` gets its last value here"),
        (f"{BEGIN}\nx = (\n{END}\n1)", "not valid Python"),
        (f"{BEGIN}\nx = = 1\n{END}", "line 2: Python cannot read this line"),
        (f"{BEGIN}\ndef f(): ...\nx = 1\n{END}\nprint(f())", "line 5: this uses `f`, which learners do not get"),
        (f"x = sum([1])\n# %%\n{BEGIN}\nx = sum([1])\n{END}", "line 1: all of the answer to x also stands outside"),
        (f"### BEGIN SOLUTOIN\nx = 1\n{END}", "line 1: write this marker as"),
        (f"{BEGIN}\nx = 1\n{END}\n### START CODE HERE ###\ny = 2\n### END CODE HERE ###", "line 4: write this marker"),
        (f"{BEGIN}\nx = 1\n{END}\ny = 2  # SOLUTION", "line 4: write this marker"),
        (
            f"{BEGIN}\nx = 1\n{END}\n# %%\nfor n in [1]:\n    x = [n]\n    x.pop()",
            "line 5: `x` gets its last value here",
        ),
        (
            f'{BEGIN}\ny = 1\n{END}\n# %% tags=["private"]\ndef x():\n    return 1',
            "line 5: `x` is an exercise, so its cell",
        ),
        (f"{BEGIN}\ny = 1\n{END}", "does not define x"),
        (
            'def x(a):\n    "Do."\n    # stub: return a\n    return (a\n        + 1\n        + 2)',
            "line 3: `# stub:` replaces one",
        ),
        ('def x(a):\n    "Do."\n    # stub: return (a\n    return a', "line 1: the stub of x would not be valid"),
        ('K = 2\ndef x(a):\n    "Do."\n    # stub: a = K\n    a *= K\n    return a', "line 2: the stub of x uses `K`"),
        ('def x(a):\n    "Do."; return a', "line 2: start the body of `x` on a line of its own"),
        ("x = 1", "line 1: x must be a function whose docstring states the task. For any other kind"),
    ],
)
def test_a_stub_that_would_mislead_or_leak_is_refused(tmp_path, solution, message):
    with pytest.raises(GraderFault, match=f"a.py.*{re.escape(message)}"):
        stubs_of(tmp_path, solution)


def test_cells_for_a_person_are_matched_by_tag_or_else_in_order(tmp_path):
    def cells(*tags):
        return "".join(
            f"# %% [markdown] tags={each}\n# Question {n}\n# {BEGIN}\n# A\n# {END}\n\n" for n, each in enumerate(tags)
        )

    names = [f'"{name}"\nwritten_points = 1' for name in "xy"]
    assert "Question 0" in stubs_of(tmp_path / "1", cells([], []), *names).exercises["x"]
    assert "Question 1" in stubs_of(tmp_path / "2", cells([], '["x"]'), *names).exercises["x"]
    with pytest.raises(GraderFault, match="tag it with the exercise's name"):
        stubs_of(tmp_path / "3", cells([], [], []), *names)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "solutions/week.py",
            '["height"].mean()',
            '["hight"].mean()',
            "KeyError: 'hight'. See solutions/week.py, line 86",
        ),
        ("assignments/week/test_week.py", "size=4", "sise=4", "'sise', in week/test_week.py, line 7"),
        ("assignments/week/test_week.py", "import pandas", "import pandsa", "No module named 'pandsa'. See line 1."),
        (
            "assignments/week/test_week.py",
            "learner.w,",
            "learner.ww,",
            "The check stopped in week/test_week.py, line 44",
        ),
        ("assignments/week/test_week.py", "reference.w)", "reference.w + 0)", "may only compare a variable"),
    ],
)
def test_an_authors_error_names_their_file_line_and_exception(week, tmp_path, file, old, new, message):
    replace_in((course := week.copy(tmp_path).course) / file, old, new)
    run = grader_here("build", "--course", course)
    assert (run.returncode, message in run.stderr, "Traceback" in run.stderr) == (1, True, False), run.stderr


def test_verify_names_a_given_cell_that_fails(week, tmp_path):
    replace_in(
        (course := week.copy(tmp_path).course) / "solutions/week.py",
        "# That is all for this week.",
        "# %%\nimport absent",
    )
    succeed("build", "--course", course)
    run = grader_here("verify", "--course", course, "--seeds", "1", "--exercise", "cause")
    assert (run.returncode, "No module named 'absent'" in " ".join(run.stdout.split())) == (0, True), run.stdout


def test_verify_runs_confined(tmp_path):
    course = small_course(tmp_path / "course")
    replace_in(
        course / "solutions/metrics.py",
        "    return np.mean(",
        f"    open({str(course / 'course.toml')!r})\n    return np.mean(",
    )
    succeed("build", "--course", course)
    run = grader_here("verify", "--course", course, "--seeds", "1", "--exercise", "accuracy")
    assert (run.returncode, "course.toml" in run.stdout) == (1, True)


def test_verify_says_what_is_left_of_the_original_in_a_varied_copy(tmp_path):
    course = small_course(tmp_path / "course")
    replace_in(
        course / "solutions/metrics.py", "return np.mean(y_true == y_pred)", "return np.mean(y_true == y_pred) ** 2"
    )
    succeed("build", "--course", course)
    said = " ".join(grader_here("verify", "--course", course, "--seeds", "1", "--no-mutants").stdout.split())
    flagged = re.findall(r"\((\w+)\): this is a mistake in the original exercise", said)
    assert (set(flagged), bool(re.search(r"anyone can read, earn [56] of 9 points", said))) == ({"accuracy"}, True), (
        said
    )


def test_a_notebook_with_markers_counts_before_a_script_without(tmp_path):
    assignment = Course(shutil.copytree(small_course(tmp_path / "a"), tmp_path / "b")).assignment("metrics")
    notebook = assignment.solution.with_suffix(".ipynb")
    notebook.write_text("{}")
    assert assignment.solution != notebook
    notebook.write_text(BEGIN)
    assert assignment.solution == notebook


GIVEN = [f"given line {n}" for n in range(9)]


@given(
    st.lists(st.text("abc #$", min_size=1).map(lambda text: f"x{text}"), max_size=4),
    st.sets(st.sampled_from([0, 1, 3, 4, 7, 8])),
    st.lists(st.tuples(st.sampled_from([0, 1, 2, 7, 8, 9]), st.just("my own note")), max_size=3),
)
def test_an_answer_is_found_whatever_is_deleted_or_added_elsewhere(answer, deleted, notes):
    lines = [[text] * (number not in deleted) for number, text in enumerate(GIVEN)] + [[]]
    lines[4] += answer
    for number, note in notes:
        lines[number].insert(0, note)
    sheet = Sheet(GIVEN, [], {"why": Placing("markdown", (3, 5), False, False)})
    source = Source.from_text("work.py", "\n".join(text for each in lines for text in each))
    assert [line.text for line in Landmarks(source, sheet).added("why")] == answer
