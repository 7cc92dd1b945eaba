import keras
import numpy as np
import scipy.special
import tensorflow as tf


@mistake("no-leak", "Negative elements become 0, as in a plain ReLU.", "Multiply them by the slope instead.")
def leaky_relu(x, slope):
    return np.maximum(0, x)


@mistake("wrong-side-scaled", "The positive elements are scaled, and the negative ones kept.", "Swap the two cases.")
def leaky_relu(x, slope):
    return np.minimum(x, slope * x)


@mistake("slope-as-floor", "Small elements are replaced by the slope itself.", "Multiply them by it: `slope * x`.")
def leaky_relu(x, slope):
    return np.maximum(x, slope)


@mistake("slope-as-floor", "Negative elements are replaced by the slope itself.", "Multiply them by it: `slope * x`.")
def leaky_relu(x, slope):
    return np.where(x > 0, x, slope)


@mistake(
    "leak-sign-flipped", "Negative elements come out positive.", "They are negative already, so add no minus sign."
)
def leaky_relu(x, slope):
    return np.where(x > 0, x, -slope * x)


@mistake("argument-unused")
def leaky_relu(x, slope):
    return np.where(x > 0, x, 0.01 * x)


@mistake("ready-made")
def leaky_relu(x, slope):
    return keras.activations.relu(x, negative_slope=slope)


@mistake("everything-scaled", "Every element is multiplied by the slope.", "Scale only the negative ones.")
def leaky_relu(x, slope):
    return x * slope


@mistake("divided-by-slope", "Negative elements are divided by the slope.", "Multiply them by it.")
def leaky_relu(x, slope):
    return np.where(x > 0, x, x / max(slope, 1e-9))


@mistake("leak-added-everywhere", "The leak is added to the positive elements too.", "Add it only where x is negative.")
def leaky_relu(x, slope):
    return np.maximum(x, 0) + slope * x


@mistake("wrong-for-some-slopes")
def leaky_relu(x, slope):
    return np.maximum(x, (slope or 0.01) * x)


@mistake("wrong-axis")
def softmax(logits):
    powers = np.exp(logits - logits.max())
    return powers / powers.sum(axis=0)


@mistake("wrong-axis")
def softmax(logits):
    return tf.exp(logits) / tf.reduce_sum(tf.exp(logits))


@mistake(
    "no-keepdims",
    "A sum or maximum along the rows has lost that axis, so it no longer lines up with the rows it came from.",
    "Pass `keepdims=True`.",
)
def softmax(logits):
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1)


@mistake(
    "no-maximum-subtracted",
    "`exp` of a huge logit overflows to inf, and inf divided by inf is NaN.",
    "Subtract each row's maximum before `exp`. The result stays the same.",
    near="exp",
)
def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


@mistake(
    "batch-maximum-subtracted",
    "One maximum is taken for the whole batch, so in a much lower row every `exp` is 0, and 0 / 0 is NaN.",
    "Subtract each row's own maximum, with `axis=-1, keepdims=True`.",
    near="max",
)
def softmax(logits):
    powers = np.exp(logits - logits.max())
    return powers / powers.sum(axis=-1, keepdims=True)


@mistake(
    "no-exp", "The logits are divided by their sum without `exp`, so some results are negative.", "Take `exp` first."
)
def softmax(logits):
    return logits / logits.sum(axis=-1, keepdims=True)


@mistake("no-such-axis")
def softmax(logits):
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@mistake("ready-made")
def softmax(logits):
    return scipy.special.softmax(logits, axis=-1)


@mistake(
    "maximum-over-examples",
    "The maximum is taken down each column, so the logits of one row are shifted by different amounts.",
    "Take it along the last axis.",
)
def softmax(logits):
    powers = np.exp(logits - logits.max(axis=0))
    return powers / powers.sum(axis=-1, keepdims=True)


@mistake(
    "sum-before-exp",
    "You divide by the sum of the logits, not of their exponentials.",
    "Sum the same values that you divide.",
)
def softmax(logits):
    return np.exp(logits) / logits.sum(axis=-1, keepdims=True)


@mistake(
    "shifted-once",
    "The maximum is subtracted above the fraction line, but not below it.",
    "Compute the powers once, and use them for both.",
)
def softmax(logits):
    return np.exp(logits - logits.max(axis=-1, keepdims=True)) / np.exp(logits).sum(axis=-1, keepdims=True)


@mistake("not-normalised", "The powers are never divided by their total.", "Divide each row by its sum.")
def softmax(logits):
    return np.exp(logits - logits.max(axis=-1, keepdims=True))


@mistake(
    "sign-flipped",
    "The smallest logit gets the largest probability, because the subtraction is the wrong way round.",
    "Subtract the maximum from the logits.",
)
def softmax(logits):
    powers = np.exp(-logits)
    return powers / powers.sum(axis=-1, keepdims=True)


@mistake("wrong-at-extremes")
def softmax(logits):
    powers = np.exp(np.clip(logits, -50, 50))
    return powers / powers.sum(axis=-1, keepdims=True)


@mistake("axes-squeezed", "`squeeze` turns a batch of one into a vector.", "Leave the shape as it is.", near="squeeze")
def softmax(logits):
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.squeeze(powers / powers.sum(axis=-1, keepdims=True))


def log_likelihoods(y, p, epsilon=1e-7):
    p = np.clip(p, epsilon, 1 - epsilon)
    return y * np.log(p) + (1 - y) * np.log(1 - p)


@mistake(
    "not-clipped",
    "At a probability of exactly 0 or 1 the formula takes log(0), which is infinite. Either nothing is clipped, or the epsilon is too small to survive in float32.",
    "Keep the probabilities between 1e-7 and 1 - 1e-7 first.",
    near="log",
)
def binary_cross_entropy(y_true, y_prob):
    return -np.mean(y_true * np.log(y_prob) + (1 - y_true) * np.log(1 - y_prob))


@mistake("sum-for-mean")
def binary_cross_entropy(y_true, y_prob):
    return -np.sum(log_likelihoods(y_true, y_prob))


@mistake("wrong-sign")
def binary_cross_entropy(y_true, y_prob):
    return np.mean(log_likelihoods(y_true, y_prob))


@mistake("class-zero-ignored", "Examples of class 0 add nothing to your loss.", "Add their term: (1 - y) * log(1 - p).")
def binary_cross_entropy(y_true, y_prob):
    return -np.mean(y_true * np.log(y_prob + 1e-7))


@mistake(
    "classes-swapped", "The two terms have changed places.", "log(p) belongs to label 1, and log(1 - p) to label 0."
)
def binary_cross_entropy(y_true, y_prob):
    return -np.mean(log_likelihoods(1 - y_true, y_prob))


@mistake("minus-on-one-term", "The minus sign reaches only one of the two terms.", "Put brackets around their sum.")
def binary_cross_entropy(y_true, y_prob):
    return np.mean(-y_true * np.log(y_prob + 1e-7) + (1 - y_true) * np.log(1 - y_prob + 1e-7))


@mistake("ready-made")
def binary_cross_entropy(y_true, y_prob):
    return keras.losses.BinaryCrossentropy()(y_true, y_prob)


@mistake(
    "arguments-swapped", "The labels and the probabilities have changed places.", "Take the log of the probabilities."
)
def binary_cross_entropy(y_true, y_prob):
    return -np.mean(log_likelihoods(y_prob, y_true))


@mistake(
    "one-minus-outside-log",
    "You compute `1 - log(p)`, but the formula has `log(1 - p)`.",
    "Move the subtraction inside the log.",
)
def binary_cross_entropy(y_true, y_prob):
    return -np.mean(y_true * np.log(y_prob + 1e-7) + (1 - y_true) * (1 - np.log(y_prob + 1e-7)))


@mistake("terms-subtracted", "The two terms are subtracted.", "Add them, and put one minus sign before the whole mean.")
def binary_cross_entropy(y_true, y_prob):
    return np.mean(y_true * np.log(y_prob + 1e-7) - (1 - y_true) * np.log(1 - y_prob + 1e-7))


@mistake("sigmoid-on-probabilities", "`y_prob` holds probabilities already, and needs no sigmoid.", "Use it as it is.")
def binary_cross_entropy(y_true, y_prob):
    return -np.mean(log_likelihoods(y_true, 1 / (1 + np.exp(-y_prob))))


@mistake(
    "log-of-mean", "You take the log of the mean, which is not the mean of the logs.", "Take each example's log first."
)
def binary_cross_entropy(y_true, y_prob):
    return -np.log(np.mean(np.where(y_true == 1, y_prob, 1 - y_prob)) + 1e-7)


@mistake(
    "logits-as-probabilities",
    "The logits go into the formula for probabilities as they are, but a logit can be any number.",
    "Use the formula for logits: log(1 + e^z) - y * z.",
)
def binary_cross_entropy_from_logits(y_true, logits):
    return -np.mean(log_likelihoods(y_true, logits))


@mistake("through-probabilities")
def binary_cross_entropy_from_logits(y_true, logits):
    return -np.mean(log_likelihoods(y_true, 1 / (1 + np.exp(-logits))))


@mistake("overflow")
def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.log(1 + np.exp(logits)) - y_true * logits)


@mistake(
    "logit-sign-flipped",
    "The loss rewards the wrong class: the sign of the logit is the wrong way round.",
    "Check each sign against log(1 + e^z) - y * z.",
)
def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.logaddexp(0, -logits) + y_true * logits)


@mistake("sum-for-mean")
def binary_cross_entropy_from_logits(y_true, logits):
    return np.sum(np.logaddexp(0, logits) - y_true * logits)


@mistake("ready-made")
def binary_cross_entropy_from_logits(y_true, logits):
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(y_true, tf.float32), logits))


@mistake("label-term-added", "The term y * z is added, but it should be subtracted.", "Use log(1 + e^z) - y * z.")
def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.logaddexp(0, logits) + y_true * logits)


@mistake("maximum-term-missing", "The term `max(z, 0)` of the stable formula is missing.", "Add it.")
def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.log1p(np.exp(-np.abs(logits))) - y_true * logits)


@mistake(
    "labels-not-signs", "That formula is for labels of -1 and 1, and these are 0 and 1.", "Use log(1 + e^z) - y * z."
)
def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.logaddexp(0, -y_true * logits))


@mistake("wrong-for-negative-logits")
def binary_cross_entropy_from_logits(y_true, logits):
    return np.mean(np.maximum(logits, 0) - logits * y_true + np.log1p(np.exp(-logits)))


@mistake(
    "every-label-in-every-row",
    "`y_prob[:, labels]` takes all of the labels from every row, not each row's own.",
    "Pair rows with labels: `y_prob[np.arange(n), labels]`.",
    near=r"labels\]|gather",
)
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(np.log(y_prob[:, labels]))


@mistake("mean-over-classes")
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(np.eye(y_prob.shape[1])[labels] * np.log(y_prob))


@mistake(
    "predicted-for-true",
    "You take each row's largest probability, whether or not its class is the true one.",
    "Pick by `labels`.",
)
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(np.log(y_prob.max(axis=1)))


@mistake(
    "softmax-on-probabilities",
    "`y_prob` holds probabilities already, and a second softmax flattens them.",
    "Take their log directly.",
)
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(scipy.special.log_softmax(y_prob, axis=1)[np.arange(len(labels)), labels])


@mistake("no-log", "The logarithm is missing.", "Take the log of each true class's probability before the mean.")
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(y_prob[np.arange(len(labels)), labels])


@mistake("ready-made")
def sparse_categorical_cross_entropy(labels, y_prob):
    return keras.losses.SparseCategoricalCrossentropy()(labels, y_prob)


@mistake(
    "log-of-mean", "You take the log of the mean, which is not the mean of the logs.", "Take each example's log first."
)
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.log(np.mean(y_prob[np.arange(len(labels)), labels]))


@mistake(
    "labels-pick-rows",
    "`y_prob[labels]` picks whole rows by the labels.",
    "Pair rows with labels: `y_prob[np.arange(n), labels]`.",
)
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(np.log(y_prob[labels]))


@mistake(
    "labels-start-at-one",
    "Each row's probability is taken from the column before its class.",
    "Classes are numbered from 0: subtract nothing.",
)
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.mean(np.log(y_prob[np.arange(len(labels)), labels - 1]))


@mistake("divided-by-classes", "The total is divided by the number of classes.", "Divide by the number of examples.")
def sparse_categorical_cross_entropy(labels, y_prob):
    return -np.sum(np.log(y_prob[np.arange(len(labels)), labels])) / y_prob.shape[1]


@mistake(
    "softmax-twice",
    "Softmax is applied twice: once by you, and once inside the loss. That flattens even a perfect prediction.",
    "Give the loss the logits as they are.",
    near=r"softmax\(",
)
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.reduce_mean(
        keras.losses.categorical_crossentropy(
            one_hot_labels, keras.ops.log(keras.ops.softmax(tf.nn.softmax(logits))), True
        )
    )


@mistake(
    "arguments-swapped", "The labels and the logits have changed places.", "The labels come first.", near="with_logits"
)
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(logits, one_hot_labels))


@mistake(
    "logits-as-probabilities",
    "Now no softmax is applied at all: this loss expects probabilities, and is given logits.",
    "Pass `from_logits=True`.",
    near="crossentropy",
)
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.reduce_mean(keras.losses.categorical_crossentropy(one_hot_labels, logits))


@mistake(
    "sigmoid-loss",
    "The sigmoid loss treats each class as a question of its own.",
    "Use the softmax one.",
    near="sigmoid",
)
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(one_hot_labels, logits))


@mistake("not-reduced")
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.nn.softmax_cross_entropy_with_logits(one_hot_labels, logits)


@mistake(
    "sigmoid-before-softmax",
    "The logits go through a sigmoid before the loss applies its softmax.",
    "Give the loss the logits as they are.",
)
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(one_hot_labels, tf.sigmoid(logits)))


@mistake("softmax-on-labels", "Softmax is applied to the labels, which blurs them.", "Leave the labels as they are.")
def softmax_cross_entropy(one_hot_labels, logits):
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(one_hot_labels), logits))


@mistake("wrong-axis", "The softmax runs over the examples.", "It belongs on the last axis, the classes.")
def softmax_cross_entropy(one_hot_labels, logits):
    return -tf.reduce_sum(one_hot_labels * tf.nn.log_softmax(logits, axis=0)) / len(logits)


def outputs(n_classes, **changes):
    return {
        "regression": (1, None, "mae"),
        "binary": (1, "sigmoid", "binary_crossentropy"),
        "multiclass": (n_classes, "softmax", "sparse_categorical_crossentropy"),
        "multiclass_one_hot": (n_classes, "softmax", "categorical_crossentropy"),
        "multilabel": (n_classes, "sigmoid", "binary_crossentropy"),
    } | changes


@mistake("softmax-for-multilabel")
def choose_output(task, n_classes):
    return outputs(n_classes, multilabel=(n_classes, "softmax", "binary_crossentropy"))[task]


@mistake("categorical-loss-for-multilabel")
def choose_output(task, n_classes):
    return outputs(n_classes, multilabel=(n_classes, "sigmoid", "categorical_crossentropy"))[task]


@mistake("labels-loss-mismatch")
def choose_output(task, n_classes):
    return outputs(n_classes, multiclass=(n_classes, "softmax", "categorical_crossentropy"))[task]


@mistake("labels-loss-mismatch")
def choose_output(task, n_classes):
    return outputs(n_classes, multiclass_one_hot=(n_classes, "softmax", "sparse_categorical_crossentropy"))[task]


@mistake("wrong-output-size")
def choose_output(task, n_classes):
    return outputs(n_classes, binary=(n_classes, "sigmoid", "binary_crossentropy"))[task]


@mistake("bounded-output")
def choose_output(task, n_classes):
    return outputs(n_classes, regression=(1, "relu", "mse"))[task]


@mistake("sigmoid-for-classes")
def choose_output(task, n_classes):
    return outputs(n_classes, multiclass=(n_classes, "sigmoid", "sparse_categorical_crossentropy"))[task]


@mistake("unknown-name")
def choose_output(task, n_classes):
    return outputs(n_classes, binary=(1, "sigmoid", "binary_cross_entropy"))[task]


@mistake("wrong-output-size")
def choose_output(task, n_classes):
    if task == "regression":
        return 1, "linear", "mse"
    if task in ("binary", "multilabel"):
        return n_classes if n_classes > 2 else 1, "sigmoid", "binary_crossentropy"
    return n_classes, "softmax", "sparse_" * (task == "multiclass") + "categorical_crossentropy"
