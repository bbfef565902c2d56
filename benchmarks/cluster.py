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

JOBS = 40


def second_worker(folder: Path, database: str) -> Iterator[Figure]:
    """The server, PostgreSQL and the client share the two workers' cores."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    task = example("cartpole-swingup", 32)
    with serving(folder, 0, database) as server, serving(folder, 1, database, worker_on=first):

        def rate() -> float:
            server.time("run", task, 4, 4)
            return JOBS / server.time("run", task, JOBS, 4)[1]

        one = rate()
        with serving(folder, 1, database, worker_on=second):
            two = rate()
    yield Figure("32-start cartpole-swingup, one worker process", one, "jobs/s")
    yield Figure("the same, two", two, "jobs/s")
    yield Figure("gain from the second", two / one, "times")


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
