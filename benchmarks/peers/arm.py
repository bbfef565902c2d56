"""Pinocchio's dynamics and Crocoddyl's solver on a URDF, for benchmarks/urdf.py. Reads and prints JSON."""

import json
import sys
import time
from typing import Any

import crocoddyl
import numpy as np
import pinocchio as pin

Request = dict[str, Any]


def dynamics(request: Request) -> list[dict[str, float]]:
    """For each state, the driven joints' accelerations and the links' positions, under our plant's names."""
    model = pin.buildModelFromUrdf(request["urdf"])
    data, names = model.createData(), list(model.names)[1:]
    driven = [name for name in names if name not in request["mimics"]]
    gearing = np.array([[float(name == other) for other in driven] for name in names])
    for name, (leader, multiplier) in request["mimics"].items():
        gearing[names.index(name), driven.index(leader)] = multiplier
    rows = []
    for point in request["points"]:
        angles = np.array([point[name] for name in names])
        q = pin.integrate(model, pin.neutral(model), angles)
        v = np.array([point[f"{name}_rate"] for name in names])
        torque = np.array([point.get(f"{name}_torque", 0) for name in names]) - model.damping * v
        if request["mimics"]:
            mass, bias = pin.crba(model, data, q), pin.nonLinearEffects(model, data, q, v)
            accelerations = np.linalg.solve(gearing.T @ mass @ gearing, gearing.T @ (torque - bias))
        else:
            accelerations = pin.aba(model, data, q, v, torque)
        row = {f"{name}_acceleration": float(value) for name, value in zip(driven, accelerations, strict=True)}
        pin.framesForwardKinematics(model, data, q)
        for frame, placed in zip(model.frames, data.oMf, strict=True):
            if frame.type == pin.FrameType.BODY:
                row |= {f"{frame.name}_{axis}": float(x) for axis, x in zip("xyz", placed.translation, strict=True)}
        rows.append(row)
    return rows


def reach_problem(request: Request, start: list[float]) -> Any:
    """Crocoddyl halves its quadratic costs, so its weights are twice ours."""
    model = pin.buildModelFromUrdf(request["urdf"])
    state = crocoddyl.StateMultibody(model)
    actuation = crocoddyl.ActuationModelFull(state)
    running, final = crocoddyl.CostModelSum(state), crocoddyl.CostModelSum(state)
    weights = {name: 2 * weight for name, weight in request["weights"].items()}
    effort = crocoddyl.ActivationModelWeightedQuad(model.effortLimit**-2)
    running.addCost(
        "effort", crocoddyl.CostModelResidual(state, effort, crocoddyl.ResidualModelControl(state)), weights["effort"]
    )
    tip = crocoddyl.ResidualModelFrameTranslation(state, model.getFrameId(request["tip"]), np.array(request["target"]))
    final.addCost("miss", crocoddyl.CostModelResidual(state, tip), weights["miss"])
    rates = crocoddyl.ActivationModelWeightedQuad(np.repeat([0.0, 1.0], model.nv))
    moving = crocoddyl.CostModelResidual(state, rates, crocoddyl.ResidualModelState(state))
    final.addCost("still", moving, weights["still"])
    running.addCost("slow", moving, weights["slow"])

    def step(costs: Any, seconds: float) -> Any:
        rule = crocoddyl.DifferentialActionModelFreeFwdDynamics(state, actuation, costs)
        return crocoddyl.IntegratedActionModelRK(rule, crocoddyl.RKType.four, seconds)

    stages = [step(running, request["duration"] / request["steps"])] * request["steps"]
    return crocoddyl.ShootingProblem(np.concatenate([start, np.zeros(model.nv)]), stages, step(final, 0))


def reach(request: Request) -> list[dict[str, float]]:
    """For each start, the least time of any solver to come within 1e-4 of its own best cost, and that cost.

    Each is told in hindsight how many iterations that takes. All begin, as we do, by holding against gravity.
    """
    rows = []
    for start in request["starts"]:
        problem = reach_problem(request, start)
        states = [problem.x0] * (problem.T + 1)
        controls = problem.quasiStatic(states[:-1])
        least = best = np.inf
        for kind in (crocoddyl.SolverFDDP, crocoddyl.SolverBoxFDDP):
            solver, log = kind(problem), crocoddyl.CallbackLogger()
            solver.setCallbacks([log])
            solver.solve(states, controls, 100, True)
            best = min(best, solver.cost)
            reached = [i for i, cost in enumerate(log.costs) if cost <= best * (1 + 1e-4)]
            solver.setCallbacks([])
            for _ in range(2 if reached else 0):
                began = time.thread_time()
                solver.solve(states, controls, reached[0] + 1, True)
                least = min(least, time.thread_time() - began)
        rows.append({"seconds": least, "cost": best})
    return rows


if __name__ == "__main__":
    print(json.dumps({"dynamics": dynamics, "reach": reach}[sys.argv[1]](json.load(sys.stdin))))
