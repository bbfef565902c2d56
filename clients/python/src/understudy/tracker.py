"""Runs a plan on the robot itself, with no server. Nothing then checks it against obstacles."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from understudy import errors
from understudy._estimate import Estimate
from understudy._view import Array
from understudy.feedback import TIME_ROUNDING, Feedback, Slew, as_number, as_vector
from understudy.v1 import execution_pb2, views

_FIRST_SPREAD = 50  # Of an estimate, in the start's tolerances.


@dataclass(frozen=True)
class Command:
    control: Array | None
    """None for as long as the plan is refused, because the robot, or a control with a max_rate, is not at its start."""
    stray_state: int | None
    """The index of the first state that is too far from the start, or further from the plan than was verified."""
    finished: bool
    """The plan has ended, and the control holds the robot at rest."""
    too_slow: bool = False
    """This step came later after the last than the plan's `longest_period`, beyond which nothing was verified."""


class Tracker:
    """Takes what `Client.download_plan` returns, or the bytes of its `proto`. Raises if the plan must not run.

    `idle_control` is what the robot runs until the plan begins. If the plant declares measurements, it is required, and
    steps take those in place of the state unless `full_state`.
    """

    def __init__(
        self, plan: views.ExecutablePlan | bytes, idle_control: ArrayLike | None = None, *, full_state: bool = False
    ) -> None:
        if isinstance(plan, bytes):
            plan = views.ExecutablePlan(execution_pb2.ExecutablePlan.FromString(plan))
        if plan.refusal:
            raise errors.Refused(plan.refusal, "PLAN_REFUSED")
        self._plan, states = plan, len(plan.start_tolerance)
        try:
            if len(plan.control_min) != len(plan.control_max) or len(plan.tracking_tolerance) != states:
                raise ValueError("its limits are incomplete")
            self._feedback = Feedback(plan.proto.table, states, plan.control_min, plan.control_max)
            self._estimate = (
                self._first_estimate() if plan.proto.table.HasField("observer") and not full_state else None
            )
        except ValueError as fault:
            message = f"this plan cannot be tracked, as {fault}; plan with executable=True and use download_plan"
            raise errors.InvalidInput(message, "INVALID_INPUT") from None
        idle = as_vector(self._feedback.controls[0] if idle_control is None and not self._estimate else idle_control)
        if idle is None or idle.shape != plan.control_min.shape or not np.isfinite(idle).all():
            raise errors.InvalidInput("idle_control must be one finite number for each control", "INVALID_INPUT")
        rates = plan.control_rate if len(plan.control_rate) == len(idle) else np.full_like(idle, math.inf)
        self._slew = Slew(rates, plan.control_min, plan.control_max, plan.longest_period, idle)
        self._waited_until = math.nan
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
            waited, self._waited_until = t - self._waited_until, t
            if 0 < waited < self._interval:
                self._interval = waited
            if self._estimate and not np.isfinite(self._estimate.state).all():
                self._estimate = self._first_estimate()
            state = self._observe(state, waited)
            doubt = np.sqrt(self._estimate.covariance.diagonal().clip(0)) if self._estimate else 0
            stray = self._first_stray(state, self._plan.start_tolerance - doubt)
            reach = self._slew.rates * (self._plan.longest_period + TIME_ROUNDING)
            if (
                stray is not None
                or not math.isfinite(t)
                or any(abs(self._feedback.controls[0] - self._slew.last) > reach)
            ):
                return Command(None, stray, False)
            self._start, too_slow = t, False
        else:
            if math.isfinite(t) and t - self._start > self._elapsed:
                self._interval, self._elapsed = t - self._start - self._elapsed, t - self._start
            else:
                self._elapsed += self._interval
            state = self._observe(state, self._interval)
            stray = self._first_stray(state, self._plan.tracking_tolerance)
            too_slow = self._interval > self._plan.longest_period + TIME_ROUNDING
        control = self._slew(self._feedback(self._elapsed + TIME_ROUNDING, state), self._interval)
        return Command(control, stray, self._elapsed >= self._plan.rest_time, too_slow)

    def _first_estimate(self) -> Estimate:
        spread = _FIRST_SPREAD * self._plan.start_tolerance
        return Estimate(self._plan.proto.table, self._feedback.states[0], np.diag(spread**2))

    def _observe(self, sensed: ArrayLike, seconds: float) -> ArrayLike:
        if not self._estimate:
            return sensed
        return self._estimate.step(self._feedback.row(self._elapsed - TIME_ROUNDING), seconds, self._slew.last, sensed)

    def _first_stray(self, state: ArrayLike, tolerance: Array) -> int | None:
        measured = as_vector(state)
        if measured is None or measured.shape != tolerance.shape:
            return 0
        near = abs(self._feedback.deviation(self._elapsed + TIME_ROUNDING, measured)) <= tolerance
        return None if near.all() else int(near.argmin())
