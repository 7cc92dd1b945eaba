import random

import keras
import matplotlib.pyplot as plt
import numpy as np


def to_classes(y_prob):
    return y_prob[:, 0] > 0.5 if y_prob.shape[1] == 1 else y_prob.argmax(axis=1)


def regions(model, x_values, y_values, classes=to_classes):
    xs, ys = np.meshgrid(
        np.linspace(x_values.min(), x_values.max(), 60), np.linspace(y_values.min(), y_values.max(), 60)
    )
    return xs, ys, classes(model.predict(np.c_[xs.ravel(), ys.ravel()])).reshape(xs.shape)


@mistake("range-not-covered")
def plot_decision_boundary(model, X, y):
    plt.contourf(*regions(model, X[:, 0], X[:, 0]))
    plt.scatter(*X.T, c=y)


@mistake("one-region")
def plot_decision_boundary(model, X, y):
    plt.contourf(*regions(model, *X.T, classes=lambda y_prob: y_prob.argmax(axis=1)))
    plt.scatter(*X.T, c=y)


@mistake("classes-merged")
def plot_decision_boundary(model, X, y):
    plt.contourf(*regions(model, *X.T, classes=lambda y_prob: y_prob[:, 0].round()))
    plt.scatter(*X.T, c=y)


@mistake("regions-transposed")
def plot_decision_boundary(model, X, y):
    xs, ys, classes = regions(model, *X.T)
    plt.contourf(xs, ys, classes.T)
    plt.scatter(*X.T, c=y)


@mistake("regions-upside-down")
def plot_decision_boundary(model, X, y):
    xs, ys, classes = regions(model, *X.T)
    plt.imshow(classes, extent=(xs.min(), xs.max(), ys.min(), ys.max()))
    plt.scatter(*X.T, c=y)


@mistake("no-regions")
def plot_decision_boundary(model, X, y):
    plt.scatter(*X.T, c=to_classes(model.predict(X)))


@mistake("points-missing")
def plot_decision_boundary(model, X, y):
    plt.contourf(*regions(model, *X.T))


@mistake("points-not-coloured")
def plot_decision_boundary(model, X, y):
    plt.contourf(*regions(model, *X.T))
    plt.scatter(*X.T)


@mistake("points-coloured-by-prediction")
def plot_decision_boundary(model, X, y):
    plt.contourf(*regions(model, *X.T))
    plt.scatter(*X.T, c=to_classes(model.predict(X)))


@mistake("points-covered")
def plot_decision_boundary(model, X, y):
    plt.scatter(*X.T, c=y)
    plt.contourf(*regions(model, *X.T))


@mistake("features-swapped")
def plot_decision_boundary(model, X, y):
    ys, xs, classes = regions(model, X[:, 1], X[:, 0])
    plt.contourf(xs, ys, classes)
    plt.scatter(*X.T, c=y)


def plot_between(model, X, y, left, right, bottom, top):
    xs, ys = np.meshgrid(np.linspace(left, right, 100), np.linspace(bottom, top, 100))
    plt.contourf(xs, ys, to_classes(model.predict(np.c_[xs.ravel(), ys.ravel()])).reshape(xs.shape))
    plt.scatter(*X.T, c=y)


@mistake("range-not-covered")
def plot_decision_boundary(model, X, y):
    plot_between(model, X, y, X[:, 1].min(), X[:, 0].max(), X[:, 1].min(), X[:, 1].max())


@mistake("range-not-covered")
def plot_decision_boundary(model, X, y):
    plot_between(model, X, y, X[:, 0].min(), X[:, 1].max(), X[:, 1].min(), X[:, 1].max())


@mistake("range-not-covered")
def plot_decision_boundary(model, X, y):
    plot_between(model, X, y, X[:, 0].min(), X[:, 0].max(), X[:, 0].min(), X[:, 1].max())


@mistake("range-not-covered")
def plot_decision_boundary(model, X, y):
    plot_between(model, X, y, X[:, 0].min(), X[:, 0].max(), X[:, 1].min(), X[:, 0].max())


@mistake("range-not-covered")
def plot_decision_boundary(model, X, y):
    plot_between(model, X, y, -6, 6, -6, 6)


def curves(history, **labels):
    for key, label in labels.items():
        plt.plot(history.history[key], label=label)


@mistake("history-key")
def plot_loss_curves(history):
    curves(history, loss="training", val_loss="validation", acc="accuracy")
    plt.legend()


@mistake("history-not-a-dict")
def plot_loss_curves(history):
    plt.plot(history["loss"])


@mistake("legend-missing")
def plot_loss_curves(history):
    curves(history, loss="training", val_loss="validation")


@mistake("legend-swapped")
def plot_loss_curves(history):
    curves(history, val_loss=None, loss=None)
    plt.legend(["train", "val"])


@mistake("validation-curve-missing")
def plot_loss_curves(history):
    curves(history, loss="training", val_accuracy="validation")
    plt.legend()


@mistake("accuracy-for-loss")
def plot_loss_curves(history):
    curves(history, accuracy="training", val_accuracy="validation")
    plt.legend()


@mistake("loss-against-loss")
def plot_loss_curves(history):
    plt.plot(history.history["loss"], history.history["val_loss"])
    plt.legend(["training", "validation"])


def captioned(
    model, images, true_labels, classes, index, caption="{predicted} {confidence:.0%} (true: {true})", colours="rg"
):
    y_prob = model.predict(images[index][None])[0]
    predicted, true = classes[y_prob.argmax()], classes[true_labels[index]]
    plt.imshow(images[index])
    plt.xlabel(
        caption.format(predicted=predicted, true=true, confidence=y_prob.max()), color=colours[predicted == true]
    )


@mistake("index-past-end")
def plot_random_image(model, images, true_labels, classes):
    captioned(model, images, true_labels, classes, np.random.randint(0, len(images) + 1))


@mistake("not-random")
def plot_random_image(model, images, true_labels, classes):
    captioned(model, images, true_labels, classes, np.random.randint(0, len(images) - 1))


@mistake("wrong-colour")
def plot_random_image(model, images, true_labels, classes):
    captioned(model, images, true_labels, classes, random.randrange(len(images)), colours="gr")


@mistake("fraction-as-percentage")
def plot_random_image(model, images, true_labels, classes):
    captioned(
        model, images, true_labels, classes, random.randrange(len(images)), "{predicted} {confidence:.2f}% ({true})"
    )


@mistake("caption-lacks-true-class")
def plot_random_image(model, images, true_labels, classes):
    captioned(model, images, true_labels, classes, random.randrange(len(images)), "{predicted} {confidence:.2f}")


@mistake("caption-swapped")
def plot_random_image(model, images, true_labels, classes):
    caption = "Pred: {true} {confidence:.0%} (True: {predicted})"
    captioned(model, images, true_labels, classes, random.randrange(len(images)), caption)


@mistake("softmax-twice")
def plot_random_image(model, images, true_labels, classes):
    softened = keras.Sequential([model, keras.layers.Softmax()])
    captioned(softened, images, true_labels, classes, random.randrange(len(images)))


@mistake("caption-lacks-confidence")
def plot_random_image(model, images, true_labels, classes):
    captioned(model, images, true_labels, classes, random.randrange(len(images)), "{predicted} ({true})")


@mistake("confidence-abbreviated")
def plot_random_image(model, images, true_labels, classes):
    index = random.randrange(len(images))
    percent = 100 * model.predict(images[index][None]).max()
    captioned(model, images, true_labels, classes, index, f"{{predicted}} {percent:2.0}% ({{true}})")
