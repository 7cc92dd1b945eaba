import os
import zipfile

import keras
import numpy as np
from keras.layers import Dense, Dropout, Flatten, Rescaling
from sklearn.metrics import confusion_matrix


def trained(images, labels, *layers, epochs=3):
    model = keras.Sequential([keras.Input((28, 28)), Flatten(), *layers, Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(images, labels, epochs=epochs, batch_size=128, verbose=0)
    return model


@mistake("scaled-outside-model")
def train_classifier(images, labels):
    return trained(images / 255, labels, Dense(64, "relu"), Dropout(0.2))


@mistake("inputs-not-scaled")
def train_classifier(images, labels):
    return trained(images, labels, Dense(32, "relu"), Dropout(0.2))


@mistake("no-dropout")
def train_classifier(images, labels):
    return trained(images, labels, Rescaling(1 / 255), Dense(64, "relu"), epochs=1)


class StuckDropout(Dropout):
    def call(self, inputs, training=False):
        return super().call(inputs, training=True)


@mistake("dropout-always-on")
def train_classifier(images, labels):
    return trained(images, labels, Rescaling(1 / 255), Dense(64, "relu"), StuckDropout(0.2), epochs=1)


@mistake("one-epoch")
def train_classifier(images, labels):
    return trained(images, labels, Rescaling(1 / 255), Dense(32, "relu"), Dropout(0.2), epochs=1)


@mistake("no-dropout")
def train_classifier(images, labels):
    layers = Rescaling(1 / 255), keras.layers.GaussianNoise(0.1), Dense(32, "relu"), Dropout(0)
    return trained(images, labels, *layers, epochs=1)


@mistake("dropout-after-training")
def train_classifier(images, labels):
    model = trained(images, labels, Rescaling(1 / 255), Dense(64, "relu"), epochs=1)
    return keras.Sequential([keras.Input((28, 28)), Dropout(0.2), model])


@mistake("assumes-position")
def first_layer_weights(model):
    return model.layers[1].get_weights()


@mistake("assumes-position")
def first_layer_weights(model):
    return model.get_weights()[:2]


@mistake("last-dense-layer", "These are the weights of the last dense layer.", "Stop at the first one that you find.")
def first_layer_weights(model):
    return model.layers[-1].get_weights()


@mistake("biases-first", "The biases come before the weights.", "Return them the other way round.")
def first_layer_weights(model):
    return next(layer for layer in model.layers if isinstance(layer, Dense)).get_weights()[::-1]


@mistake("wrong-number-of-results")
def first_layer_weights(model):
    return next(layer for layer in model.layers if isinstance(layer, Dense)).get_weights()[0]


@mistake("assumes-position")
def first_layer_weights(model):
    passed_over = ("InputLayer", "Flatten", "Rescaling", "Conv2D", "BatchNormalization")
    return next(layer for layer in model.layers if type(layer).__name__ not in passed_over).get_weights()


def largest(matrix, diagonal=0):
    matrix = matrix * (1 - (1 - diagonal) * np.eye(len(matrix)))
    return np.unravel_index(matrix.argmax(), matrix.shape)


@mistake(
    "diagonal-counted", "You pick a cell on the diagonal, which counts right answers.", "Set the diagonal to 0 first."
)
def most_confused_pair(y_true, y_pred):
    return largest(confusion_matrix(y_true, y_pred), diagonal=1)


@mistake(
    "pair-swapped",
    "The predicted class comes before the true one.",
    "Return the row, then the column, of a matrix with the true classes in rows.",
)
def most_confused_pair(y_true, y_pred):
    return largest(confusion_matrix(y_pred, y_true))


@mistake(
    "share-for-count", "You pick the largest share of a row, not the largest count.", "Leave the matrix unnormalised."
)
def most_confused_pair(y_true, y_pred):
    return largest(confusion_matrix(y_true, y_pred, normalize="true"))


@mistake("both-directions-added", "Errors in the two directions are added together.", "Look at each cell alone.")
def most_confused_pair(y_true, y_pred):
    matrix = confusion_matrix(y_true, y_pred)
    return largest(matrix + matrix.T)


@mistake(
    "flat-position",
    "`argmax` counts the cells straight through, so it gives one number.",
    "Turn that into a row and a column with `np.unravel_index`.",
    near="argmax",
)
def most_confused_pair(y_true, y_pred):
    matrix = confusion_matrix(y_true, y_pred)
    np.fill_diagonal(matrix, 0)
    return matrix.argmax()


@mistake(
    "classes-chosen-separately",
    "The true class and the predicted class are chosen separately, but the two together need not be the commonest pair.",
    "Count the pairs themselves.",
)
def most_confused_pair(y_true, y_pred):
    wrong = y_true != y_pred
    return np.bincount(y_true[wrong]).argmax(), np.bincount(y_pred[wrong]).argmax()


@mistake("one-triangle", "Only the cells on one side of the diagonal are looked at.", "Set just the diagonal to 0.")
def most_confused_pair(y_true, y_pred):
    return largest(np.triu(confusion_matrix(y_true, y_pred)))


@mistake("one-triangle", "Only the cells on one side of the diagonal are looked at.", "Set just the diagonal to 0.")
def most_confused_pair(y_true, y_pred):
    return largest(np.tril(confusion_matrix(y_true, y_pred)))


@mistake("no-file-in-folder")
def save_and_reload(model, folder):
    model.save(folder + "model.keras")
    return keras.models.load_model(folder + "model.keras")


@mistake("no-file-in-folder")
def save_and_reload(model, folder):
    model.save(f"{folder}/model.h5")
    return keras.models.load_model(f"{folder}/model.h5")


@mistake("not-reloaded")
def save_and_reload(model, folder):
    model.save(os.path.join(folder, "model.keras"))
    keras.models.load_model(os.path.join(folder, "model.keras"))
    return model


@mistake("not-reloaded")
def save_and_reload(model, folder):
    model.save(os.path.join(folder, "model.keras"))
    return keras.models.clone_model(model)


def copy_of(model):
    copy = keras.models.clone_model(model)
    copy.set_weights(model.get_weights())
    return copy


@mistake("not-a-saved-model")
def save_and_reload(model, folder):
    open(f"{folder}/model.keras", "w").close()
    open(f"{folder}/model.keras").close()
    return copy_of(model)


@mistake("not-a-saved-model")
def save_and_reload(model, folder):
    with zipfile.ZipFile(f"{folder}/model.keras", "w") as archive:
        archive.writestr("config.json", model.to_json())
        archive.writestr("model.weights.h5", b"".join(part.tobytes() for part in model.get_weights()))
    open(f"{folder}/model.keras").close()
    return copy_of(model)


@mistake("weights-differ")
def save_and_reload(model, folder):
    keras.models.clone_model(model).save(f"{folder}/model.keras")
    loaded = keras.models.load_model(f"{folder}/model.keras")
    loaded.set_weights(model.get_weights())
    return loaded


@mistake("not-reloaded")
def save_and_reload(model, folder):
    model.save(f"{folder}/model.keras")
    keras.models.load_model(f"{folder}/model.keras")
    return copy_of(model)


@mistake("save-extension")
def save_and_reload(model, folder):
    model.save(folder)
    return keras.models.load_model(folder)


@mistake("str-for-path")
def save_and_reload(model, folder):
    model.save(folder / "model.keras")


@mistake("weights-differ")
def save_and_reload(model, folder):
    if not os.path.exists(f"{folder}/model.keras"):
        model.save(f"{folder}/model.keras")
    return keras.models.load_model(f"{folder}/model.keras")
