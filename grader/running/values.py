"""The values that can cross the process boundary, and their plain-data form."""

import math
import sys
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

Size = Annotated[int, msgspec.Meta(ge=0)]
Shape = Annotated[tuple[Size, ...], msgspec.Meta(max_length=16)]
Dtype = Literal[
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32", "float64"
]
_MAX_ELEMENTS = 2**31
_MAX_OBJECTS = 2_000_000
_MAX_COLUMNS = 20_000


class Array(msgspec.Struct, tag=True, array_like=True):
    dtype: Dtype
    shape: Shape
    data: memoryview  # of the array or of the message, so that neither is copied

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self.dtype, self.shape, bytes(self.data))


class ObjectArray(msgspec.Struct, tag=True, array_like=True):
    shape: Shape
    items: list["Packed"]


class Tuple(msgspec.Struct, tag=True, array_like=True):
    items: list["Packed"]


class List(msgspec.Struct, tag=True, array_like=True):
    items: list["Packed"]


class Mapping(msgspec.Struct, tag=True, array_like=True):
    items: list[tuple[str | int | float | bool, "Packed"]]


class Set(msgspec.Struct, tag=True, array_like=True):
    items: list[str | int | float | bool]


class Slice(msgspec.Struct, tag=True, array_like=True):
    """With no bounds at all, it is `...`."""

    bounds: tuple[int | None, int | None, int | None] | None


class Table(msgspec.Struct, tag=True, array_like=True):
    columns: list[tuple[str, Array | ObjectArray]]


class Labelled(msgspec.Struct, tag=True, array_like=True):
    """A pandas table or series, with its index."""

    values: Table | Array | ObjectArray
    index: Array | ObjectArray


class Pointer(msgspec.Struct, tag=True, array_like=True):
    """Stands for an object that stays in the child."""

    number: int
    kind: Annotated[str, msgspec.Meta(max_length=80)]


class Remote:
    """The base of whatever stands for an object that is elsewhere. It is never data."""


Plain = None | bool | int | float | str | Array | ObjectArray
Packed = Plain | Tuple | List | Mapping | Set | Slice | Table | Labelled | Pointer


def pack(value: Any, refer: Callable[[Any], Pointer], *, labelled: bool = False) -> Packed:
    """`refer` is asked about everything that is not data. Unless `labelled`, pandas' objects lose their index."""
    if labelled and (_is_instance(value, "pandas", "DataFrame") or _is_instance(value, "pandas", "Series")):
        refer = partial(_as_cell, refer)
        return Labelled(pack(value, refer), _pack_array(value.index.to_numpy(), refer))  # type: ignore[arg-type]
    if isinstance(value, np.generic | np.ndarray):
        return str(value) if isinstance(value, str) else _pack_array(np.asarray(value), refer)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else refer(value)
    if isinstance(value, float | Fraction | Decimal):
        return float(value)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, list | tuple):
        return (Tuple if isinstance(value, tuple) else List)([pack(item, refer, labelled=labelled) for item in value])
    if isinstance(value, dict) and all(map(_is_key, keys := [*map(_as_python, value)])):
        items = (pack(item, refer, labelled=labelled) for item in value.values())
        return Mapping(list(zip(keys, items, strict=True)))
    if isinstance(value, set | frozenset) and all(map(_is_key, keys := [*map(_as_python, value)])):
        return Set(sorted(keys, key=repr))
    if value is ... or (isinstance(value, slice) and _has_whole_bounds(value)):
        return Slice(None if value is ... else tuple(map(_as_python, (value.start, value.stop, value.step))))
    if _is_instance(value, "pandas", "DataFrame"):
        return Table([(str(name), _pack_array(column.to_numpy(), refer)) for name, column in value.items()])
    if _is_instance(value, "tensorflow", "TensorShape") and value.rank is not None:
        return pack(tuple(value), refer)
    if _is_instance(value, "scipy.sparse", "sparray") or _is_instance(value, "scipy.sparse", "spmatrix"):
        return pack(value.toarray(), refer)
    if isinstance(value, range) or (hasattr(type(value), "__array__") and not _has_no_values(value)):
        return _pack_array(np.asarray(value), refer)
    return refer(value)


def unpack(packed: Packed, resolve: Callable[[Pointer], Any]) -> Any:
    """Raises ValueError where the parts do not fit together, or are too many."""
    allowance = _MAX_OBJECTS

    def each(items: Sequence[Packed]) -> list[Any]:
        nonlocal allowance
        if (allowance := allowance - len(items)) < 0:
            raise ValueError("too many objects")
        return [one(item) for item in items]

    def one(packed: Packed) -> Any:
        match packed:
            case Array(dtype, shape, data):
                _check_size(shape)
                array = np.frombuffer(data, np.uint8 if dtype == "bool" else dtype).reshape(shape).astype(dtype)
                return array[()] if array.ndim == 0 else array
            case ObjectArray(shape, items):
                _check_size(shape)
                return np.fromiter(each(items), object, len(items)).reshape(shape)
            case Tuple(items):
                return tuple(each(items))
            case List(items):
                return each(items)
            case Mapping(pairs):
                return dict(zip([key for key, _ in pairs], each([item for _, item in pairs]), strict=True))
            case Set(members):
                return set(each(members))
            case Slice(bounds):
                return slice(*bounds) if bounds else ...
            case Labelled(values, index):
                return _with_index(one(values), one(index))
            case Table(columns):
                return _table([name for name, _ in columns], each([column for _, column in columns]))
            case Pointer():
                return resolve(packed)
        return packed

    return one(packed)


def _as_python(key: Any) -> Any:
    return key.item() if isinstance(key, np.generic) else key


def _is_key(key: Any) -> bool:
    return type(key) in (str, float, bool) or (type(key) is int and abs(key) < 2**63)


def _as_cell(refer: Callable[[Any], Pointer], value: Any) -> Any:
    """Dates, intervals and the like are compared as text. pandas' own missing value is None."""
    if value is sys.modules["pandas"].NA:
        return None
    return str(value) if type(value).__module__.startswith(("datetime", "pandas")) else refer(value)


def _has_whole_bounds(value: slice) -> bool:
    return all(each is None or isinstance(each, int | np.integer) for each in (value.start, value.stop, value.step))


def _with_index(values: Any, index: Any) -> Any:
    import pandas as pd

    if np.ndim(index) != 1 or not np.ndim(values):
        raise ValueError("not an index and its values")
    if not isinstance(values, pd.DataFrame):
        return pd.Series(values, index)
    return values.set_axis(index) if len(values.columns) else pd.DataFrame(index=index)


def _table(names: list[str], columns: list[Any]) -> Any:
    import pandas as pd

    if len(columns) > _MAX_COLUMNS or any(np.ndim(column) != 1 for column in columns):
        raise ValueError("not a table's columns")
    return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)


def _pack_array(array: np.ndarray, refer: Callable[[Any], Pointer]) -> Array | ObjectArray:
    if array.dtype.name == "bfloat16":
        array = array.astype(np.float16)
    elif array.dtype == np.longdouble:
        array = array.astype(np.float64)
    if array.dtype.kind in "biuf":
        flat = np.ascontiguousarray(array, array.dtype.name).reshape(-1)
        return Array(array.dtype.name, array.shape, flat.view(np.uint8).data)  # type: ignore[arg-type]
    return ObjectArray(array.shape, [pack(item, refer) for item in array.ravel().tolist()])


def _check_size(shape: tuple[int, ...]) -> None:
    # An empty array can claim any other lengths, and would take for ever to print.
    if math.prod(max(length, 1) for length in shape) > _MAX_ELEMENTS:
        raise ValueError("the array is too large")


def _is_instance(value: object, module: str, name: str) -> bool:
    """Never imports the module: where it is not loaded, the value cannot be one of its objects."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _has_no_values(value: object) -> bool:
    """A symbolic tensor, or the handle of an object in a child."""
    return type(value).__name__ in ("KerasTensor", "SymbolicTensor") or isinstance(value, Remote)
