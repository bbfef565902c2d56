"""Runs a plan on the robot itself, with no server. Nothing then checks it against obstacles."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from understudy import errors
from understudy._view import Array
from understudy.feedback import TIME_ROUNDING, Feedback, as_number, as_vector
from understudy.v1 import execution_pb2, views


@dataclass(frozen=True)
class Command:
    control: Array | None
    """None for as long as the plan is refused, because the robot is not at its start."""
    stray_state: int | None
    """The index of the first state that is too far from the start, or further from the plan than was verified."""
    finished: bool
    """The plan has ended, and the control holds the robot at rest."""
    too_slow: bool = False
    """This step came later after the last than the plan's `longest_period`, beyond which nothing was verified."""


class Tracker:
    """Takes what `Client.download_plan` returns, or the bytes of its `proto`. Raises if the plan must not run."""

    def __init__(self, plan: views.ExecutablePlan | bytes) -> None:
        if isinstance(plan, bytes):
            plan = views.ExecutablePlan(execution_pb2.ExecutablePlan.FromString(plan))
        if plan.refusal:
            raise errors.Refused(plan.refusal, "PLAN_REFUSED")
        self._plan, states = plan, len(plan.start_tolerance)
        try:
            if len(plan.control_min) != len(plan.control_max) or len(plan.tracking_tolerance) != states:
                raise ValueError("its limits are incomplete")
            self._feedback = Feedback(plan.proto.table, states, plan.control_min, plan.control_max)
        except ValueError as fault:
            message = f"this plan cannot be tracked, as {fault}; plan with executable=True and use download_plan"
            raise errors.InvalidInput(message, "INVALID_INPUT") from None
        self._start: float | None = None
        self._elapsed = 0.0
        self._interval = float(np.ptp(self._feedback.times[:2]))

    def step(self, t: float, state: ArrayLike) -> Command:
        """The plan begins at the first step that finds the robot at its start.

        A time that is not finite or does not rise moves the plan on as much as the last step did, so that it still
        reaches its stop.
        """
        t = as_number(t)
        if self._start is None:
            stray = self._first_stray(state, self._plan.start_tolerance)
            if stray is not None or not math.isfinite(t):
                return Command(None, stray, False)
            self._start, too_slow = t, False
        else:
            if math.isfinite(t) and t - self._start > self._elapsed:
                self._interval, self._elapsed = t - self._start - self._elapsed, t - self._start
            else:
                self._elapsed += self._interval
            stray = self._first_stray(state, self._plan.tracking_tolerance)
            too_slow = self._interval > self._plan.longest_period + TIME_ROUNDING
        return Command(
            self._feedback(self._elapsed + TIME_ROUNDING, state), stray, self._elapsed >= self._plan.rest_time, too_slow
        )

    def _first_stray(self, state: ArrayLike, tolerance: Array) -> int | None:
        measured = as_vector(state)
        if measured is None or measured.shape != tolerance.shape:
            return 0
        near = abs(measured - self._feedback.states[self._feedback.row(self._elapsed + TIME_ROUNDING)]) <= tolerance
        return None if near.all() else int(near.argmin())
