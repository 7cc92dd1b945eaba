import re

import numpy as np

from assignments.common import datasets
from grader.vocabulary import Failure, Raised, assert_regions, colour_name, draw, find_curve, numbers_in

# Each class rules around its centre, in shares of the two features' ranges. No mirror image gives the same regions.
CENTRES = {2: [(0.3, 0.75), (0.75, 0.6)], 3: [(0.15, 0.3), (0.45, 0.85), (0.8, 0.4)]}
CENTRES[4] = [(0.1, 0.25), (0.25, 0.85), (0.65, 0.15), (0.85, 0.7)]
VALIDATION, TRAINING = r"val|test|held|dev", r"train"
# With two images, an index that can be one too large escapes this many calls once in 17,000 times.
RANDOM_CALLS = 24


def assert_boundary(learner, helpers, rng, classes, low, high):
    low, size = np.array(low), np.subtract(high, low)
    centres = CENTRES[classes] + rng.uniform(-0.03, 0.03, size=(classes, 2))
    # The logits of "nearest centre". A gentle slope shows a wrong threshold; a steep one shows classes being merged.
    slope = 7 if classes == 2 else 400
    weights = 2 * slope * (centres / size).T
    biases = -slope * (centres**2).sum(axis=1) - low @ weights

    def classify(places):
        return (places @ weights + biases).argmax(axis=1)

    points = (low + size * np.vstack([np.eye(2), rng.random((58, 2))])).astype(np.float32)
    labels = classify(points)
    labels[:6] = (labels[:6] + 1) % classes
    layer = (np.diff(weights), np.diff(biases)) if classes == 2 else (weights, biases)
    panels = draw(learner.plot_decision_boundary, helpers.dense_model((2,), *layer), points, labels)
    assert_regions(panels, classify, points, labels)


def assert_boundary_both_ways(learner, helpers, rng, classes):
    """Each feature lies above the other once, so that an edge taken from the wrong column cuts the regions short."""
    low = rng.uniform([2, -5], [3, -4])
    for corner in (low, low[::-1]):
        assert_boundary(learner, helpers, rng, classes, corner, high=corner + rng.uniform(2, 3, size=2))


def assert_loss_curves(learner, helpers, rng, epochs):
    loss = np.geomspace(rng.uniform(1, 2), rng.uniform(0.1, 0.3), epochs)
    val_loss = loss + np.linspace(0.05, 0.5, epochs) + rng.uniform(0, 0.05, epochs)
    curves = {"accuracy": 1 - loss / 3, "loss": loss, "val_accuracy": 1 - val_loss / 3, "val_loss": val_loss}
    panels = draw(learner.plot_loss_curves, helpers.history_of({name: each.tolist() for name, each in curves.items()}))
    training, validation = find_curve(panels, loss), find_curve(panels, val_loss)
    if not training and not validation and find_curve(panels, curves["accuracy"]):
        step = 'Plot the entries `"loss"` and `"val_loss"`.'
        raise Failure("accuracy-for-loss", "The figure shows the accuracy, but not the loss.", step, near="acc")
    if not training and validation and np.allclose([x for x, _ in validation.points], loss):
        why = "`plot(a, b)` takes the first list for x, so one loss is drawn against the other."
        raise Failure("loss-against-loss", why, "Call `plot` once for each curve.", near=r"plot\(")
    for line, name, key in ((training, "training", "loss"), (validation, "validation", "val_loss")):
        if not line:
            step = f'Plot `history.history["{key}"]` whole, with the epochs along x.'
            raise Failure(f"{name}-curve-missing", f"No curve shows the {name} loss.", step, near=r"plot\(")
        if not any(np.allclose([x for x, _ in line.points], np.arange(epochs) + first) for first in (0, 1)):
            step = "Count the epochs along x, from 0 or from 1."
            raise Failure("not-by-epoch", f"The {name} loss is not drawn against the epoch.", step, near=r"plot\(")
    if not training.label or not validation.label:
        step = "Give each curve a `label=`, and call `legend()` after drawing them."
        raise Failure("legend-missing", "No legend names the two curves.", step, near=r"legend|plot\(")
    if says(training.label, VALIDATION, TRAINING) or says(validation.label, TRAINING, VALIDATION):
        why = "The legend gives a curve the other one's name."
        raise Failure("legend-swapped", why, "Match each label to its curve.", near="label|legend")
    if training.label == validation.label:
        why = "The legend cannot tell the two curves apart."
        raise Failure("legend-ambiguous", why, "Give each its own label and its own colour.", near="label|legend")


def says(label, words, but_not):
    return re.search(words, label, re.I) and not re.search(but_not, label, re.I)


def assert_random_images(learner, helpers, rng, images):
    """The model is right about the first of two images, and wrong about the second."""
    images, names = datasets.scaled(images), datasets.FASHION_CLASSES[1:]
    right, predicted, true = rng.choice(len(names), 3, replace=False)
    confidences = rng.uniform([0.8, 0.55], [0.95, 0.7])
    chances = np.repeat((1 - confidences[:, None]) / (len(names) - 1), len(names), axis=1)
    chances[[0, 1], [right, predicted]] = confidences
    weights = np.linalg.pinv(images.reshape(2, -1).astype(float)) @ np.log(chances)
    model = helpers.dense_model((28, 28), weights, np.zeros(len(names)))
    drawn = set()
    for _ in range(RANDOM_CALLS):
        try:
            panels = draw(learner.plot_random_image, model, images, np.array([right, true]), names)
        except Raised as raised:
            if not re.search(r"index 2 is out of bounds|slice index 2|non-empty|size 0", raised.error.message):
                raise
            why = "The random index can be one past the last image: with 2 images, it was 2."
            step = "`random.randint` includes its upper end. Use `random.randrange(len(images))`."
            raise Failure("index-past-end", why, step, near=r"rand|integers|choice") from None
        shown = [(index, panel) for panel in panels for index in (0, 1) if panel.shows_image(images[index])]
        if len(shown) != 1:
            why = "The figure should show exactly one of the images, as it is."
            raise Failure("image-not-shown", why, "Pass `images[index]` to `imshow`.", near="imshow")
        index, panel = shown[0]
        assert_caption(panel.captions, chances[index], names, (right, true)[index])
        drawn.add(index)
    if len(drawn) < 2:
        why = "One of two images was never chosen, in many calls."
        step = "Every position from the first to the last must be possible. Set no seed inside the function."
        raise Failure("not-random", why, step, near=r"rand|integers|choice")


def assert_caption(texts, chances, names, label):
    predicted, confidence, true = names[chances.argmax()], chances.max(), names[label]
    caption = " ".join(text.text for text in texts)
    seen = {"seen": f"The caption is {caption[:120]!r}.", "near": r"title\(|label\(|text\("}
    expected = f"The model predicts {predicted} at {confidence:.0%}, and the true class is {true}."
    for name, part in ((predicted, "predicted class"), (true, "true class")):
        if name.lower() not in caption.lower():
            why, step = f"The caption does not name the {part} of the image shown.", "Look its name up in `classes`."
            raise Failure(f"caption-lacks-{part.replace(' ', '-')}", why, step, expected=expected, **seen)
    if predicted != true and re.search(rf"(^|[,(|\n]\s*)pred\w*( label| class)?\s*[:=]\s*{true}", caption, re.I):
        why = "The caption calls the true class the prediction."
        raise Failure("caption-swapped", why, "Swap the two names.", expected=expected, **seen)
    if not any(number.is_share(confidence) for number in numbers_in(caption)):
        if any(number.precision > 1 for number in numbers_in(caption)):
            why = "The confidence is cut to one digit and written with an exponent."
            step = "Add `f` to its format: `.0f` counts decimals, where `.0` counts digits."
            raise Failure("confidence-abbreviated", why, step, expected=expected, **seen)
        step = "Show the largest probability for the image as given, as a fraction (0.87) or a percentage (87%)."
        raise Failure(*explain_confidence(numbers_in(caption), chances, label), step, expected=expected, **seen)
    colours = {colour_name(text) for text in texts}
    if ("red" in colours) == (predicted == true) or not colours & {"red", "green"}:
        why = "The caption should be green when the prediction is right, and red when it is wrong."
        step = "Compare the predicted class with the true one, both as numbers or both as names."
        raise Failure("wrong-colour", why, step, expected=expected, seen=seen["seen"], near="green|red|color")


def explain_confidence(numbers, chances, label):
    softened = np.exp(chances.max()) / np.exp(chances).sum()
    for shown, cause, why in (
        (
            chances.max() / 100,
            "fraction-as-percentage",
            "A fraction is shown with a % sign, but not multiplied by 100.",
        ),
        (softened, "softmax-twice", "The model outputs probabilities already, and a second softmax flattens them."),
        (
            chances[label],
            "true-class-confidence",
            "The caption gives the true class's probability, not the predicted one's.",
        ),
    ):
        if any(number.is_share(shown) for number in numbers):
            return cause, why
    return "caption-lacks-confidence", "The caption does not give the model's confidence."


def test_plot_decision_boundary_binary(learner, helpers, rng):
    """It paints the two regions of a model with one output."""
    assert_boundary(learner, helpers, rng, 2, low=(-1.5, -0.5), high=(1.5, 1.5))


def test_plot_decision_boundary_multiclass(learner, helpers, rng):
    """It paints the regions of a model with three outputs."""
    assert_boundary(learner, helpers, rng, 3, low=(2, -3), high=(4, -0.5))


def test_plot_decision_boundary_any_range(learner, helpers, rng):
    """The regions follow the points, wherever those lie and however many classes there are."""
    for classes in (2, 4):
        assert_boundary_both_ways(learner, helpers, rng, classes)
    assert_boundary(learner, helpers, rng, 3, low=(21, 22), high=(24, 26))


def test_plot_loss_curves(learner, helpers, rng):
    """It draws both losses, and a legend names them."""
    for epochs in (12, 5, 40):
        assert_loss_curves(learner, helpers, rng, epochs)


def test_plot_random_image(learner, helpers, rng):
    """Either of two images may come up, each with its right caption."""
    assert_random_images(learner, helpers, rng, datasets.fashion()[0][:2])
