"""Five simulated pilots of Gymnasium's lander. Each turns the time, state and obstacles into a stick position."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from gym_scenes import LANDER_RADIUS, Circle
from numpy.typing import NDArray

from understudy.lunar_lander import stick_for

Array = NDArray[np.float64]
Pilot = Callable[[float, Array, list[Circle]], Array]

CRUISE_SPEED = 2.0
GRAVITY, MAIN_ACCELERATION, SIDE_SPIN = 10.0, 17.477, 4.971


@dataclass(frozen=True)
class Flaws:
    """How a pilot falls short of the competent one."""

    slip: float = 0  # The chance, at each decision, of a uniformly random stick position.
    freeze: float = 0  # The chance, at each tick, of leaving the stick where it is.
    delay_ticks: int = 0  # The age of what the pilot sees.


FLAWS = {
    "competent": Flaws(),
    "noisy": Flaws(slip=0.5),
    "laggy": Flaws(freeze=0.92),
    "novice": Flaws(slip=0.2, freeze=0.8, delay_ticks=10),
}
PILOTS = (*FLAWS, "reckless")


def make_pilot(name: str, route_y: float, random: np.random.Generator) -> Pilot:
    return RecklessPilot(random) if name == "reckless" else GoalPilot(FLAWS[name], route_y, random)


def clip(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


def fly_at(state: Array, vx: float, vy: float, max_tilt: float = 0.35) -> Array:
    """Works towards a velocity: tilts to move sideways, and throttles to climb."""
    _, _, theta, now_vx, now_vy, omega = state.tolist()
    spin = 12 * (clip(-0.12 * (vx - now_vx), max_tilt) - theta) - 5 * omega
    lift = (GRAVITY + 3 * (vy - now_vy)) / max(math.cos(theta), 0.5)
    return stick_for((lift / MAIN_ACCELERATION, -spin / SIDE_SPIN))


class GoalPilot:
    """Cruises to the goal line, lines up with a gap and dodges what comes towards it."""

    def __init__(self, flaws: Flaws, route_y: float, random: np.random.Generator) -> None:
        self._flaws, self._route_y, self._random = flaws, route_y, random
        self._seen: deque[tuple[Array, list[Circle]]] = deque(maxlen=flaws.delay_ticks + 1)
        self._stick: Array | None = None

    def __call__(self, t: float, state: Array, circles: list[Circle]) -> Array:
        self._seen.append((state, circles))
        freeze, slip, main, side = self._random.random(4).tolist()
        if self._stick is None or freeze >= self._flaws.freeze:
            slipped = slip < self._flaws.slip
            self._stick = np.array([2 * main - 1, 2 * side - 1]) if slipped else self._intend(*self._seen[0])
        return self._stick

    def _intend(self, state: Array, circles: list[Circle]) -> Array:
        x, y = state[:2].tolist()
        height, speed = self._route_y, CRUISE_SPEED
        for cx, cy, radius, vx in circles:
            reach = radius + LANDER_RADIUS
            if vx != 0 and cx > x - reach:
                height = cy + (reach + 0.9) * (1 if cy < 6.5 else -1)
            elif vx == 0 and x < cx:
                speed = CRUISE_SPEED * max(0.2, 1 - 0.5 * abs(y - height))
        return fly_at(state, speed, clip(1.5 * (height - y), 3))


class RecklessPilot:
    """Every one to three seconds picks a new way to crash: ram, dive or jam the stick. It has no goal."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._until, self._mode = 0.0, "ram"
        self._jammed: Array = np.zeros(2)

    def __call__(self, t: float, state: Array, circles: list[Circle]) -> Array:
        if t >= self._until:
            self._until = t + self._random.uniform(1, 3)
            self._mode = str(self._random.choice(["ram", "ram", "dive", "jam"]))
            self._jammed = self._random.integers(-1, 2, size=2).astype(float)
        if self._mode == "jam":
            return self._jammed
        if self._mode == "dive" or not circles:
            return fly_at(state, 0, -8)
        x, y = state[:2].tolist()
        dx, dy = min(((cx - x, cy - y) for cx, cy, _, _ in circles), key=lambda offset: math.hypot(*offset))
        moving = circles[0][3] != 0  # It then waits in mid-field, in the obstacle's path.
        return fly_at(state, clip(-x if moving else 2 * dx, 5), clip(2 * dy, 5), max_tilt=0.7)
