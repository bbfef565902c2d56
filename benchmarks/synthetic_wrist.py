"""Synthetic angle and EMG files of ball hits, as a rig like the paper's would save them. No person was recorded.

The subject is muscle-wrist with other muscles than the plant's file has. It holds each start, applies the commands that
are best for examples/tasks/hit-wrist.yaml, each muscle a few percent off, and relaxes after the impact.
"""

import numpy as np
from lab import Array, Lab
from service import ROOT

TASK = ROOT / "examples" / "tasks" / "hit-wrist.yaml"
SUBJECT = {"gk": 1400.0, "k0": 950.0, "gb": 125.0, "b0": 45.0}
INERTIA, FRICTION, ARM, REACH = 0.0045125, 0.005, 0.025, 0.05
RATE = 500
RELAXATION = 0.05  # The time constant, in seconds.
TRIALS_FROM_EACH_START = 3
MVC_MILLIVOLTS = 0.8  # The mean rectified EMG of a fully active muscle.
TITLE = "# SYNTHETIC: made by benchmarks/synthetic_wrist.py, not recorded from a person\n"


def holding(angle: float) -> Array:
    """The least commands whose equilibrium is at that angle."""
    gk, k0, stretch = SUBJECT["gk"], SUBJECT["k0"], ARM * abs(angle)
    command = max(np.roots([gk * REACH, k0 * REACH - gk * stretch, -2 * k0 * stretch]).real)
    return np.array([command, 0] if angle > 0 else [0, command])


def move(angle: float, commands: Array) -> Array:
    speed, angles, sides = 0.0, [], np.array([1, -1])
    for command in commands:
        angles.append(angle)
        elastic = (SUBJECT["k0"] + SUBJECT["gk"] * command) * (REACH * command - sides * ARM * angle)
        viscous = (SUBJECT["b0"] + SUBJECT["gb"] * command) * sides * ARM * speed
        torque = ARM * float(sides @ (elastic - viscous))
        angle, speed = angle + speed / RATE, speed + (torque - FRICTION * speed) / INERTIA / RATE
    return np.array(angles)


def record(lab: Lab, random: np.random.Generator) -> list[str]:
    """Writes a file of angles and one of raw EMG, each with every trial, and returns their names."""
    plans = lab.must("plan", TASK, "--set", ",".join(f"{name}={value}" for name, value in SUBJECT.items()))["plans"]
    trials = []
    for number, plan in enumerate(plans * TRIALS_FROM_EACH_START):
        start = plan["states"][0][0] + random.normal(0, np.radians(0.5))
        wait = np.tile(holding(start), (int(random.integers(100, 200)), 1))
        hit = np.clip(np.array(plan["controls"]) * random.normal(1, 0.03, 2), 0, 1)
        commands = np.vstack([wait, hit, np.outer(np.exp(-np.arange(100) / RATE / RELAXATION), hit[-1])])
        rows = np.arange(len(commands))
        angle = np.degrees(move(start, commands)) + random.normal(0, 0.1, len(rows))
        carrier = random.normal(0, MVC_MILLIVOLTS * np.sqrt(np.pi / 2), commands.shape)
        emg = commands * carrier + random.normal(0.05, 0.005, commands.shape)
        impact = rows >= len(wait) + len(hit)
        trials.append(np.column_stack([np.full(len(rows), number), rows / RATE, angle, impact, emg]))
    trial, time, angle, contact, flexor, extensor = np.vstack(trials).T
    clock = {"trial": trial, "time (s)": time}
    return [
        lab.save("synthetic-angle.csv", {**clock, "wrist (deg)": angle, "impact": contact}, TITLE),
        lab.save("synthetic-emg.csv", {**clock, "flexor (mV)": flexor, "extensor (mV)": extensor}, TITLE),
    ]
