#!/usr/bin/env python3
"""Times a server and worker-only processes on PostgreSQL, and backing up, moving and restoring a store.

Run `scripts/build service_client` first. PostgreSQL runs on this machine, with its default settings.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from postgres import Postgres
from service import BIN, Figure, example, report, serving, small_jobs

SWING = example("cartpole-swingup", 32)
ON_SHORT_TRACK = SWING.replace("starts:", "constraints: {left: x + 0.25, right: 0.25 - x}\nstarts:")
# Each with its count of jobs. The results are of about the same size, but the first takes far longer to solve.
LOADS = {"swing-ups on a short track": (ON_SHORT_TRACK, 16), "free swing-ups": (SWING, 200)}


def second_worker(folder: Path, database: str) -> Iterator[Figure]:
    """The server, PostgreSQL and the client share the two workers' cores."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    with serving(folder, 0, database) as server, serving(folder, 1, database, worker_on=first):

        def rate(task: str, jobs: int) -> float:
            server.time("run", task, 2, 2)
            return jobs / server.time("run", task, jobs, 4)[1]

        for name, load in LOADS.items():
            one = rate(*load)
            with serving(folder, 1, database, worker_on=second):
                two = rate(*load)
            yield Figure(f"32 {name}, one worker process", one, "jobs/s")
            yield Figure("gain from a second", two / one, "times")


def copying(folder: Path, database: str) -> Iterator[Figure]:
    with serving(folder, 2) as server:
        server.time("run", example("arm-reach", 2000), 1)
    megabytes = (folder / "understudy.db").stat().st_size / 1e6
    yield Figure("a store of large results", megabytes, "MB")

    def speed(name: str, url: str, *arguments: str | Path) -> Figure:
        began = time.perf_counter()
        command = [BIN / "understudy-server", *arguments, "--data", folder]
        subprocess.check_output(command, env={**os.environ, "UNDERSTUDY_DATABASE": url})
        return Figure(name, megabytes / (time.perf_counter() - began), "MB/s")

    yield speed("moving it to PostgreSQL", database, "move")
    for name, url in [("SQLite", ""), ("PostgreSQL", database)]:
        yield speed(f"backing up {name}", url, "backup", folder / name)
        yield speed(f"restoring over {name}", url, "restore", *(folder / name).iterdir())


def measure(folder: Path) -> Iterator[Figure]:
    with closing(Postgres()) as postgres:
        yield from second_worker(folder, postgres.new_database())
        with serving(folder, 2, postgres.new_database()) as server:
            yield from small_jobs(server, " on PostgreSQL")
        yield from copying(folder, postgres.new_database())


if __name__ == "__main__":
    report(__doc__, measure)
