"""Turns a dict of columns or a DataFrame into a file that the server reads, at full precision."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_file(table: Any) -> io.BytesIO:
    """NumPy's own format where all is numbers, since that is several times faster than CSV."""
    if hasattr(table, "to_csv"):  # An index with a name, such as `t`, is a column.
        frame = table.reset_index(allow_duplicates=True) if any(table.index.names) else table
        columns = [(name, values.to_numpy()) for name, values in frame.items()]
        return _as_npy(columns) or io.BytesIO(frame.to_csv(index=False).encode())
    if not isinstance(table, Mapping):
        raise TypeError(f"a recording is a file, a name, a dict of columns or a DataFrame, not {type(table).__name__}")
    columns = [(name, np.asarray(values)) for name, values in table.items()]
    shapes = {name: values.shape for name, values in columns}
    if len(set(shapes.values())) != 1 or any(len(shape) != 1 for shape in shapes.values()):
        raise ValueError(f"a recording's columns must be vectors of one length, but their shapes are {shapes}")
    return _as_npy(columns) or _as_csv(columns)


def _as_npy(columns: list[tuple[Any, NDArray[Any]]]) -> io.BytesIO | None:
    """None for words, and for names that are missing, repeated, or would need an escape."""
    names = {
        name for name, values in columns if values.dtype.kind in "iuf" and repr(name) == f"'{name}'" and name.strip()
    }
    if not columns or len(names) < len(columns):
        return None
    rows = np.empty(len(columns[0][1]), [(name, "<f8") for name, _ in columns])
    for name, values in columns:
        rows[name] = values
    file = io.BytesIO()
    np.lib.format.write_array(file, rows, version=(3, 0))
    file.seek(0)
    return file


def _as_csv(columns: list[tuple[Any, NDArray[Any]]]) -> io.BytesIO:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(name for name, _ in columns)
    writer.writerows(zip(*(values.tolist() for _, values in columns), strict=True))
    return io.BytesIO(text.getvalue().encode())
