#!/usr/bin/env python3
"""Flies every built-in scene with simulated pilots, through the command line, and fails if a target is missed.

Each episode has process noise, parameters off by up to 5% and a delay of one tick. Each scene is flown as it is,
and again with the nearest safe input in place of switching. Run `scripts/build` first.
"""

import argparse
import tempfile
import time
from pathlib import Path

from lab import Lab, Result, print_table
from service import ROOT, serving

HEADINGS = ["scene", "registration s", "crashes", "least clearance", "changed", "uncertified", "us a decision"]
HEADINGS += ["unassisted crash", "gentle changed", "missed"]
NEAREST = "intervention: {by: nearest}"


def measure(lab: Lab, scene: str, episodes: int, seed: int) -> list[str]:
    began = time.perf_counter()
    checked = lab.run("scenes", "check", scene)
    seconds = time.perf_counter() - began
    if "error" in checked:
        return [scene, f"{seconds:.2f}", *[""] * (len(HEADINGS) - 3), checked["error"]]
    conditions = ["--episodes", str(episodes), "--seed", str(seed), "--model-error", "0.05"]
    conditions += ["--delay", str(1 / checked["details"]["rate"])]

    def fly(pilot: str, assist: str) -> Result:
        return lab.must("trials", scene, "--pilot", pilot, "--assist", assist, *conditions)

    helped, alone, gentle = fly("reckless", "filter"), fly("reckless", "none"), fly("gentle", "filter")
    targets = {
        "registration under 3 s": seconds < 3,
        "no crash": helped["crash"] == 0 and gentle["crash"] == 0,
        "90% crash unassisted": alone["crash"] >= 0.9,
        "at most 2% of gentle ticks changed": gentle["changed"] <= 0.02,
    }
    return [
        scene,
        f"{seconds:.2f}",
        str(round(helped["crash"] * episodes)),
        f"{helped['least_clearance']:.3f}",
        f"{helped['changed']:.1%}",
        f"{helped['uncertified']:.2%}",
        f"{1e6 * helped['decision_seconds']:.1f}",
        f"{alone['crash']:.1%}",
        f"{gentle['changed']:.2%}",
        "; ".join(target for target, met in targets.items() if not met),
    ]


def by_nearest(lab: Lab, scene: str) -> list[str]:
    """A file of the same scene, unless that already says how to intervene."""
    file = Path(scene) if Path(scene).is_file() else ROOT / "server" / "model" / "scenes" / f"{scene}.yaml"
    text = file.read_text()
    return [] if "intervention:" in text else [lab.write(f"{file.stem}-nearest.yaml", f"{text}\n{NEAREST}\n")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="names or files; every built-in scene by default")
    parser.add_argument("--episodes", type=int, default=800, help="of each scene, pilot and method")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chosen = [str(Path(scene).resolve()) if Path(scene).is_file() else scene for scene in arguments.scenes]
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        lab = Lab(server)
        scenes = chosen or [scene["name"] for scene in lab.run("scenes", "list")["scenes"]]
        scenes += [file for scene in scenes for file in by_nearest(lab, scene)]
        rows = [measure(lab, scene, arguments.episodes, arguments.seed) for scene in scenes]
    print_table(f"A reckless pilot under the filter, {arguments.episodes} episodes of each scene", HEADINGS, rows)
    if any(row[-1] for row in rows):
        raise SystemExit("a target was missed")


if __name__ == "__main__":
    main()
