"""Measured movements: sending files and arrays, and reading stored ones back."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Union

import numpy as np
from google.protobuf.empty_pb2 import Empty
from numpy.typing import ArrayLike, NDArray

from understudy._connection import Connection
from understudy._files import File, Text, shown
from understudy._tables import as_file
from understudy._view import Array, to_array
from understudy.reports import Report
from understudy.v1 import recordings_pb2, views

if TYPE_CHECKING:
    import pandas

Input = Union[File, Mapping[str, ArrayLike], "pandas.DataFrame", views.Recording]
"""A file, a stored recording or its name, or columns by name as they would stand in a CSV file."""
Inputs = Input | Sequence[Input]
Options = recordings_pb2.ImportOptions | Mapping[str, Any] | None

_PIECE_BYTES = 1 << 20


class RecordingData(Mapping[str, NDArray[Any]]):
    """A stored recording's columns by name, beginning with `trial` and `t`. NaN marks a missing number."""

    def __init__(self, summary: views.RecordingSummary, columns: dict[str, NDArray[Any]]) -> None:
        self.summary, self._columns = summary, columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def to_pandas(self) -> pandas.DataFrame:
        """Needs the extra `tables`. The units are in `attrs["units"]`."""
        import pandas

        frame = pandas.DataFrame(self._columns)
        frame.attrs["units"] = {"t": "s"} | {column.name: column.unit for column in self.summary.columns}
        return frame


class Recordings:
    """`Client.import_recording` stores one."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, name: str) -> views.Recording:
        request = recordings_pb2.GetRecordingRequest(name=name)
        return views.Recording(self._connection.call("Recordings/GetRecording", request, recordings_pb2.Recording))

    def list(self) -> Iterator[views.Recording]:
        """By name, fetched a page at a time."""
        request, reply = recordings_pb2.ListRecordingsRequest(), recordings_pb2.ListRecordingsResponse
        for page in self._connection.pages("Recordings/ListRecordings", request, reply):
            yield from map(views.Recording, page.recordings)

    def read(self, name: str) -> RecordingData:
        request = recordings_pb2.GetRecordingRequest(name=name)
        replies = self._connection.receive("Recordings/ExportRecording", request)
        pieces = map(recordings_pb2.RecordingPiece.FromString, replies)
        summary = views.RecordingSummary(next(pieces).summary)
        values, begins = np.empty((1 + len(summary.columns), summary.rows)), np.zeros(summary.rows, np.int64)
        words: dict[int, Any] = {}
        row = 0
        for piece in pieces:
            if piece.HasField("words"):
                words.setdefault(piece.words.column, []).extend(piece.words.words)
            if piece.HasField("rows"):
                values[:, row : row + piece.rows.rows] = to_array(piece.rows).T
                begins[row:][piece.trial_starts[:]] = 1
                row += piece.rows.rows
        columns = {"trial": begins.cumsum() - 1, "t": values[0]}
        for index, column in enumerate(summary.columns):
            numbers = values[1 + index]
            columns[column.name] = _spell(numbers, words[index]) if index in words else numbers
        return RecordingData(summary, columns)

    def report(self, name: str) -> Report:
        """For its figure, and for saving it as CSV."""
        return Report(self._connection, recording=name)

    def delete(self, name: str) -> None:
        self._connection.call("Recordings/DeleteRecording", recordings_pb2.DeleteRecordingRequest(name=name), Empty)


def _spell(indices: Array, words: Iterable[str]) -> NDArray[Any]:
    return np.array([*words, ""], dtype=object)[np.nan_to_num(indices, nan=-1).astype(np.intp)]


def recording_set(connection: Connection, inputs: Inputs, options: Options) -> recordings_pb2.RecordingSet:
    """Uploads whatever is not yet on the server."""
    chosen = recordings_pb2.RecordingSet(options=options)
    for number, each in enumerate(inputs if isinstance(inputs, Sequence) and not isinstance(inputs, str) else [inputs]):
        if isinstance(each, views.Recording):
            chosen.inputs.add(name=each.name)
        elif isinstance(each, str) and not ({".", "/", os.sep} & set(each) or Path(each).is_file()):
            chosen.inputs.add(name=each)
        elif isinstance(each, str | os.PathLike):
            with Path(each).open("rb") as file:
                chosen.inputs.add(name=shown(each), upload=_upload(connection, file))
        elif isinstance(each, Text):
            chosen.inputs.add(name=each.name, upload=_upload(connection, io.BytesIO(bytes(each))))
        else:
            chosen.inputs.add(name=f"arrays-{number}", upload=_upload(connection, as_file(each)))
    return chosen


def _upload(connection: Connection, file: BinaryIO) -> str:
    pieces = (recordings_pb2.UploadFileRequest(content=piece) for piece in iter(lambda: file.read(_PIECE_BYTES), b""))
    return connection.send("Recordings/UploadFile", pieces, recordings_pb2.Upload).id
