"""Flights and replays through the Python client and a real server."""

import numpy as np
import pytest

import understudy


def test_the_method_changes_in_flight_and_the_record_keeps_the_raw_axes(client):
    with client.fly("lander-open", record="dive", time_limit=60) as flight:
        frames = [flight.step(left_x=0.05, left_y=-1) for _ in range(200)]
        assert frames[-1].asked == pytest.approx([0.5722 - 0.4278, 0]), "within the dead zone"
        assert any(frame.intervened for frame in frames) and min(frames[-1].backup[1::2]) > 1.2
        flight.assist("none")
        while not flight.ended:
            frames.append(flight.step(left_y=-1))
        with pytest.raises(understudy.Refused):
            flight.step()
    assert (flight.ended.outcome, frames[-1].reason, frames[-1].backup) == ("crash", "unassisted", [])

    columns = client.recordings.read("dive")
    assert columns["axis.left_x"][:201].tolist() == [0.05] * 200 + [0]
    replay = client.replay("dive")
    assert np.array_equal([frame.state for frame in replay.frames[1:]], [frame.state for frame in frames])
    assert [frame.intervened for frame in replay.frames[1:]] == [frame.intervened for frame in frames]
    assert replay.outcome == "crash" and ">assisted<" in replay.svg


def test_a_seed_gives_the_episode_that_trials_would(client):
    client.trials("lander-moving", pilot="gentle", assist="none", episodes=1, seed=7, record="seventh")
    simulated = client.replay("seventh").frames[0]
    with client.fly("lander-moving", "none", seed=7) as flight:
        assert (flight.frame.state.tolist(), flight.frame.obstacles) == (simulated.state.tolist(), simulated.obstacles)
    assert flight.ended.outcome == "interrupted"


def test_a_mistake_raises(client):
    with pytest.raises(understudy.NotFound):
        client.fly("lander-gpa")
    with client.fly("lander-open") as flight, pytest.raises(understudy.InvalidInput, match="finite"):
        flight.step(float("nan"))


def test_a_robots_episode_replays_in_the_scene_that_it_ran_in(client):
    with client.assist("lander-open", lockstep=True, record="robot") as stream:
        for tick in range(5):
            seen = [understudy.Obstacle(at=(5.0, 5.0), radius=1.0)] * (tick % 2)
            stream.step(tick / 50, [tick, 6, 0, 0, 0, 0], [0.5, 0], obstacles=seen)
        stream.end_episode()
    replay = client.replay("robot")
    assert replay.scenery.scene == "lander-open"
    assert [frame.body for frame in replay.frames[:2]] == [[0, 6, 0], [1, 6, 0]]
    assert [frame.obstacles for frame in replay.frames[:3]] == [[], [5, 5, 0, 1], []]
