"""Gymnasium's continuous LunarLander as the built-in plant `lander`. Needs the extra `gym`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from understudy._view import Array
from understudy.gym import Assisted
from understudy.stream import Obstacle, Stream

_CENTRE_ABOVE_ORIGIN = 0.1013  # Of the hull's mass, in metres.
_JUST_ON = 1e-6


def state_of(observation: ArrayLike) -> Array:
    """x, y, theta, vx, vy and omega of the hull's centre of mass, from the middle of the landing pad."""
    x, y, vx, vy, theta, omega = np.asarray(observation)[:6].tolist()
    x = 10 * x - _CENTRE_ABOVE_ORIGIN * math.sin(theta)
    y = 20 / 3 * y + 0.6 + _CENTRE_ABOVE_ORIGIN * math.cos(theta)
    return np.array([x, y, theta, 5 * vx, 7.5 * vy, 2.5 * omega])


def power_of(stick: ArrayLike) -> tuple[float, float]:
    """What the main and side engines deliver. Each is off, or at half power or more."""
    main, side = np.asarray(stick).tolist()
    if math.isnan(main) or math.isnan(side):
        return math.nan, math.nan  # So that the server refuses it.
    return 0.5 + 0.5 * _clip(main) if main > 0 else 0.0, _clip(side) if abs(side) > 0.5 else 0.0


def stick_for(power: ArrayLike) -> Array:
    """The stick position whose power is nearest to this."""
    main, side = np.asarray(power).tolist()
    if abs(side) >= 0.25:
        side = math.copysign(max(abs(side), 0.5 + _JUST_ON), side)
    return np.array([_clip(max(2 * main - 1, _JUST_ON) if main >= 0.25 else 2 * main - 1), _clip(side)])


def assisted(
    env: gymnasium.Env[Any, Any], stream: Stream, obstacles: Callable[[], Iterable[Obstacle]] | None = None
) -> Assisted:
    """The environment under a lock-step stream, whose scene must have the plant `lander` and a rate of 50."""
    return Assisted(env, stream, state_of=state_of, control_of=power_of, action_for=stick_for, obstacles=obstacles)


def _clip(value: float) -> float:
    return max(-1.0, min(1.0, value))
