from textwrap import dedent

import pytest
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st

from grader.reading.readings import Reader
from tests.support import program_of, source_of

# A line that ends in "# skip" must be left out, and every other line kept. One that ends in "# wide" is left out of
# the first reading, and kept in the wide one.
CASES = {
    "training and downloads": """
        import numpy as np
        import tensorflow as tf  # skip
        EPOCHS = 5
        data = tf.keras.datasets.mnist.load_data()  # skip
        def f(x):
            model = np.exp(x)
            return model * EPOCHS
        model = f(data)  # skip
        model.fit(data, epochs=EPOCHS)  # skip
        np.random.seed(0)  # skip
    """,
    "the last definition": """
        def f(x): return old  # skip
        old = 1  # skip
        def f(x): return 2
    """,
    "a result stored over the function": """
        def f(x): return 1
        loss, f = model.evaluate()  # wide
        f = f(3)  # wide
        f = round(f, 2)  # wide
    """,
    "a wrapper": """
        import numpy as np
        def f(x): return 1
        f = np.vectorize(f)
    """,
    "settings": """
        import keras
        import tensorflow as tf
        import matplotlib.pyplot as plt  # skip
        keras.backend.set_floatx("float64")
        keras.utils.plot_model(model)  # skip
        plt.rcParams["font.size"] = 3  # skip
        def f(x): return tf.exp(x)
    """,
    "a guarded import and a decorator": """
        try:
            import cupy as np
        except ImportError:
            import numpy as np
        def twice(g): return g
        @twice
        def f(x): return np.exp(x)
    """,
    "changes to a global": """
        table = {}
        table["c"] = 3
        alias = table  # wide
        alias["a"] = 1  # wide
        def fill(target): target["b"] = 2  # wide
        fill(table)  # wide
        print(fill)  # skip
        def f(x): return table[x]
    """,
    "a change made through another name for a function": """
        items = []
        def fill(): items.append(1)  # wide
        def unused(): items.clear()  # skip
        other = fill  # wide
        other()  # wide
        def f(x): return items
    """,
    "the main guard": """
        def f(x): return x
        if __name__ == "__main__": f = train()  # skip
    """,
    "a constant that only the main guard gives": """
        def f(x): return x * SCALE
        if __name__ == "__main__":  # skip
            SCALE = 2
            model = train(SCALE)  # skip
    """,
    "settings made by a function": """
        import keras
        def set_up(): keras.backend.set_floatx("float64")  # wide
        def train(): keras.Model().fit()  # skip
        set_up()  # wide
        train()  # skip
        def f(x): return keras.ops.exp(x)
    """,
    "an activation that is known by name": """
        import keras
        keras.utils.get_custom_objects().update(mine=abs)
        def f(): return keras.layers.Dense(1, "mine")
    """,
    "a name given from afar": """
        SCALE = 1
        exec("SCALE += 1")  # wide
        globals()["SCALE"] += 1  # wide
        print(SCALE)  # skip
        def f(x): return x * SCALE
    """,
    "cells that ran in another order": """
        @tf.function
        def f(x): return [model for model in x]
        import tensorflow as tf
        model = train()  # skip
    """,
    "a list that a table holds": """
        sizes = [8]
        results = {"sizes": sizes, "model": model}  # wide
        results["sizes"].append(4)  # wide
        score = train()  # skip
        def f(): return sizes
    """,
    "a star import": """
        from numpy import *
        def f(x): return exp(x)
    """,
}


@pytest.mark.parametrize("code", CASES.values(), ids=CASES)
def test_only_the_needed_lines_are_kept(code):
    lines = dedent(code).split("\n")
    wide = [number for number, line in enumerate(lines, start=1) if line and not line.endswith("# skip")]
    reader = Reader(source_of(code))
    assert list(reader.wide("f").lines) == wide
    assert list(reader.narrow("f").lines) == [number for number in wide if not lines[number - 1].endswith("# wide")]


def test_a_misspelt_name_is_found():
    assert program_of("\ndef plot_decision_boundry(): pass", "plot_decision_boundary").lookalike == (
        "plot_decision_boundry",
        2,
    )
    assert program_of("def helper(): pass", "sigmoid").lookalike is None


TEMPLATES = [
    "{n} = {k}",
    "{n} = {m} + {k}",
    "{n} += {m}",
    "{n}, {m} = {m}, {n} + 1",
    "if {m} % 2:\n    {n} = {k}",
    "for {n} in range({k} % 3):\n    {m} += 1",
    "{p} = [{n}]",
    "{p} = {q}",
    "{p}.append({n})",
    "{p}[0] = {n} + {k}",
    "{n} = sum([each * {m} for each in {p}])",
    "def {g}():\n    return {n} + sum({p})",
    "def {g}(given={n}):\n    return given",
    "def {g}():\n    global {n}\n    {n} = {m} + {k}\n    return 0",
    "def {g}():\n    {p}.append({k})\n    return 1",
    "{g} = lambda: {n} * 2",
    "{g} = {h}",
    "{n} = {g}()",
    "{g}()",
    "{p} = [{n} for {n} in {q}]",
    "grow({p})",
    "class Box:\n    size = {n}",
    "Box.size = {n}",
    "{n} = Box.size",
    "try:\n    {n} = {k} // ({m} % 2)\nexcept ZeroDivisionError:\n    {m} = 5",
    "while {n} % 3:\n    {n} += 1",
    "@doubled\ndef {g}():\n    return {n}",
    "{g} = doubled({h})",
    "if {n} % 2:\n    from math import floor as rounded\nelse:\n    from math import ceil as rounded",
    "{n} = rounded({m} / 2)",
    "library.setting = {n}",
    "{n} = library.setting",
    "def set_up():\n    library.setting = {k}\nset_up()",
    "table['key'] = {p}",
    "table['key'].append({k})",
    "{p} = table['key']",
    "{n} = {p}.pop() if len({p}) > 1 else 0",
    "globals()['{n}'] = {k}",
    "exec('{n} = {k}')",
    "repr(({n}, {p}))",
    "{n} = box.enlarge({k})",
    "_ = box.enlarge({n})",
    "boxes = [box]",
    "for each in boxes:\n    each.size += {k}",
    "{g} = box.enlarge",
    "{g}.calls = {k}",
    "{n} = getattr({g}, 'calls', 0)",
    "tag({g})",
    "tune(library)",
    "other = library\nother.setting = {k}",
    "def {g}(kept=[]):\n    kept.append(1)\n    return len(kept)",
    "{g} = counter()",
    "_ = [{p}.append(each) for each in range({k})]",
    "{p} += [{k}]",
    "{n} = len(list(map(grow, [{p}, {q}])))",
    "del {n}\n{n} = {k}",
    "match {m}:\n    case {n}:\n        pass",
    "({n} := {m} + 1)",
    "with open(__import__('os').devnull):\n    {n} = {k}",
]
PRELUDE = """a = 1\nb = 2\nc = 3\np = [1]\nq = [2]
def g(): return 1\ndef h(): return 2\ndef grow(items): items.append(7)\nclass Box: size = 0
import stat as library
library.setting = 0
from math import trunc as rounded
table = {"key": [3]}
def doubled(function): return lambda: 2 * function()
class Growing:
    size = 0
    def enlarge(self, by=1):
        self.size += by
        return self.size
box = Growing()
boxes = []
def tag(function): function.calls = 4
def tune(module): module.setting += 1
def counter():
    count = [0]
    def step():
        count[0] += 1
        return count[0]
    return step"""
numbers, lists, functions = st.sampled_from("abc"), st.sampled_from("pq"), st.sampled_from("gh")
statements = st.builds(
    str.format,
    st.sampled_from(TEMPLATES),
    n=numbers,
    m=numbers,
    p=lists,
    q=lists,
    g=functions,
    h=functions,
    k=st.integers(0, 9),
)


files = st.lists(statements, max_size=12)
expressions = st.sampled_from(
    [
        "a",
        "p",
        "g()",
        "Box.size",
        "(b, h(), q)",
        "table",
        "library.setting",
        "rounded(a / 2)",
        "box.size",
        "getattr(g, 'calls', 0)",
    ]
)


def result_of(code):
    namespace = {}
    try:
        exec(code, namespace)
        return namespace["f"]()
    except AttributeError:  # A method takes no attribute.
        reject()


@settings(max_examples=1500, phases=[Phase.generate])
@given(files, expressions)
def test_the_wide_reading_computes_what_the_whole_file_does(lines, expression):
    code = "\n".join([PRELUDE, f"def f(): return {expression}", *lines])
    assert result_of(code) == result_of(Reader(source_of(code)).wide("f").text)


REBINDINGS = [
    "",
    "loss, majority_baseline = 0.3, 0.9",
    "majority_baseline = 0.5",
    "from math import sqrt as majority_baseline",
]


@settings(max_examples=120, phases=[Phase.generate])
@given(files, expressions, st.sampled_from(REBINDINGS))
def test_an_answer_that_is_right_with_the_whole_file_run_passes(judge, lines, expression, rebinding):
    """It is right only in the state that all of the file's statements leave."""
    code = "\n".join([PRELUDE, f"def f(): return {expression}", *lines])
    answer = f"""import numpy as np
def majority_baseline(y, first=[]):
    first.append(first[0] if first else repr(f()))
    return (first[0] == {repr(result_of(code))!r}) * np.bincount(y).max() / len(y)
"""
    assert judge("majority_baseline", f"{answer}{code}\n{rebinding}").outcome == "passed"
