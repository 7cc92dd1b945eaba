"""Asks the child's probes for measurements, and refuses an answer of the wrong form."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from grader.checking.session import Session

Kind = TypeVar("Kind")


def probe_data(kind: type[Kind], name: str, session: Session, *arguments: Any) -> Kind:
    try:
        return msgspec.convert(session.probe(name, *arguments), kind)
    except msgspec.ValidationError:
        session.refuse_reply()


def probe_array(name: str, session: Session, *arguments: Any) -> np.ndarray:
    result = session.probe(name, *arguments)
    if not isinstance(result, np.ndarray) or result.dtype.kind != "f":
        session.refuse_reply()
    return result
