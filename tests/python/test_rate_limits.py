"""Controls with a max_rate, and the joint that has them."""

import math

import lagging_joint
import numpy as np
import pytest
from scipy.optimize import minimize

import understudy
from understudy import Obstacle, Text

SLED = """\
name: slow-sled
states: [{name: x, unit: m}, {name: v, unit: m/s}]
controls: [{name: a, unit: m/s^2, min: -3, max: 2.5, max_rate: 15, initial: 0.5}]
dynamics: {x: v, v: a}
noise: [{v: 0.05}]
"""
PUSH = """\
duration: 1
steps: 25
integrator: rk4
costs: [{name: there, weight: 100, final: (x - 0.6)^2 + v^2}, {name: effort, weight: 0.01, running: a^2}]
"""
TRACK = "{name: track, rate: 50, limits: {near: 2 + x, far: 2 - x}, margin: 0.05}"
REFUSED = [Obstacle([0, 0], -1)]  # The server rejects a tick with this, so the client is left to its fallback.


def test_the_plan_is_the_optimum_that_scipy_finds(client):
    dt, steps = 0.04, np.eye(25) - np.eye(25, k=-1)
    ends = np.array([dt * dt * (np.arange(25)[::-1] + 0.5), np.full(25, dt)])

    def cost(a):
        return 100 * np.sum((ends @ a - [0.6, 0]) ** 2) + 0.01 * dt * a @ a

    def room(a):
        change = steps @ a - 0.5 * np.eye(25)[0]
        return np.concatenate([15 * dt - change, 15 * dt + change])

    rules = {"bounds": [(-3, 2.5)] * 25, "constraints": {"type": "ineq", "fun": room}}
    best = minimize(cost, np.zeros(25), method="SLSQP", tol=1e-13, options={"maxiter": 1000}, **rules)
    plan = client.plan(Text(PUSH), plant=Text(SLED), ignore_noise=True).plans[0]
    assert best.x.max() == pytest.approx(2.5) and room(best.x).min() == pytest.approx(0, abs=1e-9)
    assert plan.cost == pytest.approx(best.fun, rel=1e-4)
    assert plan.controls[:, 0] == pytest.approx(best.x, abs=1e-3) and room(plan.controls[:, 0]).min() > -1e-12
    assert plan.gains.shape == (25, 1, 2)


@pytest.mark.parametrize("method", ["filter", "none", "mda"])
def test_no_answer_or_fallback_moves_faster(client, method):
    random, state, last, furthest = np.random.default_rng(3), np.zeros(2), 0, 0
    with client.assist(Text(TRACK), method, plant=Text(SLED), lockstep=True) as stream:
        for tick in range(1500):
            if tick % 60 == 0:
                stick = random.choice([-3, 2.5])
            lost = tick % 300 > 280 or tick > 1200
            decision = stream.step(tick / 50, state, [stick], REFUSED if lost else None)
            (a,) = decision.control
            assert abs(a - last) <= 15 / 50 + 1e-9
            assert lost or decision.answer.control[0] == pytest.approx(a, abs=1e-9)
            state, last = np.array([state[0] + state[1] / 50 + a / 5000, state[1] + a / 50]), a
            furthest = max(furthest, abs(state[0]))
    assert method != "filter" or (1.5 < furthest < 2 and abs(state[1]) < 0.02)


def test_an_episodes_first_tick_is_judged_from_the_control_that_is_running(client):
    """From rest, taking 2.5 m/s^2 away at 15 m/s^3 and braking as fast covers 0.06 m, and so most of the room."""
    near = [1.92, 0]
    with client.assist(Text(TRACK), plant=Text(SLED), lockstep=True) as stream:
        assert stream.step(0, near).certified
        stream.end_episode()
        for tick in range(10):
            decision = stream.step(tick / 50, [0, 0], [2.5])
        assert decision.control[0] == 2.5
        stream.end_episode()
        assert not stream.step(0, near).certified
    with client.assist(Text(TRACK), plant=Text(SLED), idle_control=[2.5], lockstep=True) as stream:
        assert not stream.step(0, near).certified


def test_simulated_trials_keep_to_it(client):
    result = client.trials(Text(TRACK), plant=Text(SLED), pilot="reckless", episodes=20, record="slewed")
    columns = client.recordings.read("slewed")
    assert np.nanmax(abs(np.diff(columns["a"]))) == pytest.approx(15 / 50) and result.crash == 0


@pytest.fixture(scope="module")
def transferred(shared_server):
    with understudy.connect(shared_server.address, shared_server.token) as client:
        return lagging_joint.identify(client), lagging_joint.transfer(client)


def test_the_joint_is_identified_from_its_encoder(transferred):
    """The simulated joint has no such parameters exactly, so these are its nearest."""
    nearest = {"inertia": 0.0072, "friction": 0.005, "coulomb": 0.006, "backlash": 0.03, "lag": 0.051}
    assert transferred[0].parameters == pytest.approx(nearest, rel=0.25)


@pytest.mark.parametrize(("how", "runs"), [("server", 100), ("fallback", 10), ("local", 10)])
def test_the_transferred_hit_lands_and_stops(client, transferred, how, runs):
    plan = transferred[1].plans[0]
    idle, (angle, speed) = plan.states[0, 2:].tolist(), plan.states[-1, :2]
    downloaded = client.download_plan(transferred[1])
    assert angle > math.radians(25) and speed > 2
    with client.run_plan(transferred[1], idle_control=idle, lockstep=True) as stream:
        for seed in range(runs):
            tracker, commands = understudy.Tracker(downloaded, idle), []

            def step(t, encoder, tracker=tracker, commands=commands, seed=seed):
                if how == "local":
                    control = tracker.step(t, [encoder]).control
                    begun = control is not None
                else:
                    lost = how == "fallback" and len(commands) > 10 * seed
                    decision = stream.step(t, [encoder], None, REFUSED if lost else None)
                    control, begun = decision.control, lost or decision.answer.phase != "no_plan"
                commands += [control] if begun else []
                return control.tolist() if begun else idle, begun

            stream.arm()
            stream.report_applied(idle)
            hit = lagging_joint.hit(step, idle, plan, seed)
            stream.arm()
            stream.end_episode()
            assert abs(math.degrees(hit.angle - angle)) <= 2 and hit.speed == pytest.approx(speed, rel=0.1)
            assert hit.furthest < math.pi / 2 and abs(hit.final_speed) < 0.1
            assert abs(np.diff([idle, *commands], axis=0)).max() <= 6 * lagging_joint.PERIOD + 1e-9


def test_a_plan_waits_until_a_slow_control_is_at_its_start(client, transferred):
    start = transferred[1].plans[0].states[0]
    with client.run_plan(transferred[1], idle_control=[start[2], 0], lockstep=True, full_state=True) as stream:
        assert stream.step(0, start).fault == "not_at_start"
        stream.report_applied(start[2:])
        assert stream.step(0.005, start).answer.phase == "moving"
