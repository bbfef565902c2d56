#!/usr/bin/env python3
"""Times decisions on measurements and on whole states, and runs the example of the joint that has only an encoder.

Run it through `scripts/benchmark estimation`.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from lab import print_table
from service import ROOT, serving

import understudy

# Each scene's plant at rest, and how many of its first states are measured.
RESTS = {
    "lander-open": ("lander", [-6, 5.5, 0, 0, 0, 0], 3),
    "quadrotor-room": ("quadrotor", [0, 0, 1.5, *[0] * 9], 6),
}


def microseconds(client: understudy.Client, scene: str, full_state: bool) -> str:
    """The server's median time for a decision with its fallback."""
    name, state, measured = RESTS[scene]
    plant = client.plants.get(name)
    sensors = ", ".join(f"{{name: {each.name}, noise: 0.001}}" for each in plant.states[:measured])
    text = understudy.Text(f"{plant.proto.file.content.decode()}measurements: [{sensors}]\n")
    with client.assist(scene, plant=text, lockstep=True, full_state=full_state) as stream:
        seen, idle = state if full_state else state[:measured], stream.opened.idle_control
        answers = [stream.step(tick * stream.period, seen, idle, []).answer for tick in range(2000)]
    return f"{1e6 * statistics.median(answer.decision_seconds for answer in answers if answer):.1f} µs"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        with understudy.connect(server.env["UNDERSTUDY_SERVER"], server.env["UNDERSTUDY_TOKEN"]) as client:
            rows = [[scene, microseconds(client, scene, True), microseconds(client, scene, False)] for scene in RESTS]
        print_table("A decision at rest", ["scene", "whole state", "pose alone"], rows)
        print("\nThe joint", flush=True)
        subprocess.run([sys.executable, ROOT / "examples" / "python" / "lagging_joint.py"], env=server.env, check=True)


if __name__ == "__main__":
    main()
