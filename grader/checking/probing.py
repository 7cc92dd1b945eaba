"""Asks the child's probes for measurements, and refuses an answer of the wrong form."""

from typing import Any, NoReturn, TypeVar

import msgspec
import numpy as np

from grader.checking.session import Handle, session_of
from grader.running.supervisor import Ended

Kind = TypeVar("Kind")


def probe_data(kind: type[Kind], name: str, model: Handle, *arguments: Any) -> Kind:
    try:
        return msgspec.convert(session_of(model).probe(name, model, *arguments), kind)
    except msgspec.ValidationError:
        _refuse(model)


def probe_array(name: str, model: Handle, *arguments: Any) -> np.ndarray:
    result = session_of(model).probe(name, model, *arguments)
    if not isinstance(result, np.ndarray) or result.dtype.kind != "f":
        _refuse(model)
    return result


def _refuse(model: Handle) -> NoReturn:
    supervisor = session_of(model).supervisor
    assert supervisor
    supervisor.end(Ended("bad-reply"))
