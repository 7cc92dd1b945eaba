"""The worksheet in tests/week, and learners' copies of it."""

import shutil

import jupytext
import nbformat

from tests.downloads import write_folder
from tests.support import ROOT, results_of, succeed

FUNCTION = "    # YOUR CODE HERE\n    raise NotImplementedError"
# For each exercise: what stands before its blank, the blank, and a right answer in another style than the solution's.
BLANKS = {
    "sigmoid": ("def sigmoid(z):\n", FUNCTION, "    return np.exp(z) / (1 + np.exp(z))"),
    "chance": ("bias\n", FUNCTION, "    p = sigmoid(z)"),
    "slope": ("def slope(f, x):\n", FUNCTION, "    return (f(x + 1e-7) - f(x)) / 1e-7"),
    "Vector": (
        "",
        "    # YOUR CODE HERE\n    pass",
        "    __add__ = lambda a, b: Vector(a.x + b.x, a.y + b.y)\n    __rmul__ = lambda a, k: Vector(k * a.x, k * a.y)",
    ),
    "table": ("", "table = ...", "table = pd.read_csv('data/plants.csv').query('height > 299')"),
    "mean_height": ("", "mean_height = ...", "mean_height = sum(table.height) / len(table)"),
    "centred": ("", "centred = ...", "centred = table.height.sub(mean_height)"),
    "w": ("range(20):\n", FUNCTION, "    w = w - ((chance(x, w) - y) @ x) / len(x)"),
    "model": ("", "model = ...", "model = LogisticRegression(C=5)\nmodel.fit(X, y)"),
    "accuracy": ("", "accuracy = ...", "accuracy = (model.predict(X) == y).mean()"),
    "label": ("def label(plants):\n", FUNCTION, "    return ['yes' if p else 'no' for p in model.predict(plants)]"),
    "fig": ("", "fig = ...", "fig, ax = plt.subplots()\nax.plot(list(table.height))\nplt.show()"),
    "cause": ("", "cause = ...", "cause = 'B)'"),
    "sketch": ("sketch\n", "# YOUR CODE HERE", "print('widths')\ntable.leaf_width.plot.box()"),
    "why": ("", "YOUR ANSWER HERE", 'They "overlap": $p \\approx 0.5$.'),
}
BY_HAND = ("sketch", "why")
RIGHT = {name: "needs_marking" if name in BY_HAND else "passed" for name in BLANKS}


class Week:
    def __init__(self, course):
        self.course, self.stubs = course, course / "assignments/week"

    @classmethod
    def built(cls, folder):
        succeed("build", "--course", course := shutil.copytree(ROOT / "tests/week", folder / "course"))
        return cls(course)

    def copy(self, folder):
        return Week(shutil.copytree(self.course, folder / "course"))

    def script(self, **answers):
        """Right, but for these answers. None leaves the blank."""
        return _answered((self.stubs / "week.py").read_text(), answers)

    def notebook(self, edit=None, **answers):
        """`edit` may change the list of cells."""
        notebook = nbformat.read(self.stubs / "week.ipynb", 4)
        for cell in notebook.cells:
            cell.source = _answered(cell.source, answers)
        if edit:
            edit(notebook.cells)
        return jupytext.writes(notebook, "ipynb")

    def grade(self, folder, files, *options):
        """Each student's exercises by name."""
        arguments = write_folder(folder / "class", files), "--course", self.course, "--out", folder / "out", "--json"
        return {
            name: each["exercises"] for name, each in results_of(succeed("grade", "week", *arguments, *options)).items()
        }


def small_worksheet(folder, answers, compared):
    """With a cell for each of the `answers`. `compared` has what each exercise's check compares."""
    checks = "from grader.vocabulary import assert_matches, points\n"
    for name, value in compared.items():
        sides = value.format("learner"), value.format("reference")
        checks += f"@points(1)\ndef test_{name}(learner, reference): assert_matches({', '.join(sides)})\n"
    files = {
        "course.toml": 'title = "C"',
        "assignments/week/assignment.toml": 'title = "W"\n'
        + "".join(f'[[exercises]]\nname = "{n}"\n' for n in compared),
        "assignments/week/test_week.py": checks,
        "autograder_tests/test_week.py": checks,
        "solutions/week.py": "".join(f"# %%\n### BEGIN SOLUTION\n{each}\n### END SOLUTION\n" for each in answers),
    }
    succeed("build", "--course", write_folder(folder / "course", files))
    return Week(folder / "course")


def _answered(text, answers):
    for name, (before, blank, right) in BLANKS.items():
        if (answer := answers.get(name, right)) is not None:
            text = text.replace(before + blank, before + answer)
    return text


def code(text):
    return nbformat.v4.new_code_cell(text)


def place(cells, text):
    return next(index for index, cell in enumerate(cells) if text in cell.source)


def differences(exercises):
    """From right work: each exercise's outcome, and the causes of its findings."""
    found = {name: (each["outcome"], *(one["cause"] for one in each["findings"])) for name, each in exercises.items()}
    return {name: " ".join(each) for name, each in found.items() if each != (RIGHT[name],)}
