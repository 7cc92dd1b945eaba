"""How the reference's recorded outputs are found again."""

from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from grader.checking.reference import Reference
from grader.checking.replay import Outputs
from grader.errors import GraderFault
from grader.reading.program import Program
from grader.vocabulary import as_float64

SOLUTION = {"excess": lambda x: float(x[0] - 1), "kind": lambda x: f"{type(x).__name__} {x.dtype}"}
ALIKE = [np.array([1 + excess]) for excess in (1e-9, 2e-9, 3e-9)]


def reference_to(name, outputs, check, is_live=False):
    session = SimpleNamespace(program=Program(name), call_answer=SOLUTION[name])
    return Reference(outputs, check, session, is_live=is_live, is_hidden=False)


def replayed(name, checks, nudge=lambda x: x):
    """Records the checks' calls, and makes them again from the stored recording, the last check first."""
    outputs = {}
    for check, inputs in checks.items():
        list(map(getattr(reference_to(name, outputs, check, is_live=True), name), inputs))
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(outputs), type=Outputs)
    return {
        check: list(map(getattr(reference_to(name, stored, check), name), map(nudge, checks[check])))
        for check in reversed(checks)
    }


@pytest.mark.parametrize("nudge", [np.copy, lambda x: np.nextafter(x, 2)], ids=["same bits", "another processor"])
def test_inputs_that_differ_only_beyond_float32_get_their_own_outputs(nudge):
    first, second, third = ALIKE
    checks = {"one": [first, second, first], "two": [third, first, third, second]}
    expected = {check: list(map(SOLUTION["excess"], inputs)) for check, inputs in checks.items()}
    assert replayed("excess", checks, nudge) == expected


def test_equal_values_of_another_precision_get_their_own_outputs():
    inputs = [np.ones(1), np.ones(1, np.float32), as_float64(np.ones(1))]
    assert replayed("kind", {"one": inputs}) == {"one": list(map(SOLUTION["kind"], inputs))}


def test_a_recording_keyed_on_rounded_inputs_alone_is_still_read():
    reference = reference_to("excess", {"excess c235c6ca8bc26b20a65932af": 0.5}, "one")
    assert reference.excess(np.array([1.5])) == 0.5
    with pytest.raises(GraderFault, match="grader build"):
        reference.excess(np.array([2.5]))
