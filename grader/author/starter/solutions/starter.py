import numpy as np


def center(x):
    """Return the 2-D array x with each column's mean taken away from that column."""
    return x - np.mean(x, axis=0)
