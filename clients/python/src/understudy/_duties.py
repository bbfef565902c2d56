"""What a robot applies, given the answers that did and did not come.

These are the client's duties of control.proto, apart from the link and the wall clock.
"""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from understudy._estimate import Estimate
from understudy._view import Array
from understudy.feedback import TIME_ROUNDING, Feedback, Slew
from understudy.v1 import control_pb2, execution_pb2, views

Arming = Literal["armed", "stopping", "holding"]

# In seconds.
_BRIEF_GAP = 0.5
_IDLE_REST_TIME = 1.0
_NEVER = -math.inf

_FAULTS = {number: name.lower() for name, number in control_pb2.Answer.Fault.items()}


@dataclass(slots=True)
class Decision:
    """What to apply now, and where it came from."""

    control: Array
    """Always finite and within the limits. An input that was accepted comes back bit for bit."""
    source: Literal["answer", "earlier_answer", "fallback"]
    """The server's answer to this step; its answer to an earlier one, on a slow link; or this client, by itself."""
    arming: Arming
    """While "stopping" the pilot is ignored. While "holding" the fallback keeps the robot at rest, until `arm`."""
    connected: bool
    answer: views.Answer | None
    """The one that gave the control; None for the fallback."""
    fault: str
    """What the server found wrong with the newest tick that it answered in this step: "no_fault", "bad_state"..."""
    waited: float
    """Seconds."""

    @property
    def authority(self) -> Literal["human", "autonomy", "nobody"]:
        return "autonomy" if self.answer is None else self.answer.authority

    @property
    def reason(self) -> str:
        """The answer's, such as "safe" or "unsafe", or else "fallback"."""
        return "fallback" if self.answer is None else self.answer.reason

    @property
    def clearance(self) -> float:
        """The least distance to an obstacle or value of a limit. NaN under the fallback."""
        return math.nan if self.answer is None else self.answer.clearance

    @property
    def certified(self) -> bool:
        """Whether the filter found a backup that is safe after this control."""
        return self.answer is not None and self.answer.certified


class Duties:
    """A step is `begin`, then `take` for each answer that comes, then `finish`."""

    def __init__(self, opened: control_pb2.StreamOpened, first_delay: float | None) -> None:
        """`first_delay` stands for the link's until that is measured. None for lock-step, in which that is always 0."""
        self._states, self._period, self._first_delay = len(opened.states), 1 / opened.rate, first_delay
        self.low = np.array([each.min if each.HasField("min") else -math.inf for each in opened.controls])
        self.high = np.array([each.max if each.HasField("max") else math.inf for each in opened.controls])
        zeros = [0.0] * self._states
        idle = execution_pb2.FeedbackTable(
            times=[0], states=zeros, controls=opened.idle_control, gains=zeros * len(self.low)
        )
        self._idle = Feedback(idle, self._states, self.low, self.high)
        rates = [each.max_rate if each.HasField("max_rate") else math.inf for each in opened.controls]
        self._slew = Slew(rates, self.low, self.high, self._period, opened.idle_control)
        self._measured = len(opened.measurements) > 0
        self._estimate: Estimate | None = None  # For the fallback in hand.

        self.arming: Arming = "armed"
        self._sequence = 0
        self._ages: deque[float] = deque(maxlen=16)
        self._fresh: control_pb2.Answer | None = None  # The newest usable answer of this step.
        self._newest_time = math.nan  # Of this step's newest answer, usable or not.
        self._fault = 0
        self.end_episode()

    def stop(self) -> None:
        if self.arming == "armed":
            self.arming, self._stopped_at, self._first_wanted = "stopping", math.inf, self._sequence + 1

    def arm(self) -> None:
        if self.arming != "armed":
            self.arming, self._armed_at = "armed", math.nan  # Until the next step.

    def end_episode(self) -> None:
        # Answers to earlier ticks than this are superseded, or from before a stop or this episode.
        self._first_wanted = self._sequence + 1
        self._latest_time = self._now = self._armed_at = _NEVER
        self._applied_at = self._estimated_at = math.nan
        self._stopped_at = math.inf
        if self.arming == "holding":
            self._fallback_time = _NEVER
        else:
            self._fallback, self._rest_time, self._estimate = self._idle, _IDLE_REST_TIME, None
            self._rates: list[float] = []  # Of the fallback in hand.
            self._fallback_time = math.nan  # Until the first step.

    def note_applied(self, control: list[float]) -> None:
        """If the robot applied something else than the decision."""
        if len(control) == len(self.low) and all(map(math.isfinite, control)):
            self._slew.last = np.array(control)

    def link_delay(self) -> float:
        if self._first_delay is None or not self._ages:
            return self._first_delay or 0.0
        return sorted(self._ages)[3 * len(self._ages) // 4]

    def begin(self, time: float) -> int:
        """Returns the tick's sequence."""
        if math.isfinite(time) and time > self._latest_time:
            self._now = self._latest_time = time
        else:
            self._now += self._period
        if math.isfinite(self._now):
            if math.isnan(self._fallback_time):
                self._fallback_time = self._now
            if math.isnan(self._armed_at):
                self._armed_at = self._now
        self._fresh, self._newest_time, self._fault = None, math.nan, 0
        self._sequence += 1
        return self._sequence

    def take(self, answer: control_pb2.Answer, waited: float) -> None:
        self._fault, self._newest_time = answer.fault, answer.time
        age = self._now + waited - answer.time
        if not (
            self.arming != "holding"
            and self._first_wanted <= answer.sequence <= self._sequence
            and math.isfinite(age)
            and age <= answer.expires
            and math.isfinite(answer.rest_time)
            and len(answer.control) == len(self.low)
            and all(map(math.isfinite, answer.control))
            and len(rates := answer.fallback_rates[:]) in (0, len(self.low))
            and all(rate > 0 for rate in rates)
        ):
            return
        try:
            fallback = Feedback(answer.fallback, self._states, self.low, self.high)
            self._estimate = Estimate(answer.fallback, answer.estimate, answer.covariance) if self._measured else None
        except ValueError:
            return
        self._fallback, self._estimated_at, self._rates = fallback, answer.time, rates
        self._fresh, self._fallback_time, self._rest_time = answer, answer.time, answer.rest_time
        self._first_wanted = answer.sequence + 1
        if self.arming == "stopping" and self._stopped_at == math.inf:
            self._stopped_at = answer.time + answer.rest_time

    def finish(self, state: ArrayLike, waited: float, connected: bool) -> Decision:
        if math.isfinite(newest_age := self._now + waited - self._newest_time):
            self._ages.append(max(newest_age, 0.0))
        age, answer = self._now + waited - self._fallback_time, None
        source: Literal["answer", "earlier_answer", "fallback"]
        # An answer that came early in the step may have expired while the step waited for a newer one.
        if self._fresh is not None and age <= self._fresh.expires:
            control, answer = np.array(self._fresh.control[:]), views.Answer(self._fresh)
            source = "answer" if self._fresh.sequence == self._sequence else "earlier_answer"
        else:
            if self._estimate:
                row, seconds = self._fallback.row(age - waited - TIME_ROUNDING), self._now - self._estimated_at
                state, self._estimated_at = self._estimate.step(row, seconds, self._slew.last, state), self._now
            control, source = self._fallback(age + TIME_ROUNDING, state), "fallback"
            if self._rates:
                gently = Slew(self._rates, self.low, self.high, self._period, self._slew.last)
                control = gently(control, self._now - self._applied_at)
            if age >= max(self._rest_time, _BRIEF_GAP) and self._now - self._armed_at >= _BRIEF_GAP:
                self.arming = "holding"
        if self.arming == "stopping" and self._now >= self._stopped_at:
            self.arming = "holding"
        control, self._applied_at = self._slew(control, self._now - self._applied_at), self._now
        return Decision(control, source, self.arming, connected, answer, _FAULTS.get(self._fault, "unknown"), waited)
