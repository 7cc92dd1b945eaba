"""Asks the child's probes for measurements, and refuses an answer of the wrong form."""

from typing import Any, NoReturn, TypeVar

import msgspec
import numpy as np

from grader.checking.session import Session
from grader.running.supervisor import Ended

Kind = TypeVar("Kind")


def probe_data(kind: type[Kind], name: str, session: Session, *arguments: Any) -> Kind:
    try:
        return msgspec.convert(session.probe(name, *arguments), kind)
    except msgspec.ValidationError:
        _refuse(session)


def probe_array(name: str, session: Session, *arguments: Any) -> np.ndarray:
    result = session.probe(name, *arguments)
    if not isinstance(result, np.ndarray) or result.dtype.kind != "f":
        _refuse(session)
    return result


def _refuse(session: Session) -> NoReturn:
    assert session.supervisor
    session.supervisor.end(Ended("bad-reply"))
