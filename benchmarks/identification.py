#!/usr/bin/env python3
"""Times `understudy identify` on ever longer synthetic recordings of a driven oscillator with a noisy position.

Run `scripts/build` first. Each recording gets a new server with one worker, whose data folder is under build/.
"""

import argparse
import json
import math
import random
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from service import BIN, ROOT, serving

PLANT = """name: oscillator
parameters: {stiffness: 15, damping: 2, gain: 1}
states: [{name: x}, {name: v}]
controls: [{name: u}]
dynamics: {x: v, v: gain*u - stiffness*x - damping*v}
"""
TRUTH = {"stiffness": 40.0, "damping": 0.5, "gain": 3.0}
INTERVAL = 0.002


@dataclass
class Result:
    rows: int
    solve_seconds: float  # Both fits, the standard errors and the predictions.
    peak_megabytes: float  # The server's and the worker's peak resident sets together, idle memory included.
    worst_relative_error: float


def write(file: Path, rows: int) -> None:
    """The exact solution under controls that are held from row to row."""
    noise = random.Random(0)
    decay = TRUTH["damping"] / 2
    pole = complex(-decay, math.sqrt(TRUTH["stiffness"] - decay**2))
    turn = math.e ** (pole * INTERVAL)
    mode = 0j
    with file.open("w") as out:
        out.write("t,x,u\n")
        for row in range(rows):
            t = row * INTERVAL
            u = round(math.sin(5 * t) + math.sin(7.3 * t), 4)
            out.write(f"{t:.3f},{mode.imag / pole.imag + noise.gauss(0, 0.01):.5f},{u}\n")
            mode = turn * mode + (turn - 1) / pole * TRUTH["gain"] * u


def measure(rows: int) -> Result:
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder) / "data") as server:
        plant, recording = Path(folder) / "oscillator.yaml", Path(folder) / "synthetic.csv"
        plant.write_text(PLANT)
        write(recording, rows)
        command = [str(BIN / "understudy"), "identify", str(plant), str(recording), "--fit", ",".join(TRUTH), "--json"]
        result = json.loads(subprocess.check_output(command, env=server.env))
        error = max(abs(result["parameters"][name] / value - 1) for name, value in TRUTH.items())
        return Result(rows, result["solve_seconds"], server.memory("peak").value, error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    results = [measure(rows) for rows in arguments.rows]
    if arguments.json:
        print(json.dumps({"results": [asdict(result) for result in results]}))
        return
    print(f"{'rows':>10}{'seconds':>10}{'peak MB':>9}{'worst error':>13}")
    for result in results:
        print(
            f"{result.rows:>10}{result.solve_seconds:>10.3f}{result.peak_megabytes:>9.0f}"
            f"{result.worst_relative_error:>13.1e}"
        )


if __name__ == "__main__":
    main()
