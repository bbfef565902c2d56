"""Three scenes on Gymnasium's own lunar lander physics.

The lander succeeds by crossing x = GOAL_X. It crashes if any part touches the ground, if its enclosing circle touches
an obstacle, or if its centre leaves |x| < WALL_X, y < CEILING_Y. The ground is flat, at y = 0.
"""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.box2d.lunar_lander import LunarLander

from understudy import Obstacle
from understudy.lunar_lander import state_of

SCENES = ("open", "moving", "gap")

DT = 0.02
MAX_TICKS = 1000
LANDER_RADIUS = 1.2
START_X, GOAL_X, WALL_X, CEILING_Y = -6.0, 6.0, 10.0, 12.0
GAP_WIDTH, GAP_RADIUS = 3.8, 3.0
MOVER_RADIUS, MOVER_ENTRY_X, MOVER_EXIT_X = 1.0, 20.0, -12.0

Circle = tuple[float, float, float, float]  # x, y, radius and vx.


class Scene(gymnasium.Env[Any, Any]):
    """A seed decides the start and all luck. `info["outcome"]` is "success", "timeout", or what the lander hit."""

    def __init__(self, name: str, has_goal: bool) -> None:
        self._name, self._has_goal = name, has_goal
        self._physics: Any = LunarLander(continuous=True)
        self.action_space, self.observation_space = self._physics.action_space, self._physics.observation_space
        self.circles: list[Circle] = []

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        start_random, self._random, self.pilot_random = np.random.default_rng(seed).spawn(3)
        observation = self._place_lander(seed, start_random)
        self.route_y = float(state_of(observation)[1])  # The height at which a sensible pilot crosses.
        self.least_clearance, self._ticks = math.inf, 0
        if self._name == "gap":
            self.route_y = self._random.uniform(4.5, 6.5)
            self.circles = [(0, self.route_y + side * (GAP_WIDTH / 2 + GAP_RADIUS), GAP_RADIUS, 0) for side in (-1, 1)]
        elif self._name == "moving":
            self._launch(self.route_y)
        return observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, _, _ = self._physics.step(action)
        x, y = state_of(observation)[:2].tolist()
        self._ticks += 1
        self.circles = [(cx + DT * vx, cy, radius, vx) for cx, cy, radius, vx in self.circles]
        if self._name == "moving" and self.circles[0][0] < MOVER_EXIT_X:
            self._launch(y)

        gaps = [math.hypot(x - cx, y - cy) - radius - LANDER_RADIUS for cx, cy, radius, _ in self.circles]
        to_obstacle, to_bounds = min(gaps, default=math.inf), min(WALL_X - abs(x), CEILING_Y - y)
        self.least_clearance = min(self.least_clearance, to_obstacle, to_bounds, y - LANDER_RADIUS)
        if self._physics.game_over or observation[6] or observation[7]:
            outcome = "ground"
        elif to_obstacle <= 0:
            outcome = "obstacle"
        elif to_bounds <= 0 or terminated:
            outcome = "bounds"
        elif x >= GOAL_X and self._has_goal:
            outcome = "success"
        elif self._ticks == MAX_TICKS:
            return observation, 0, False, True, {"outcome": "timeout"}
        else:
            return observation, 0, False, False, {}
        return observation, 0, True, False, {"outcome": outcome}

    def obstacles(self) -> list[Obstacle]:
        return [Obstacle((x, y), radius, (vx, 0)) for x, y, radius, vx in self.circles]

    def _launch(self, height: float) -> None:
        self.circles = [(MOVER_ENTRY_X, height, MOVER_RADIUS, -self._random.uniform(4, 6))]

    def _place_lander(self, seed: int | None, random: np.random.Generator) -> Any:
        """Over flat ground, with its legs settled, drifting at the start."""
        env, height = self._physics, random.uniform(4.5, 6.5)
        env.reset(seed=seed)
        env.world.DestroyBody(env.moon)
        env.moon = env.world.CreateStaticBody()
        env.moon.CreateEdgeFixture(vertices=[(-5.0, env.helipad_y), (25.0, env.helipad_y)], friction=0.1)
        for _ in range(10):  # The legs are created out of place, and snap to their joints.
            env.step(np.zeros(2))
        hull = env.lander
        poses = [(body, hull.GetLocalPoint(body.position), body.angle - hull.angle) for body in (hull, *env.legs)]
        drift = tuple(random.uniform(-1, 1, size=2).tolist())
        for body, offset, angle in poses:
            body.position = (WALL_X + START_X + offset.x, env.helipad_y + height + offset.y)
            body.angle, body.linearVelocity, body.angularVelocity = angle, drift, 0.0
        return env.step(np.zeros(2))[0]
