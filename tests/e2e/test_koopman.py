"""Koopman models, from synthetic recordings whose true equations are known."""

import csv

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from test_cli import Cli


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


def record(cli, rates, header, trials=6, steps=300, dt=0.01, noise=0, wrap=False):
    """Two states under a control that takes a new random value every tenth step, integrated by SciPy."""
    random = np.random.default_rng(1)
    with (cli.folder / "data.csv").open("w") as file:
        writer = csv.writer(file)
        writer.writerow(["trial", "t", *header])
        for trial in range(trials):
            state = random.uniform(-2, 2, 2)
            for first in range(0, steps, 10):
                u = random.uniform(-3, 3)
                times = dt * np.arange(first, first + 11)
                path = solve_ivp(rates, times[[0, -1]], state, t_eval=times, args=(u,), rtol=1e-10, atol=1e-10).y.T
                state = path[-1]
                seen = path[:-1] + noise * random.normal(size=(10, 2))
                if wrap:
                    seen[:, 0] = (seen[:, 0] + np.pi) % (2 * np.pi) - np.pi
                seen[:, 0] *= 180 / np.pi if "deg" in header[0] else 1
                writer.writerows([trial, t, *row, u] for t, row in zip(times[:-1], seen, strict=True))
    return "data.csv"


def pendulum(_, x, u):
    return [x[1], -9.81 * np.sin(x[0]) - 0.3 * x[1] + 2 * u * np.cos(x[0])]


def rates_of(result, **values):
    return [eval(state["equation"], {"sin": np.sin, "cos": np.cos, **values}) for state in result["states"]]


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 0.01), (0.003, 0.1)])
def test_finds_a_pendulums_equation_and_plans_on_it(cli, noise, tolerance):
    data = record(cli, pendulum, ["Q (deg)", "w", "u"], noise=noise, wrap=True)
    name = f"learnt-pendulum-{noise}"
    result = cli.json("koopman", data, "--states", "q,w", "--controls", "u", "--name", name, "--plot", "fit.svg")
    for q, w, u in [(0.5, 1, -2), (3, -4, 3), (-5, 0, 1)]:
        assert rates_of(result, q=q, w=w, u=u) == pytest.approx(pendulum(0, [q, w], u), abs=tolerance)
    assert result["held_out"]
    assert result["warnings"] == []
    assert all(state["error"] < tolerance * state["change"] for state in result["states"])
    assert "simulated" in cli.labels("fit.svg")
    task = "duration: 1\nsteps: 20\ncosts: [{name: miss, final: (q - 0.3)^2}, {name: effort, running: 1e-4*u^2}]\n"
    assert (
        cli.json("plan", cli.write("task.yaml", task + "integrator: rk4"), "--plant", name)["plans"][0]["cost"] < 1e-3
    )


def test_the_users_own_terms_extend_the_basis(cli):
    data = record(cli, lambda _, x, u: [x[1], u - 0.8 * x[1] * abs(x[1]) - max(x[0], 0)], ["x", "v", "u"])
    basis = ["--basis", "v*abs(v),max(x, 0)"]
    result = cli.json("koopman", data, "--states", "x,v", "--controls", "u", "--name", "drag", *basis)
    assert rates_of(result, x=-9, v=-6, u=1) == pytest.approx([-6, 1 + 0.8 * 36], rel=0.01)


def test_a_model_of_simulated_flights_keeps_the_plants_outputs_and_drives_the_filter(cli):
    cli("trials", "lander-open", "--pilot", "novice", "--assist", "none", "--episodes", 10, "--record", "for-koopman")
    result = cli.json("koopman", "for-koopman", "--plant", "lander", "--name", "learnt-lander")
    assert [state["equation"] for state in result["states"][:3]] == ["vx", "vy", "omega"]
    # lander.yaml: 0.714 for each unit of power along the engine, whose root mean square is about 0.6.
    assert result["states"][4]["noise"] == pytest.approx(0.43, rel=0.25)
    assert "ground_clearance" in result["text"]
    flown = cli.json("trials", "lander-gap", "--plant", "learnt-lander", "--pilot", "reckless", "--episodes", 10)
    assert flown["crash"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--states", "q,ww", "--controls", "u"], "no column of numbers named 'ww'; did you mean 'w'?"),
        (["--states", "q,w", "--controls", "u", "--basis", "sin(z)"], "basis[0]: "),
        (["--states", "q,w", "--controls", "u", "--angles", "u"], "'u' is not a state"),
        (["--states", "q,w", "--controls", "u"], "steps are left to fit, and a model needs at least 100"),
        (["--controls", "u"], "name either the columns"),
    ],
)
def test_bad_input_is_explained(cli, arguments, message):
    data = record(cli, pendulum, ["q", "w", "u"], trials=1, steps=50)
    assert message in cli("koopman", data, "--name", "refused", *arguments, status=1).stderr
