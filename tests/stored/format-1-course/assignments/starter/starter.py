"""starter

Read README.md, write each answer, and check your work with: pytest assignments/starter
"""

import numpy as np


def center(x):
    """Return the 2-D array x with each column's mean taken away from that column."""
    raise NotImplementedError


def rescale(x):
    """Return x with its values moved into the range from 0 to 1."""
    raise NotImplementedError


# Why does centring help?
why_center = """

"""
