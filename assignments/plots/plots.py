"""Looking at a model

Read README.md, write each answer, and check your work with: pytest assignments/plots
"""

import random

import matplotlib.pyplot as plt
import numpy as np


def plot_decision_boundary(model, X, y):
    """Paint the class that the model predicts for each place, and draw the points on top, coloured by their label.

    X has shape (n, 2) and y holds n class numbers. The regions must cover the whole range of both features.
    The model outputs probabilities: one column if it is binary, or else one for each class.
    """
    raise NotImplementedError


def plot_loss_curves(history):
    """Draw the training loss and the validation loss by epoch, with a legend that tells them apart.

    history is the object that model.fit returns. You may draw more curves too.
    """
    raise NotImplementedError


def plot_random_image(model, images, true_labels, classes):
    """Fix the one bug. Draw one of the 28 x 28 images, chosen at random, with a caption.

    The caption gives the predicted class, its confidence and the true class: green if right, red if wrong.
    The images are already scaled, the model outputs probabilities, and classes lists the names.
    """
    index = random.randint(0, len(images))
    y_prob = model.predict(images[index][np.newaxis], verbose=0)[0]
    predicted, true = classes[y_prob.argmax()], classes[true_labels[index]]
    _, ax = plt.subplots()
    ax.imshow(images[index], cmap="binary")
    colour = "green" if predicted == true else "red"
    ax.set_title(f"Predicted: {predicted} ({y_prob.max():.0%}), true: {true}", color=colour)
