"""The bundled data sets, under the name that this course's lessons import."""

from grader.datasets import *  # noqa: F403
