"""A robot's control loop. A reckless pilot flies a simulated lander in real time, under the server's safety filter.

Stop or freeze the server meanwhile, and the client brings the lander to a hover by itself. Ctrl-C stops it early.

python examples/python/control_loop.py [SECONDS]
"""

import itertools
import math
import random
import signal
import sys
import time

import numpy as np

import understudy


class Lander:
    """Stands for your robot."""

    def __init__(self) -> None:
        self.state = np.array([-6, 5.5, 0, 0, 0, 0])  # x, y, theta, vx, vy, omega
        self.control = np.array([0.5722, 0])  # main, side
        self.least_clearance = math.inf  # From the ground, the ceiling and the walls.

    def run(self, seconds: float) -> None:
        main, side = self.control
        sine, cosine = math.sin(self.state[2]), math.cos(self.state[2])
        along, across, spin = 17.477 * main, 2.489 * side, -(4.971 + 1.316 * sine**2) * side
        acceleration = np.array([across * cosine - along * sine, across * sine + along * cosine - 10, spin])
        self.state[:3] += seconds * (self.state[3:] + seconds / 2 * acceleration)
        self.state[3:] += seconds * acceleration
        x, y = self.state[:2]
        self.least_clearance = min(self.least_clearance, y - 1.2, 12 - y, 10 - abs(x))


def describe(decision: understudy.Decision) -> str:
    status = "on the fallback" if decision.source == "fallback" else "assisted"
    return ("holding" if decision.arming == "holding" else status) + ("" if decision.connected else ", with no link")


def fly(seconds: float) -> Lander:
    robot, pilot, status = Lander(), random.Random(1), ""
    with understudy.connect().assist("lander-open") as stream:
        signal.signal(signal.SIGINT, lambda *_: stream.stop())
        for step in itertools.count():
            start, t = time.perf_counter(), step * stream.period
            if step % 25 == 0:
                stick = (pilot.choice([0, 1]), pilot.choice([-1, 0, 1]))
            if t >= seconds:
                stream.stop()

            decision = stream.step(t, robot.state, stick)
            waited = min(decision.waited, stream.period)
            robot.run(waited)  # A real robot does not wait for the answer either.
            robot.control = decision.control
            robot.run(stream.period - waited)

            if status != describe(decision):
                print(f"{t:6.2f} s  {(status := describe(decision))}", flush=True)
            if decision.arming == "holding":
                break  # A real program would go on stepping, and call stream.arm() when its operator says so.
            time.sleep(max(0, start + stream.period - time.perf_counter()))
    return robot


if __name__ == "__main__":
    lander = fly(float(sys.argv[1]) if len(sys.argv) > 1 else 10)
    print(f"least clearance {lander.least_clearance:.2f} m, final speed {math.hypot(*lander.state[3:5]):.2f} m/s")
    sys.exit(0 if lander.least_clearance > 0 else 1)
