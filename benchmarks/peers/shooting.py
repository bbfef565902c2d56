"""A task as a multiple-shooting NLP with variables x0, u0, x1, u1, ..., xN."""

from __future__ import annotations

import casadi as ca
import numpy as np

from model import Array, Task


def build_nlp(task: Task) -> dict[str, ca.MX]:
    """The constraints close each step's gap; the start is pinned by `bounds`."""
    variables = ca.MX.sym("variables", task.steps * (task.nx + task.nu) + task.nx)
    stages = ca.reshape(variables[: -task.nx], task.nx + task.nu, task.steps)
    states, controls, last = stages[: task.nx, :], stages[task.nx :, :], variables[-task.nx :]
    times = task.times[None, :]
    gaps = ca.horzcat(states[:, 1:], last) - task.step.map(task.steps)(states, controls, times)
    cost = ca.sum2(task.running_cost.map(task.steps)(states, controls, times)) + task.final_cost(last)
    return {"x": variables, "f": cost, "g": ca.vec(gaps)}


def with_limits(task: Task, nlp: dict[str, ca.MX]) -> dict[str, ca.MX]:
    """Appends the state limits and constraints, which must stay at or above zero."""
    stages = ca.reshape(nlp["x"][: -task.nx], task.nx + task.nu, task.steps)
    states = ca.horzcat(stages[: task.nx, :], nlp["x"][-task.nx :])
    return nlp | {"g": ca.vertcat(nlp["g"], task.limits(states, stages[task.nx :, :]))}


def pack(states: Array, controls: Array) -> Array:
    return np.concatenate([np.hstack([states[:-1], controls]).ravel(), states[-1]])


def unpack_controls(task: Task, variables: Array) -> Array:
    return variables.ravel()[: -task.nx].reshape(task.steps, -1)[:, task.nx :]


def bounds(task: Task, start: Array) -> dict[str, Array]:
    free = np.full((task.steps, task.nx), np.inf)
    closed = np.zeros(free.size)
    return {
        "lbx": pack(np.vstack([start, -free]), np.tile(task.lower, (task.steps, 1))),
        "ubx": pack(np.vstack([start, free]), np.tile(task.upper, (task.steps, 1))),
        "lbg": closed,
        "ubg": closed,
    }
