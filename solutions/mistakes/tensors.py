import numpy as np


@mistake("channels-first", "The channels stand before the height, but Keras wants them last.", "Move them to the end.")
def batch_shape(batch_size, height, width, colour):
    return (batch_size, 3 if colour else 1, height, width)


@mistake("width-before-height", "The width stands before the height, but an array lists rows first.", "Swap the two.")
def batch_shape(batch_size, height, width, colour):
    return (batch_size, width, height, 3 if colour else 1)


@mistake("no-grey-channel", "Grey images have lost their channel axis.", "Keep it, with a length of 1.")
def batch_shape(batch_size, height, width, colour):
    return (batch_size, height, width, 3) if colour else (batch_size, height, width)


@mistake("channels-swapped", "Colour images get 1 channel and grey ones 3.", "Turn the condition round.")
def batch_shape(batch_size, height, width, colour):
    return (batch_size, height, width, 1 if colour else 3)


@mistake("colour-as-channels", "`colour` is True or False, not the number of channels.", "Use it to choose 3 or 1.")
def batch_shape(batch_size, height, width, colour):
    return (batch_size, height, width, colour)


@mistake("no-batch-axis", "That is the shape of one image, not of a batch.", "Put the batch size first.")
def batch_shape(batch_size, height, width, colour):
    return (height, width, 3 if colour else 1)


@mistake(
    "condition-covers-tuple",
    "The `if ... else` chooses between the whole tuple and the number 1.",
    "Put it inside the brackets, as the last item.",
)
def batch_shape(batch_size, height, width, colour):
    return (batch_size, height, width, 3) if colour else 1


@mistake("reshape-size")
def flatten_images(images):
    return images.reshape(-1, 784)


@mistake(
    "batch-flattened",
    "The whole batch has become one long row, so the images run into each other.",
    "Keep the first axis.",
)
def flatten_images(images):
    return images.flatten()


@mistake("column-by-column", "Each image is read column by column.", "Reshape in the default order, with no transpose.")
def flatten_images(images):
    return images.reshape(len(images), -1, order="F")


@mistake(
    "axes-swapped", "The number of images has ended up on the second axis.", "Reshape to `(n, -1)`, not `(-1, n)`."
)
def flatten_images(images):
    return images.reshape(-1, len(images))


@mistake(
    "channels-forgotten",
    "A row holds only height times width values, so an image with channels is spread over several rows.",
    "Fix the number of rows, and leave the other length to `-1`.",
)
def flatten_images(images):
    return images.reshape(-1, images.shape[1] * images.shape[2])


@mistake(
    "class-count-from-labels",
    "The number of columns comes from the labels, so a class that does not occur loses its column.",
    "Use `num_classes`.",
)
def one_hot(labels, num_classes):
    return np.eye(labels.max() + 1)[labels]


@mistake(
    "class-count-from-labels",
    "There is a column only for each class that occurs, so the columns no longer match the class numbers.",
    "Use `num_classes`.",
)
def one_hot(labels, num_classes):
    return (labels[:, None] == np.unique(labels)).astype(float)


@mistake(
    "labels-start-at-one",
    "Each 1 stands a column too far to the left.",
    "Classes are numbered from 0: subtract nothing.",
)
def one_hot(labels, num_classes):
    return np.eye(num_classes)[labels - 1]


@mistake(
    "whole-columns-set",
    "Every row has a 1 for every label. `result[:, labels] = 1` does that, and so does `[row] * n`, which repeats one list.",
    "Pair each row with its own label: `result[np.arange(n), labels]`.",
    near=r"= *1",
)
def one_hot(labels, num_classes):
    result = np.zeros((len(labels), num_classes))
    result[:, labels] = 1
    return result


@mistake("transposed")
def one_hot(labels, num_classes):
    return np.eye(num_classes)[:, labels]


@mistake("one-column-too-many", "There is one column too many.", "Classes run from 0 to `num_classes - 1`.")
def one_hot(labels, num_classes):
    return np.eye(num_classes + 1)[labels]


@mistake(
    "rows-for-labels",
    "The rows are indexed by the label, so the 1s land on a diagonal.",
    "Row i gets its 1 in the column `labels[i]`.",
)
def one_hot(labels, num_classes):
    result = np.zeros((len(labels), num_classes))
    result[labels, labels] = 1
    return result


@mistake("label-for-one", "Each row holds the label itself where it should hold a 1.", "Store 1.")
def one_hot(labels, num_classes):
    return np.eye(num_classes)[labels] * labels[:, None]


def cut(X, y, order, size):
    return X[order[size:]], X[order[:size]], y[order[size:]], y[order[:size]]


@mistake("parts-out-of-order")
def split_train_test(X, y, test_fraction, seed):
    parts = cut(X, y, np.random.default_rng(seed).permutation(len(X)), int(len(X) * test_fraction))
    return parts[0], parts[2], parts[1], parts[3]


@mistake("not-repeatable")
def split_train_test(X, y, test_fraction, seed):
    return cut(X, y, np.random.permutation(len(X)), int(len(X) * test_fraction))


@mistake("seed-ignored")
def split_train_test(X, y, test_fraction, seed):
    return cut(X, y, np.random.default_rng(42).permutation(len(X)), int(len(X) * test_fraction))


@mistake("not-shuffled")
def split_train_test(X, y, test_fraction, seed):
    return cut(X, y, np.arange(len(X)), int(len(X) * test_fraction))


@mistake("pairs-broken")
def split_train_test(X, y, test_fraction, seed):
    rng = np.random.default_rng(seed)
    return cut(rng.permutation(X), rng.permutation(y), np.arange(len(X)), int(len(X) * test_fraction))


@mistake("sizes-swapped")
def split_train_test(X, y, test_fraction, seed):
    return cut(X, y, np.random.default_rng(seed).permutation(len(X)), int(len(X) * (1 - test_fraction)))


@mistake("rows-shared")
def split_train_test(X, y, test_fraction, seed):
    order, size = np.random.default_rng(seed).permutation(len(X)), int(len(X) * test_fraction)
    return X[order[:-size]], X[order[:size]], y[order[:-size]], y[order[:size]]


@mistake("argument-changed")
def split_train_test(X, y, test_fraction, seed):
    for part in (X, y):
        np.random.default_rng(seed).shuffle(part)
    return cut(X, y, np.arange(len(X)), int(len(X) * test_fraction))


@mistake("rows-repeated")
def split_train_test(X, y, test_fraction, seed):
    test = np.random.default_rng(seed).choice(len(X), int(len(X) * test_fraction))
    train = np.setdiff1d(np.arange(len(X)), test)
    return X[train], X[test], y[train], y[test]


@mistake("last-batch-dropped", "You round down, so the samples in the smaller last batch are never used.", "Round up.")
def batches_per_epoch(n_samples, batch_size):
    return n_samples // batch_size


@mistake(
    "rounded-to-nearest", "You round to the nearest, so a last batch under half full is dropped.", "Always round up."
)
def batches_per_epoch(n_samples, batch_size):
    return round(n_samples / batch_size)


@mistake("always-one-more", "You add a batch even when no sample is left over for it.", "Round up instead of adding 1.")
def batches_per_epoch(n_samples, batch_size):
    return n_samples // batch_size + 1


@mistake("not-rounded", "There is no such thing as a part of a batch: a smaller one counts as a whole.", "Round up.")
def batches_per_epoch(n_samples, batch_size):
    return n_samples / batch_size


@mistake(
    "remainder-added",
    "You add the number of samples that are left over, but together they make just one batch.",
    "Round the quotient up.",
)
def batches_per_epoch(n_samples, batch_size):
    return n_samples // batch_size + n_samples % batch_size


@mistake("division-upside-down", "The division is the wrong way round.", "Divide the samples by the batch size.")
def batches_per_epoch(n_samples, batch_size):
    return np.ceil(batch_size / n_samples)


@mistake(
    "remainder-for-quotient", "`%` gives what is left over, not how many batches there are.", "Divide, and round up."
)
def batches_per_epoch(n_samples, batch_size):
    return n_samples % batch_size


@mistake("remainder-miscounted")
def batches_per_epoch(n_samples, batch_size):
    return n_samples // batch_size + (n_samples % batch_size > 1)


def layers(n_inputs, layer_sizes):
    return zip([n_inputs, *layer_sizes], layer_sizes)


@mistake("biases-forgotten", "You count the weights, but not the biases.", "Add one bias for each unit.")
def count_parameters(n_inputs, layer_sizes):
    return sum(inputs * units for inputs, units in layers(n_inputs, layer_sizes))


@mistake(
    "one-bias-a-layer", "You count one bias for each layer, but each unit has its own.", "Add the number of units."
)
def count_parameters(n_inputs, layer_sizes):
    return sum(inputs * units + 1 for inputs, units in layers(n_inputs, layer_sizes))


@mistake(
    "bias-for-each-input",
    "You count a bias for each input, but biases belong to the units.",
    "Add the number of units.",
)
def count_parameters(n_inputs, layer_sizes):
    return sum(inputs * units + inputs for inputs, units in layers(n_inputs, layer_sizes))


@mistake(
    "inputs-not-passed-on",
    "Every layer is counted as if it read the model's inputs, but each reads the layer before it.",
    "After each layer, make its size the next one's number of inputs.",
)
def count_parameters(n_inputs, layer_sizes):
    return sum((n_inputs + 1) * units for units in layer_sizes)


@mistake("first-layer-forgotten", "The layer that reads the inputs is not counted.", "Start from `n_inputs`.")
def count_parameters(n_inputs, layer_sizes):
    return sum((inputs + 1) * units for inputs, units in zip(layer_sizes, layer_sizes[1:]))


@mistake("only-last-layer", "Only the last layer is counted.", "Add to the total with `+=`.")
def count_parameters(n_inputs, layer_sizes):
    return [(inputs + 1) * units for inputs, units in layers(n_inputs, layer_sizes)][-1]


@mistake("argument-changed")
def count_parameters(n_inputs, layer_sizes):
    layer_sizes.insert(0, n_inputs)
    return sum((inputs + 1) * units for inputs, units in zip(layer_sizes, layer_sizes[1:]))


@mistake("only-first-layer", "Only the first layer is counted.", "Move `return` out of the loop.")
def count_parameters(n_inputs, layer_sizes):
    return (n_inputs + 1) * layer_sizes[0]


@mistake(
    "input-biases-counted", "The inputs are given biases too, but only units have them.", "Add the layer sizes alone."
)
def count_parameters(n_inputs, layer_sizes):
    return sum(inputs * units for inputs, units in layers(n_inputs, layer_sizes)) + n_inputs + sum(layer_sizes)


@mistake("sizes-added", "The sizes are added, but every input is joined to every unit.", "Multiply them.")
def count_parameters(n_inputs, layer_sizes):
    return sum(inputs + units for inputs, units in layers(n_inputs, layer_sizes))
