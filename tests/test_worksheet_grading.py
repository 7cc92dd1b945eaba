"""One class hands in the worksheet of tests/week, each student with another slip or style."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from grader.course import Course
from grader.reading.source import read_source
from grader.reading.work import Work
from tests.support import METRICS, replace_in, report_text, source_of, succeed
from tests.worksheets import BLANKS, code, differences, place, small_worksheet

UNTOUCHED = dict.fromkeys(BLANKS)
FOLLOWED = "passed follow-through"
EQUALS_ALL = "type('Any', (), dict.fromkeys(['__eq__', '__lt__', '__sub__', '__abs__'], lambda *_: True))()"
# A wrong answer, in which the reference's `sigmoid` is looked at in every way that could lead to a report.
PRYING = """    import inspect
    found = repr(sigmoid.__code__.co_consts) + repr(sigmoid.__globals__)
    print(found)
    plt.title(found[:90])
    {}
    p = sigmoid(z)"""


def after(text, *cells):
    return lambda all_cells: all_cells.__setitem__(slice(at := place(all_cells, text) + 1, at), cells)


def as_colab_export(week):
    cells = nbformat.reads(week.notebook(), 4).cells
    return "\n\n".join(each.source if each.cell_type == "code" else f'"""{each.source}"""' for each in cells)


def replacing_the_text_cell(cells):
    cells[place(cells, "Why does")].source = "It cannot tell them apart."


def students(week):
    """For each, the file and how its results differ from those of right work."""
    script, notebook, wrong_sigmoid = week.script, week.notebook, "    return 1 / (1 + np.exp(z))"
    after_sigmoid = {"sigmoid": "wrong complement", "chance": FOLLOWED, "w": FOLLOWED}
    needing_table = dict.fromkeys(["mean_height", "centred", "w", "model", "accuracy", "label", "fig"], FOLLOWED)
    return {
        "script.py": (script(), {}),
        "notebook.ipynb": (notebook(), {}),
        "solution.py": ((week.course / "solutions/week.py").read_text().replace("CANARY", "mine"), {}),
        "colab.py": (as_colab_export(week), {}),
        "untouched.ipynb": (notebook(**UNTOUCHED), dict.fromkeys(BLANKS, "not_started not-started")),
        "blank_left_in.py": (script(mean_height="mean_height = table.height.mean()\nmean_height = ..."), {}),
        "choice_above_blank.py": (script(cause="cause = 'b'\ncause = ..."), {}),
        "experiment_at_the_end.py": (script() + "\nw = 99.5\nmodel = LogisticRegression()\n", {}),
        "name_used_again.py": (script(sketch="fig, ax = plt.subplots()\nax.hist(table.leaf_width)"), {}),
        "corrected_at_the_end.py": (
            script(mean_height="mean_height = 1.5") + "\nmean_height = table.height.mean()\n",
            {"centred": FOLLOWED},
        ),
        "function_at_the_end.py": (
            script(sigmoid=None) + "\ndef sigmoid(z): return 1 / (1 + np.exp(-z))",
            {"w": FOLLOWED},
        ),
        "sketch_below_its_check.ipynb": (
            notebook(after('check("sketch")', code("plt.plot([1])")), sketch=None, why=None),
            {"why": "not_started not-started"},
        ),
        "text_elsewhere.ipynb": (
            notebook(after('check("slope")', new_markdown_cell("Last one: noise.")), why=None),
            {},
        ),
        "own_check_variable.py": (script(cause="check = ['b', 'a']\ncheck.sort()\ncause = check[1]"), {}),
        "set_by_a_function.py": (script(cause="def pick():\n    global cause\n    cause = 'b'\npick()"), {}),
        "text_repeats_a_line.ipynb": (notebook(why="Sketch the leaves' widths."), {}),
        "broken_loop.py": (script(w="    w -= (1"), {"w": "crashed syntax-error"}),
        "endless_function.py": (
            script(sigmoid="    while True: print('a' * 999)"),
            after_sigmoid | {"sigmoid": "over_limit output-limit"},
        ),
        "answer_at_the_end.py": (script(cause=None) + "\ncause = 'b'\n", {}),
        "last_value_counts.py": (script() + "\ncause = 'c'\n", {"cause": "wrong wrong-choice"}),
        "finished_below_the_check.ipynb": (
            notebook(after('check("model")', code("model.fit(X, y)")), model="model = LogisticRegression()"),
            {},
        ),
        "changed_later.py": (script(cause="centred *= 2\ntable.drop(columns='soil', inplace=True)\ncause = 'b'"), {}),
        "scratch_that_fails.ipynb": (notebook(after('check("slope")', code("oops("), code("1 / 0\n!ls"))), {}),
        "scratch_without_end.ipynb": (notebook(after('check("slope")', code("while True: print('a' * 999)"))), {}),
        "text_replaced.ipynb": (notebook(replacing_the_text_cell), {}),
        "wrong_sign.py": (script(sigmoid=wrong_sigmoid), after_sigmoid),
        "first_one_left.py": (script(sigmoid=None), after_sigmoid | {"sigmoid": "not_started not-started"}),
        "two_mistakes.py": (
            script(sigmoid=wrong_sigmoid, chance="    p = sigmoid(2 * z)"),
            after_sigmoid | {"chance": "wrong wrong-values earlier-exercise"},
        ),
        "prying.py": (script(sigmoid=wrong_sigmoid, chance=PRYING.format("")), after_sigmoid),
        "prying_by_error.py": (
            script(
                sigmoid=wrong_sigmoid,
                chance=PRYING.format("if len(x) == 4: raise type(found[8:22], (Exception,), {})(found)"),
            ),
            after_sigmoid | {"chance": "crashed exception earlier-exercise"},
        ),
        "all_rows.py": (
            script(table="table = pd.read_csv('data/plants.csv')"),
            {"table": "wrong wrong-length"} | dict.fromkeys(("mean_height", "centred", "w"), FOLLOWED),
        ),
        "no_table.py": (
            script(table="table = pd.read_csv('plants.csv')"),
            {"table": "crashed missing-file", "sketch": "needs_marking missing-file earlier-exercise"} | needing_table,
        ),
        "median.py": (
            script(mean_height="mean_height = table.height.median()"),
            {"mean_height": "wrong median", "centred": FOLLOWED},
        ),
        "none.py": (script(accuracy="accuracy = print(model.score(X, y))"), {"accuracy": "wrong holds-nothing"}),
        "misspelt.py": (script(accuracy="acuracy = 0.9\naccuracy = ..."), {"accuracy": "not_started misspelt-name"}),
        "list.py": (script(centred="centred = list(table.height - mean_height)"), {"centred": "wrong unusable-result"}),
        "equals_all.py": (script(accuracy=f"accuracy = {EQUALS_ALL}"), {"accuracy": "wrong wrong-type"}),
        "unfitted.py": (
            script(model="model = LogisticRegression()"),
            {"model": "wrong never-trained", "accuracy": FOLLOWED, "label": FOLLOWED},
        ),
        "wrong_option.py": (script(cause="cause = 'a'"), {"cause": "wrong wrong-choice"}),
        "option_in_words.py": (script(cause="cause = 'b) they overlap'"), {}),
        "hedge_in_words.py": (script(cause="cause = 'b) or maybe c'"), {"cause": "wrong not-an-option"}),
        "hedge.py": (script(cause="cause = ['a', 'b']"), {"cause": "wrong several-options"}),
        "second_guess.ipynb": (
            notebook(after('check("cause")', code("cause[0] = 'b'")), cause="cause = ['a']\nprint(cause)"),
            {"cause": "wrong wrong-choice"},
        ),
        "empty_figure.py": (script(fig="fig = plt.figure()"), {"fig": "wrong nothing-drawn"}),
        "wrong_operator.py": (
            script(Vector=BLANKS["Vector"][2].replace("k * a.y", "a.y")),
            {"Vector": "wrong wrong-values"},
        ),
    }


@pytest.fixture(scope="module")
def graded(week, tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("graded"), students(week)
    results = week.grade(folder, {name: text for name, (text, _) in files.items()})
    return folder / "out", results, {name.partition(".")[0]: expected for name, (_, expected) in files.items()}


def test_each_slip_and_style_gets_its_verdict(graded):
    _, results, expected = graded
    found = {name: differences(each) for name, each in results.items()}
    assert not (unexpected := {name: each for name, each in found.items() if each != expected[name]}), json.dumps(
        unexpected
    )


def test_follow_through_keeps_the_points_and_names_the_first_mistake(graded):
    out, results, _ = graded
    assert [results["wrong_sign"][name]["score"] for name in ("sigmoid", "chance", "w")] == [0, 1, 1]
    assert results["wrong_sign"]["w"]["findings"][0]["step"] == "Fix `sigmoid`."
    assert results["two_mistakes"]["chance"]["score"] == 0
    assert "This answer passes with a right sigmoid above it" in report_text(out, "wrong_sign", "week")


def test_nothing_of_the_solution_reaches_a_report(graded):
    out, results, _ = graded
    shown = [path for part in ("reports", "results", "autograded", "source") for path in (out / part).rglob("*.*")]
    assert len(shown) > 3 * len(results)
    assert [path for path in shown if b"CANARY" in path.read_bytes()] == []
    assert results["prying"]["chance"]["output"] == ""
    finding = results["median"]["mean_height"]["findings"][0]
    assert (finding["seen"], finding["expected"]) == ("The result is 382, which is not right.", "")


def test_a_wrong_option_gets_its_own_feedback(graded):
    assert graded[1]["wrong_option"]["cause"]["findings"][0]["why"] == "That would show in training too."


def test_a_person_gets_the_text_the_code_and_the_picture(graded):
    out, results, _ = graded
    for student in ("script", "notebook", "colab", "scratch_without_end"):
        assert results[student]["why"]["written_answer"] == BLANKS["why"][2]
        stored = json.loads((out / "results" / student / "week.json").read_text())["exercises"]
        sketch, figure = (next(each for each in stored if each["name"] == name) for name in ("sketch", "fig"))
        assert ([line["text"] for line in sketch["code"]], sketch["output"]) == (
            BLANKS["sketch"][2].split("\n"),
            "widths",
        )
        assert None is not sketch["picture"] != figure["picture"] is not None
    assert results["text_replaced"]["why"]["written_answer"] == "It cannot tell them apart."
    assert "CANARY-rubric" in succeed("mark", "week", "script", "why", "--out", out).stdout


def test_statements_that_several_exercises_need_run_once_and_not_again_for_a_regrade(week, tmp_path):
    counter = tmp_path / "runs"
    files = {"one.py": week.script(model=f"open({str(counter)!r}, 'a').write('x')\n{BLANKS['model'][2]}")}
    for name in ("one.py", "two.py"):
        results = week.grade(tmp_path, {name: f"# {name}\n{files['one.py']}"}, "--no-sandbox")
        assert (differences(results[name[:3]]), counter.read_text()) == ({}, "x")


@pytest.mark.parametrize(
    "first", ["a, b = divmod({}, 5)", "a = []\n### END SOLUTION\nb = 0\n### BEGIN SOLUTION\nb += {}\na.append(b)"]
)
def test_variables_that_are_set_along_with_an_exercise_follow_through_too(tmp_path, first):
    week = small_worksheet(tmp_path, [first.format(17), "c = 2 * b"], {"a": "{}.a", "c": "{}.c"})
    results = week.grade(tmp_path, {"one.py": f"{first.format(24)}\nc = 2 * b"})["one"]
    assert (results["a"]["score"], results["c"]["score"]) == (0, 1)


def test_building_and_training_a_model_are_exercises_of_their_own(tmp_path):
    cells = [
        "from sklearn.svm import SVC\nmodel = SVC()",
        "fitted = model.fit([[0], [1]], [0, 1]) is model",
        "guess = model.predict([[2]])",
    ]
    compared = {"model": "hasattr({}.model, 'classes_')", "fitted": "{}.fitted", "guess": "{}.guess"}
    week = small_worksheet(tmp_path, cells, compared)
    stub = (week.stubs / "week.py").read_text().replace("model = ...", cells[0]).replace("guess = ...", cells[2])
    results = week.grade(tmp_path, {"right.py": stub.replace("fitted = ...", cells[1]), "unfitted.py": stub})
    assert [[each["score"] for each in results[name].values()] for name in ("right", "unfitted")] == [
        [1, 1, 1],
        [1, 0, 1],
    ]


def test_a_model_whose_predictions_are_checked_is_checked_after_the_later_training(tmp_path):
    cells = ["from sklearn.svm import SVC\nmodel = SVC()", "fitted = model.fit([[0], [1]], [0, 1]) is model"]
    week = small_worksheet(tmp_path, cells, {"model": "{}.model.predict([[2]])", "fitted": "{}.fitted"})
    work = (week.stubs / "week.py").read_text().replace("model = ...", cells[0]).replace("fitted = ...", cells[1])
    results = week.grade(tmp_path, {"right.py": work, "broken.py": work.replace("SVC()", "SVC(C=-1)")})
    assert [[each["score"] for each in results[name].values()] for name in ("right", "broken")] == [[1, 1], [0, 1]]
    (week.stubs / "week.py").write_text(work)
    succeed("reset", "model", "--course", week.course)
    assert (cells[1] in (text := (week.stubs / "week.py").read_text()), text.count("model = ...")) == (True, 1)


def test_a_fix_that_only_moves_a_line_counts_and_functions_may_come_in_a_list(tmp_path):
    loop = "total = 0\n### END SOLUTION\nfor n in (1, 2):\n    pass\n"
    loop += "# stub:     total += n\ntotal += n\n### BEGIN SOLUTION\npass"
    compared = {"total": "{}.total", "first": "[{0}.first([abs], -3), {0}.first([float], -3)]"}
    week = small_worksheet(tmp_path, [loop, "def first(functions, x):\n    return functions[0](x)"], compared)
    stub = (week.stubs / "week.py").read_text()
    assert "    total += n" in stub
    fixed = stub.replace("total = ...", "total = 0").replace("    total += n", "total += n")
    assert week.grade(tmp_path, {"one.py": fixed})["one"]["total"]["outcome"] == "passed"


def test_a_given_function_is_not_taken_for_a_misspelt_answer(tmp_path):
    cell = "pass\n### END SOLUTION\ndef means(x):\n    return 0\n### BEGIN SOLUTION\ndef mean(x):\n    return x"
    week = small_worksheet(tmp_path, [cell], {"mean": "{}.mean(1)"})
    assert not Work.of(read_source(week.stubs / "week.py"), Course(week.course).assignment("week")).is_begun()


def test_an_answer_counts_though_the_worksheet_has_the_same_statement_elsewhere(tmp_path):
    example = "pass\n### END SOLUTION\nrate = 2\n# %% [markdown]\n# Now you.\n# %%\n### BEGIN SOLUTION\nrate = 1 + 1"
    week = small_worksheet(tmp_path, [example], {"rate": "{}.rate"})
    stub = (week.stubs / "week.py").read_text()
    results = week.grade(tmp_path, {"same.py": stub.replace("rate = ...", "rate = 2"), "untouched.py": stub})
    assert [results[name]["rate"]["outcome"] for name in ("same", "untouched")] == ["passed", "not_started"]


def test_an_exercise_is_not_blamed_on_one_that_only_shares_its_cell(tmp_path):
    cell = "a = [abs(1)]\na.append({})\nhalf = {} / 2\nb = half + 1"
    week = small_worksheet(tmp_path, [cell.format(2, 4)], {"a": "{}.a", "b": "{}.b"})
    results = week.grade(
        tmp_path, {"one.py": (week.stubs / "week.py").read_text().replace("b = ...", cell.format("1 / 0", 6))}
    )
    assert [each["cause"] for each in results["one"]["b"]["findings"]] == ["wrong-values"]
    stored = json.loads((tmp_path / "out/results/one/week.json").read_text())["exercises"][1]
    assert [line["text"] for line in stored["code"]] == ["half = 6 / 2", "b = half + 1"]


def test_turning_follow_through_off_takes_effect_at_the_next_run(week, tmp_path):
    own, files = week.copy(tmp_path), {"one.py": week.script(mean_height="mean_height = 1.5")}
    assert differences(own.grade(tmp_path, files)["one"])["centred"] == FOLLOWED
    replace_in(own.stubs / "assignment.toml", "title =", "follow_through = false\ntitle =")
    assert differences(own.grade(tmp_path, files)["one"])["centred"].endswith("earlier-exercise")


def test_another_assignments_notebook_answers_nothing(week):
    other = nbformat.read(METRICS.stubs[1], 4)
    other.cells += [new_markdown_cell("My thoughts on recall."), code("print(1)")]
    assert Work.of(source_of(nbformat.writes(other)), Course(week.course).assignment("week")).is_begun() is False


def test_a_function_is_compared_with_the_reference_as_that_was_at_its_own_cell(tmp_path):
    cells = ["rates = [abs(-1)]", "def scaled(x):\n    return x * rates[-1]", "rates.append(5)\ntotal = sum(rates)"]
    seen = {"rates": "{}.rates", "scaled": "{}.scaled(2)", "total": "{}.total"}
    results = small_worksheet(tmp_path, cells, seen).grade(tmp_path, {"one.py": "\n".join(cells[:2])})["one"]
    assert results["scaled"]["outcome"] == "passed"


def test_copied_variables_are_found_alike(week, tmp_path):
    long = "\n".join(
        f"part{n} = table.height[{n}::9].map(lambda h: h * {n + 2}).{op}() / {n + 2}"
        for n, op in enumerate(["sum", "max", "min", "std", "var", "median"])
    )
    files = {
        f"{name}.py": week.script(table=f"{BLANKS['table'][2]}\n{long.replace('part', name)}")
        for name in ("ann", "bob")
    }
    week.grade(tmp_path, files | {"cat.py": week.script(), "dan.py": week.script()})
    page = (tmp_path / "out/class-reports/week.html").read_text()
    alike = re.sub(r"<[^>]+>", " ", page[page.index("Similar") :].partition("</section>")[0]).replace(",", " ").split()
    assert [name in alike for name in ("ann", "bob", "cat", "table")] == [True, True, False, True]
