#!/usr/bin/env python3
"""Times control streams from the C++ library against a real server, and flies a lander while the server or link fails.

Run `scripts/build streams_client fly-lander` first. The robots run on the same cores as the server.
"""

import argparse
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from bad_link import bad_link
from lab import Array, Lab, Result, print_table
from service import BIN, ROOT, Server, serving

FLIGHTS = 20
ROUNDS = 4  # Echo and control take turns, since a machine's speed drifts.


def client(server: Server, *arguments: str | float) -> Array:
    """streams_client.cc describes the arguments and the rows."""
    output = subprocess.check_output([str(BIN / "streams_client"), *map(str, arguments)], env=server.env)
    return np.array([line.split() for line in output.splitlines()], dtype=float)


@contextmanager
def busy(lab: Lab, workers: int) -> Iterator[None]:
    """Gives every worker a job that would take minutes."""
    task = (ROOT / "examples" / "tasks" / "noisy-mass.yaml").read_text().replace("steps: 100", "steps: 5000")
    command = ["simulate", lab.write("endless.yaml", task), "--rollouts", "10000000", "--detach"]
    jobs = [str(lab.run(*command)["job"]) for _ in range(workers)]
    time.sleep(0.5)
    yield
    for job in jobs:
        if lab.run("jobs", "show", job)["state"].lower() != "running":
            raise SystemExit("a worker was not busy")
    for job in jobs:
        lab.run("jobs", "cancel", job)
    time.sleep(0.5)  # The workers are replaced.


def round_trips(lab: Lab, workers: int, seconds: float) -> None:
    request, reply = map(int, client(lab.server, "drive", 1, 1000, 1)[-1])
    echo, control = [], []
    for _ in range(ROUNDS):
        echo.append(client(lab.server, "echo", request, reply, 1000, seconds)[:, 0])
        with busy(lab, workers):
            control.append(client(lab.server, "drive", 1, 1000, seconds)[:-1, 0])
    bare, ours = (1e6 * np.percentile(np.concatenate(each), [50, 99]) for each in (echo, control))
    print_table(
        f"Round trips at 1 kHz, {request} bytes out and {reply} back",
        ["", "median", "99th percentile"],
        [
            ["bare echo stream, idle server", *(f"{value:.0f} us" for value in bare)],
            [f"the filter, {workers} workers busy", *(f"{value:.0f} us" for value in ours)],
            ["ratio", *(f"{value:.2f}" for value in ours / bare)],
        ],
    )


def many_streams(server: Server, seconds: float) -> None:
    steps = client(server, "drive", 100, 50, seconds)[:-1]
    times = [f"{1e3 * value:.2f} ms" for value in np.percentile(steps[:, 0], [50, 99, 100])]
    print_table(
        "100 streams at 50 Hz, with deadlines of 20 ms",
        ["steps", "missed", "median", "99th percentile", "longest"],
        [[str(len(steps)), str(int((steps[:, 1] == 0).sum())), *times]],
    )


def flight(server: Server, seconds: float, address: str = "", fault: int = 0) -> Result:
    """The signal `fault` reaches the server a second into the flight."""
    env = {**server.env, "UNDERSTUDY_SERVER": address or server.env["UNDERSTUDY_SERVER"]}
    command = [str(BIN / "fly-lander"), str(seconds)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as robot:
        if fault and robot.stderr:
            robot.stderr.readline()
            time.sleep(1)
            os.kill(server.pid, fault)
        flown = dict(json.loads(robot.communicate()[0]))
    if fault == signal.SIGSTOP:
        os.kill(server.pid, signal.SIGCONT)
    return flown


def row(name: str, flights: list[Result]) -> list[str]:
    counts = [str(sum(flown[key] for flown in flights)) for key in ("steps", "piloted", "fallbacks")]
    longest = max(flown["longest_wait"] for flown in flights)
    least = min(flown["least_clearance"] for flown in flights)
    return [name, *counts, f"{1e3 * longest:.2f} ms", f"{least:.2f} m"]


def failures(server: Server, seconds: float) -> None:
    port = int(server.env["UNDERSTUDY_SERVER"].rpartition(":")[2])
    with bad_link(port) as address, ThreadPoolExecutor(FLIGHTS) as robots:
        flights = list(robots.map(lambda _: flight(server, seconds, address), range(FLIGHTS)))
    rows = [row(f"{FLIGHTS} flights, 30 ms each way, jitter, 2% loss", flights)]
    rows.append(row("server frozen", [flight(server, 2, fault=signal.SIGSTOP)]))
    rows.append(row("server killed", [flight(server, 2, fault=signal.SIGKILL)]))
    print_table(
        "A reckless pilot flies lander-open, with deadlines of 10 ms",
        ["", "steps", "piloted", "on the fallback", "longest step", "least clearance"],
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the length of each measurement")
    scale = parser.parse_args().scale
    workers = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory(dir=BIN.parent) as folder, serving(Path(folder), workers) as server:
        round_trips(Lab(server), workers, 1.5 * scale)
        many_streams(server, 8 * scale)
        failures(server, 10 * scale)


if __name__ == "__main__":
    main()
