"""The bundled hidden pools, under the name that this course's checks import."""

from grader.datasets.hidden import definitions, fashion

__all__ = ["definitions", "fashion"]
