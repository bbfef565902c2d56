"""The Gymnasium wrapper, and the examples as a user runs them."""

import re
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from harness import ROOT

from understudy import lunar_lander
from understudy.gym import Assisted


@pytest.fixture
def run(shared_server):
    def run(script, *arguments):
        env = shared_server.env | {"PYTHONPATH": str(ROOT / "clients" / "python" / "src")}
        return subprocess.check_output([sys.executable, ROOT / script, *arguments], env=env, text=True, timeout=120)

    return run


def test_the_control_loop_ends_at_rest(run):
    shown = run("examples/python/control_loop.py", "1")
    clearance, speed = map(float, re.search(r"least clearance (\S+) m, final speed (\S+)", shown).groups())
    assert "assisted" in shown and "holding" in shown and clearance > 0 and speed < 0.5


def test_gymnasiums_own_lander_crashes_only_without_assistance(run):
    shown = run("examples/python/lunar_lander.py", "--flights", "3")
    assert shown == "alone: 3 of 3 flights crashed\nassisted: 0 of 3 flights crashed\n"


class Hovering(gymnasium.Env):
    """Whatever is done to it."""

    def reset(self, *, seed=None, options=None):
        return [0, 6, 0, 0, 0, 0], {}

    def step(self, action):
        return [0, 6, 0, 0, 0, 0], 0, False, False, {}


def test_the_wrapper_keeps_accepted_actions_and_averages_out_coarse_ones(client):
    with client.assist("lander-open", lockstep=True, record="switched") as stream:
        env = Assisted(Hovering(), stream, control_of=lambda on: [on, 0], action_for=lambda power: round(power[0]))
        env.reset()
        assert env.step(True)[4]["applied_action"] is True
        stream.stop()
        steps = [env.step(True)[4] for _ in range(200)]
        env.reset()
        assert env.step(True)[4]["applied_action"] is True
    actions = [info["applied_action"] for info in steps]
    assert np.mean(actions) == pytest.approx(np.mean([info["decision"].control[0] for info in steps]), abs=0.01)
    assert client.recordings.read("switched")["main"][1:-1].tolist() == actions


def test_the_landers_stick_reaches_the_nearest_power():
    for power, nearest in [((0.2, 0.2), (0, 0)), ((0.3, -0.3), (0.5, -0.5)), ((0.8, 0.7), (0.8, 0.7))]:
        assert lunar_lander.power_of(lunar_lander.stick_for(power)) == pytest.approx(nearest, abs=1e-5)


def test_a_reach_moves_from_the_muscle_arm_to_a_urdf_arm_and_the_filter_keeps_it_off_a_cup(run):
    shown = run("examples/python/urdf_reach.py")
    assert "accuracy 0.70, effort 0.10, still 0.20" in shown
    clear, blocked = map(float, re.findall(r"within (\S+) m", shown))
    assert clear < 0.02 and blocked > 0.06
