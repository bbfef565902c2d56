"""Assistance for a Gymnasium environment. Needs the extra `gym`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from understudy.stream import Obstacle, Stream


def _same(values: Any) -> Any:
    return values


class Assisted(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Passes each action through a lock-step stream. One step of the environment must last one tick of the scene.

    `state_of` turns an observation into the plant's state. `control_of` gives the control that an action delivers, and
    `action_for` the action that comes nearest to delivering a control. `obstacles` gives what is in sight now.

    An action that is accepted reaches the environment untouched. Otherwise, whatever a dead zone or a discrete action
    adds or swallows is carried over to the next step, so that the average comes out right.

    `info` gains "decision" and "applied_action". A recorded episode's outcome is `info["outcome"]`, if there is one.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        stream: Stream,
        *,
        state_of: Callable[[Any], ArrayLike] = _same,
        control_of: Callable[[Any], ArrayLike] = _same,
        action_for: Callable[[Any], Any] = _same,
        obstacles: Callable[[], Iterable[Obstacle]] | None = None,
    ) -> None:
        if not stream.lockstep:
            raise ValueError("an environment waits for each action, so open its stream with lockstep=True")
        super().__init__(env)
        self.stream, self._obstacles = stream, obstacles
        self._state_of, self._control_of, self._action_for = state_of, control_of, action_for
        self._low, self._high = stream.limits
        self._owed = np.zeros_like(self._low)
        self._state: ArrayLike | None = None  # Between episodes there is none.
        self._ticks = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._end("reset")
        self.stream.arm()
        observation, info = self.env.reset(seed=seed, options=options)
        self._state, self._owed = self._state_of(observation), np.zeros_like(self._low)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        asked = self._control_of(action)
        seen = None if self._obstacles is None else self._obstacles()
        decision = self.stream.step(self._ticks * self.stream.period, self._state, asked, seen)
        if decision.control.tolist() != np.ravel(asked).tolist():
            wanted = np.clip(decision.control + self._owed, self._low, self._high)
            action = self._action_for(wanted)
            delivered = np.ravel(self._control_of(action))
            self._owed = wanted - delivered
            self.stream.report_applied(delivered)

        observation, reward, terminated, truncated, info = self.env.step(action)
        self._state = self._state_of(observation)
        self._ticks += 1
        if terminated or truncated:
            self._end(str(info.get("outcome", "terminated" if terminated else "timeout")))
        return observation, reward, terminated, truncated, {**info, "decision": decision, "applied_action": action}

    def _end(self, outcome: str) -> None:
        ticks, state = self._ticks, self._state
        self._ticks, self._state = 0, None
        if ticks:
            self.stream.end_episode(outcome, ticks * self.stream.period, state)
