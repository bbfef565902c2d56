#!/usr/bin/env python3
"""Times a real server with one worker, and measures its memory.

Run `scripts/build service_client` first. The data folder is under build/, so the figures include that disk.
"""

import argparse
import json
import os
import random
import re
import secrets
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / "build" / "bin"
STORED_JOBS = 1_000_000


@dataclass
class Figure:
    name: str
    value: float
    unit: str


@dataclass
class Server:
    pid: int
    folder: Path
    env: dict[str, str]
    http: str

    def time(self, mode: str, task: str, count: int, threads: int = 1) -> tuple[list[float], float]:
        """The seconds of each operation, and of all together. service_client.cc describes the modes."""
        file = self.folder / "task.yaml"
        file.write_text(task)
        command = [str(BIN / "service_client"), mode, str(file), str(count), str(threads)]
        *each, total = map(float, subprocess.check_output(command, env=self.env).split())
        return each, total

    def workers(self) -> list[int]:
        lists = Path(f"/proc/{self.pid}/task").glob("*/children")
        return sorted(int(pid) for children in lists for pid in children.read_text().split())

    def memory(self, name: str) -> Figure:
        """The sum of the server's and its worker's peak resident sets, so shared libraries count twice."""
        pids = [self.pid, *self.workers()]
        statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in pids)
        return Figure(name, sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) * 1024 / 1e6, "MB")


@contextmanager
def serving(folder: Path, workers: int = 1, database: str = "", worker_on: int | None = None) -> Iterator[Server]:
    """With `worker_on`, a worker-only process on that core."""
    env = {**os.environ, "UNDERSTUDY_TOKEN": secrets.token_hex(), "UNDERSTUDY_DATABASE": database}
    command = [str(BIN / "understudy-server"), "--data", str(folder), "--workers", str(workers)]
    if worker_on is not None:
        command = ["taskset", "--cpu-list", str(worker_on), *command, "--worker-only"]
    command += ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            for line in process.stderr or []:
                log += line
                if found := re.search(r"gRPC on (\S+), HTTP on (\S+)|working on", line):
                    break
            else:
                raise SystemExit(log)
            yield Server(process.pid, folder, {**env, "UNDERSTUDY_SERVER": found[1] or ""}, found[2] or "")
        finally:
            process.terminate()


def example(name: str, starts: int) -> str:
    """An example task with that many of its starts, drawn again where it has too few."""
    head, tail = (ROOT / "examples" / "tasks" / f"{name}.yaml").read_text().split("starts:\n")
    lines = tail.splitlines()
    lines += random.Random(0).choices(lines, k=max(0, starts - len(lines)))
    return head + "starts:\n" + "\n".join(lines[:starts]) + "\n"


def spread(name: str, seconds: list[float]) -> list[Figure]:
    return [
        Figure(f"{name}, median", 1e3 * statistics.median(seconds), "ms"),
        Figure(f"{name}, 99th percentile", 1e3 * statistics.quantiles(seconds, n=100, method="inclusive")[-1], "ms"),
    ]


def sync_times(folder: Path) -> list[float]:
    """Overwriting one page and waiting for the disk: the least that a synchronous commit costs. A job takes two."""
    seconds = []
    with (folder / "probe").open("wb", buffering=0) as probe:
        for _ in range(300):
            began = time.perf_counter()
            os.pwrite(probe.fileno(), os.urandom(4096), 0)
            os.fdatasync(probe.fileno())
            seconds.append(time.perf_counter() - began)
    return seconds


def add_finished_jobs(folder: Path) -> None:
    """Copies the first job's row, and one-byte stand-ins for its chunks, since running so many would take minutes."""
    with closing(sqlite3.connect(folder / "understudy.db")) as database, database:
        columns = ", ".join(row[1] for row in database.execute("PRAGMA table_info(jobs)") if row[1] != "id")
        [last] = database.execute("SELECT MAX(id) FROM jobs").fetchone()
        database.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
            f"INSERT INTO jobs ({columns}) SELECT {columns} FROM n, jobs WHERE id = 1",
            [STORED_JOBS],
        )
        database.execute(
            "INSERT INTO chunks SELECT id, role, 0, 0, x'00' FROM jobs CROSS JOIN chunks WHERE id > ? AND job = 1",
            [last],
        )


def small_jobs(server: Server, suffix: str) -> Iterator[Figure]:
    hit = example("hit-sea", 1)
    server.time("run", hit, 200)
    yield from spread(f"one-start hit-sea{suffix}", server.time("run", hit, 1000)[0])
    yield Figure(f"the same from 8 clients{suffix}", 2000 / server.time("run", hit, 2000, 8)[1], "jobs/s")
    yield Figure(f"listing 100 jobs{suffix}", 1e3 * statistics.median(server.time("list", "", 200)[0]), "ms")


def measure(folder: Path) -> Iterator[Figure]:
    yield from spread("the disk's own sync", sync_times(folder))
    with serving(folder) as server:
        time.sleep(0.5)
        yield server.memory("memory, idle")
        yield from small_jobs(server, "")
        edited = example("hit-sea", 1) + "# @\n"
        yield from spread("one-start hit-sea, a new file each time", server.time("run", edited, 1000)[0])
        uncompiled = example("quadrotor-goto", 32).replace("costs:\n", "costs:\n  - {name: new, running: 1.@1*x^4}\n")
        yield Figure(
            "cancelling while compiling, worst of 20", 1e3 * max(server.time("cancel", uncompiled, 20)[0]), "ms"
        )
    with serving(folder / "two", workers=2) as server:
        yield from small_jobs(server, ", on two workers")
    for starts in (1000, 10_000):
        with serving(folder / str(starts)) as server:
            yield Figure(f"{starts:,} starts of arm-reach", server.time("run", example("arm-reach", starts), 1)[1], "s")
            yield server.memory(f"memory, {starts:,} starts of arm-reach")
    add_finished_jobs(folder)
    with serving(folder) as server:
        yield from small_jobs(server, f", with {STORED_JOBS:,} stored")


def report(description: str, measure: Callable[[Path], Iterator[Figure]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--json", action="store_true", help="print a list of {name, value, unit}")
    as_json = parser.parse_args().json
    with tempfile.TemporaryDirectory(dir=BIN.parent) as folder:
        if as_json:
            print(json.dumps([asdict(figure) for figure in measure(Path(folder))], indent=1))
            return
        for figure in measure(Path(folder)):
            print(f"{figure.name:<62} {figure.value:9.2f} {figure.unit}", flush=True)


if __name__ == "__main__":
    report(__doc__, measure)
