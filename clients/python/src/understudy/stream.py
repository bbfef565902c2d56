"""A robot's control loop under the server's assistance. None of this replaces a hardware emergency stop.

control.proto says exactly what a step does.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Iterable
from itertools import islice
from time import perf_counter
from typing import Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike
from typing_extensions import Self

from understudy import errors
from understudy._connection import Connection
from understudy._duties import Decision, Duties
from understudy._link import Link
from understudy._view import Array
from understudy.feedback import as_number, as_vector
from understudy.scan import Scan, Sensor, write_scan
from understudy.v1 import control_pb2, views
from understudy.v1.control_pb2 import Applied, DriveRequest, Tick

Method = Literal["filter", "none", "mda", "mda_ilqg"]

# In seconds.
_LONGEST_DELAY = 1.0
_RESERVE = 2e-3  # Of a step, for waking up and for the fallback; at most a quarter of it.

# One more than the server takes, so that it rejects the tick and the tick stays small.
_TOO_MANY_NUMBERS = 129
_TOO_MANY_OBSTACLES = 257


class Obstacle(NamedTuple):
    """A circle or sphere, taken to move in a straight line."""

    at: ArrayLike
    radius: float
    velocity: ArrayLike = ()


class StreamOptions(TypedDict, total=False):
    lockstep: bool
    """For a simulator that waits for each answer: there is no deadline and no delay, and a broken link raises."""
    record: str
    """Stores each episode as a recording of this name, numbered if it is taken."""
    deadline: float
    """The longest that a step takes, in seconds, at most 1. Half of the scene's period by default."""
    robot_delay: float
    """The seconds that the robot's own sensors and drives add, from measuring a state to acting on a control."""
    patience: float
    """The seconds to wait for opening, which may have to register the scene, and for ending an episode. 60."""
    epsilon: float
    """For MDA: the clearance below which the autonomy takes over."""
    sensor: Sensor
    """The steps will bring scans, which replace the scene's own obstacles."""
    full_state: bool
    """Steps give the whole state, as a simulator can, although the plant declares measurements."""


def _numbers(values: object) -> list[float]:
    """What cannot be read as numbers is sent as NaN, which has a defined answer, so that a step need not raise."""
    vector = as_vector(values)
    numbers: list[float] = [math.nan] if vector is None else vector[:_TOO_MANY_NUMBERS].tolist()
    return numbers


class Stream:
    """For one thread at a time, except for `stop` and `arm`. `Client.assist` and `Client.run_plan` open one."""

    def __init__(self, connection: Connection, request: control_pb2.OpenStream, options: StreamOptions) -> None:
        if unknown := options.keys() - StreamOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        deadline = options.get("deadline", 0)
        self._robot_delay, self._patience = options.get("robot_delay", 0), options.get("patience", 60)
        if not (0 <= deadline <= _LONGEST_DELAY and 0 <= self._robot_delay <= _LONGEST_DELAY):
            raise errors.InvalidInput("deadline and robot_delay must be from 0 to 1 s", "INVALID_INPUT")
        if not 0 < self._patience <= 1e6:
            raise errors.InvalidInput("patience must be above 0 and at most 1,000,000 s", "INVALID_INPUT")
        self.lockstep = request.lockstep = options.get("lockstep", False)
        request.full_state = options.get("full_state", False)
        if options.get("sensor") is not None:
            request.sensor.max_age, request.sensor.resolution = options["sensor"]
        if options.get("epsilon") is not None:
            request.epsilon = options["epsilon"]
        if options.get("record") is not None:
            request.record.name, request.record.if_taken = options["record"], request.record.NUMBER
        self._records = request.HasField("record")

        self._link = Link(connection, request, self._patience)
        self._release = weakref.finalize(self, self._link.close)
        self.opened = views.StreamOpened(self._link.opened)
        """The plant's states and controls, the scene's rate and so on."""
        self.period = 1 / self.opened.rate
        self.deadline = math.inf if self.lockstep else deadline or self.period / 2
        self._duties = Duties(self._link.opened, None if self.lockstep else self.deadline)
        self._wish: dict[str, Callable[[], None]] = {}  # Its operations are atomic, and so need no lock.
        self._decided: list[float] = []
        self._applied = Applied()
        self._in_episode = False

    @property
    def limits(self) -> tuple[Array, Array]:
        """The least and the greatest value of each control."""
        return self._duties.low.copy(), self._duties.high.copy()

    @property
    def link_error(self) -> errors.Error | None:
        """Why the link last broke, until it is mended."""
        return None if self._link.call else self._link.error

    def step(
        self,
        t: float,
        state: ArrayLike,
        pilot_input: ArrayLike | None = None,
        obstacles: Iterable[Obstacle] | None = None,
        *,
        scan: Scan | None = None,
        dead_man: bool | None = None,
    ) -> Decision:
        """What to apply, given the state that was measured at the robot's time `t`, in seconds.

        Give each `scan` once, and say whether the `dead_man` input is held on every step if the scene has one.
        If `opened.measurements` has any, `state` holds those instead, and the answer has the `estimate`.
        Obstacles, even an empty list, replace the scene's own. In real time this returns by the deadline, and neither
        bad numbers nor a lost server make it raise. In lock-step it waits, and a broken link raises.
        """
        start, duties = perf_counter(), self._duties
        self._check_open()
        if wish := self._wish.pop("next", None):
            wish()
        t, call = as_number(t), self._link.call
        request, measured = self._write_tick(t, state, pilot_input, obstacles)
        if scan is not None:
            write_scan(scan, self.opened.dimensions, request.tick.scan)
        if dead_man is not None:
            # Only a plain yes: the text "false", or NaN, would be true to Python.
            request.tick.dead_man = Tick.HELD if as_number(dead_man) == 1 else Tick.RELEASED
        sequence = request.tick.sequence = duties.begin(t)
        self._in_episode, self._applied = True, Applied()  # If this step is interrupted, the next reports a gap.
        if call:
            request.tick.missed_deadlines = call.missed_deadlines
            call.send_tick(request)

        until, answered = start + self.deadline - min(_RESERVE, self.deadline / 4), False
        while not answered and (reply := self._link.receive(call, until)):
            if reply.HasField("answer"):
                answered = reply.answer.sequence == sequence
                duties.take(reply.answer, self._since(start))
        if call and not answered:
            call.missed_deadlines += 1

        decision = duties.finish(measured, self._since(start), self._link.call is not None)
        self._decided = decision.control.tolist()
        self._applied = Applied(control=self._decided, source=Applied.ANSWER if decision.answer else Applied.FALLBACK)
        self._applied.lag = decision.waited + self._robot_delay
        return decision

    def report_applied(self, control: ArrayLike | None) -> None:
        """Call this after a step if the robot applied something else than its control; with None if you cannot say."""
        applied = [] if control is None else _numbers(control)
        if applied != self._decided:
            self._applied = Applied(control=applied, source=Applied.PROGRAM, lag=self._applied.lag)
            self._duties.note_applied(applied)

    def stop(self) -> None:
        """From the next step, ignores the pilot and brings the robot to rest. Go on stepping until it is holding.

        Any thread or a signal handler may call this.
        """
        self._wish["next"] = self._duties.stop

    def arm(self) -> None:
        """From the next step, lets a robot that is stopping or holding move again. If both are called, `stop` wins."""
        self._wish.setdefault("next", self._duties.arm)

    def end_episode(self, outcome: str = "", t: float = 0, state: ArrayLike | None = None) -> views.EpisodeEnded:
        """Returns once the episode's recording is on the server's disk, or raises. It waits: park the robot first.

        `t` and `state` say where the last step led. The next step begins another episode, on any clock.
        """
        self._check_open()
        last = [] if state is None else _numbers(state)
        end = control_pb2.EndEpisode(outcome=outcome, applied=self._applied, time=t, state=last)
        self._duties.end_episode()
        self._in_episode, self._applied = False, Applied()
        if not (call := self._link.call):
            raise self._link.error
        call.send(DriveRequest(end=end))
        until = perf_counter() + self._patience
        try:
            while not (reply := self._link.receive(call, until)) or not reply.HasField("ended"):
                if not reply:
                    raise self._link.too_slow() if call is self._link.call else self._link.error
        except BaseException:
            self._link.drop(call)  # Or its late acknowledgement could be taken for the next episode's.
            raise
        if reply.ended.HasField("error"):
            raise errors.from_message(reply.ended.error)
        return views.EpisodeEnded(reply.ended)

    def close(self) -> None:
        """Ends an episode that is being recorded, and raises if that fails. It does not bring the robot to rest."""
        try:
            if self._records and self._in_episode and self._release.alive:
                self.end_episode()
        finally:
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *rest: object) -> None:
        if kind is None:
            self.close()
        else:  # The program's own handler may have a robot to make safe, and must not wait for a server.
            self._release()

    def _check_open(self) -> None:
        if not self._release.alive:
            raise errors.Refused("the stream is closed", "STREAM_CLOSED")

    def _since(self, start: float) -> float:
        return 0.0 if self.lockstep else perf_counter() - start

    def _write_tick(
        self, t: float, state: object, pilot_input: object, obstacles: Iterable[Obstacle] | None
    ) -> tuple[DriveRequest, list[float]]:
        request, measured = DriveRequest(), _numbers(state)
        tick = request.tick
        tick.time = t
        tick.state.extend(measured)
        if pilot_input is not None:
            tick.input.extend(_numbers(pilot_input))
        tick.delay = min(self._duties.link_delay() + self._robot_delay, _LONGEST_DELAY)
        tick.applied.CopyFrom(self._applied)
        tick.stop = self._duties.arming != "armed"
        if obstacles is not None:
            tick.sees_obstacles = True
            try:
                for at, radius, velocity in islice(obstacles, _TOO_MANY_OBSTACLES):
                    tick.obstacles.add(at=_numbers(at), radius=as_number(radius), velocity=_numbers(velocity))
            except (TypeError, ValueError):
                tick.obstacles.add(radius=math.nan)
        return request, measured
