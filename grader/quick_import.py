"""Spares nbformat and nbgrader the second that jsonschema spends on the grammar of a format that no notebook has."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_GRAMMAR = "rfc3987_syntax"


@contextmanager
def without_iri_grammar() -> Iterator[None]:
    sys.modules.setdefault(_GRAMMAR, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules[_GRAMMAR] is None:
            del sys.modules[_GRAMMAR]
