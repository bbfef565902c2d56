#!/usr/bin/env python3
"""Drives a simulated wheelchair that sees only a scan, times decisions, and fails if a target is missed.

Run `scripts/build wheelchair_client` first. wheelchair_client.cc describes the robot.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from lab import Lab, Result, print_table
from service import BIN, serving

import understudy

SCENE = "wheelchair-rider"
TICKS_A_SCAN = 3


def drive(lab: Lab, *arguments: str | int) -> Result:
    command = [str(BIN / "wheelchair_client"), SCENE, *map(str, arguments)]
    return dict(json.loads(subprocess.check_output(command, env=lab.server.env)))


def row(name: str, episodes: int, driven: Result) -> list[str]:
    counts = [str(count) for count in (episodes, driven["touched"], driven["through"], driven["died"])]
    shares = [f"{driven[key]:.2%}" for key in ("changed", "uncertified")]
    return [name, *counts, f"{driven['least_clearance']:.3f} m", f"{driven['travelled']:.1f} m", *shares]


def lander_seconds(lab: Lab, seed: int) -> tuple[float, float]:
    """Sends a reckless pilot's simulated flights through a stream, tick by tick."""
    lab.must("trials", "lander-gap", "--episodes", "10", "--seed", str(seed), "--record", "flown", "--out", "flown.csv")
    env, seconds = lab.server.env, []
    with (
        understudy.connect(env["UNDERSTUDY_SERVER"], env["UNDERSTUDY_TOKEN"]) as client,
        client.assist("lander-gap", lockstep=True) as stream,
        (lab.server.folder / "flown.csv").open() as file,
    ):
        states = [column.name for column in stream.opened.states]
        inputs = [f"asked.{column.name}" for column in stream.opened.controls]
        for tick in csv.DictReader(file):
            if not tick[inputs[0]]:
                stream.end_episode()
                continue
            state, asked = ([float(tick[name]) for name in names] for names in (states, inputs))
            if answer := stream.step(float(tick["t"]), state, asked).answer:
                seconds.append(answer.decision_seconds)
    return float(np.median(seconds)), float(np.percentile(seconds, 99))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=1000, help="of the reckless pilot; a tenth for the rest")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    many, few, seed = arguments.episodes, max(1, arguments.episodes // 10), arguments.seed
    with tempfile.TemporaryDirectory(dir=BIN.parent) as folder, serving(Path(folder)) as server:
        lab = Lab(server)
        timed = drive(lab, "reckless", "filter", few, seed, 1)
        lander = lander_seconds(lab, seed)
        reckless = drive(lab, "reckless", "filter", many, seed, TICKS_A_SCAN)
        alone = drive(lab, "reckless", "none", few, seed, TICKS_A_SCAN)
        careful = drive(lab, "careful", "filter", few, seed, TICKS_A_SCAN)
    print_table(
        "A wheelchair that sees only a scan of 270 degrees",
        ["pilot", "episodes", "touched", "through", "scanner died", "closest", "driven", "changed", "uncertified"],
        [row("reckless", many, reckless), row("reckless, unassisted", few, alone), row("careful", few, careful)],
    )
    print(f"  Jerk at the feet in long interventions: {reckless['p99_jerk']:.1f} m/s^3 at the 99th percentile")
    print(f"  The most ticks changed in one careful episode: {careful['most_changed']:.1%}")
    times = {"wheelchair, 2,000 new points a tick": (timed["median_seconds"], timed["p99_seconds"]), "lander": lander}
    print_table(
        "The server's time for a reckless pilot's tick: checking it, deciding, and making the fallback",
        ["", "median", "99th percentile"],
        [[name, *(f"{1e6 * value:.1f} us" for value in seconds)] for name, seconds in times.items()],
    )
    targets = {
        "nothing touched": reckless["touched"] + timed["touched"] + careful["touched"] == 0,
        "at rest after the scanner dies": reckless["still_moving"] == 0,
        "through the doorway with at most 2% changed": careful["through"] == few and careful["changed"] <= 0.02,
        "200 us at the 99th percentile": timed["p99_seconds"] <= 200e-6,
    }
    if missed := [target for target, met in targets.items() if not met]:
        raise SystemExit("missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
