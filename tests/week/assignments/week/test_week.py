import pandas as pd

from grader.vocabulary import assert_accurate, assert_choice, assert_matches, draw, find_curve


def test_sigmoid_values(learner, reference, rng):
    z = rng.normal(size=4)
    assert_matches(learner.sigmoid(z), reference.sigmoid(z))


def test_chance_values(learner, reference, rng):
    x = rng.normal(size=4)
    assert_matches(learner.chance(x, 2.0, bias=0.5), reference.chance(x, 2.0, bias=0.5))


def test_slope_of_any_function(learner, reference, rng):
    x = rng.normal()
    for function in (lambda x: x**3, lambda x: 5 * x):
        assert_matches(learner.slope(function, x), reference.slope(function, x))


def test_Vector_operators(learner, reference, rng):
    x = int(rng.integers(100))
    ours, right = (each.Vector(x, 2) + 3 * each.Vector(0, 1) for each in (learner, reference))
    assert_matches([*ours, ours[-1], repr(ours)], [*right, right[-1], repr(right)])
    assert ours == learner.Vector(x, 5)
    assert ours != learner.Vector(x, 6)


def test_table_rows(learner, reference):
    assert_matches(learner.table, reference.table)


def test_mean_height_value(learner, reference):
    assert_matches(learner.mean_height, reference.mean_height)


def test_centred_values(learner, reference):
    assert learner.centred.shape == reference.centred.shape
    assert_matches(learner.centred, reference.centred)


def test_w_value(learner, reference):
    assert_matches(learner.w, reference.w)


def test_model_accuracy(learner, reference, data):
    plants = pd.read_csv(data / "plants.csv")
    inputs, labels = plants[["height", "leaf_width"]], plants["flowers"] == "yes"
    assert_accurate(learner, reference, learner.model, inputs, labels, slack=0.1)


def test_accuracy_is_the_models(learner):
    assert_matches(learner.accuracy, learner.model.score(learner.X, learner.y))


def test_label_extremes(learner):
    plants = pd.DataFrame({"height": [100, 900], "leaf_width": [1, 4]})
    assert_matches(learner.label(plants), ["no", "yes"])


def test_fig_line(learner):
    assert find_curve(draw(learner.fig), learner.table["height"])


def test_cause_form(learner):
    assert_choice(learner.cause, "abc")
