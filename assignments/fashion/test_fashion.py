import io
import json
import zipfile

import numpy as np

from assignments.common import datasets
from grader.vocabulary import (
    Failure,
    Raised,
    as_parts,
    assert_accurate,
    assert_classifier,
    assert_matches,
    dropout_facts,
    edge_case,
    model_facts,
    once,
    predict,
    probabilities,
    secret_order,
)

TRAINING_IMAGES = 10_000
TRIES = 3
MAX_SAVED_BYTES = 500_000  # the model that is saved takes about 20,000
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def trained_classifier(learner):
    images, labels = (part[:TRAINING_IMAGES] for part in datasets.fashion())
    labels = secret_order(learner, 10)[labels]
    model = learner.train_classifier(images, labels)
    assert_classifier(model, images, classes=10, trained=True)
    assert_dropout(model, images[:32])
    assert_takes_raw_images(model, images[:300], labels[:300])
    return model


def assert_dropout(model, images):
    if not np.allclose(predict(model, images), predict(model, images), atol=1e-6, equal_nan=True):
        why = "The model gives different answers for the same image: its dropout acts during prediction too."
        raise Failure(
            "dropout-always-on", why, "Do not fix `training=True`. Keras switches it for you.", near="training"
        )
    # The images are made faint, so that an unscaled model's softmax is not saturated.
    dropout = dropout_facts(model, images // 128)
    if not dropout.acts:
        why = "No dropout acts while the model is training."
        step = "Add a `Dropout` layer with a rate above 0, pass its result on, and do not fix `training=False`."
        raise Failure("no-dropout", why, step, near=r"Dropout|Dense\(")
    if dropout.trained_without:
        why = "The model that you return has dropout, but the model that you trained has none."
        step = "Put the `Dropout` layer into the model before you train it. Added afterwards, it changes nothing."
        raise Failure("dropout-after-training", why, step, near="Dropout|dropout")


def assert_takes_raw_images(model, images, labels):
    """Accuracy cannot show this: a ReLU network ranks the classes much the same at any scale."""

    def loss(inputs):
        return -np.mean(np.log(probabilities(model, inputs)[np.arange(len(labels)), labels] + 1e-7))

    if loss(datasets.scaled(images)) < min(loss(images) - 0.2, 1.5):
        why = "The model was trained on scaled images, but it is given raw ones when it is used."
        step = "Put the scaling inside the model, as a `Rescaling(1 / 255)` layer, and train on the raw images."
        raise Failure("scaled-outside-model", why, step, near="255")


def assert_classifies(learner, reference, images, labels, slack):
    order = secret_order(learner, 10)
    names = [datasets.FASHION_CLASSES[label] for label in np.argsort(order)]
    train = trained_classifier
    assert_accurate(learner, reference, train, images, order[labels], slack=slack, tries=TRIES, class_names=names)


def assert_first_weights(learner, helpers, rng, designs):
    failures = []
    for leading, functional in designs:
        weights, biases = rng.normal(size=(rng.integers(6, 9), 4)), rng.normal(size=4)
        model = helpers.model_after(leading, functional, weights, biases)
        try:
            parts = as_parts(learner.first_layer_weights(model), "weights", "biases")
            assert_matches(parts[0], weights, what="the first result")
            assert_matches(parts[1], biases, what="the second result")
        except (AssertionError, Raised) as failure:
            failures.append((leading, failure))
    if len(failures) == len(designs):
        raise failures[0][1]
    if failures:
        raise Failure(
            "assumes-position",
            "Finding the layer by its position, its name or its having weights works only for some models.",
            "Go through `model.layers`, and take the first for which `isinstance(layer, keras.layers.Dense)` holds.",
            seen=f"It fails for a model that starts with {', '.join([*failures[0][0], 'Dense'])}.",
            near=r"layers|weights",
        )


def confusions(rng, classes):
    """The commonest error is not the commonest in both directions, nor the largest share, nor in the fullest row."""
    counts = rng.integers(1, 8, size=(classes, classes)) + 60 * np.eye(classes, dtype=int)
    counts[:4, :4] = [[200, 25, 2, 1], [1, 5, 17, 2], [20, 3, 60, 21], [9, 2, 19, 60]]
    names = rng.permutation(classes)
    return names[np.array(np.divmod(rng.permutation(np.repeat(np.arange(counts.size), counts.ravel())), classes))]


def assert_finds_pair(learner, reference, y_true, y_pred):
    """Also with the class numbers reversed, which moves the pair across the diagonal."""
    for labels in ((y_true, y_pred), (y_true.max() - y_true, y_true.max() - y_pred)):
        assert_matches(learner.most_confused_pair(*labels), reference.most_confused_pair(*labels))


def assert_saves_and_reloads(learner, helpers, rng):
    """Twice in one folder, so that the second model must take the first one's place."""
    folder = helpers.new_folder()
    for _ in range(2):
        weights = [rng.normal(size=shape).astype(np.float32) for shape in ((5, 4), (4,))]
        assert_round_trip(learner, helpers, folder, weights)


def assert_round_trip(learner, helpers, folder, weights):
    model = helpers.model_after(["Dropout"], False, *weights)
    saved_weights, was_loaded = model.get_weights(), helpers.watch_loading()
    loaded = learner.save_and_reload(model, folder)
    is_from_file, files = was_loaded(loaded, model), helpers.saved_files(folder, MAX_SAVED_BYTES)
    if not isinstance(files, list) or not files:
        why = "There is no `.keras` file in the folder afterwards."
        step = "Save to `Path(folder) / name`, with a name ending in `.keras`. Adding strings drops the separator."
        raise Failure("no-file-in-folder", why, step, near=r"\.keras|\.h5|save")
    if not (stores := [store for store in map(stored_weights, files) if store]):
        why = "The `.keras` file in the folder does not hold a saved model."
        raise Failure("not-a-saved-model", why, "Write it with `model.save`.", near=r"\.keras|save")
    step = "Always save the model that you were given, even over an older file, and load that."
    if not any(all(part.tobytes() in store for part in weights) for store in stores):
        raise Failure("weights-differ", "The file does not hold the weights of the model that you were given.", step)
    model_facts(loaded)
    if is_from_file is not True:
        why = "The model that you return was not loaded from the file."
        raise Failure("not-reloaded", why, "Return the result of `keras.models.load_model`.")
    loaded_weights = loaded.get_weights()
    if len(loaded_weights) != len(saved_weights) or not all(map(np.array_equal, loaded_weights, saved_weights)):
        raise Failure(
            "weights-differ", "The model that you return has other weights than the one that was saved.", step
        )


def stored_weights(file):
    """The bytes of a `.keras` file's weights, or None if it is no saved model. The learner wrote it: load nothing."""
    try:
        with zipfile.ZipFile(io.BytesIO(file[:MAX_SAVED_BYTES].tobytes())) as archive:
            members = [archive.getinfo(name) for name in ("config.json", "model.weights.h5")]
            # zipfile cannot unpack the other methods within a limit.
            if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members):
                return None
            config, store = (archive.open(each).read(MAX_SAVED_BYTES) for each in members)
        return store if json.loads(config)["config"]["layers"] and store.startswith(HDF5_SIGNATURE) else None
    except Exception:  # Damaged archives raise errors of many kinds.
        return None


def test_train_classifier_is_sound(learner):
    """The model takes raw images, its output suits its loss, and its dropout acts in training."""
    once(learner, trained_classifier)


def test_train_classifier_learns(learner, reference):
    """It comes close to full marks on practice images that it was not trained on."""
    images, labels = (part[TRAINING_IMAGES:12_000] for part in datasets.fashion())
    assert_classifies(learner, reference, images, labels, slack=0.03)


def test_first_layer_weights(learner, helpers, rng):
    """It finds the first dense layer, whatever stands before it."""
    designs = [([], False), (["Flatten"], False), (["Rescaling", "Flatten"], True), (["Dropout"], True)]
    assert_first_weights(learner, helpers, rng, [*designs, (["Conv2D", "Flatten", "BatchNormalization"], False)])


def test_most_confused_pair(learner, reference, rng):
    """It finds the commonest error."""
    for classes in (5, 4):
        assert_finds_pair(learner, reference, *confusions(rng, classes))


@edge_case(
    "assumes-few-classes",
    "Your function is right for a few classes, but not for more than ten.",
    "Take the number of classes from the labels.",
)
def test_most_confused_pair_many_classes(learner, reference, rng):
    """It works for any number of classes."""
    labels = confusions(rng, 11)
    assert_finds_pair(learner, reference, *(labels + 10 - reference.most_confused_pair(*labels)[1]) % 11)


def test_save_and_reload(learner, helpers, rng):
    """The folder holds the file, and the result was loaded from it."""
    assert_saves_and_reloads(learner, helpers, rng)
