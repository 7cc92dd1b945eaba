"""Errors that are never the learner's."""


class UsageError(Exception):
    """The command was called wrongly. The message says how to put it right."""


class GraderFault(Exception):
    """The engine or the course is broken, so no grade can be given."""


class Disturbed(GraderFault):
    """Something outside the submission upset its run, which may well succeed the next time."""
