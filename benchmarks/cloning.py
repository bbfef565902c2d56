#!/usr/bin/env python3
"""Clones a simulated novice from 10 assisted episodes, flies the policies on fresh seeds, and fails on a missed target.

Each repeat has its own demonstrations, training seed and episodes. Run `scripts/build` first.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from lab import Lab, Result, print_table
from service import ROOT, serving

LANDERS = ["lander-open", "lander-moving", "lander-gap"]
# How it is trained, how it is flown, and the least success and most crashes that a lander may have.
WAYS: list[tuple[list[str], dict[str, tuple[float, float]]]] = [
    (["--plain"], {"filter": (0, 1), "none": (0, 1)}),
    ([], {"filter": (0.95, 0), "none": (0, 1)}),
    (["--supervised"], {"none": (0.95, 0.01)}),
]


def measure(lab: Lab, scene: str, repeats: int, episodes: int) -> list[list[str]]:
    for seed in range(repeats):
        how = ["--episodes", "10", "--seed", str(seed), "--record", f"novice-{seed}", "--replace"]
        lab.must("trials", scene, "--pilot", "novice", *how)
    rows = []
    for training, targets in WAYS:
        seconds = []
        flown: dict[str, list[Result]] = {assist: [] for assist in targets}
        for seed in range(repeats):
            how = ["--scene", scene, "--name", "policy", "--seed", str(seed), "--episodes", "0", *training]
            seconds.append(lab.must("clone", f"novice-{seed}", *how)["solve_seconds"])
            for assist in targets:
                how = ["--assist", assist, "--episodes", str(episodes), "--seed", str(1000 + seed)]
                flown[assist].append(lab.must("trials", scene, "--pilot", "policy", *how))
        for assist, (least, most) in targets.items():
            successes = [result["success"] for result in flown[assist]]
            crash = mean(result["crash"] for result in flown[assist])
            missed = scene in LANDERS and (mean(successes) < least or crash > most)
            shares = [f"{share:.1%}" for share in (mean(successes), min(successes), crash)]
            rows.append([scene, " ".join(training), f"{mean(seconds):.2f}", assist, *shares, "missed" * missed])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=LANDERS, help="names of scenes that have a goal")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--episodes", type=int, default=200, help="for each policy and method")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder), workers=2) as server:
        lab = Lab(server)
        rows = [row for scene in arguments.scenes for row in measure(lab, scene, arguments.repeats, arguments.episodes)]
    headings = ["scene", "training", "s", "assist", "success", "of the worst policy", "crash", ""]
    print_table(f"{arguments.repeats} policies a row, each in {arguments.episodes} episodes", headings, rows)
    if any(row[-1] for row in rows):
        raise SystemExit("a target was missed")


if __name__ == "__main__":
    main()
