"""Plans that run on a robot, through the Python client and a real server."""

import numpy as np
import pytest

import understudy
from understudy import Text

SLED = """\
name: sled
states: [{name: x, unit: m, min: -1, max: 1.5}, {name: v, unit: m/s}]
controls: [{name: a, unit: m/s^2, min: -10, max: 10}]
dynamics: {x: v, v: a}
"""
PUSH = """\
duration: 0.5
steps: 50
integrator: rk4
costs:
  - {name: there, weight: 100, final: (x - 0.5)^2}
  - {name: fast, weight: 1, final: -v}
  - {name: effort, weight: 0.01, running: a^2}
starts: [{x: 0}]
"""


def slide(control_at):
    """The sled's states over 4 s."""
    states = [np.zeros(2)]
    for k in range(400):
        (x, v), (a,) = states[-1], control_at(k * 0.01, states[-1])
        states.append(np.array([x + 0.01 * v + 0.00005 * a, v + 0.01 * a]))
    return np.array(states)


@pytest.mark.parametrize("how", ["tracked", "replanned", "local"])
def test_a_plan_runs_and_ends_at_rest(client, how):
    result = client.plan(Text(PUSH), plant=Text(SLED), executable=True)
    if how == "local":
        tracker = understudy.Tracker(client.download_plan(result))
        states = slide(lambda t, state: tracker.step(t, state).control)
    else:
        budget = 0.1 if how == "replanned" else 0
        with client.run_plan(result, idle_control=[0], replan_budget=budget, lockstep=True) as stream:
            assert stream.step(-1, [1, 0]).fault == "not_at_start"
            states = slide(lambda t, state: stream.step(t, state).control)
    assert states[50] == pytest.approx(result.plans[0].states[-1], abs=0.02) and states[50, 1] > 1
    assert states[:, 0].max() < 1.5 and abs(states[-1, 1]) < 0.02


def test_a_plan_with_no_stop_is_refused(client):
    result = client.plan(Text(PUSH), plant=Text(SLED))
    with pytest.raises(understudy.Refused):
        client.download_plan(result)
    with pytest.raises(understudy.Refused):
        client.run_plan(result, idle_control=[0])
