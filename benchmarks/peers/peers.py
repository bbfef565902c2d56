"""Times public solvers on a task: single-threaded CPU time to reach the best known cost from each start.

The first run on a task compiles and tunes every peer and caches the outcome; later runs only time them.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import os
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

import build
import ddp_peers
import nlp_peers
from model import Task, load_task
from optimum import DEFAULT_GUESSES, optimal_costs
from peer import Peer, Settings, Solve
from tuning import COST_TOLERANCE, Judge, Trial, own_tolerances, tune

_MAX_PASSES = 7
_SECONDS_PER_TIMING = 1.5

PEERS: dict[str, Callable[[Task], Peer]] = {
    "fatrop": nlp_peers.fatrop,
    "crocoddyl-boxfddp": lambda task: ddp_peers.crocoddyl(task, feasibility_driven=True),
    "crocoddyl-boxddp": lambda task: ddp_peers.crocoddyl(task, feasibility_driven=False),
    "ipopt": nlp_peers.ipopt,
}


@dataclass(frozen=True)
class Measurement:
    peer: str
    median_ms: float
    total_ms: float
    hindsight_median_ms: float  # with the tolerance chosen for each start alone
    median_iterations: float
    ns_per_node_iteration: float
    share_reached: float
    share_converged: float
    worst_excess: float | None  # None when some plan's cost is not finite
    tolerance: float
    settings: Settings


class Notebook:
    """The best known costs and the tuning results for one task, kept in the cache and seeded from `tuned/`."""

    def __init__(self, task: Task, guess_count: int) -> None:
        functions = [function.serialize() for function in (task.step, task.running_cost, task.final_cost)]
        numbers = [array.tolist() for array in (task.lower, task.upper, task.initial_control, task.starts, task.times)]
        self._folder = build.CACHE / f"{task.name}-{build.digest(functions, numbers)}"
        self._folder.mkdir(parents=True, exist_ok=True)
        for shipped in (build.HERE / "tuned" / self._folder.name).glob("*.json"):
            if not (self._folder / shipped.name).exists():
                (self._folder / shipped.name).write_bytes(shipped.read_bytes())
        self._costs_path = self._folder / "best-costs.json"
        if not self._costs_path.exists():
            print("finding reference costs", file=sys.stderr)
            self._costs_path.write_text(json.dumps(optimal_costs(task, guess_count)))
        costs = json.loads(self._costs_path.read_text())
        self.judge = Judge(task, [math.inf if cost is None else cost for cost in costs])

    def best_trials(self, peers: Sequence[Peer], retune: bool) -> list[Trial]:
        """Tunes each peer, and again whenever a lower cost has been found since."""
        pending = [peer for peer in peers if retune or self._is_stale(peer)]
        while pending:
            self._tune(pending[0])
            pending = pending[1:] or [peer for peer in peers if self._is_stale(peer)]
        return [Trial(**json.loads(self._tuning_path(peer).read_text())["trials"][0]) for peer in peers]

    def own_tolerances(self, peer: Peer, trial: Trial) -> list[float]:
        path = self._folder / f"own-tolerances-{peer.name}-{build.digest(trial)}.json"
        if not path.exists():
            path.write_text(json.dumps(own_tolerances(peer, trial, self.judge)))
        return list(json.loads(path.read_text()))

    def _tuning_path(self, peer: Peer) -> Path:
        return self._folder / f"tuning-{peer.name}-{build.digest(peer.candidates, peer.tolerances)}.json"

    def _is_stale(self, peer: Peer) -> bool:
        path = self._tuning_path(peer)
        return not path.exists() or self.judge.improved_since(json.loads(path.read_text())["targets"])

    def _tune(self, peer: Peer) -> None:
        print(f"tuning {peer.name}", file=sys.stderr)
        targets = list(self.judge.best_costs)
        trials = [dataclasses.asdict(trial) for trial in tune(peer, self.judge)]
        self._tuning_path(peer).write_text(json.dumps({"targets": targets, "trials": trials}))
        self._costs_path.write_text(json.dumps(self.judge.best_costs))


def fastest_solves(peer: Peer, trial: Trial, tolerances: Sequence[float], task: Task) -> list[Solve]:
    """Each start's quickest solve over several passes, which filters out other load on the machine."""
    solvers = {tolerance: peer.prepare(trial.settings, tolerance) for tolerance in set(tolerances)}
    pass_count = int(np.clip(_SECONDS_PER_TIMING / trial.seconds, 1, _MAX_PASSES))
    passes = [
        [solvers[tolerance](start) for tolerance, start in zip(tolerances, task.starts, strict=True)]
        for _ in range(pass_count)
    ]
    return [min(repeats, key=lambda repeat: repeat.seconds) for repeats in zip(*passes, strict=True)]


def measure(peer: Peer, trial: Trial, notebook: Notebook) -> Measurement:
    judge = notebook.judge
    fastest = fastest_solves(peer, trial, [trial.tolerance] * len(judge.task.starts), judge.task)
    with_hindsight = fastest_solves(peer, trial, notebook.own_tolerances(peer, trial), judge.task)
    seconds = [result.seconds for result in fastest]
    iterations = [result.iterations for result in fastest]
    excesses = [judge.excess(index, result) for index, result in enumerate(fastest)]
    return Measurement(
        peer=peer.name,
        median_ms=1e3 * statistics.median(seconds),
        total_ms=1e3 * sum(seconds),
        hindsight_median_ms=1e3 * statistics.median(result.seconds for result in with_hindsight),
        median_iterations=statistics.median(iterations),
        ns_per_node_iteration=1e9 * sum(seconds) / (max(sum(iterations), 1) * judge.task.steps),
        share_reached=statistics.fmean(excess <= COST_TOLERANCE for excess in excesses),
        share_converged=statistics.fmean(result.converged for result in fastest),
        worst_excess=max(excesses) if math.isfinite(max(excesses)) else None,
        tolerance=trial.tolerance,
        settings=trial.settings,
    )


def print_table(task: Task, measurements: Sequence[Measurement]) -> None:
    print(f"{task.name}: {task.nx} states, {task.nu} controls, {task.steps} steps, {len(task.starts)} starts")
    print(
        f"{'peer':18} median ms  total ms  hindsight ms  iterations  ns/node/iter  reached  worst excess"
        "  tolerance  settings"
    )
    for row in measurements:
        settings = " ".join(f"{name}={value:g}" for name, value in row.settings.items())
        worst = math.inf if row.worst_excess is None else row.worst_excess
        print(
            f"{row.peer:18} {row.median_ms:9.2f} {row.total_ms:9.1f} {row.hindsight_median_ms:13.2f}"
            f" {row.median_iterations:11g} {row.ns_per_node_iteration:13.0f} {row.share_reached:8.0%}"
            f" {worst:13.1e} {row.tolerance:10.0e}  {settings}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS), help="default: all")
    parser.add_argument("--guesses", type=int, default=DEFAULT_GUESSES, help="IPOPT guesses for the reference costs")
    parser.add_argument("--retune", action="store_true", help="ignore cached tuning results")
    arguments = parser.parse_args()

    task = load_task(arguments.task)
    notebook = Notebook(task, arguments.guesses)
    peers = [PEERS[name](task) for name in arguments.peers]
    trials = notebook.best_trials(peers, arguments.retune)
    measurements = [measure(peer, trial, notebook) for peer, trial in zip(peers, trials, strict=True)]
    if arguments.json:
        rows = [dataclasses.asdict(row) for row in measurements]
        print(json.dumps({"task": task.name, "best_costs": notebook.judge.best_costs, "peers": rows}))
    else:
        print_table(task, measurements)


if __name__ == "__main__":
    main()
