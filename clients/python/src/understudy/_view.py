"""Protobuf messages as Python objects with NumPy arrays, and arrays as messages."""

from __future__ import annotations

from collections.abc import Mapping, MutableSequence
from datetime import timezone
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import BytesValue
from numpy.typing import ArrayLike, NDArray

from understudy.v1.common_pb2 import Matrix

Array = NDArray[np.float64]

_VALUES_TAG = bytes([Matrix.VALUES_FIELD_NUMBER << 3 | 2])


def to_array(matrix: Matrix) -> Array:
    """On the wire a matrix ends with its values as little-endian doubles, so no Python float need be made."""
    count = len(matrix.values)
    matrix.DiscardUnknownFields()
    wire = matrix.SerializeToString()
    values = np.frombuffer(wire, "<f8", count, len(wire) - 8 * count)
    return values.astype(np.float64).reshape(matrix.rows, matrix.columns)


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
            field = name != "proto" and self.proto.DESCRIPTOR.fields_by_name.get(name.removesuffix("_"))
            if not field:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            value = vars(self)[name] = self._convert(field)
            return value

    def _convert(self, field: FieldDescriptor) -> Any:
        value = getattr(self.proto, field.name)
        if isinstance(value, Mapping):
            assert field.message_type is not None
            return {key: _item(field.message_type.fields[1], value[key]) for key in sorted(value)}
        if isinstance(value, MutableSequence):
            if field.type == field.TYPE_DOUBLE:
                return np.array(value[:], dtype=np.float64)
            return [_item(field, item) for item in value]
        optional = field.containing_oneof is not None or hasattr(value, "ToDatetime")
        return None if optional and not self.proto.HasField(field.name) else _item(field, value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.proto.DESCRIPTOR.fields_by_name]

    def __repr__(self) -> str:
        shown = [field.name for field, value in self.proto.ListFields() if isinstance(value, int | float | str)]
        return f"{type(self).__name__}({', '.join([*(f'{name}={getattr(self, name)!r}' for name in shown), '...'])})"


def _item(field: FieldDescriptor, value: Any) -> Any:
    if field.enum_type is not None:
        known = field.enum_type.values_by_number.get(value)
        return str(value) if known is None else known.name.lower()
    if field.message_type is None:
        return value
    if isinstance(value, Matrix):
        return to_array(value)
    if field.message_type.full_name == "google.protobuf.Timestamp":
        return value.ToDatetime(timezone.utc)
    return View._classes[field.message_type.full_name](value)
