"""Policies through the Python client: their training, their export, and their flight on a robot's stream."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from control_loop import Lander
from harness import TOKEN

import understudy
from understudy import Obstacle

GAP = [Obstacle((0, 10.4), 3), Obstacle((0, 0.6), 3)]


@pytest.fixture(scope="module")
def seen():
    return []


@pytest.fixture(scope="module")
def cloned(shared_server, seen):
    with understudy.connect(shared_server.address, TOKEN, progress=seen.append) as client:
        client.trials("lander-gap", pilot="novice", episodes=10, record="gap-novices")
        seen.clear()
        return client.clone("gap-novices", scene="lander-gap", name="gap", episodes=5)


def test_the_loss_is_streamed_and_the_policy_is_stored(client, cloned, seen):
    for job in seen:
        losses = job.progress.losses
        assert losses.tolist() == cloned.losses[: len(losses)].tolist()
    assert seen[-1].progress.losses.shape == cloned.losses.shape
    assert cloned.validation_loss in cloned.losses[:, 2]
    stored = client.policies.get("gap")
    assert (stored.job, stored.assisted.episodes) == (cloned.job, 5)
    assert stored.origins[0].recording == client.recordings.get("gap-novices").id
    assert [layer.weights.shape for layer in stored.network.layers] == [(18, 32), (32, 32), (32, 2)]
    assert "gap" in [policy.name for policy in client.policies.list()]


def observe(policy, rows):
    """The inputs as docs/cloning.md defines them, for a body whose first part is at (x, y)."""
    columns = []
    for index, state in enumerate(policy.states):
        values = rows[state.name]
        columns += [np.sin(values), np.cos(values)] if index in policy.angles else [values]
    names = ["x", "y", "vx", "vy", "radius"]
    seen = np.stack([rows[[f"obstacle.{i}.{name}" for name in names]] for i in range(policy.options.obstacles)], axis=1)
    seen[:, :, :2] -= rows[["x", "y"]].to_numpy()[:, None]
    distance = np.linalg.norm(seen[:, :, :2], axis=2)
    nearness = 1 / (1 + (distance / policy.reach) ** 2)
    inputs = nearness[:, :, None] * np.concatenate([np.ones_like(seen[:, :, :1]), seen], axis=2)
    order = np.argsort(distance - seen[:, :, 4], axis=1)
    return np.column_stack([*columns, np.take_along_axis(inputs, order[:, :, None], axis=1).reshape(len(rows), -1)])


@pytest.mark.parametrize("scene", ["lander-gap", "wheelchair-doorway"])
def test_onnxruntime_gives_what_the_policy_asked_for_in_flight(client, tmp_path, scene):
    client.trials(scene, pilot="competent", episodes=3, record=f"{scene}-shown")
    policy = client.clone(f"{scene}-shown", scene=scene, name="exported", hidden=[24, 40], episodes=0).policy
    flown = client.trials(scene, pilot="exported", episodes=3, record=f"{scene}-flown")
    flown.report.save_csv(tmp_path / "flown.csv")
    asked = [f"asked.{control.name}" for control in policy.controls]
    rows = pd.read_csv(tmp_path / "flown.csv").dropna(subset=asked)

    client.policies.export("exported", tmp_path / "policy.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    assert session.get_modelmeta().custom_metadata_map["inputs"].split(",") == policy.inputs
    inputs = observe(policy, rows).astype(np.float32)
    [controls] = session.run(["control"], {"observation": inputs})
    high = np.array([control.max for control in policy.controls])
    assert np.abs((controls - rows[asked].to_numpy()) / high).max() < 1e-5
    [wild] = session.run(
        ["control"], {"observation": 1e3 * np.random.default_rng(0).normal(size=inputs.shape).astype("f")}
    )
    assert (wild <= high).all() and (wild >= [control.min for control in policy.controls]).all()


def fly(stream, obstacles, seconds):
    lander, decisions = Lander(), []
    for tick in range(50 * seconds):
        decisions.append(stream.step(tick / 50, lander.state, [0, 1], obstacles))
        lander.control = decisions[-1].control
        lander.run(0.02)
    return lander, decisions


def test_a_policy_flies_a_robot_to_the_goal_and_leaves_it_at_rest(client, cloned):
    with client.assist("lander-gap", policy="gap", lockstep=True) as stream:
        assert (stream.opened.policy.name, stream.opened.policy.revision) == ("gap", 1)
        lander, decisions = fly(stream, GAP, 25)
    assert lander.state[0] > 5.9 and abs(lander.state[3:]).max() < 0.2
    assert (decisions[0].answer.phase, decisions[0].authority, decisions[0].certified) == ("moving", "human", True)
    assert "finished" in [decision.answer.phase for decision in decisions]
    assert min(decision.clearance for decision in decisions) > 0


def test_the_filter_guards_a_policy_against_what_it_never_saw(client, cloned):
    wall = [Obstacle((0, y), 1) for y in range(13)]
    with client.assist("lander-gap", policy="gap@1", lockstep=True) as stream:
        lander, decisions = fly(stream, wall, 10)
    assert lander.state[0] < 0 < min(decision.clearance for decision in decisions)


def test_a_stream_refuses_a_policy_that_is_missing_or_for_another_plant(client, cloned):
    with pytest.raises(understudy.NotFound, match="did you mean 'gap'"):
        client.assist("lander-gap", policy="gaps")
    with pytest.raises(understudy.InvalidInput, match="was trained on lander-gap"):
        client.assist("wheelchair-doorway", policy="gap")
