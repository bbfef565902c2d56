"""A robot's own estimate of its state, from its measurements and a feedback table's observer.

It serves the fallback and local tracking; while answers come, the server's estimate is used.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from understudy._view import Array
from understudy.feedback import as_vector
from understudy.v1 import execution_pb2

_MOST_STEPS = 64
# In standard deviations: one surprise beyond the first is a glitch, and the next widens the covariance to the second.
_IMPLAUSIBLE = 5
_PLAUSIBLE = 2


class Estimate:
    """A linear Kalman filter. Raises ValueError if the arrays are unsound. If it overflows, its state is not finite."""

    def __init__(self, table: execution_pb2.FeedbackTable, state: ArrayLike, covariance: ArrayLike) -> None:
        observer, rows = table.observer, len(table.times)
        n, m, p = len(table.states) // rows, len(table.controls) // rows, len(observer.noise)
        self.state: Array = np.array(state, dtype=float).reshape(n)
        self.covariance: Array = np.array(covariance, dtype=float).reshape(n, n)
        self._models = np.array(observer.models).reshape(rows, n + p, 1 + n + m)
        self._disturbance = np.array(observer.disturbance).reshape(n, n)
        self._noise, self._periodic, self._step = np.square(observer.noise), set(observer.periodic), observer.step
        self._surprised = [False] * p  # For each sensor, by its last reading.
        arrays = (self.state, self.covariance, self._models, self._disturbance, self._noise)
        if not (self._step > 0 and all(np.isfinite(array).all() for array in arrays)):
            raise ValueError("the observer's numbers must be finite")

    def step(self, row: int, seconds: float, control: Array, readings: ArrayLike) -> Array:
        """Moves on by `seconds` under `control`, takes in the readings with that row's model, and returns the state.

        A reading that is not finite is left out, and so are all if there are too many or too few.
        """
        n, measured = len(self.state), as_vector(readings)
        with np.errstate(all="ignore"):
            slopes = self._models[row, :, 1 : 1 + n]
            offsets = self._models[row, :, 0] + self._models[row, :, 1 + n :] @ control
            if seconds > 0:
                self._predict(slopes[:n], offsets[:n], seconds)
            if measured is not None and len(measured) == len(self._noise):
                for i, reading in enumerate(measured):
                    surprise = reading - offsets[n + i] - slopes[n + i] @ self.state
                    if math.isfinite(surprise):
                        wrapped = math.remainder(surprise, math.tau) if i in self._periodic else surprise
                        self._correct(i, slopes[n + i], np.float64(wrapped))
        return self.state

    def _predict(self, slopes: Array, offsets: Array, seconds: float) -> None:
        """The state moves by the midpoint rule, and the covariance by a transition of the same order."""
        steps = math.ceil(min(seconds / self._step, _MOST_STEPS))
        step, identity = min(seconds / steps, self._step), np.eye(len(offsets))
        moving = step * (identity + step / 2 * slopes)
        transition = identity + moving @ slopes
        for _ in range(steps):
            self.state = transition @ self.state + moving @ offsets
            self.covariance = transition @ self.covariance @ transition.T + step * self._disturbance

    def _correct(self, sensor: int, slopes: Array, surprise: np.float64) -> None:
        across, noise, again = self.covariance @ slopes, self._noise[sensor], self._surprised[sensor]
        doubt, widen = slopes @ across, 1.0
        self._surprised[sensor] = bool(doubt > 0 and abs(surprise) > _IMPLAUSIBLE * math.sqrt(doubt + noise))
        if self._surprised[sensor]:
            if not again:
                return
            widen = ((surprise / _PLAUSIBLE) ** 2 - noise) / doubt
        gain = widen * across / (widen * doubt + noise)
        self.state = self.state + gain * surprise
        narrowed = self.covariance - np.outer(gain, across)
        self.covariance = widen * (narrowed + narrowed.T) / 2
