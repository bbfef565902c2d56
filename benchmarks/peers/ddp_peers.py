"""Crocoddyl, through a C++ driver that calls compiled kernels and times itself."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Sequence

import casadi as ca

import build
from derivatives import cost_hessian, lean_jacobian
from model import Array, Task
from peer import Peer, Settings, Solve, grid, half_decades

_MAX_ITERATIONS = 300


class _Request(ctypes.Structure):
    _fields_ = (
        ("kernels", ctypes.c_void_p),
        *((name, ctypes.c_int) for name in ("nx", "nu", "steps", "setting_count")),
        ("dt", ctypes.c_double),
        ("setting_names", ctypes.POINTER(ctypes.c_char_p)),
        ("setting_values", ctypes.POINTER(ctypes.c_double)),
        *((name, ctypes.c_void_p) for name in ("lower", "upper", "start", "controls")),
    )


class _Outcome(ctypes.Structure):
    _fields_ = (("seconds", ctypes.c_double), ("iterations", ctypes.c_int), ("converged", ctypes.c_bool))


def crocoddyl(task: Task, feasibility_driven: bool) -> Peer:
    # No -march=native here: the driver must share the installed library's Eigen alignment.
    driver = build.compile_driver("crocoddyl", ["-lcrocoddyl"])
    candidates = grid(
        feasibility_driven=[feasibility_driven],
        gauss_newton=_hessian_choices(task),
        roll_out=[True, False],
        regularisation=[1e-9, 1e-3, 1e-1, 10.0],
        qp_iterations=[1, 2, 100],
    )
    name = "crocoddyl-boxfddp" if feasibility_driven else "crocoddyl-boxddp"
    entry = ctypes.CDLL(str(driver)).solve
    entry.restype = _Outcome

    @functools.cache
    def kernels(gauss_newton: bool) -> ctypes.CDLL:
        return ctypes.CDLL(str(build.compile_kernels(_crocoddyl_kernels(task, gauss_newton))))

    def solve(settings: Settings, start: Array) -> Solve:
        controls = task.initial_controls
        request = _Request(
            kernels(bool(settings["gauss_newton"]))._handle,
            task.nx,
            task.nu,
            task.steps,
            len(settings),
            task.dt,
            (ctypes.c_char_p * len(settings))(*(key.encode() for key in settings)),
            (ctypes.c_double * len(settings))(*settings.values()),
            *(array.ctypes.data for array in (task.lower, task.upper, start, controls)),
        )
        outcome = entry(ctypes.byref(request))
        return Solve(controls, outcome.seconds, outcome.iterations, outcome.converged)

    def prepare(settings: Settings, tolerance: float) -> Callable[[Array], Solve]:
        return functools.partial(solve, settings | {"tolerance": tolerance, "max_iterations": _MAX_ITERATIONS})

    return Peer(name, candidates, half_decades(0, -9), prepare)


def _crocoddyl_kernels(task: Task, gauss_newton: bool) -> list[ca.Function]:
    x, u, t = inputs = task.step.sx_in()
    next_x, running, final = task.step(x, u, t), task.running_cost(x, u, t), task.final_cost(x)
    gradient, hessian = _expand(running, ca.vertcat(x, u), gauss_newton)
    n = task.nx
    cost_blocks = [gradient[:n], gradient[n:], hessian[:n, :n], hessian[:n, n:], hessian[n:, n:]]
    return [
        _kernel("stage", inputs, [next_x, running]),
        _kernel("stage_derivatives", inputs, [*_jacobians(next_x, x, u), *cost_blocks]),
        _kernel("final_cost", [x], [final]),
        _kernel("final_derivatives", [x], _expand(final, x, gauss_newton)),
    ]


def _kernel(name: str, inputs: Sequence[ca.SX], outputs: Sequence[ca.SX]) -> ca.Function:
    return ca.Function(name, inputs, [ca.densify(output) for output in outputs], {"cse": True})


def _jacobians(next_x: ca.SX, x: ca.SX, u: ca.SX) -> list[ca.SX]:
    return list(ca.horzsplit(lean_jacobian(next_x, ca.vertcat(x, u)), [0, x.numel(), x.numel() + u.numel()]))


def _expand(cost: ca.SX, variables: ca.SX, gauss_newton: bool) -> list[ca.SX]:
    return [ca.gradient(cost, variables), cost_hessian(cost, variables, gauss_newton)]


def _hessian_choices(task: Task) -> list[bool]:
    """Gauss-Newton is only worth trying where it differs from the exact cost Hessian."""
    x, u, t = task.step.sx_in()
    variables = ca.vertcat(x, u)
    costs = task.running_cost(x, u, t) + task.final_cost(x)
    return [False] if ca.is_quadratic(costs, variables) else [False, True]
