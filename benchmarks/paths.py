#!/usr/bin/env python3
"""Times each kind of job through each interface, at its usual size and at ten times that, beside the worker's own time.

Inputs are drawn afresh on every run. Each time is the least of three, with kernels compiled. The command line prints
its report; C++ and Python hold every array; the browser's figure is of the calls that the console makes: the job, and
then its report with figures.
"""

import argparse
import base64
import random
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from lab import Lab, print_table
from service import BIN, ROOT, Server, serving
from websockets import Subprotocol
from websockets.sync.client import connect

import understudy
from understudy.v1 import jobs_pb2, report_pb2

TASKS = ROOT / "examples" / "tasks"
Route = tuple[str, list[str], Callable[[], Any]]  # A name, the command's arguments, and the same from Python.


def with_starts(name: str, count: int, **ranges: tuple[float, float]) -> str:
    starts = [{state: round(random.uniform(*within), 4) for state, within in ranges.items()} for _ in range(count)]
    return f"{(TASKS / f'{name}.yaml').read_text().split('starts:')[0]}starts: {starts}\n"


def paths(lab: Lab, client: understudy.Client, scale: int) -> Iterator[Route]:
    folder = lab.server.folder
    reach = folder / lab.write("reach.yaml", with_starts("punch-muscle-arm", 30 * scale, q1=(0.6, 1), q2=(1.1, 1.4)))
    yield f"plan, {30 * scale} starts", ["plan", str(reach)], lambda: client.plan(reach)
    noisy, rollouts = TASKS / "noisy-mass.yaml", 20_000 * scale
    yield (
        f"simulate, {rollouts:,}",
        ["simulate", str(noisy), f"--rollouts={rollouts}"],
        lambda: client.simulate(noisy, rollouts=rollouts),
    )

    hit = folder / lab.write("hit.yaml", with_starts("hit-sea", 30 * scale, q=(-0.3, 0.3)))
    lab.must("plan", hit, "--out", "hits.csv")
    client.import_recording(folder / "hits.csv", name="hits", replace=True, plant="edinburgh-sea")
    trials = f"{30 * scale} trials"
    yield f"learn, {trials}", ["learn", str(hit), "hits"], lambda: client.learn(hit, "hits")
    to = "stiffness-joint"
    yield f"transfer, {trials}", ["transfer", str(hit), "hits", "--to", to], lambda: client.transfer(hit, "hits", to=to)
    yield f"evaluate, {trials}", ["evaluate", str(hit), "hits"], lambda: client.evaluate(hit, "hits")
    fit = ["identify", "edinburgh-sea", "hits", "--fit", "inertia,friction"]
    yield f"identify, {trials}", fit, lambda: client.identify("edinburgh-sea", "hits", fit=["inertia", "friction"])

    seed, episodes = random.randrange(10**6), 100 * scale
    fly = ["trials", "lander-gap", "--pilot=novice", f"--episodes={episodes}", f"--seed={seed}"]
    yield (
        f"trials, {episodes:,}",
        fly,
        lambda: client.trials("lander-gap", pilot="novice", episodes=episodes, seed=seed),
    )
    flown = f"flown-{scale}"
    client.trials("lander-gap", pilot="novice", episodes=10 * scale, seed=seed, record=flown)
    model = ["koopman", flown, "--plant=lander", "--name=learnt"]
    yield f"koopman, {10 * scale} flights", model, lambda: client.koopman(flown, plant="lander", name="learnt")
    clone = ["clone", flown, "--scene=lander-gap", "--name=clone"]
    yield f"clone, {10 * scale} flights", clone, lambda: client.clone(flown, scene="lander-gap", name="clone")
    study, people = ROOT / "examples" / "studies" / "three-methods.yaml", 2 * scale
    dry_run = ["studies", "dry-run", str(study), f"--participants={people}"]
    yield f"dry run, {people} people", dry_run, lambda: client.dry_run(study, participants=people)


def least(work: Callable[[], Any]) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(3))


def command(server: Server, arguments: list[str]) -> None:
    subprocess.run([BIN / "understudy", *arguments], env=server.env, cwd=server.folder, capture_output=True, check=True)


def stream(server: Server, method: str, request: Any) -> list[Any]:
    """As the console calls it: by a WebSocket of its own, in Protobuf."""
    bearer = base64.urlsafe_b64encode(server.env["UNDERSTUDY_TOKEN"].encode()).decode().rstrip("=")
    protocols = [Subprotocol("understudy.protobuf"), Subprotocol(f"bearer.{bearer}")]
    with connect(f"ws://{server.http}/api/{method}", subprotocols=protocols, proxy=None, max_size=None) as socket:
        socket.send(request.SerializeToString())
        return list(socket)


def row(name: str, own: float, *seconds: float | None) -> list[str]:
    return [name, f"{1e3 * own:.1f}", *("" if each is None else f"{each / own:.2f}" for each in seconds)]


def own_seconds(client: understudy.Client, result: Any) -> float:
    """The computing that the result reports or, for a kind that reports none, from the job's start to its end."""
    job = client.jobs.get(result.job).proto
    reported: float = sum(value for _, value in result.whole.proto.timing.ListFields())
    return reported or (job.end_time.ToNanoseconds() - job.start_time.ToNanoseconds()) / 1e9


def time_job(server: Server, client: understudy.Client, path: Route) -> list[str]:
    name, arguments, call = path
    call()
    results: list[Any] = []
    python = least(lambda: results.append(call()))
    own = min(own_seconds(client, result) for result in results)
    request = client.jobs.get(results[0].job, include_request=True).proto.request
    request.request_id = ""

    def browse() -> None:
        first, *_ = stream(server, "Jobs/RunJob", jobs_pb2.RunJobRequest(job=request, view="NO_RESULT"))
        job = jobs_pb2.JobEvent.FromString(first).job.id
        stream(server, "Reports/GetReport", report_pb2.GetReportRequest(job=job, tables=True, figures=True))

    cpp = min(server.time("any", base64.b64encode(request.SerializeToString()).decode(), 3)[0])
    return row(name, own, least(lambda: command(server, arguments)), cpp, python, least(browse))


def time_import(lab: Lab, client: understudy.Client, rows: int) -> Iterator[list[str]]:
    columns = {"t": np.arange(rows) / 1000} | {name: np.random.default_rng().normal(size=rows) for name in "abcde"}
    file = lab.server.folder / lab.save("long.csv", columns)
    own = own_seconds(client, client.import_recording(file))
    cli = least(lambda: command(lab.server, ["recordings", "import", str(file)]))
    yield row(f"import, {rows:,} rows", own, cli, None, least(lambda: client.import_recording(file)), None)
    own = own_seconds(client, client.import_recording(columns))
    yield row("  the same from arrays", own, None, None, least(lambda: client.import_recording(columns)), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help="such as plan or import; all by default")
    kinds = tuple(parser.parse_args().kinds) or ("",)
    warnings.simplefilter("error", understudy.ResultWarning)
    rows = []
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, serving(Path(folder)) as server:
        client = understudy.connect(server.env["UNDERSTUDY_SERVER"], server.env["UNDERSTUDY_TOKEN"], progress=False)
        for scale in (1, 10):
            rows += [
                time_job(server, client, path)
                for path in paths(Lab(server), client, scale)
                if path[0].startswith(kinds)
            ]
            rows += time_import(Lab(server), client, 100_000 * scale) if "import".startswith(kinds) else []
    print_table("Multiples of the worker's own time", ["work", "own (ms)", "CLI", "C++", "Python", "browser"], rows)


if __name__ == "__main__":
    main()
