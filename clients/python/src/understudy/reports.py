"""A job, a recording or a study as people read it. The server decides what the tables and figures show."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from understudy._connection import Connection
from understudy._files import listed
from understudy.v1 import report_pb2, views

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas


class Table(views.Table, of="understudy.v1.Table"):
    def to_pandas(self) -> pandas.DataFrame:
        """Needs the extra `tables`. The units are in `attrs["units"]`."""
        import pandas

        rows = [
            [getattr(cell, kind) if (kind := cell.WhichOneof("value")) else None for cell in row.cells]
            for row in self.proto.rows
        ]
        frame = pandas.DataFrame(rows, columns=[heading.name for heading in self.headings])
        frame.attrs["units"] = {heading.name: heading.unit for heading in self.headings}
        return frame


class Figure(views.Figure, of="understudy.v1.Figure"):
    def plot(self) -> matplotlib.figure.Figure:
        """A new pyplot figure. Needs the extra `plots`."""
        from understudy._plots import draw

        return draw(self)


class Report:
    """Each part is fetched when it is asked for."""

    def __init__(self, connection: Connection, *, job: int = 0, recording: str = "", study: str = "") -> None:
        self._connection = connection
        self._subject: dict[str, Any] = {"job": job, "recording": recording, "study": study}

    def _pieces(self, kind: str, **parts: Any) -> Iterator[Any]:
        request = report_pb2.GetReportRequest(**(self._subject | parts))
        for piece in map(report_pb2.ReportPiece.FromString, self._connection.receive("Reports/GetReport", request)):
            if piece.HasField(kind):
                yield getattr(piece, kind)

    def _joined(self, kind: str, rest: str, **parts: Any) -> dict[str, Any]:
        whole: dict[str, Any] = {}
        for piece in self._pieces(kind, **parts):
            if piece.name in whole:
                getattr(whole[piece.name], rest).extend(getattr(piece, rest))
            else:
                whole[piece.name] = piece
        return whole

    def _save(self, path: str | os.PathLike[str], kind: str, **parts: Any) -> None:
        pieces = list(self._pieces(kind, **{kind: True}, **parts))  # A failure leaves an existing file as it was.
        with Path(path).open("wb") as file:
            file.writelines(pieces)

    @cached_property
    def verdict(self) -> views.Verdict:
        (verdict,) = self._pieces("verdict")
        return views.Verdict(verdict)

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By name, the main one first."""
        return {name: Table(table) for name, table in self._joined("table", "rows", tables=True).items()}

    def figures(self, names: str | Sequence[str] = "all") -> dict[str, Figure]:
        """As data, by name."""
        joined = self._joined("figure", "panels", figures=True, figure_names=listed(names))
        return {name: Figure(figure) for name, figure in joined.items()}

    def table(self, name: str | None = None) -> pandas.DataFrame:
        """The main table, or the one named. Needs the extra `tables`."""
        name = name or next(iter(self.tables), "")
        if name not in self.tables:
            raise LookupError(f"there is no table {name!r}; there are {list(self.tables)}")
        return self.tables[name].to_pandas()

    def plot(self, name: str | None = None) -> matplotlib.figure.Figure:
        """The main figure, or the one named. Needs the extra `plots`."""
        for figure in self.figures([name] if name else []).values():
            return figure.plot()
        raise LookupError("this report has no figure")

    def save_svg(self, path: str | os.PathLike[str], figures: str | Sequence[str] = ()) -> None:
        """The main figure, or those named, as the server draws them."""
        self._save(path, "svg", figure_names=listed(figures))

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """The plans, the kept roll-outs or the recording, in the clean form that everything reads."""
        self._save(path, "recording_csv")

    def save_table(self, path: str | os.PathLike[str]) -> None:
        """The main table as CSV."""
        self._save(path, "table_csv")
