from assignments.common import datasets
from assignments.heart import test_heart as public
from grader.vocabulary import points


@points(3)
def test_encode_features(learner, reference, rng):
    """It gives the 29 columns and the target, with the patients in another order."""
    table = datasets.heart()
    table = table.iloc[rng.permutation(len(table))].reset_index(drop=True)
    table["chol"] += rng.integers(-5, 6, size=len(table))
    public.assert_encodes(learner, reference, table)


@points(1.5)
def test_standardize_by_training_rows(learner, reference, rng):
    """Both arrays are scaled by the training rows' statistics."""
    for rows, test_rows, columns in ((rng.integers(20, 40), 7, 5), (4, 1, 4)):
        arrays = public.unlike_columns(rng, rows, columns), public.unlike_columns(rng, test_rows, columns)
        public.assert_standardises(learner, reference, *arrays)


@points(0.5)
def test_standardize_constant_column(learner, reference, rng):
    """A constant column stays finite, and the others stay right."""
    train, test = public.unlike_columns(rng, 12, 5), public.unlike_columns(rng, 3, 5)
    constant = rng.choice(5, 2, replace=False)
    train[:, constant] = test[0, constant] = [0, 3]
    public.assert_standardises(learner, reference, train, test)


@points(2)
def test_build_heart_model(learner, rng):
    """It has the layers that were asked for, and its output suits its loss."""
    public.assert_heart_architecture(learner, rng)


@points(3)
def test_train_heart_model(learner, reference, rng):
    """It learns from another split of the patients."""
    public.assert_learns_patients(learner, reference, rng)
