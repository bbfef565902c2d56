#!/usr/bin/env python3
"""Keeps a server under a mixed load, and shows its memory over time.

Every round compiles a kernel and registers a scene that the server has never seen, besides planning, learning,
importing, simulating, streaming and deleting. It works for a third of the time, so that it may run beside other work.
"""

import argparse
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np
from lab import print_table
from service import ROOT, Server, example, serving

import understudy
from understudy import Text

SLED = "{name: sled, states: [{name: x}, {name: v}], controls: [{name: a, min: -1, max: 1}], dynamics: {x: v, v: a}}"
SAMPLES = 10


def work(client: understudy.Client, folder: Path, number: int) -> None:
    hit = Text(example("hit-sea", 10))
    client.plan(hit).report.save_csv(folder / "hits.csv")
    client.plan(
        Text(example("hit-sea", 2).replace("costs:\n", f"costs:\n  - {{name: new, running: 1e-6*q^2/{number}}}\n"))
    )
    client.learn(hit, folder / "hits.csv").report.save_svg(folder / "weights.svg")
    imported = client.import_recording({"t": np.arange(20_000) / 100, "q": np.random.default_rng().normal(size=20_000)})
    client.recordings.delete(imported.name)
    client.jobs.delete(client.trials("lander-moving", pilot="novice", episodes=3, seed=number).job)
    rail = Text(f"{{name: rail, rate: 50, limits: {{ends: 5 + 1/{number} - abs(x)}}, margin: 0.1}}")
    with client.assist(rail, plant=Text(SLED), lockstep=True, record="soak") as stream:
        for tick in range(200):
            stream.step(tick / 50, [0, 0], [0.5])
    list(client.recordings.list())


def megabytes(server: Server) -> list[str]:
    def resident(pids: list[int]) -> str:
        pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
        return f"{pages * 4096 / 1e6:.0f}"

    kernels = sum(file.stat().st_size for file in (server.folder / "kernels").iterdir())
    descriptors = len(list(Path(f"/proc/{server.pid}/fd").iterdir()))
    return [resident([server.pid]), resident(server.workers()), f"{kernels / 1e6:.0f}", str(descriptors)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    seconds = 60 * parser.parse_args().minutes
    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        client = understudy.connect(server.env["UNDERSTUDY_SERVER"], server.env["UNDERSTUDY_TOKEN"], progress=False)
        began = time.monotonic()
        for number in count(1):
            start = time.monotonic()
            work(client, Path(folder), number)
            time.sleep(2 * (time.monotonic() - start))
            if (elapsed := time.monotonic() - began) >= seconds * (len(rows) + 1) / SAMPLES:
                rows.append([f"{elapsed / 60:.0f}", str(number), *megabytes(server)])
            if len(rows) == SAMPLES:
                break
    headings = ["minutes", "rounds", "server (MB)", "worker (MB)", "kernels on disk (MB)", "open files"]
    print_table("Resident memory", headings, rows)


if __name__ == "__main__":
    main()
