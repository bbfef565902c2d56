"""Scoring executed runs, through the command line."""

import numpy as np
import pytest
from harness import TASKS
from test_cli import Cli

CART = """\
name: cart
states: [{name: x, unit: m, max: 1.5}, {name: v, unit: m/s}]
controls: [{name: u, min: -9, max: 9}]
dynamics: {x: v, v: u}
"""
PUSH = """\
duration: 1
steps: 50
integrator: rk4
costs:
  - {name: accuracy, weight: 30, final: (x - 1)^2}
  - {name: effort, weight: 2, running: u^2}
starts: [{x: 0}]
"""
HIT = TASKS / "hit-sea.yaml"


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


def pushed(cli, force, seconds=1.3, *options, status=0):
    """Scores a constant push from rest, sampled on a grid that does not hold the task's end."""
    rows = [f"{5 + t},{force * t * t / 2},{force * t},{force}" for t in np.arange(0, seconds, 0.003)]
    files = [cli.write("push.yaml", PUSH), cli.write("run.csv", "\n".join(["t,x,v,u", *rows]))]
    return cli.json("evaluate", *files, "--plant", cli.write("cart.yaml", CART), *options, status=status)


def test_a_run_is_scored_over_the_tasks_duration_beside_the_best_plan_from_its_start(cli):
    [run] = (result := pushed(cli, 1))["runs"]
    assert run["executed"]["terms"] == pytest.approx([0.25, 1], abs=1e-5)
    assert run["executed"]["final_state"] == pytest.approx([0.5, 1], abs=1e-5)
    assert result["mean_cost"] == pytest.approx(9.5, abs=1e-4)
    # Reaching x at least takes an effort of 3 x^2, so the least cost is 30 * 6 / (30 + 6).
    assert result["mean_planned_cost"] == pytest.approx(5, rel=1e-3)
    assert not result["warnings"]
    assert pushed(cli, 1, 1.3, "--weight", "effort=0.5")["mean_cost"] == pytest.approx(8, abs=1e-4)


def test_a_broken_limit_is_reported_and_what_cannot_be_scored_is_refused(cli):
    assert "broke 'x' by 0.5" in pushed(cli, 4)["warnings"][0]
    assert "it lasts 0.897 s, but the movement to score takes 1 s" in pushed(cli, 1, 0.899, status=1)["error"]
    assert "'effort' has no value; it does not hold u" in pushed(cli, 1, 1.3, "--ignore", "u", status=1)["error"]


def test_a_transfers_own_plans_score_as_planned_and_are_drawn_with_the_demonstrations(cli):
    cli("plan", HIT, "--out", "shown.csv")
    moved = cli.json("transfer", HIT, "shown.csv", "--trials", "0,1,2", "--to", "stiffness-joint", "--out", "run.csv")
    how = ["--plan", moved["job"], "--trials", "1,2", "--demonstration", "shown.csv", "--plot", "runs.svg"]
    result = cli.json("evaluate", HIT, "run.csv", *how)
    assert result["plant"] == "stiffness-joint"
    assert [run["plan"] for run in result["runs"]] == [1, 2] and not result["warnings"]
    for run, plan in zip(result["runs"], moved["plans"][1:], strict=True):
        assert run["executed"]["cost"] == pytest.approx(plan["cost"], rel=1e-7)
        assert max(run["errors"]) < 1e-9
    assert {"executed", "plan", "demonstration"} <= set(cli.labels("runs.svg"))

    other = cli.write("other.yaml", HIT.read_text().replace("0.523599", "0.3"))
    assert "other expressions" in cli.json("evaluate", other, "run.csv", "--plan", moved["job"])["warnings"][0]
    assert "not plan or transfer" in cli.json("evaluate", HIT, "run.csv", "--plan", result["job"], status=1)["error"]


def test_the_wait_for_a_plan_to_begin_is_left_out(cli):
    rows = [f"{k / 10},0,0,0,no_input" for k in range(5)]
    rows += [f"{0.5 + k / 10},{k * k / 200},{k / 10},1,unassisted" for k in range(11)]
    files = [cli.write("push.yaml", PUSH), cli.write("run.csv", "\n".join(["t,x,v,u,assist.reason", *rows]))]
    result = cli.json("evaluate", *files, "--plant", cli.write("cart.yaml", CART))
    assert result["runs"][0]["executed"]["terms"] == pytest.approx([0.25, 1])
