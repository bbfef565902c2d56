"""Loads a task file and its plant into CasADi SX functions."""

from __future__ import annotations

import ast
import functools
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import casadi as ca
import numpy as np
import yaml
from numpy.typing import NDArray

Array = NDArray[np.float64]

_FUNCTIONS: dict[str, Callable[..., ca.SX]] = {
    "sin": ca.sin, "cos": ca.cos, "tan": ca.tan,
    "asin": ca.asin, "acos": ca.acos, "atan": ca.atan, "atan2": ca.atan2,
    "tanh": ca.tanh, "exp": ca.exp, "log": ca.log, "sqrt": ca.sqrt,
    "abs": ca.fabs, "min": ca.fmin, "max": ca.fmax,
}  # fmt: skip
_OPERATORS: dict[type[ast.operator], Callable[[ca.SX, ca.SX], ca.SX]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_ROOT = Path(__file__).resolve().parents[2]
# The first has, written out in full, the built-in plants that use others.
_BUILT_IN_PLANTS = (_ROOT / "tests" / "model" / "reference", _ROOT / "server" / "model" / "plants")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


class ModelError(ValueError):
    """A plant or task file does not follow the format."""


class Scope:
    """Turns expression text into SX, resolving each output on first use."""

    def __init__(self, values: Mapping[str, ca.SX], outputs: Mapping[str, str]) -> None:
        self._values = dict(values)
        self._unresolved = dict(outputs)

    def parse(self, text: str) -> ca.SX:
        # A leading underscore keeps names such as `lambda` from being Python keywords.
        source = _NAME.sub(r"_\g<0>", " ".join(text.split())).replace("^", "**")
        try:
            return self._convert(ast.parse(source, mode="eval").body)
        except SyntaxError as error:
            raise ModelError(f"cannot parse {text!r}") from error

    def _lookup(self, name: str) -> ca.SX:
        if name not in self._values:
            if name not in self._unresolved:
                raise ModelError(f"{name!r} is unknown or defined in terms of itself")
            self._values[name] = self.parse(self._unresolved.pop(name))
        return self._values[name]

    def _convert(self, node: ast.expr) -> ca.SX:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return ca.SX(float(number))
            case ast.Name(id=name):
                return self._lookup(name[1:])
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._convert(operand)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self._convert(operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self._convert(left), self._convert(right))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name[1:] in _FUNCTIONS:
                return _FUNCTIONS[name[1:]](*map(self._convert, args))
        raise ModelError(f"unsupported syntax in {ast.unparse(node)!r}")


@dataclass(frozen=True)
class Task:
    """A discrete-time optimal control problem without its noise. Trajectories have one row per node."""

    name: str
    steps: int
    dt: float
    step: ca.Function  # (x, u, t) -> next x
    running_cost: ca.Function  # (x, u, t) -> the cost of one step, dt included
    final_cost: ca.Function  # (x) -> cost
    running_limits: ca.Function  # (x, u, t) -> the state limits and constraints, each to stay at or above zero
    final_limits: ca.Function  # (x) -> those that use no control
    lower: Array
    upper: Array
    initial_control: Array
    starts: Array

    @property
    def nx(self) -> int:
        return int(self.starts.shape[1])

    @property
    def nu(self) -> int:
        return len(self.initial_control)

    @property
    def times(self) -> Array:
        return np.arange(self.steps, dtype=np.float64) * self.dt

    @property
    def initial_controls(self) -> Array:
        return np.tile(self.initial_control, (self.steps, 1))

    @functools.cached_property
    def _all_steps(self) -> ca.Function:
        return self.step.mapaccum(self.steps)

    def rollout(self, start: Array, controls: Array) -> Array:
        later = self._all_steps(start, controls.T, self.times[None, :])
        return np.vstack([start, later.full().T])

    def cost(self, start: Array, controls: Array) -> float:
        states = self.rollout(start, controls)
        running = self.running_cost.map(self.steps)(states[:-1].T, controls.T, self.times[None, :])
        return float(ca.sum2(running) + self.final_cost(states[-1]))

    def limits(self, states: Any, controls: Any) -> Any:
        """Every state limit and constraint at every node, for numbers or symbols with one column a node."""
        running = self.running_limits.map(self.steps)(states[:, :-1], controls, self.times[None, :])
        return ca.vertcat(ca.vec(running), self.final_limits(states[:, -1]))

    def limit_violation(self, start: Array, controls: Array) -> float:
        margins = self.limits(self.rollout(start, controls).T, controls.T).full().ravel()
        breaches = [-margins, (self.lower - controls).ravel(), (controls - self.upper).ravel()]
        return float(np.max(np.concatenate(breaches), initial=0.0))


def load_task(path: Path) -> Task:
    task = _read(path)
    folders = (path.resolve().parent.parent / "plants", *_BUILT_IN_PLANTS)
    plant = _read(next(file for folder in folders if (file := folder / f"{task['plant']}.yaml").exists()))
    state_names = [state["name"] for state in plant["states"]]
    controls = plant["controls"]
    steps, duration = int(task["steps"]), float(task["duration"])
    dt = duration / steps

    x, u, t = ca.SX.sym("x", len(state_names)), ca.SX.sym("u", len(controls)), ca.SX.sym("t")
    parameters = {"pi": math.pi, **plant.get("parameters", {}), **task.get("parameters", {})}
    values = {name: ca.SX(float(value)) for name, value in parameters.items()}
    values |= {name: x[i] for i, name in enumerate(state_names)}
    values |= {control["name"]: u[i] for i, control in enumerate(controls)}
    scope = Scope(values | {"t": t}, plant.get("outputs") or {})

    def weighted_sum(kind: str) -> ca.SX:
        terms = (float(cost["weight"]) * scope.parse(cost[kind]) for cost in task["costs"] if kind in cost)
        return sum(terms, ca.SX(0))

    rates = ca.vertcat(*(scope.parse(plant["dynamics"][name]) for name in state_names))
    next_x = _integrate(task["integrator"], ca.Function("rates", [x, u, t], [rates]), x, u, t, dt)
    final = ca.substitute(weighted_sum("final"), t, ca.SX(duration))
    if ca.depends_on(final, u):
        raise ModelError("a final cost depends on a control")
    limits = [scope.parse(text) for text in task.get("constraints", {}).values()]
    for i, state in enumerate(plant["states"]):
        limits += [sign * (x[i] - float(state[key])) for key, sign in (("min", 1), ("max", -1)) if key in state]
    at_end = [ca.substitute(limit, t, ca.SX(duration)) for limit in limits if not ca.depends_on(limit, u)]
    resting = {state["name"]: state.get("initial", 0) for state in plant["states"]}

    return Task(
        name=path.stem,
        steps=steps,
        dt=dt,
        step=ca.Function("step", [x, u, t], [ca.cse(next_x)]),
        running_cost=ca.Function("running_cost", [x, u, t], [ca.cse(dt * weighted_sum("running"))]),
        final_cost=ca.Function("final_cost", [x], [ca.cse(final)]),
        running_limits=ca.Function("running_limits", [x, u, t], [ca.vertcat(ca.SX(0, 1), *limits)]),
        final_limits=ca.Function("final_limits", [x], [ca.vertcat(ca.SX(0, 1), *at_end)]),
        lower=np.array([float(control.get("min", -math.inf)) for control in controls]),
        upper=np.array([float(control.get("max", math.inf)) for control in controls]),
        initial_control=np.array([_initial_value(control) for control in controls]),
        starts=np.array([[float(value) for value in (resting | start).values()] for start in task.get("starts", [{}])]),
    )


def _read(path: Path) -> Any:
    # BaseLoader leaves every scalar as text, so `1e-3` and a name like `on` are not misread.
    return yaml.load(path.read_text(), Loader=yaml.BaseLoader)


def _initial_value(control: Mapping[str, str]) -> float:
    if "initial" in control:
        return float(control["initial"])
    if "min" in control and "max" in control:
        return (float(control["min"]) + float(control["max"])) / 2
    return 0.0


def _integrate(integrator: str, rates: ca.Function, x: ca.SX, u: ca.SX, t: ca.SX, dt: float) -> ca.SX:
    k1 = rates(x, u, t)
    if integrator == "euler":
        return x + dt * k1
    if integrator != "rk4":
        raise ModelError(f"unknown integrator {integrator!r}")
    k2 = rates(x + dt / 2 * k1, u, t + dt / 2)
    k3 = rates(x + dt / 2 * k2, u, t + dt / 2)
    k4 = rates(x + dt * k3, u, t + dt)
    return x + dt / 6 * (k1 + 2 * (k2 + k3) + k4)
