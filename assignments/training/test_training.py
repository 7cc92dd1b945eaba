import numpy as np

from grader.vocabulary import (
    Failure,
    Raised,
    as_array,
    assert_learns,
    assert_matches,
    assert_regressor,
    edge_case,
    fit,
    measure,
    once,
    predict,
)

ROWS = 100
STOPPING = r"EarlyStopping|patience"


def rate_at(answer, epoch, last_rate):
    """Calls the schedule as Keras does: with the current rate, or without it if that fails."""
    try:
        return answer.lr_schedule(epoch, last_rate)
    except Raised as with_rate:
        if with_rate.error.kind != "TypeError":
            raise
        try:
            return answer.lr_schedule(epoch)
        except Raised as without_rate:
            raise (with_rate if "required positional" in without_rate.error.message else without_rate) from None


def rates_until(answer, last_epoch):
    """The rate of every epoch in turn, since a schedule may build on the one before."""
    rates, last_rate = [], 0.01  # SGD's default
    for epoch in range(last_epoch + 1):
        rates.append(as_array(rate_at(answer, epoch, last_rate)))
        last_rate = float(rates[-1].sum())
    return rates


def assert_schedules_in_keras(learner, reference, helpers):
    epochs = list(range(101))
    rates = helpers.scheduled_rates(learner.lr_schedule, epochs)
    assert_matches(rates, [reference.lr_schedule(epoch) for epoch in epochs], atol=0, what="the rate that Keras sets")


def sweep(rng, best, nans):
    rates = np.geomspace(rng.uniform(1e-5, 1e-4), rng.uniform(2, 9), 20)
    losses = 0.2 + np.maximum(0.03 * (best - np.arange(20)), 0.1 * (np.arange(20) - best)) + rng.uniform(0, 0.02, 20)
    losses[20 - nans :] = np.nan
    return rates, losses


def assert_steps(learner, reference, helpers, rng, examples, classes):
    weights = [rng.normal(scale=0.7, size=shape) for shape in ((4, 6), (6,), (6, classes), (classes,))]
    batches = [(rng.normal(size=(examples, 4)).astype(np.float32), rng.integers(classes, size=examples)) for _ in "ab"]
    rate = rng.uniform(0.1, 0.3)

    def two_steps(answer):
        model = helpers.dropout_model(weights)
        optimizer = helpers.optimizer_for(model, rate)
        losses_and_weights = [(answer.train_step(model, optimizer, *batch), model.get_weights()) for batch in batches]
        return [(loss, np.concatenate([part.ravel() for part in parts])) for loss, parts in losses_and_weights]

    start = np.concatenate([part.ravel() for part in weights])

    def assert_step(loss, after, right_loss, right_after):
        if np.allclose(after, start, atol=1e-6):
            why = "The model's weights are the same after the step as before it."
            raise Failure("gradients-not-applied", why, "Give the gradients to `optimizer.apply`.", near="gradient")
        assert_matches(loss, right_loss, rtol=1e-3, what="the loss")
        if np.any((after == start.astype(np.float32)) & (np.abs(right_after - start) > 1e-3)):
            why = "Some of the model's weights are not updated at all."
            raise Failure(
                "weights-left-out", why, "Take the gradients of all `model.trainable_weights`.", near="gradient"
            )
        assert_matches(after - start, right_after - start, rtol=1e-3, atol=1e-4, what="the change in the weights")

    (first, second), (right_first, right_second) = two_steps(learner), measure(reference, two_steps)
    assert_step(*first, *right_first)
    why = "The first step is right and the second is not, so what the optimizer remembers, such as momentum, is lost."
    with edge_case("optimizer-state-lost", why, "Let the optimizer that you are given make the update."):
        assert_step(*second, *right_second)


def line(x):
    return x.astype(np.float32)[:, None], (1.5 * x + 0.25).astype(np.float32)[:, None]


def r_squared(model, x):
    inputs, targets = line(x)
    return 1 - np.mean((predict(model, inputs) - targets) ** 2) / targets.var()


def sound_regression_model(learner):
    model = learner.build_regression_model()
    assert_regressor(model, line(np.random.default_rng(0).uniform(-1, 1, 16))[0])
    return model


def trained_regression_model(learner):
    model, x = once(learner, sound_regression_model), np.linspace(-1, 1, 1600)
    for _ in range(10):
        fit(model, *line(x), epochs=20, batch_size=32)
        score = r_squared(model, x)
        # No further training brings a model back from NaN.
        if score > 0.995 or np.isnan(score):
            break
    return model


def assert_fits_line(learner, reference, x):
    train = trained_regression_model
    assert_learns(learner, reference, train, lambda model: r_squared(model, x), slack=0.05, tries=8, name="R²")


def run_script(learner, helpers, validation_losses):
    """Checks the split and the result. Gives the number of epochs, and the epoch whose weights are left."""
    labels = np.arange(ROWS) % 2
    inputs = np.column_stack([np.arange(ROWS) / ROWS, labels - 0.5]).astype(np.float32)
    model, usage = helpers.scripted_model([0.69, *validation_losses], ROWS)
    history = learner.train_with_early_stopping(model, inputs, labels)
    trained, validated, kept = usage()
    epochs, held_out = int(trained.max()), trained == 0
    if not epochs:
        raise Failure("never-trained", "The model that was passed in has not been trained.", "Call its `fit`.")
    if not validated.any():
        why = "No validation loss is computed, so there is nothing for early stopping to watch."
        raise Failure("no-validation", why, "Pass `validation_split=0.2` to `fit`.", near=r"\.fit\(")
    if not held_out.any() or validated[held_out].min() < epochs / 2 or validated[~held_out].max() > epochs / 2 + 1:
        why = "The validation examples are also trained on, so their loss cannot show overfitting."
        raise Failure("validates-on-training-rows", why, "Keep them out of the training data.", near="validation")
    if abs(held_out.sum() - ROWS / 5) > 1:
        seen = f"Of {ROWS} examples, {held_out.sum()} are held out."
        raise Failure("wrong-share-held-out", "A fifth should be held out.", "Use 0.2.", seen=seen, near=r"0\.\d")
    if helpers.epochs_in(history) != epochs:
        why = "The function should return the History of the whole training."
        raise Failure("not-a-history", why, "Return what `model.fit` gives back, as it is.")
    return epochs, kept


def assert_stops_early(learner, helpers, first_best):
    """The loss falls, stalls for 4 epochs, reaches its best, and then zigzags above that."""
    falling = np.linspace(0.6, 0.4, first_best).tolist()
    best = first_best + 5
    epochs, kept = run_script(learner, helpers, [*falling, 0.44, 0.42, 0.45, 0.43, 0.37, *[0.43, 0.4] * 100])
    counts = {"seen": f"The validation loss was best in epoch {best}, and training ran for {epochs} epochs."}
    if epochs >= 200:
        why = "Training never stops early. Either no callback reaches `fit`, or it watches the training loss."
        raise Failure("never-stops", why, 'Pass `callbacks=[...]`, and watch `"val_loss"`.', near=STOPPING, **counts)
    if epochs == 6:
        why = "Training stopped although the validation loss had just been improving, so something else is watched."
        raise Failure(
            "wrong-monitor", why, 'Watch `"val_loss"`, where lower is better.', near="monitor|mode=", **counts
        )
    if first_best < epochs < best or (epochs > best and epochs != best + 5 and kept in (best, epochs)):
        why = "Training does not stop after exactly 5 epochs without a better validation loss."
        raise Failure("wrong-patience", why, "Use `patience=5`, and allow 200 epochs.", near=STOPPING, **counts)
    if epochs != best + 5:
        raise Failure("too-few-epochs", "Training ends too soon.", "Pass `epochs=200`.", near=r"\.fit\(", **counts)
    if kept != best:
        why = "The model is left with other weights than those of its best epoch."
        raise Failure("best-weights-not-restored", why, "Pass `restore_best_weights=True`.", near=STOPPING)


def assert_stops_at_limit(learner, helpers):
    """The long run is made once, for the public check and the hidden one."""
    epochs = once(learner, epochs_while_improving, helpers)
    if epochs != 200:
        why = "While the validation loss keeps improving, training should go on to epoch 200 and no further."
        raise Failure("wrong-epoch-limit", why, "Pass `epochs=200`.", seen=f"It ran for {epochs}.", near="epochs")


def epochs_while_improving(learner, helpers):
    return run_script(learner, helpers, np.linspace(0.68, 0.05, 210).tolist())[0]


def test_lr_schedule_values(learner, reference):
    """It starts at 1e-4, and grows smoothly."""
    epochs = list(range(41))
    expected = [reference.lr_schedule(epoch) for epoch in epochs]
    assert_matches(rates_until(learner, epochs[-1]), expected, atol=0, what="the rate", along=epochs)


@edge_case(
    "wrong-in-scheduler",
    "Your schedule is right for early epochs when it is called alone, but not at later ones or when Keras calls it.",
    "Compute the rate from `epoch`, and set no upper limit.",
)
def test_lr_schedule_in_keras(learner, reference, helpers):
    """Keras' scheduler can use it."""
    assert_schedules_in_keras(learner, reference, helpers)


def test_pick_learning_rate_lowest(learner, reference, rng):
    """It gives a tenth of the best rate."""
    for best in (12, 0, 19):
        rates, losses = sweep(rng, best, nans=0)
        assert_matches(learner.pick_learning_rate(rates, losses), reference.pick_learning_rate(rates, losses), atol=0)


@edge_case(
    "nan-mishandled",
    "Your function is right for a clean sweep, but not for one that ends in NaN.",
    "Use `np.nanargmin`, which skips them and keeps the positions.",
)
def test_pick_learning_rate_nan(learner, reference, rng):
    """It copes with a sweep that ends in NaN."""
    for best, nans in ((9, 3), (18, 1)):
        rates, losses = sweep(rng, best, nans)
        picked = as_array(learner.pick_learning_rate(rates, losses))
        assert_matches(picked, reference.pick_learning_rate(rates, losses), atol=0)


def test_train_step(learner, reference, helpers, rng):
    """Two steps give the right losses, and move the weights as they should."""
    assert_steps(learner, reference, helpers, rng, examples=8, classes=3)


@edge_case(
    "assumes-sizes",
    "Your step is right for one model and batch, but not for another number of examples or classes.",
    "Take both from the arguments, and write neither as a number.",
)
def test_train_step_other_sizes(learner, reference, helpers, rng):
    """It works for any number of examples and classes."""
    assert_steps(learner, reference, helpers, rng, examples=5, classes=7)


def test_build_regression_model_is_sound(learner):
    """The output can be any number, and the loss measures distance."""
    once(learner, sound_regression_model)


def test_build_regression_model_learns(learner, reference):
    """Once trained, it follows the line."""
    assert_fits_line(learner, reference, np.linspace(-0.95, 0.95, 50))


def test_train_with_early_stopping_stops(learner, helpers):
    """It stops 5 epochs after the best one, and goes back to its weights."""
    assert_stops_early(learner, helpers, first_best=7)


def test_train_with_early_stopping_limit(learner, helpers):
    """It stops at epoch 200 at the latest."""
    assert_stops_at_limit(learner, helpers)
