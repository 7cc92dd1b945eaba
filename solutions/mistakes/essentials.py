import math

import keras
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
import tensorflow as tf
from keras.layers import Dense, Flatten
from scipy.special import expit
from sklearn.metrics import confusion_matrix


@mistake(
    "sign-flipped",
    "Your curve falls where it should rise, because the minus sign in the exponent is missing.",
    "The formula has e to the power of minus x.",
    near="exp",
)
def sigmoid(x):
    return 1 / (1 + np.exp(x))


@mistake(
    "missing-brackets",
    "You get the denominator alone. Division comes before addition, so `1 / 1 + e` means `(1 / 1) + e`.",
    "Divide 1 by the whole denominator, in brackets.",
    near="/",
)
def sigmoid(x):
    return 1 / 1 + np.exp(-x)


@mistake(
    "minus-for-plus", "The denominator subtracts where it should add.", "It is 1 plus the exponential.", near="exp"
)
def sigmoid(x):
    return 1 / (1 - np.exp(-x))


@mistake(
    "tanh-for-sigmoid",
    "That is tanh, which has the same S shape but runs from -1 to 1.",
    "Sigmoid runs from 0 to 1: write out the formula in the description.",
)
def sigmoid(x):
    return np.tanh(x)


@mistake("overflow")
def sigmoid(x):
    return np.exp(x) / (1 + np.exp(x))


@mistake("math-on-array")
def sigmoid(x):
    return 1 / (1 + math.exp(-x))


@mistake("argument-changed")
def sigmoid(x):
    x *= -1
    return 1 / (1 + tf.exp(x))


@mistake("ready-made")
def sigmoid(x):
    return expit(x)


@mistake("no-exponential", "The exponential is missing.", "The denominator is 1 plus e to the power of minus x.")
def sigmoid(x):
    return 1 / (1 - x)


@mistake("minus-outside-exp", "The minus sign stands before `exp`, but belongs inside it.", "Write `exp(-x)`.")
def sigmoid(x):
    return 1 / (1 - np.exp(x))


@mistake(
    "one-missing",
    "The 1 in the denominator is missing, so the result is just e to the power of x.",
    "Add 1 to the exponential before you divide.",
)
def sigmoid(x):
    return 1 / np.exp(-x)


@mistake("bracket-misplaced", "The 1 is added inside the exponent.", "Add it after `exp`.")
def sigmoid(x):
    return 1 / np.exp(1 - x)


@mistake("base-not-e", "The power has base 2, not e.", "Use `exp`.")
def sigmoid(x):
    return 1 / (1 + 2.0**-x)


@mistake(
    "abs-not-undone",
    "Negative inputs give the same as positive ones: the `abs` is never undone.",
    "For negative x, the result is 1 minus this.",
)
def sigmoid(x):
    return 1 / (1 + np.exp(-np.abs(x)))


@mistake("tanh-not-halved", "In the tanh form of the sigmoid, x must be halved.", "Write `tanh(x / 2)`.")
def sigmoid(x):
    return 0.5 * (1 + np.tanh(x))


@mistake("wrong-at-extremes")
def sigmoid(x):
    return np.nan_to_num(np.exp(x) / (1 + np.exp(x)))


@mistake("axes-squeezed", "`squeeze` removes every axis of length 1, so the shape changes.", "Leave it out.", near="squeeze")
def sigmoid(x):
    return np.squeeze(1 / (1 + np.exp(-x)))


@mistake("python-max-on-array")
def relu(x):
    return max(0, x)


@mistake("argument-changed")
def relu(x):
    x[x < 0] = 0
    return x


@mistake(
    "minimum-for-maximum",
    "Your function keeps the negative numbers and drops the positive ones, which is the wrong way round.",
    "Take the larger of each element and 0.",
)
def relu(x):
    return np.minimum(x, 0)


@mistake(
    "step-for-relu",
    "Your function only says whether each element is positive. ReLU keeps the positive value itself.",
    "Return the element where it is positive, and 0 elsewhere.",
)
def relu(x):
    return (x > 0).astype(float)


@mistake(
    "absolute-value", "Negative numbers come back positive, but they should become 0.", "Replace `abs` with a maximum."
)
def relu(x):
    return np.abs(x)


@mistake(
    "max-for-maximum",
    "`max` reduces an array to its largest element, and reads the 0 as the axis to do that along.",
    "Use `maximum`, which compares element by element.",
    near="max",
)
def relu(x):
    return np.max(x, 0)


@mistake(
    "capped-at-one", "Values above 1 are cut off, but ReLU has no upper limit.", "Limit the values from below only."
)
def relu(x):
    return np.clip(x, 0, 1)


@mistake("ready-made")
def relu(x):
    return tf.nn.relu(x)


@mistake(
    "negatives-removed",
    "Negative elements are removed, so the array shrinks.",
    "Replace them by 0, and keep the shape.",
)
def relu(x):
    return x[x > 0]


@mistake(
    "negatives-removed", "Elements below 0 are removed, so the array shrinks.", "Replace them by 0, and keep the shape."
)
def relu(x):
    return x[x >= 0]


@mistake("leaky", "Negative elements are scaled down, but they should become exactly 0.", "Take the maximum with 0.")
def relu(x):
    return np.maximum(x, 0.01 * x)


@mistake("not-halved", "`x + abs(x)` is twice the ReLU.", "Divide by 2.")
def relu(x):
    return x + np.abs(x)


@mistake("axes-squeezed", "`squeeze` removes every axis of length 1, so the shape changes.", "Leave it out.", near="squeeze")
def relu(x):
    return np.squeeze(np.maximum(x, 0))


@mistake(
    "divided-by-own-maximum",
    "You divide by the brightest pixel that is present, so a dim picture is stretched to full brightness.",
    "Divide by the brightest value that is possible, 255.",
    near="max",
)
def normalize_images(images):
    return images / images.max()


@mistake(
    "divided-by-own-maximum",
    "You scale by the darkest and brightest pixels that are present, so a dim picture is stretched to full contrast.",
    "Divide by the brightest value that is possible, 255.",
    near="max|ptp",
)
def normalize_images(images):
    return (images - images.min()) / (images.max() - images.min())


@mistake(
    "divided-twice", "The pixels are divided by 255 twice, so the brightest is only 0.004.", "Divide once.", near="255"
)
def normalize_images(images):
    scaled = images / 255
    return scaled / 255


@mistake(
    "divided-by-256",
    "A byte has 256 values, but they run from 0 to 255, so the brightest pixel falls short of 1.",
    "Divide by 255.",
    near="256",
)
def normalize_images(images):
    return images / 256


@mistake(
    "integer-division",
    "The decimals are lost, so every pixel but the very brightest becomes 0.",
    "Divide with `/`, not `//`, and keep the result as floats.",
    near="//|int",
)
def normalize_images(images):
    return images // 255


@mistake(
    "wrong-range",
    "Your pixels run from -1 to 1, but this exercise wants 0 to 1.",
    "Divide by 255, and subtract nothing.",
)
def normalize_images(images):
    return images / 127.5 - 1


@mistake(
    "standardised",
    "You subtract the mean and divide by the spread. That is standardising, which gives no fixed range.",
    "Divide by 255.",
)
def normalize_images(images):
    return (images - images.mean()) / images.std()


@mistake("in-place-on-integers")
def normalize_images(images):
    images /= 255
    return images


@mistake(
    "divided-by-own-maximum",
    "Each pixel is scaled by the range that it has within the batch.",
    "Divide by the brightest value that is possible, 255.",
)
def normalize_images(images):
    return (images - images.min(axis=0)) / np.maximum(np.ptp(images, axis=0), 1)


@mistake("divided-by-wrong-number", "The pixels are divided by 225.", "The largest pixel value is 255.")
def normalize_images(images):
    return images / 225


@mistake("flattened", "The values are right, but each image has been flattened into a row.", "Keep the shape as it is.")
def normalize_images(images):
    return images.reshape(len(images), -1) / 255


@mistake("scale-depends-on-batch")
def normalize_images(images):
    return images / 255 if images.max() > 1 else images


def circles_model(*layers, loss="binary_crossentropy", rate=0.01):
    model = keras.Sequential([keras.Input((2,)), *layers])
    model.compile(keras.optimizers.Adam(rate), loss, metrics=["accuracy"])
    return model


@mistake("no-output-activation")
def build_circles_model():
    return circles_model(Dense(32, "relu"), Dense(16, "relu"), Dense(1))


@mistake("relu-output")
def build_circles_model():
    return circles_model(Dense(16, "relu"), Dense(16, "relu"), Dense(1, "relu"))


@mistake("wrong-output-activation")
def build_circles_model():
    return circles_model(Dense(16, "relu"), Dense(16, "relu"), Dense(1, "tanh"))


@mistake("softmax-on-one-unit")
def build_circles_model():
    return circles_model(Dense(16, "relu"), Dense(16, "relu"), Dense(1, "softmax"))


@mistake("no-non-linearity")
def build_circles_model():
    return circles_model(Dense(16), Dense(16), Dense(1, "sigmoid"))


@mistake("probabilities-as-logits")
def build_circles_model():
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    return circles_model(Dense(16, "relu"), Dense(16, "relu"), Dense(1, "sigmoid"), loss=loss)


@mistake("regression-loss")
def build_circles_model():
    return circles_model(Dense(16, "relu"), Dense(16, "relu"), Dense(1, "sigmoid"), loss="mae")


@mistake("categorical-loss-on-one-unit")
def build_circles_model():
    return circles_model(Dense(16, "relu"), Dense(1, "sigmoid"), loss="categorical_crossentropy")


@mistake("not-compiled")
def build_circles_model():
    return keras.Sequential([Dense(16, "relu"), Dense(1, "sigmoid")])


@mistake("keras2-lr")
def build_circles_model():
    model = keras.Sequential([Dense(16, "relu"), Dense(1, "sigmoid")])
    model.compile(keras.optimizers.Adam(lr=0.01), "binary_crossentropy")
    return model


@mistake("keras2-metrics")
def build_circles_model():
    model = keras.Sequential([Dense(16, "relu"), Dense(1, "sigmoid")])
    model.compile("adam", "binary_crossentropy", metrics="accuracy")
    return model


@mistake("low-score")
def build_circles_model():
    model = keras.Sequential([Dense(4, "relu"), Dense(1, "sigmoid")])
    model.compile(keras.optimizers.SGD(1e-7), "binary_crossentropy")
    return model


def fashion_model(loss="sparse_categorical_crossentropy", units=10, activation="softmax"):
    model = keras.Sequential([keras.Input((28, 28)), Flatten(), Dense(64, "relu"), Dense(units, activation)])
    model.compile("adam", loss, metrics=["accuracy"])
    return model


def fitted(model, images, labels):
    model.fit(images, labels, epochs=5, verbose=0)
    return model


@mistake("labels-loss-mismatch")
def train_fashion_model(images, labels):
    return fitted(fashion_model(keras.losses.CategoricalCrossentropy()), images, labels)


@mistake("one-hot-with-sparse-loss")
def train_fashion_model(images, labels):
    return fitted(fashion_model(), images, tf.one_hot(labels, 10))


@mistake("binary-loss-for-classes")
def train_fashion_model(images, labels):
    return fitted(fashion_model("binary_crossentropy"), images, tf.one_hot(labels, 10))


@mistake("binary-loss-for-classes")
def train_fashion_model(images, labels):
    return fitted(fashion_model("binary_crossentropy"), images, labels)


@mistake("labels-scaled")
def train_fashion_model(images, labels):
    return fitted(fashion_model(), images, labels / 255)


@mistake("scaled-twice")
def train_fashion_model(images, labels):
    return fitted(fashion_model(), images / 255, labels)


@mistake("no-output-activation")
def train_fashion_model(images, labels):
    return fitted(fashion_model(activation=None), images, labels)


@mistake("wrong-output-size")
def train_fashion_model(images, labels):
    return fitted(fashion_model(units=9), images, labels)


@mistake("never-trained")
def train_fashion_model(images, labels):
    return fashion_model()


@mistake("returned-history")
def train_fashion_model(images, labels):
    return fashion_model().fit(images, labels, verbose=0)


def plot_matrix(matrix, names, labels=None, titles=("Predicted", "True")):
    ticks = range(len(matrix))
    plt.matshow(matrix)
    plt.xticks(ticks, names or ticks)
    plt.yticks(ticks, names or ticks)
    plt.xlabel(titles[0])
    plt.ylabel(titles[1])
    for (row, column), label in np.ndenumerate(matrix if labels is None else labels):
        plt.text(column, row, label)


@mistake("transposed")
def make_confusion_matrix(y_true, y_pred, classes=None):
    plot_matrix(confusion_matrix(y_pred, y_true), classes)


@mistake("text-transposed")
def make_confusion_matrix(y_true, y_pred, classes=None):
    matrix = confusion_matrix(y_true, y_pred)
    plot_matrix(matrix, classes, labels=matrix.T)


@mistake("shares-wrong-total")
def make_confusion_matrix(y_true, y_pred, classes=None):
    matrix = confusion_matrix(y_true, y_pred)
    label = np.vectorize(lambda count, share: f"{count} ({share:.1%})")
    plot_matrix(matrix, classes, labels=label(matrix, matrix / matrix.sum(axis=1)))


@mistake("shares-for-counts")
def make_confusion_matrix(y_true, y_pred, classes=None):
    plot_matrix(confusion_matrix(y_true, y_pred, normalize="true").round(2), classes)


@mistake("axis-titles-swapped")
def make_confusion_matrix(y_true, y_pred, classes=None):
    plot_matrix(confusion_matrix(y_true, y_pred), classes, titles=("Actual", "Prediction"))


@mistake("ticks-not-named")
def make_confusion_matrix(y_true, y_pred, classes=None):
    plot_matrix(confusion_matrix(y_true, y_pred), None)


@mistake("counts-abbreviated")
def make_confusion_matrix(y_true, y_pred, classes=None):
    names = classes or "auto"
    ax = sns.heatmap(confusion_matrix(y_true, y_pred), annot=True, xticklabels=names, yticklabels=names)
    ax.set(xlabel="Predicted", ylabel="True")


y_test = np.array([0, 1, 2, 2, 1])
y_preds = np.array([0, 2, 2, 2, 1])


@mistake("global-for-argument")
def make_confusion_matrix(y_true, y_pred, classes=None):
    plot_matrix(confusion_matrix(y_test, y_preds), classes)


@mistake(
    "counted-once",
    "`matrix[y_true, y_pred] += 1` adds 1 to each cell only once, however often its pair occurs.",
    "Count in a loop, or with `np.add.at`.",
    near=r"\+=",
)
def make_confusion_matrix(y_true, y_pred, classes=None):
    matrix = np.zeros((y_true.max() + 1,) * 2, dtype=int)
    matrix[y_true, y_pred] += 1
    plot_matrix(matrix, classes)


@mistake("share-abbreviated")
def make_confusion_matrix(y_true, y_pred, classes=None):
    matrix = confusion_matrix(y_true, y_pred)
    labels = [[f"{count} ({100 * count / row.sum():2.0}%)" for count in row] for row in matrix]
    plot_matrix(matrix, classes, np.array(labels))
