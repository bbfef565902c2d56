#!/usr/bin/env python3
"""Times the training of policies against PyTorch's, each on one thread, and fails if it is not twice as fast.

Both learn the same synthetic flights with the same network and optimiser. Each one's CPU time is taken until it first
reaches the same validation loss: the worse of the two best. UNDERSTUDY_TORCH_PYTHON names a Python that has torch and
NumPy; without one, only our side is timed. Run `scripts/build training_run` first.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from lab import Array, Lab, print_table
from service import BIN, ROOT, serving

STATES, CONTROLS = ["x", "y", "theta", "vx", "vy", "omega"], ["main", "side"]
# Episodes, hidden layers, batch and epochs. The first has the network and batch that `clone` uses.
CASES = [(50, [32, 32], 128, 40), (500, [32, 32], 128, 8), (50, [256, 256], 128, 15), (50, [256, 256], 1024, 15)]


def demonstrations(lab: Lab, episodes: int) -> tuple[Array, int]:
    """Samples, and how many of them are for training: those of the first four fifths of the episodes."""
    how = ["--pilot", "competent", "--episodes", str(episodes), "--record", "flights", "--replace"]
    lab.must("trials", "lander-gap", *how, "--out", "flights.csv")
    rows = pd.read_csv(lab.server.folder / "flights.csv").dropna(subset=CONTROLS)
    offsets = rows[["obstacle.0.x", "obstacle.0.y"]].to_numpy() - rows[["x", "y"]].to_numpy()
    samples = np.column_stack([rows[STATES], offsets, rows[CONTROLS]])
    return samples, int((rows["trial"] < 0.8 * episodes).sum())


def curve(program: list[str], arguments: list[object]) -> Array:
    """Seconds and validation loss, one row an epoch."""
    done = subprocess.run([*program, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True)
    return np.loadtxt(done.stdout.splitlines())


def main() -> None:
    programs = [[str(BIN / "training_run")]]
    if torch := os.environ.get("UNDERSTUDY_TORCH_PYTHON"):
        programs.append([torch, str(ROOT / "benchmarks" / "peers" / "torch_training.py")])
    rows, slowest = [], np.inf
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        for episodes, hidden, batch, epochs in CASES:
            samples, count = demonstrations(Lab(server), episodes)
            samples.tofile(file := Path(folder) / "samples")
            shape = [samples.shape[1] - len(CONTROLS), len(CONTROLS), count, batch, epochs, *hidden]
            curves = [curve(program, [file, *shape]) for program in programs]
            target = max(each[:, 1].min() for each in curves)
            reached = [int(np.argmax(each[:, 1] <= target)) for each in curves]
            seconds = [each[epoch, 0] for each, epoch in zip(curves, reached, strict=True)]
            row = [str(count), " x ".join(map(str, hidden)), str(batch), f"{target:.4f}"]
            row += [f"{time:.3f} ({epoch + 1})" for time, epoch in zip(seconds, reached, strict=True)]
            if torch:
                row += [f"{seconds[1] / seconds[0]:.1f}x", f"{curves[1][-1, 0] / curves[0][-1, 0]:.1f}x"]
                slowest = min(slowest, seconds[1] / seconds[0] if hidden == CASES[0][1] else np.inf)
            rows.append(row)
    headings = ["samples", "hidden", "batch", "loss", "s (epochs)", "PyTorch s (epochs)", "faster", "in each epoch"]
    print_table("Training to the same validation loss", headings[: len(rows[0])], rows)
    if slowest < 2:
        raise SystemExit("the default network trained less than twice as fast as in PyTorch")


if __name__ == "__main__":
    main()
