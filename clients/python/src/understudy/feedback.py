"""A feedback law by time: all the mathematics that a robot's client has. It serves the fallback and local tracking."""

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
        numbers = packed_doubles(table, sizes)
        self.times = numbers[:rows]
        if not np.isfinite(numbers).all() or (self.times[1:] < self.times[:-1]).any():
            raise ValueError("the feedback table's numbers must be finite, and its times must rise")
        self.states = numbers[rows : rows * (1 + n)].reshape(rows, n)
        self.controls = numbers[rows * (1 + n) : rows * (1 + n + m)].reshape(rows, m)
        self.gains = numbers[rows * (1 + n + m) :].reshape(rows, m, n)
        self._low, self._high = low, high

    def row(self, time: float) -> int:
        return int(self.times[1:].searchsorted(time, "right"))

    def __call__(self, time: float, state: ArrayLike) -> Array:
        """A state that is not finite counts as being on the table, and so do all if there are not n of them."""
        row, measured = self.row(time), as_vector(state)
        control = self.controls[row]
        if measured is not None and len(measured) == self.states.shape[1]:
            with np.errstate(all="ignore"):
                corrected = control + self.gains[row] @ np.where(np.isfinite(measured), measured - self.states[row], 0)
            control = np.where(np.isfinite(corrected), corrected, control)
        clipped: Array = np.minimum(np.maximum(control, self._low), self._high)
        return clipped


def as_number(value: object) -> float:
    """NaN for anything but a number."""
    try:
        return float(value)  # type: ignore[arg-type]
    except Exception:
        return math.nan
