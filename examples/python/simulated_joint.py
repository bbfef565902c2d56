"""Stands for a real variable-stiffness joint, of which a program sees only a 12-bit encoder.

It is not the plant `lagging-joint`. Its parameters differ, its play has hard edges, it sticks until the torque breaks
it free, its servos have inertia and start late, and a random torque shakes it.
"""

import math
import random
from collections import deque
from collections.abc import Sequence

COUNT = math.tau / 4096
STEP = 0.0005  # Of the simulation, in seconds.

INERTIA, VISCOUS, SLIDING, STICKING, BACKLASH = 0.0072, 0.005, 0.006, 0.008, 0.03
SERVO_FREQUENCY, SERVO_DAMPING, DEAD_TIME = 45.0, 1.1, 0.002
SHAKING = 0.004  # N m, drawn anew for each step.


class Joint:
    def __init__(self, angle: float, command: Sequence[float], seed: int) -> None:
        """At rest, with its servos where `command` puts them."""
        self.angle, self.speed, self.time = angle, 0.0, 0.0
        self.furthest = abs(angle)
        self._servos = [[float(place), 0.0] for place in command]  # Each one's angle and speed.
        self._on_the_way = deque([tuple(command)] * round(DEAD_TIME / STEP))
        self._random = random.Random(seed)

    def encoder(self) -> float:
        return COUNT * round(self.angle / COUNT)

    def run(self, command: Sequence[float], seconds: float) -> None:
        for _ in range(round(seconds / STEP)):
            self._on_the_way.append(tuple(command))
            for servo, target in zip(self._servos, self._on_the_way.popleft(), strict=True):
                pull = SERVO_FREQUENCY * (target - servo[0]) - 2 * SERVO_DAMPING * servo[1]
                servo[1] += STEP * SERVO_FREQUENCY * pull
                servo[0] += STEP * servo[1]
            self._move(self._spring() + self._random.gauss(0, SHAKING))
            self.time += STEP

    def _spring(self) -> float:
        (servo, _), (winch, _) = self._servos
        lead = math.copysign(max(0.0, abs(servo - self.angle) - BACKLASH), servo - self.angle)
        span = math.sqrt(0.03**2 + 0.18**2 - 2 * 0.03 * 0.18 * math.cos(lead))
        return 323 * 0.03 * 0.18 * math.sin(lead) * (1 + (0.01 * winch - 0.15) / span)

    def _move(self, torque: float) -> None:
        if self.speed == 0 and abs(torque) <= STICKING:
            return
        friction = math.copysign(SLIDING, self.speed or torque) + VISCOUS * self.speed
        speed = self.speed + STEP * (torque - friction) / INERTIA
        self.speed = 0.0 if speed * self.speed < 0 else speed
        self.angle += STEP * self.speed
        self.furthest = max(self.furthest, abs(self.angle))
