"""Robots that report only their sensors, and angles that wrap. Each robot is simulated here, apart from the server."""

import math

import numpy as np
import pytest
from control_loop import Lander
from scipy.linalg import expm

import understudy
from understudy import Obstacle, Text

SPRING = """\
name: spring
parameters: {stiffness: 4, damping: 0.3}
states: [{name: x, unit: m, min: -3, max: 3}, {name: v, unit: m/s}]
controls: [{name: force, min: -20, max: 20}]
outputs: {load: stiffness*x + damping*v - force}
dynamics: {x: v, v: -load}
noise: [{v: 0.2}, {x: 0.01, v: 0.05}]
measurements: [{name: x, noise: 0.01}, {name: load, noise: 0.3}]
"""
BENCH = "{name: bench, rate: 100}"
REFUSED = [Obstacle([0, 0], -1)]  # The server rejects a tick with this, so the client is left to its fallback.


def discrete(seconds):
    """The spring's exact transition, response to its force, and disturbance, by Van Loan's method."""
    a, sources = np.array([[0, 1], [-4, -0.3]]), np.array([[0, 0.01], [0.2, 0.05]])
    blocks = expm(seconds * np.block([[-a, sources @ sources.T], [np.zeros((2, 2)), a.T]]))
    transition = blocks[2:, 2:].T
    return transition, np.linalg.solve(a, transition - np.eye(2))[:, 1], transition @ blocks[:2, 2:]


def test_the_estimate_is_that_of_an_independent_kalman_filter(client):
    """With uneven ticks, a control that acts late, and a sensor that skips readings."""
    random, lag = np.random.default_rng(1), 0.003
    sensing, direct, noise = np.array([[1, 0], [4, 0.3]]), np.array([0, -1]), np.array([0.01, 0.3])
    t, force, truth, mean, covariance, compared = 0, 0, np.array([0.5, -0.4]), np.zeros(2), np.diag([36.0, 1]), 0
    with client.assist(Text(BENCH), "none", plant=Text(SPRING), lockstep=True, robot_delay=lag) as stream:
        assert [(each.name, each.noise) for each in stream.opened.measurements] == [("x", 0.01), ("load", 0.3)]
        force = stream.opened.idle_control[0]
        for tick in range(500):
            readings = sensing @ truth + direct * force + noise * random.normal(size=2)
            readings[1] = readings[1] if tick % 3 == 0 else math.nan
            seen = ~np.isnan(readings)
            c = sensing[seen]
            gain = covariance @ c.T @ np.linalg.inv(c @ covariance @ c.T + np.diag(noise[seen] ** 2))
            mean = mean + gain @ (readings - sensing @ mean - direct * force)[seen]
            covariance = covariance - gain @ c @ covariance

            decision = stream.step(t, readings, [3 * math.sin(5 * t)])
            if decision.answer:
                assert decision.answer.estimate == pytest.approx(mean, rel=0, abs=1e-9)
                assert decision.answer.covariance == pytest.approx(covariance.ravel(), rel=0, abs=1e-9)
                compared += 1
            else:
                assert decision.fault == "estimating" and compared == 0

            interval = random.uniform(0.006, 0.012)
            for acting, seconds in [(force, lag), (decision.control[0], interval - lag)]:
                transition, response, disturbance = discrete(seconds)
                truth = random.multivariate_normal(transition @ truth + response * acting, disturbance)
                mean = transition @ mean + response * acting
                covariance = transition @ covariance @ transition.T + disturbance
            t, force = t + interval, decision.control[0]
    assert compared > 480


def test_ticks_with_bad_readings_are_rejected_and_the_estimate_recovers(client):
    with client.assist(Text(BENCH), plant=Text(SPRING), lockstep=True) as stream:
        for tick, readings in enumerate([[0], [0, 0, 0], [math.nan] * 2, [0, math.inf], [1e13, 0]]):
            assert stream.step(tick / 100, readings, [0]).fault == "bad_state"
        for tick in range(5, 300):
            stream.arm()
            stream.report_applied([0])
            decision = stream.step(tick / 100 + 1000 * (tick > 60), [1e9 if tick == 30 else 0, 0], [0])
            assert tick != 30 or decision.certified
        assert decision.certified and decision.answer.estimate == pytest.approx([0, 0], abs=1e-3)
    with client.assist(Text(BENCH), plant=Text(SPRING), lockstep=True, full_state=True) as stream:
        assert not stream.opened.measurements and stream.step(0, [0, 0], [0]).certified


def measured(client, plant, noise, *names):
    sensors = ", ".join(f"{{name: {name}, noise: {noise}}}" for name in names)
    return Text(f"{client.plants.get(plant).proto.file.content.decode()}measurements: [{sensors}]\n")


def fly(stream, seed, noise, ticks, lost_from=math.inf):
    """A reckless pilot, in a lander that reports its pose and none of its speeds."""
    lander, random = Lander(), np.random.default_rng(seed)
    for tick in range(ticks):
        if tick % 25 == 0:
            stick = [random.choice([0, 1]), random.choice([-1, 0, 1])]
        pose = lander.state[:3] + noise * random.normal(size=3)
        lander.control = stream.step(tick * stream.period, pose, stick, REFUSED if tick >= lost_from else None).control
        lander.run(stream.period)
    stream.end_episode()
    stream.arm()
    return lander


def test_a_lander_without_speeds_stays_safe_and_hovers_once_the_server_is_lost(client):
    with client.assist("lander-open", plant=measured(client, "lander", 0.01, "x", "y", "theta"), lockstep=True) as link:
        for seed in range(8):
            lander = fly(link, seed, 0.01, ticks=900, lost_from=300 + 20 * seed)
            assert lander.least_clearance > 0
            assert np.abs(lander.state[2:]).max() < 0.25
            link.step(0, [-6, 5.5, 0])  # A robot that was holding keeps its old fallback until it gets an answer.
            link.end_episode()


def test_nothing_is_judged_until_the_speed_is_known(client):
    """As when a robot reconnects in flight."""
    with client.assist("lander-open", plant=measured(client, "lander", 0.01, "x", "y", "theta"), lockstep=True) as link:
        decisions = [link.step(tick / 50, [8 - 12 * tick / 50, 6, 0], link.opened.idle_control) for tick in range(26)]
    first = next(decision for decision in decisions if decision.fault != "estimating")
    assert first is not decisions[0] and first.answer.estimate[3] == pytest.approx(-12, abs=0.3)


WALL = "{name: wall, rate: 100, limits: {wall: 1 - x}, margin: 0.02}"


def test_the_filter_keeps_further_away_the_worse_the_sensor_is(client):
    def nearest(noise):
        plant = SPRING.replace("noise: 0.01}, {name: load, noise: 0.3}", f"noise: {noise}}}")
        (transition, response, _), state, furthest = discrete(0.01), np.zeros(2), 0
        with client.assist(Text(WALL), plant=Text(plant), lockstep=True) as stream:
            for tick in range(600):
                state = transition @ state + response * stream.step(tick / 100, state[:1], [8]).control[0]
                furthest = max(furthest, state[0])
        assert 0.5 < furthest < 1
        return 1 - furthest

    # A Kalman filter with the worse sensor has an error of about 0.03 m.
    assert nearest(0.2) > nearest(0.0001) + 0.08


def wheel(state, control):
    _, _, heading, speed, turn = state
    push, twist = (control[0] + control[1]) / 0.17, (control[1] - control[0]) * 0.28 / 0.17
    rates = [speed * math.cos(heading), speed * math.sin(heading), turn, (push - 110 * speed) / 150]
    return state + 0.02 * np.array([*rates, (twist - 35 * turn) / 12])


YARD = "{name: yard, plant: wheelchair, rate: 50, body: [{at: [foot_x, foot_y], radius: 0.3}], margin: 0.05}"


@pytest.mark.parametrize("sensed", [5, 3])
def test_a_heading_that_wraps_changes_nothing(client, sensed):
    """In the estimator, the filter, the fallback or the recording."""
    plant = measured(client, "wheelchair", 0.002, "x", "y", "heading") if sensed == 3 else None

    def spin(wraps):
        states, name = [np.zeros(5)], f"spin-{sensed}-{wraps}"
        with client.assist(Text(YARD), plant=plant, lockstep=True, record=name) as stream:
            for tick in range(500):
                seen = states[-1][:sensed].copy()
                seen[2] = math.remainder(seen[2], math.tau) if wraps else seen[2]
                obstacles = REFUSED if tick > 400 else [Obstacle([0, 1.3], 0.3)]
                states.append(wheel(states[-1], stream.step(tick / 50, seen, [-10, 20], obstacles).control))
        return np.array(states), client.recordings.read(name)["heading"]

    (states, recorded), (wrapped, recorded_wrapped) = spin(False), spin(True)
    assert states[-1, 2] > 1.5 * math.tau and np.abs(states[-1, 3:]).max() < 0.02
    assert wrapped == pytest.approx(states, abs=1e-6) and recorded_wrapped == pytest.approx(recorded, abs=1e-6)


TURNTABLE = """\
name: turntable
states: [{name: angle, unit: rad, periodic: true}, {name: rate, unit: rad/s}]
controls: [{name: push, min: -20, max: 20}]
dynamics: {angle: rate, rate: push}
"""
TURN = """\
duration: 1
steps: 50
integrator: rk4
costs: [{name: there, weight: 100, final: (angle - 4)^2 + rate^2}, {name: effort, weight: 0.01, running: push^2}]
starts: [{angle: 2.5}]
"""


@pytest.mark.parametrize("how", ["tracked", "replanned", "fallback", "local"])
def test_a_plan_is_followed_through_the_wrap(client, how):
    result = client.plan(Text(TURN), plant=Text(TURNTABLE), executable=True)
    tracker, angle, rate = understudy.Tracker(client.download_plan(result)), 2.5, 0
    with client.run_plan(result, idle_control=[0], replan_budget=0.1 * (how == "replanned"), lockstep=True) as stream:
        for tick, wound in enumerate(np.linspace(2.5 + math.tau, 2.6, 5)):  # It has been turned round by hand.
            stream.step(tick - 5, [wound, 1])
        for tick in range(150):
            seen, lost = [math.remainder(angle, math.tau), rate], REFUSED if how == "fallback" and tick > 5 else None
            command = tracker.step(tick / 50, seen) if how == "local" else stream.step(tick / 50, seen, None, lost)
            angle, rate = angle + rate / 50 + command.control[0] / 5000, rate + command.control[0] / 50
    assert (angle, rate) == pytest.approx((4, 0), abs=0.02)


@pytest.mark.parametrize("sensor", ["x", "twice"])
def test_identify_takes_a_streams_readings_and_not_its_estimates(client, sensor):
    """The estimates come from the server's wrong model, and would pull the fit towards it."""
    plant = SPRING.split("noise:")[0].replace("stiffness: 4", "stiffness: 6").replace("{load:", "{twice: 2*x, load:")
    plant = Text(plant + f"measurements: [{{name: {sensor}, noise: 0.002}}]")
    (transition, response, _), state, random = discrete(0.01), np.zeros(2), np.random.default_rng(2)
    with client.assist(Text(BENCH), "none", plant=plant, lockstep=True, record=f"sweep-{sensor}") as stream:
        for tick in range(1500):
            reading = state[0] if sensor == "x" else 2 * state[0]
            wanted = [math.sin(tick / 30) + math.sin(tick / 70)]
            force = stream.step(tick / 100, [reading + 0.002 * random.normal()], wanted).control[0]
            state = transition @ state + response * force
    columns = client.recordings.get(f"sweep-{sensor}").summary.columns
    assert {each.name for each in columns if each.derived} == {"x", "v", "load", "twice"} - {sensor}
    fitted = client.identify(plant, f"sweep-{sensor}", fit=["stiffness", "damping"]).parameters
    assert fitted == pytest.approx({"stiffness": 4, "damping": 0.3}, rel=0.02)


REACH = """\
plant: lagging-joint
duration: 0.8
steps: 80
integrator: rk4
costs:
  - {name: there, weight: 0.7, final: (q - 0.5)^2 + 0.01*qd^2}
  - {name: effort, weight: 0.3, running: (q0 - q)^2 + 0.1*(pretension - 1.5)^2}
starts: [{q: -0.4}, {q: -0.2}, {q: 0.1}]
"""


def test_learn_needs_only_the_encoder(client):
    count, columns = math.tau / 4096, {"trial": [], "t": [], "q": []}
    for trial, plan in enumerate(client.plan(Text(REACH)).plans):
        assert plan.states[0, 2] == plan.states[0, 0]
        columns["trial"] += [trial] * len(plan.times)
        columns["t"] += list(plan.times)
        columns["q"] += list(count * np.round(plan.states[:, 0] / count))
    assert client.learn(Text(REACH), columns).weights == pytest.approx({"there": 0.7, "effort": 0.3}, abs=0.02)
