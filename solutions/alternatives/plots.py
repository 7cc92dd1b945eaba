import random

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import tensorflow as tf


def grid_over(X, step):
    return np.meshgrid(*(np.arange(column.min() - 1, column.max() + 1, step) for column in X.T))


def plot_decision_boundary(model, X, y):
    xs, ys = grid_over(X, 0.02)
    y_prob = model.predict(np.c_[xs.ravel(), ys.ravel()])
    classes = np.argmax(y_prob, axis=1) if model.output_shape[-1] > 1 else np.round(y_prob)
    plt.contourf(xs, ys, classes.reshape(xs.shape), cmap=plt.cm.RdYlBu, alpha=0.7)
    plt.scatter(X[:, 0], X[:, 1], c=y, s=40, cmap=plt.cm.RdYlBu)
    plt.xlim(xs.min(), xs.max())
    plt.show()


def plot_decision_boundary(model, X, y):
    xs, ys = grid_over(X, 0.1)
    y_prob = model(np.stack([xs, ys], axis=-1).reshape(-1, 2)).numpy()
    shade = y_prob[:, 0] if y_prob.shape[1] == 1 else y_prob.argmax(axis=1)
    figure, ax = plt.subplots(layout="constrained")
    figure.colorbar(ax.pcolormesh(xs, ys, shade.reshape(xs.shape), cmap="Pastel1"))
    for label in np.unique(y):
        ax.plot(*X[y == label].T, "o", label=f"class {label}")
    ax.legend()
    ax.grid()
    return figure


def predicted_classes(model, places):
    y_prob = model.predict(places, verbose=0)
    return y_prob.argmax(axis=1) if y_prob.shape[1] > 1 else y_prob.ravel() > 0.5


def plot_decision_boundary(model, X, y):
    xs, ys = grid_over(X, 0.05)
    classes = predicted_classes(model, np.c_[xs.ravel(), ys.ravel()]).reshape(xs.shape)
    plt.imshow(classes, origin="lower", extent=(xs.min(), xs.max(), ys.min(), ys.max()), alpha=0.3, aspect="auto")
    sns.scatterplot(x=X[:, 0], y=X[:, 1], hue=y, style=y)


def plot_decision_boundary(model, X, y):
    places = np.column_stack([axis.ravel() for axis in grid_over(X, 0.05)])
    plt.scatter(*places.T, c=predicted_classes(model, places), s=4, alpha=0.2)
    plt.scatter(*X.T, c=y, edgecolors="black")


def plot_loss_curves(history):
    pd.DataFrame(history.history).plot(figsize=(10, 7), xlabel="epochs")


def plot_loss_curves(history):
    for name in ("loss", "accuracy"):
        plt.figure()
        plt.plot(history.epoch, history.history[name])
        plt.plot(history.epoch, history.history[f"val_{name}"])
        plt.legend(["train", "test"])
        plt.show()


def plot_loss_curves(history):
    epochs = range(1, len(history.history["loss"]) + 1)
    plt.semilogy(epochs, history.history["loss"], "bo", label="Training loss")
    plt.semilogy(epochs, history.history["val_loss"], "b", label="Validation loss")
    plt.gcf().legend()


def plot_loss_curves(history):
    sns.lineplot(pd.DataFrame(history.history)[["loss", "val_loss"]])


def plot_random_image(model, images, true_labels, classes):
    i = random.randint(0, len(images) - 1)
    y_prob = model.predict(images[i].reshape(1, 28, 28))
    predicted, true = classes[y_prob.argmax()], classes[true_labels[i]]
    plt.imshow(images[i], cmap=plt.cm.binary)
    caption = f"Pred: {predicted} {100 * tf.reduce_max(y_prob):2.0f}% (True: {true})"
    plt.xlabel(caption, color="green" if predicted == true else "red")


def plot_random_image(model, images, true_labels, classes):
    i = np.random.default_rng().integers(len(images))
    y_prob = model(images).numpy()[i]
    figure, ax = plt.subplots()
    ax.matshow(images[i] * 255)
    ax.axis("off")
    colour = "tab:green" if y_prob.argmax() == true_labels[i] else "crimson"
    figure.suptitle(f"{classes[y_prob.argmax()]}, p = {y_prob.max():.3f}\ntruth: {classes[true_labels[i]]}", c=colour)
    plt.show()


def plot_random_image(model, images, true_labels, classes):
    image, label = random.choice(list(zip(images, true_labels, strict=True)))
    y_prob = model.predict(image[None], verbose=0)[0]
    _, (left, right) = plt.subplots(1, 2)
    left.imshow(image[..., None])
    left.set_title(f"Really: {classes[label]}")
    box = {"facecolor": "#2e7d32" if y_prob.argmax() == label else "#c62828"}
    left.text(0, 0, f"{classes[y_prob.argmax()]} {y_prob.max():.1%}", color="white", bbox=box)
    right.bar(range(len(classes)), y_prob)
