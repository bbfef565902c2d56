"""Protobuf messages as Python objects with NumPy arrays, and arrays as messages."""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableSequence, Sequence
from datetime import timezone
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.timestamp_pb2 import Timestamp
from google.protobuf.wrappers_pb2 import BytesValue
from numpy.typing import ArrayLike, NDArray

from understudy.v1.common_pb2 import Matrix

Array = NDArray[np.float64]

_VALUES_TAG = bytes([Matrix.VALUES_FIELD_NUMBER << 3 | 2])


def packed_doubles(message: Message, counts: Sequence[int]) -> Array:
    """The numbers of a message's last fields, which are lists of doubles of these lengths, one after another.

    On the wire each is a tag, a length and little-endian doubles, so no Python float need be made.
    """
    message.DiscardUnknownFields()
    wire = memoryview(message.SerializeToString())
    fields, end = [], len(wire)
    for size in [8 * count for count in reversed(counts) if count]:
        fields.append(wire[end - size : end])
        end -= 1 + (size.bit_length() + 6) // 7 + size
    return np.frombuffer(bytearray().join(reversed(fields)), "<f8")


def to_array(matrix: Matrix) -> Array:
    return packed_doubles(matrix, [len(matrix.values)]).reshape(matrix.rows, matrix.columns)


def to_matrix(values: ArrayLike, name: str) -> Matrix:
    array = np.asarray(values, dtype="<f8")
    if array.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {array.shape}")
    matrix = Matrix(rows=array.shape[0], columns=array.shape[1])
    if array.size:  # Packed doubles are encoded like bytes, under another tag.
        matrix.MergeFromString(_VALUES_TAG + BytesValue(value=array.tobytes()).SerializeToString()[1:])
    return matrix


class View:
    """A message, read only. Each field is converted when it is first read:

    - a matrix or a list of numbers to an array, a map to a dict, and any other list to a list;
    - an enum to its value's name in lower case, and a timestamp to a datetime in UTC;
    - an optional field that is not set to None.

    A field that is named like a Python keyword gains an underscore, as in `with_`.
    """

    _classes: ClassVar[dict[str, type[View]]] = {}

    def __init_subclass__(cls, of: str = "") -> None:
        """The last class that is declared `of` a message presents it."""
        if of:
            View._classes[of] = cls

    def __init__(self, proto: Message) -> None:
        self.proto: Any = proto

    if not TYPE_CHECKING:  # A type checker must refuse the names that a subclass does not declare.

        def __getattr__(self, name):
            read = name != "proto" and _reader(self.proto.DESCRIPTOR, name)
            if not read:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            value = vars(self)[name] = read(self.proto)
            return value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.proto.DESCRIPTOR.fields_by_name]

    def __repr__(self) -> str:
        shown = [field.name for field, value in self.proto.ListFields() if isinstance(value, int | float | str)]
        return f"{type(self).__name__}({', '.join([*(f'{name}={getattr(self, name)!r}' for name in shown), '...'])})"


@cache
def _reader(message: Descriptor, name: str) -> Callable[[Any], Any] | None:
    """What reads a field from such a message, if it has one. Large results have many thousands of each."""
    field = message.fields_by_name.get(name.removesuffix("_"))
    if field is None:
        return None
    get = attrgetter(field.name)
    empty = get(GetMessageClass(message)())
    if isinstance(empty, Mapping):
        assert field.message_type is not None
        convert = _converter(field.message_type.fields[1])
        return lambda proto: {key: convert(get(proto)[key]) for key in sorted(get(proto))}
    convert = _converter(field)
    if isinstance(empty, MutableSequence):
        if field.type == field.TYPE_DOUBLE:
            return lambda proto: np.array(get(proto)[:], dtype=np.float64)
        return lambda proto: list(map(convert, get(proto)))
    if field.containing_oneof is not None or isinstance(empty, Timestamp):
        return lambda proto: convert(get(proto)) if proto.HasField(field.name) else None
    return lambda proto: convert(get(proto))


def _converter(field: FieldDescriptor) -> Callable[[Any], Any]:
    if field.enum_type is not None:
        names = {value.number: value.name.lower() for value in field.enum_type.values}
        return lambda number: names.get(number) or str(number)
    if field.message_type is None:
        return lambda value: value
    if field.message_type is Matrix.DESCRIPTOR:
        return to_array
    if field.message_type is Timestamp.DESCRIPTOR:
        return lambda stamp: stamp.ToDatetime(timezone.utc)
    return View._classes[field.message_type.full_name]
