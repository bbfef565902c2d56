"""Episodes flown in the server's simulator with a gamepad's axes, and replays of recorded ones."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import grpc
from typing_extensions import Self

from understudy._connection import Connection
from understudy.errors import Refused
from understudy.v1 import flights_pb2, views


class Flight:
    """One episode, which waits for each step. Leaving its `with` block ends it, and stores any recording."""

    def __init__(self, connection: Connection, request: flights_pb2.OpenFlight) -> None:
        self._connection = connection
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        call: Any = connection.channel.stream_stream("/understudy.v1.Flights/Fly")
        self._replies = call(iter(self._requests.get, None), metadata=connection.metadata)
        self._open = True
        self.ended: views.FlightEnded | None = None
        """Set once the episode is over and stored."""
        self._send(open=request)
        opened = views.FlightOpened(self._receive().opened)
        self.scenery, self.methods = opened.scenery, opened.methods
        self.frame = self._note(opened.frame)
        """The newest."""

    def step(
        self,
        left_x: float = 0,
        left_y: float = 0,
        right_x: float = 0,
        right_y: float = 0,
        left_trigger: float = 0,
        right_trigger: float = 0,
    ) -> views.Frame:
        """Runs one tick. The sticks go from -1 to 1, positive to the right and forward; the triggers from 0 to 1."""
        self._send(input={"axes": [left_x, left_y, right_x, right_y, left_trigger, right_trigger]})
        self.frame = self._note(views.Frame(self._receive().frame))
        return self.frame

    def assist(self, method: str) -> None:
        """Changes to another of `methods`, from the next step on."""
        self._send(assist=method)

    def close(self) -> None:
        if self._open:
            self._send(quit=True)
            self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send(self, **kind: Any) -> None:
        if not self._open:
            raise Refused("the flight has ended", "FLIGHT_ENDED")
        self._requests.put(flights_pb2.FlyRequest(**kind).SerializeToString())

    def _receive(self) -> flights_pb2.FlyReply:
        try:
            reply = flights_pb2.FlyReply.FromString(next(self._replies))
            if reply.HasField("ended"):
                self.ended = views.FlightEnded(reply.ended)
                self._hang_up()
                next(self._replies, None)  # Raises the failure that ended it, if one did.
            return reply
        except grpc.RpcError as failure:
            self._hang_up()
            raise self._connection.explain(failure) from None

    def _note(self, frame: views.Frame) -> views.Frame:
        if frame.last:
            self._end()
        return frame

    def _end(self) -> None:
        while self._open:
            self._receive()

    def _hang_up(self) -> None:
        self._open = False
        self._requests.put(None)


class Replay:
    """One episode of a recording. `client.recordings.read` gives every tick as columns instead."""

    def __init__(self, connection: Connection, request: flights_pb2.ReplayRequest) -> None:
        self._connection, self._request = connection, request
        pieces = self._pieces(svg=False)
        head = views.ReplayPiece_Head(next(pieces).head)
        self.scenery, self.outcome, self.seconds, self.changed = head.scenery, head.outcome, head.seconds, head.changed
        self.frames = [views.Frame(frame) for piece in pieces for frame in piece.frames]
        """At most 125 to a second, and 30,000 in all."""

    @cached_property
    def svg(self) -> str:
        """The path with the interventions marked, the clearance, and the controls as asked for and as applied."""
        return b"".join(piece.svg for piece in self._pieces(svg=True)).decode()

    def save_svg(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg

    def _pieces(self, svg: bool) -> Iterator[flights_pb2.ReplayPiece]:
        self._request.svg = svg
        return map(flights_pb2.ReplayPiece.FromString, self._connection.receive("Flights/Replay", self._request))
