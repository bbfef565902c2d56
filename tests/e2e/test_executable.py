"""Plans that may run on a robot, through a real server."""

import numpy as np
import pytest
from calls import watch
from harness import TASKS, api
from test_cli import Cli

SLED = """\
name: sled
states: [{name: x, min: -1, max: 1}, {name: v}]
controls: [{name: a, min: -1, max: 1}]
dynamics: {x: v, v: a}
"""
# From the second start, full braking takes v^2 / 2 = 2.
COAST = """\
duration: 0.2
steps: 20
integrator: rk4
costs: [{name: effort, running: a^2 + 1}]
starts: [{v: 0.2}, {v: 2}]
"""


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


def test_every_example_hit_stops_within_65_degrees(cli):
    result = cli.json("plan", TASKS / "hit-sea.yaml", "--executable")
    brief = watch(cli.server, api.Job(id=result["job"]), api.SUMMARY).plans[0].executable
    assert brief.rest_time > 0 and not brief.HasField("table")
    plans = watch(cli.server, api.Job(id=result["job"])).plans
    assert len(plans) == 30
    for plan in plans:
        executable = plan.executable
        states = np.reshape(executable.table.states, (-1, 2))
        assert np.abs(states[:, 0]).max() < np.radians(65)
        assert states[-1, 1] == pytest.approx(0, abs=1e-4)
        assert executable.impact_time == 0.3 < executable.rest_time == executable.table.times[-1]
        assert states[100, 1] == executable.impact_state[1] > 0.9 * executable.plain_impact_state[1]


def test_a_start_that_cannot_stop_is_refused_and_the_others_are_kept(cli):
    arguments = ["plan", cli.write("coast.yaml", COAST), "--plant", cli.write("sled.yaml", SLED), "--executable"]
    done = cli(*arguments, status=1)
    assert "1 of 2 may run on a robot" in done.stdout
    assert "Start 1 must not run on a robot: the plan cannot stop without breaking the maximum of x" in done.stderr
    kept, refused = watch(cli.server, api.Job(id=cli.json(*arguments, status=1)["job"])).plans
    assert kept.converged and kept.executable.table.times
    assert not refused.converged and refused.executable == api.ExecutablePlan(refusal=refused.message)


def test_a_transferred_hit_can_be_made_executable(cli):
    cli("plan", TASKS / "hit-wrist.yaml", "--out", "synthetic.csv")
    result = cli.json("transfer", TASKS / "hit-wrist.yaml", "synthetic.csv", "--to", "edinburgh-sea", "--executable")
    compared = watch(cli.server, api.Job(id=result["job"])).result
    delivered = compared.plan.plans
    assert compared.transfer.costs.transferred == pytest.approx(np.mean([plan.cost for plan in delivered]), rel=1e-9)
    assert compared.transfer.costs.transferred != pytest.approx(np.mean([p.executable.plain_cost for p in delivered]))
    assert compared.transfer.approaches[1].profile.states == delivered[0].states
    for plan in result["plans"]:
        executable = plan["executable"]
        assert -np.radians(65) < executable["least"][0] < executable["most"][0] < np.radians(65)
