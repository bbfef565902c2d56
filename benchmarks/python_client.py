#!/usr/bin/env python3
"""Times the Python client beside a bare grpcio call that makes the same request and decodes nothing.

Each figure is the median of several, taken in turn. Run it through `scripts/benchmark python_client`.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import grpc
import numpy as np
from google.protobuf.message import Message
from lab import print_table
from service import ROOT, example, serving

import understudy
from understudy.v1 import control_pb2, jobs_pb2, recordings_pb2


class Bare:
    def __init__(self, address: str, token: str) -> None:
        self.channel: Any = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self.token = [("authorization", f"Bearer {token}")]

    def drain(self, method: str, request: Message) -> None:
        for _ in self.channel.unary_stream(f"/understudy.v1.{method}")(
            request.SerializeToString(), metadata=self.token
        ):
            pass

    def ticker(self, scene: str, state: list[float], stick: list[float]) -> Callable[[], object]:
        requests: SimpleQueue[bytes] = SimpleQueue()
        drive = self.channel.stream_stream("/understudy.v1.Control/Drive")
        replies, sequences = drive(iter(requests.get, None), metadata=self.token), count(1)
        requests.put(control_pb2.DriveRequest(open={"scene": {"name": scene}, "lockstep": True}).SerializeToString())
        next(replies)
        request = control_pb2.DriveRequest(tick={"state": state, "input": stick})

        def tick() -> object:
            request.tick.sequence = next(sequences)
            request.tick.time = request.tick.sequence / 50
            requests.put(request.SerializeToString())
            return next(replies)

        return tick


def compare(name: str, repeats: int, ours: Callable[[], object], bare: Callable[[], object]) -> list[str]:
    seconds: list[list[float]] = [[], []]
    for _ in range(1 + repeats):
        for work, taken in zip((ours, bare), seconds, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [name, *(f"{1e3 * statistics.median(taken[1:]):.3f}" for taken in seconds)]


def plans(client: understudy.Client, bare: Bare, starts: int, repeats: int) -> list[list[str]]:
    task = example("hit-sea", starts)
    request = jobs_pb2.RunJobRequest(job={"plan": {"task": {"file": {"content": task.encode()}}}})
    done = client.plan(understudy.Text(task))
    what = f"{starts:,} plans ({done.whole.proto.ByteSize() / 1e6:.2f} MB)"

    def read(result: Any) -> object:
        return [(plan.states, plan.controls, plan.outputs, plan.gains) for plan in result.plans]

    return [
        compare(
            f"solve {what}",
            repeats,
            lambda: read(client.plan(understudy.Text(task))),
            lambda: bare.drain("Jobs/RunJob", request),
        ),
        compare(
            f"fetch {what}",
            repeats,
            lambda: read(client.jobs.wait(done.job)),
            lambda: bare.drain("Jobs/WatchJob", jobs_pb2.WatchJobRequest(id=done.job)),
        ),
    ]


def recording(client: understudy.Client, bare: Bare, rows: int) -> list[str]:
    columns = {"t": np.arange(rows) / 1000} | {name: np.random.default_rng(0).normal(size=rows) for name in "abcde"}
    name = client.import_recording(columns).name
    return compare(
        f"read a recording of {rows:,} by 6",
        5,
        lambda: client.recordings.read(name),
        lambda: bare.drain("Recordings/ExportRecording", recordings_pb2.GetRecordingRequest(name=name)),
    )


def step(client: understudy.Client, bare: Bare, lockstep: bool) -> list[str]:
    state, stick, ticks = [0.0, 6, 0, 0, 0, 0], [0.57, 0], count()
    with client.assist("lander-gap", lockstep=lockstep) as stream:
        return compare(
            "a step in lock-step" if lockstep else "a step in real time",
            3000,
            lambda: stream.step(next(ticks) / 50, state, stick),
            bare.ticker("lander-gap", state, stick),
        )


def main() -> None:
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        where = server.env["UNDERSTUDY_SERVER"], server.env["UNDERSTUDY_TOKEN"]
        client, bare = understudy.connect(*where, progress=False), Bare(*where)
        rows = [*plans(client, bare, 1, 100), *plans(client, bare, 2000, 3)]
        rows += [recording(client, bare, size) for size in (1000, 1_000_000)]
        rows += [step(client, bare, lockstep) for lockstep in (True, False)]
        bare.channel.close()
    print_table("Milliseconds, with every array read", ["work", "client", "bare"], rows)


if __name__ == "__main__":
    main()
