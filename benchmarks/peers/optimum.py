"""Prints the best cost IPOPT finds from each start of a task, or re-simulates a solver's result."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import casadi as ca
import numpy as np

import shooting
from model import Array, Task, load_task

DEFAULT_GUESSES = 4
_GUESS_KNOTS = 6


def optimal_costs(task: Task, guess_count: int = DEFAULT_GUESSES) -> list[float | None]:
    """The lowest converged cost per start, or None where no guess converged."""
    ipopt = {"tol": 1e-10, "bound_relax_factor": 0.0, "max_iter": 500, "print_level": 0, "sb": "yes"}
    options = {"ipopt": ipopt, "expand": True, "print_time": False, "show_eval_warnings": False}
    nlp = shooting.with_limits(task, shooting.build_nlp(task))
    solver = ca.nlpsol("optimum", "ipopt", nlp, options)
    is_gap = np.arange(nlp["g"].numel()) < task.steps * task.nx
    limits = {"lbg": np.zeros(is_gap.size), "ubg": np.where(is_gap, 0, np.inf)}

    def converged_costs(start: Array) -> Iterator[float]:
        for guess in _guesses(task, start, guess_count):
            solution = solver(x0=guess, **shooting.bounds(task, start) | limits)
            if solver.stats()["success"]:
                yield float(solution["f"])

    return [min(converged_costs(start), default=None) for start in task.starts]


def _guesses(task: Task, start: Array, count: int) -> Iterator[Array]:
    """The initial controls rolled out, then with the state held still, then randomly perturbed and rolled out."""
    random = np.random.default_rng(0)
    held = np.tile(start, (task.steps + 1, 1))
    for index in range(count):
        controls = task.initial_controls if index < 2 else _perturbed_controls(task, start, random)
        states = task.rollout(start, controls)
        yield shooting.pack(states if index != 1 and np.isfinite(states).all() else held, controls)


def _perturbed_controls(task: Task, start: Array, random: np.random.Generator) -> Array:
    """Adds smooth noise, halved until the cost stays moderate: IPOPT spends minutes on a tumbling rollout."""
    span = np.where(np.isfinite(task.upper - task.lower), task.upper - task.lower, 2.0)
    position = np.linspace(0, _GUESS_KNOTS - 1, task.steps)
    knots = random.uniform(-0.5, 0.5, (task.nu, _GUESS_KNOTS))
    noise = span * np.column_stack([np.interp(position, range(_GUESS_KNOTS), row) for row in knots])
    ceiling = 5 * abs(task.cost(start, task.initial_controls)) + 1
    for halvings in range(12):
        controls = np.clip(task.initial_controls + noise / 2**halvings, task.lower, task.upper)
        if task.cost(start, controls) <= ceiling:
            break
    return np.asarray(controls, dtype=np.float64)


def check(task: Task, result_path: Path) -> dict[str, object]:
    """Recomputes each plan's cost from its controls; plan i belongs to start i."""
    plans = json.loads(result_path.read_text())["plans"]
    if len(plans) != len(task.starts):
        raise SystemExit(f"{len(plans)} plans for {len(task.starts)} starts")
    controls = [np.array(plan["controls"], dtype=np.float64) for plan in plans]
    if any(plan.shape != (task.steps, task.nu) for plan in controls):
        raise SystemExit(f"each plan needs {task.steps} rows of {task.nu} controls")
    costs = np.array([task.cost(start, plan) for start, plan in zip(task.starts, controls, strict=True)])
    claimed = np.array([plan["cost"] for plan in plans])
    return {
        "costs": costs.tolist(),
        "worst_relative_cost_error": float(np.max(np.abs(claimed - costs) / np.maximum(np.abs(costs), 1e-300))),
        "worst_limit_violation": max(map(task.limit_violation, task.starts, controls)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="re-simulate RESULT instead of optimising")
    parser.add_argument("--guesses", type=int, default=DEFAULT_GUESSES, help="initial guesses per start")
    parser.add_argument("task", type=Path)
    parser.add_argument("result", type=Path, nargs="?")
    arguments = parser.parse_args()
    if arguments.check != (arguments.result is not None):
        parser.error("--check and RESULT go together")
    task = load_task(arguments.task)
    report = check(task, arguments.result) if arguments.check else {"costs": optimal_costs(task, arguments.guesses)}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
