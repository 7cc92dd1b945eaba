from contextlib import suppress

import msgspec
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.running.messages import Reply
from grader.running.supervisor import Ended, decode_reply
from grader.running.values import Array, List, Pointer, pack, unpack

dtypes = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.unsigned_integer_dtypes() | arrays.floating_dtypes()
leaves = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()
leaves |= arrays.arrays(dtypes, arrays.array_shapes(min_side=0, max_dims=3))
values = st.recursive(
    leaves, lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner), max_leaves=8
)


def encoded(value):
    return msgspec.msgpack.encode(Reply(pack(value, lambda thing: Pointer(0, type(thing).__name__))))


def crossed(value):
    return unpack(decode_reply(encoded(value)).value, lambda reference: f"<{reference.kind}>")


@given(values)
def test_data_crosses_unchanged(value):
    result = crossed(value)
    assert type(result) is type(value)
    np.testing.assert_equal(result, value)


@given(values, st.lists(st.tuples(st.integers(0, 300), st.integers(0, 255)), min_size=1, max_size=4), st.integers(0, 3))
def test_a_damaged_reply_is_data_or_a_clean_refusal(value, changes, cut):
    body = bytearray(encoded(value))
    for position, byte in changes:
        body[position % len(body)] = byte
    with suppress(Ended, ValueError):
        result = unpack(decode_reply(body[: len(body) - cut]).value, lambda _: None)
        assert result is None or isinstance(result, int | float | str | list | tuple | dict | np.ndarray | np.generic)


def test_libraries_own_containers_become_plain_data():
    table = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"], "c": [True, False]})
    pd.testing.assert_frame_equal(crossed(table), table)
    np.testing.assert_equal(crossed(table["a"]), [1.5, 2.5])
    np.testing.assert_equal(crossed(scipy.sparse.eye(2)), np.eye(2))


def test_an_object_stays_behind():
    class EqualToAll:
        def __eq__(self, other):
            return True

    assert crossed([EqualToAll(), 2**80]) == ["<EqualToAll>", "<int>"]


@pytest.mark.parametrize("forged", [Array("float32", (3,), b"1234"), Array("int8", (0, 2**40), b"")])
def test_an_array_that_lies_about_its_size_is_refused(forged):
    with pytest.raises(ValueError, match=r"reshape|too large"):
        unpack(forged, str)


def test_too_many_objects_are_refused_before_they_are_built():
    with pytest.raises(ValueError, match="too many"):
        unpack(List([List([None] * 1_000_000)] * 3), str)
