"""A feedback law by time, which a robot evaluates by itself. It serves the fallback and local tracking."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from understudy._view import Array, packed_doubles
from understudy.v1 import execution_pb2

TIME_ROUNDING = 1e-9
"""Seconds added to an age, so that a step that falls on a row's time takes that row however the clock was rounded."""


def as_vector(values: object) -> Array | None:
    """A copy of some numbers, or None if that is not what they are. A column or a row counts as a vector."""
    try:
        vector = np.array(values, dtype=np.float64)
    except Exception:  # Other libraries' arrays raise what they like, and a robot's step must go on.
        return None
    return vector.ravel() if vector.size in (1, *vector.shape) else None


class Feedback:
    """With r the last row whose time has come, u = clip(controls[r] + gains[r] (x - states[r])).

    The first row acts before its time, and the last holds for ever. Raises ValueError for a table that is unsound.
    """

    def __init__(self, table: execution_pb2.FeedbackTable, states: int, low: Array, high: Array) -> None:
        rows, n, m = len(table.times), states, len(low)
        sizes = (rows, len(table.states), len(table.controls), len(table.gains))
        if rows == 0 or sizes != (rows, rows * n, rows * m, rows * m * n):
            raise ValueError("the feedback table's arrays are incomplete")
        lists = (table.times, table.states, table.controls, table.gains)
        # The quick way needs these four to be the message's last fields.
        extended = table.interpolated or table.periodic or table.HasField("observer")
        numbers = np.concatenate(lists) if extended else packed_doubles(table, sizes)
        self.times = numbers[:rows]
        if not np.isfinite(numbers).all() or (self.times[1:] < self.times[:-1]).any():
            raise ValueError("the feedback table's numbers must be finite, and its times must rise")
        self.states = numbers[rows : rows * (1 + n)].reshape(rows, n)
        self.controls = numbers[rows * (1 + n) : rows * (1 + n + m)].reshape(rows, m)
        self.gains = numbers[rows * (1 + n + m) :].reshape(rows, m, n)
        self._low, self._high, self._interpolated = low, high, table.interpolated
        self._periodic = [index for index in table.periodic if 0 <= index < n]

    def row(self, time: float) -> int:
        return int(self.times[1:].searchsorted(time, "right"))

    def deviation(self, time: float, state: Array) -> Array:
        """How far each state is from where the table has it."""
        row = self.row(time)
        reference = self.states[row]
        if self._interpolated and row + 1 < len(self.times) and time > self.times[row]:
            share = (time - self.times[row]) / (self.times[row + 1] - self.times[row])
            reference = reference + share * (self.states[row + 1] - reference)
        deviation: Array = state - reference
        for index in self._periodic:
            if math.isfinite(deviation[index]):
                deviation[index] = math.remainder(deviation[index], math.tau)
        return deviation

    def __call__(self, time: float, state: ArrayLike) -> Array:
        """A state that is not finite counts as being on the table, and so do all if there are not n of them."""
        row, measured = self.row(time), as_vector(state)
        control = self.controls[row]
        if measured is not None and len(measured) == self.states.shape[1]:
            with np.errstate(all="ignore"):
                deviation = np.where(np.isfinite(measured), self.deviation(time, measured), 0)
                corrected = control + self.gains[row] @ deviation
            control = np.where(np.isfinite(corrected), corrected, control)
        clipped: Array = np.minimum(np.maximum(control, self._low), self._high)
        return clipped


class Slew:
    """Holds controls to their `max_rate`. `last` is what the robot applied last."""

    def __init__(self, rates: ArrayLike, low: Array, high: Array, period: float, last: ArrayLike) -> None:
        self.rates, self.last = np.array(rates, dtype=float), np.array(last, dtype=float)
        self._low, self._high, self._period, self._limited = low, high, period, np.isfinite(self.rates).any()

    def __call__(self, control: Array, seconds: float) -> Array:
        """At most two periods of `seconds` count, and one does if it is not a time above zero."""
        if self._limited:
            reach = self.rates * (min(seconds, 2 * self._period) if 0 < seconds < math.inf else self._period)
            control = control.clip(self.last - reach, self.last + reach).clip(self._low, self._high)
        self.last = control.copy()
        return control


def as_number(value: object) -> float:
    """NaN for anything but a number."""
    try:
        return float(value)  # type: ignore[arg-type]
    except Exception:
        return math.nan
