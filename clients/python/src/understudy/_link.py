"""A stream's call to the server: sending that never waits, receiving that waits no longer than asked, and reopening."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterator
from queue import Empty, SimpleQueue
from typing import Any

import grpc

from understudy import errors
from understudy._connection import Connection
from understudy.v1.control_pb2 import DriveReply, DriveRequest, OpenStream, Scan, StreamOpened
from understudy.v1.recordings_pb2 import RecordingName

_BETWEEN_ATTEMPTS = 0.1  # Seconds.
_TICK = b""  # In the queue of what to send, stands for the newest tick.


class Call:
    """One call of Control.Drive. gRPC's own thread sends what is queued."""

    def __init__(self, connection: Connection, channel: grpc.Channel, request: OpenStream) -> None:
        self._connection = connection
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        self._unsent_tick: deque[bytes] = deque(maxlen=1)
        self._scan: Scan | None = None  # Of the last tick.
        self.missed_deadlines = 0
        self.worth_reopening = False
        self.send(DriveRequest(open=request))
        drive: Any = channel.stream_stream("/understudy.v1.Control/Drive")
        self._replies = drive(self._requests(), metadata=connection.metadata)

    def _requests(self) -> Iterator[bytes]:
        while (request := self._queue.get()) is not None:
            if request != _TICK:
                yield request
            elif self._unsent_tick:
                yield self._unsent_tick.pop()

    def send(self, request: DriveRequest) -> None:
        self._queue.put(request.SerializeToString())

    def send_tick(self, request: DriveRequest) -> None:
        """Replaces one that is still unsent, and takes over its scan, since a robot gives each scan only once."""
        tick = request.tick
        if self._scan is not None and self._unsent_tick and not tick.HasField("scan"):
            tick.scan.CopyFrom(self._scan)
        self._scan = tick.scan if tick.HasField("scan") else None
        self._unsent_tick.append(request.SerializeToString())
        self._queue.put(_TICK)

    def receive(self) -> DriveReply:
        """Waits for a reply. Raises once the call is over."""
        try:
            return DriveReply.FromString(next(self._replies))
        except (grpc.RpcError, StopIteration):
            self._queue.put(None)
            code = self._replies.code()
            self.worth_reopening |= code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)
            if code == grpc.StatusCode.OK or self._replies.cancelled():
                raise errors.Unavailable("the stream was closed", "STREAM_CLOSED") from None
            raise self._connection.explain(self._replies) from None

    def cancel(self) -> None:
        self._replies.cancel()
        self._queue.put(None)


class Link:
    """`call` is set while the server has the stream open, and `error` says why it last was not.

    In real time a thread receives and reopens. In lock-step the caller receives, which saves waking that thread.
    """

    def __init__(self, connection: Connection, request: OpenStream, patience: float) -> None:
        self._connection, self._channel = connection, connection.new_channel()
        self._inbox: SimpleQueue[DriveReply | None] = SimpleQueue()  # None only wakes the caller.
        self._closed = threading.Event()
        self._lockstep = request.lockstep
        self.error: errors.Error = self.too_slow()
        call = Call(connection, self._channel, request)
        timer = threading.Timer(patience, call.cancel)
        try:
            timer.start()
            self.opened = call.receive().opened
        except BaseException as failure:
            call.cancel()
            self._channel.close()
            raise self.error if getattr(failure, "reason", "") == "STREAM_CLOSED" else failure from None
        finally:
            timer.cancel()
        self.call: Call | None = call
        if not self._lockstep:
            again = None if request.HasField("run") or request.participant else _pinned(request, self.opened)
            threading.Thread(target=self._listen, args=(call, again), name="understudy-stream", daemon=True).start()

    def too_slow(self) -> errors.Error:
        return errors.Unavailable(f"the server at {self._connection.address} took too long", "SERVER_UNAVAILABLE")

    def _listen(self, call: Call, again: OpenStream | None) -> None:
        while True:
            try:
                while True:
                    reply = call.receive()
                    if reply.HasField("opened"):
                        self.call = call
                    else:
                        self._inbox.put(reply)
            except errors.Error as error:
                self.error = error
            finally:
                was_up, self.call = self.call, None
                if was_up:
                    self._inbox.put(None)
            if again is None or not call.worth_reopening or self._closed.wait(_BETWEEN_ATTEMPTS):
                return
            try:
                call = Call(self._connection, self._channel, again)
            except ValueError:  # The channel was closed just now.
                return

    def receive(self, call: Call | None, deadline: float) -> DriveReply | None:
        """The next reply, or None at the deadline, by `time.perf_counter`. Waits only for as long as `call` is up.

        In lock-step there is no deadline, and a broken link raises.
        """
        if self._lockstep:
            if call is None:
                raise self.error
            try:
                return call.receive()
            except errors.Error as error:
                self.error, self.call = error, None
                raise
            except BaseException:  # gRPC cannot take up a read that was interrupted.
                self.error = errors.Unavailable("the stream was interrupted", "STREAM_CLOSED")
                self.drop(call)
                raise
        while (left := deadline - time.perf_counter()) > 0:
            try:
                reply = self._inbox.get(call is not None and call is self.call, left)
            except Empty:
                return None
            if reply is not None:
                return reply
        return None

    def drop(self, call: Call) -> None:
        """Ends this call, as if the link had broken."""
        call.worth_reopening = True
        if self.call is call:
            self.call = None
        call.cancel()

    def close(self) -> None:
        self._closed.set()
        if call := self.call:
            call.cancel()
        self._channel.close()


def _pinned(request: OpenStream, opened: StreamOpened) -> OpenStream:
    again = OpenStream()
    again.CopyFrom(request)
    again.scene.revision = opened.scene.revision
    if not again.scene.plant.HasField("file"):
        again.scene.plant.CopyFrom(opened.scene.plant)
    if again.HasField("policy"):
        again.policy.CopyFrom(opened.policy)
    if again.HasField("record"):
        again.record.if_taken = RecordingName.NUMBER
    return again
