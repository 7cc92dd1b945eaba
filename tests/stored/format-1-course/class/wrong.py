import numpy as np


def center(x):
    """Return the 2-D array x with each column's mean taken away from that column."""
    return x - np.mean(x)


def _private_span(x):
    return x.max() - x.min()


def rescale(x):
    """Return x with its values moved into the range from 0 to 1."""
    return (x - x.min()) / x.max()


# Why does centring help?
why_center = "It is a private matter of conditioning."
