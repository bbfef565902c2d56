"""Fatrop and IPOPT through CasADi, with every callback compiled to machine code.

The callbacks loop over one stage function. Expanding the whole horizon instead would make the C file a
hundred times longer, too long to compile at -O3.
"""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any

import casadi as ca
import numpy as np

import build
import shooting
from derivatives import cost_hessian, lean_jacobian
from model import Array, Task
from peer import Peer, Settings, Solve, grid, half_decades

_MAX_ITERATIONS = 300


def fatrop(task: Task) -> Peer:
    def options(settings: Settings, tolerance: float) -> dict[str, Any]:
        solver = {
            "tol": tolerance,
            "mu_init": settings["barrier"],
            "max_iter": _MAX_ITERATIONS,
            "print_level": 0,
        }
        return {"fatrop": solver, "structure_detection": "auto", "equality": [True] * (task.steps * task.nx)}

    candidates = grid(gauss_newton=[False, True], roll_out=[True, False], barrier=[1e2, 1.0, 1e-1, 1e-2, 1e-3, 1e-5])
    return _nlp_peer("fatrop", task, options, candidates)


def ipopt(task: Task) -> Peer:
    def options(settings: Settings, tolerance: float) -> dict[str, Any]:
        solver = {
            "tol": tolerance,
            "mu_strategy": "adaptive" if settings["adaptive_barrier"] else "monotone",
            "mu_init": 1e-3,
            "max_iter": _MAX_ITERATIONS,
            "print_level": 0,
            "sb": "yes",
        }
        return {"ipopt": solver}

    candidates = grid(gauss_newton=[False], roll_out=[True, False], adaptive_barrier=[False, True])
    return _nlp_peer("ipopt", task, options, candidates)


def _nlp_peer(
    plugin: str, task: Task, options: Callable[[Settings, float], dict[str, Any]], candidates: Sequence[Settings]
) -> Peer:
    nlp = shooting.build_nlp(task)

    @functools.cache
    def compiled(gauss_newton: bool) -> dict[str, ca.Function]:
        functions = [*_callbacks(task, nlp, plugin, gauss_newton), _rollout(task)]
        library = str(build.compile_kernels(functions))
        return {function.name(): ca.external(function.name(), library) for function in functions}

    def prepare(settings: Settings, tolerance: float) -> Callable[[Array], Solve]:
        callbacks = compiled(bool(settings["gauss_newton"]))
        shared = {"cache": callbacks, "calc_lam_p": False, "print_time": False, "show_eval_warnings": False}
        solver = ca.nlpsol(plugin, plugin, nlp, shared | options(settings, tolerance))
        return functools.partial(_solve, task, solver, callbacks["rollout"] if settings["roll_out"] else None)

    return Peer(plugin, candidates, half_decades(0, -8), prepare)


def _solve(task: Task, solver: ca.Function, rollout: ca.Function | None, start: Array) -> Solve:
    guess = shooting.pack(np.tile(start, (task.steps + 1, 1)), task.initial_controls)
    solution = np.zeros_like(guess)
    seconds = 0.0
    if rollout is not None:
        seconds, _ = _timed_call(rollout, {"start": start}, {"guess": guess})
    solve_seconds, buffer = _timed_call(solver, {"x0": guess, **shooting.bounds(task, start)}, {"x": solution})
    stats = buffer.stats()
    controls = shooting.unpack_controls(task, solution)
    iterations = stats["iter_count"] if stats["success"] else stats["n_call_nlp_hess_l"]
    return Solve(controls, seconds + solve_seconds, iterations, stats["success"])


def _timed_call(
    function: ca.Function, inputs: dict[str, Array], outputs: dict[str, Array]
) -> tuple[float, ca.FunctionBuffer]:
    """Evaluates in place, so that no conversion between Python and CasADi is timed."""
    buffer, evaluate = function.buffer()
    for name, array in inputs.items():
        buffer.set_arg(function.index_in(name), array.data)
    for name, array in outputs.items():
        buffer.set_res(function.index_out(name), array.data)
    began = time.thread_time()
    evaluate()
    return time.thread_time() - began, buffer


def _rollout(task: Task) -> ca.Function:
    start = ca.MX.sym("start", task.nx)
    controls = ca.DM(task.initial_controls.T)
    states = ca.horzcat(start, task.step.mapaccum(task.steps)(start, controls, task.times[None, :]))
    guess = ca.vertcat(ca.vec(ca.vertcat(states[:, :-1], controls)), states[:, -1])
    return ca.Function("rollout", [start], [guess], ["start"], ["guess"])


def _callbacks(task: Task, nlp: dict[str, ca.MX], plugin: str, gauss_newton: bool) -> list[ca.Function]:
    """The functions a CasADi solver plugin would derive itself, under the names it looks up in its cache."""
    nx, width, steps = task.nx, task.nx + task.nu, task.steps
    variables, unused = nlp["x"], ca.MX.sym("p", 0, 0)
    scale, multipliers = ca.MX.sym("lam_f"), ca.MX.sym("lam_g", steps * nx)

    z, t, sigma, costate = ca.SX.sym("z", width), ca.SX.sym("t"), ca.SX.sym("sigma"), ca.SX.sym("costate", nx)
    x = ca.SX.sym("x", nx)
    next_x, running, final = task.step(z[:nx], z[nx:], t), task.running_cost(z[:nx], z[nx:], t), task.final_cost(x)

    def at_stages(*outputs: ca.SX, dual: bool = False) -> list[ca.MX]:
        symbols = [z, t, sigma, costate][: 4 if dual else 2]
        values = [ca.reshape(variables[:-nx], width, steps), task.times[None, :], scale, multipliers.reshape((nx, -1))]
        return list(ca.Function("stage", symbols, outputs, {"cse": True}).map(steps).call(values[: len(symbols)]))

    def at_end(*outputs: ca.SX, dual: bool = False) -> list[ca.MX]:
        symbols = [x, sigma][: 2 if dual else 1]
        return list(ca.Function("end", symbols, outputs, {"cse": True}).call([variables[-nx:], scale][: len(symbols)]))

    def block_diagonal(blocks: ca.MX, block: ca.SX) -> ca.MX:
        return ca.sparsity_cast(blocks, ca.diagcat(*[block.sparsity()] * steps))

    def gradient_of(term: ca.SX, symbols: ca.SX) -> ca.SX:
        return ca.densify(ca.gradient(term, symbols))

    gradient = ca.vertcat(ca.vec(*at_stages(gradient_of(running, z))), *at_end(gradient_of(final, x)))

    node = ca.horzcat(ca.DM(nx, task.nu), ca.DM.eye(nx))
    select_next = ca.horzcat(ca.DM(steps * nx, nx), ca.diagcat(*[node] * steps))
    slope = -lean_jacobian(next_x, z)
    predicted, slopes = at_stages(next_x, slope)
    gaps = ca.vec(ca.reshape(variables[nx:], width, steps)[task.nu :, :] - predicted)
    jacobian = ca.horzcat(block_diagonal(slopes, slope), ca.MX(steps * nx, nx)) + select_next

    lagrangian = sigma * running - ca.dot(costate, next_x)
    curvature = sigma * cost_hessian(running, z, True) if gauss_newton else ca.hessian(lagrangian, z)[0]
    final_curvature = sigma * cost_hessian(final, x, gauss_newton)

    def lagrangian_gradient(at_each_stage: ca.MX) -> ca.MX:
        last = at_end(gradient_of(sigma * final, x), dual=True)
        return ca.vertcat(ca.vec(at_each_stage), *last) + select_next.T @ multipliers

    if plugin == "ipopt":
        curvature = ca.triu(curvature)
        blocks = block_diagonal(at_stages(curvature, dual=True)[0], curvature)
        first_order = [nlp["f"], gradient]
        second_order = [ca.diagcat(blocks, *at_end(ca.triu(final_curvature), dual=True))]
    else:
        gradients, curvatures = at_stages(gradient_of(lagrangian, z), curvature, dual=True)
        hessian = ca.diagcat(block_diagonal(curvatures, curvature), *at_end(final_curvature, dual=True))
        first_order = [gradient]
        second_order = [lagrangian_gradient(gradients), hessian]

    primal, primal_dual = [variables, unused], [variables, unused, scale, multipliers]
    stationarity = lagrangian_gradient(*at_stages(gradient_of(lagrangian, z), dual=True))
    return [
        ca.Function("nlp_f", primal, [nlp["f"]]),
        ca.Function("nlp_g", primal, [nlp["g"]]),
        ca.Function("nlp_grad_f", primal, first_order),
        ca.Function("nlp_jac_g", primal, [gaps, jacobian]),
        ca.Function("nlp_hess_l", primal_dual, second_order),
        ca.Function("nlp_grad", primal_dual, [nlp["f"], nlp["g"], stationarity, ca.MX(0, 0)]),
    ]
