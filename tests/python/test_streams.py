"""Control streams, scenes and trials through the Python client and a real server."""

import math
import signal
import time

import numpy as np
import pytest
from control_loop import Lander
from harness import TOKEN, wait_for
from slow_link import slow_link

import understudy
from understudy import Obstacle, Text

HOVERING, HOVER = [0, 6, 0, 0, 0, 0], [0.5722 + 1e-13, 1 / 3000]
DIVING = [0, 3, 0, 0, -3.5, 0]
PATIENT = {"deadline": 1}  # So that a busy machine makes no answer late.


class Flight:
    """The examples' lander, on a clock of its own, with a pilot who cuts the engine."""

    def __init__(self, stream):
        self.stream, self.lander, self.steps = stream, Lander(), 0

    def step(self, stick=(0, 0.2)):
        decision = self.stream.step(self.steps * 0.02, self.lander.state, stick)
        self.lander.control = decision.control
        self.lander.run(0.02)
        self.steps += 1
        return decision

    def until_holding(self):
        decisions = [self.step()]
        while decisions[-1].arming != "holding":
            decisions.append(self.step())
            assert len(decisions) < 1000
        return decisions

    def assert_at_rest(self):
        for _ in range(100):
            assert self.step().source == "fallback"
        assert self.lander.least_clearance > 0 and abs(self.lander.state[3:]).max() < 0.2


@pytest.mark.parametrize("options", [{"lockstep": True}, PATIENT])
def test_a_safe_input_comes_back_bit_for_bit_and_an_unsafe_one_does_not(client, options):
    with client.assist("lander-open", **options) as stream:
        assert [column.name for column in stream.opened.controls] == ["main", "side"]
        for t in range(20):  # The first is judged as if the link were as slow as the deadline.
            safe = stream.step(t * 0.02, np.array(HOVERING), HOVER)
        assert safe.control.tolist() == HOVER
        assert (safe.source, safe.authority, safe.reason, safe.certified) == ("answer", "human", "safe", True)
        assert safe.clearance == pytest.approx(4.8)
        unsafe = stream.step(0.4, DIVING, [0, 0])
        assert unsafe.authority == "autonomy" and unsafe.control[0] > 0.6
    with pytest.raises(understudy.Refused):
        stream.step(1, HOVERING, HOVER)


def test_obstacles_replace_the_scenes_own(client):
    with client.assist("lander-gap", method="none", lockstep=True) as stream:
        assert stream.step(0, HOVERING, HOVER).clearance == pytest.approx(10.4 - 6 - 3 - 1.2)
        assert stream.step(1, HOVERING, HOVER, obstacles=[]).clearance == pytest.approx(4.8)
        seen = [Obstacle(at=(0.0, 1.0), radius=3.0, velocity=(0.0, 0.0))]
        assert stream.step(2, HOVERING, HOVER, obstacles=seen).clearance == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("flaw", "fault"),
    [
        ({"state": HOVERING[:5]}, "bad_state"),
        ({"state": [math.nan] * 6}, "bad_state"),
        ({"state": "nonsense"}, "bad_state"),
        ({"state": np.zeros(10**6)}, "bad_state"),
        ({"state": np.reshape(HOVERING, (2, 3))}, "bad_state"),
        ({"t": None}, "bad_time"),
        ({"t": 0}, "stale"),
        ({"obstacles": [5]}, "bad_obstacles"),
        ({"obstacles": [Obstacle((50, 50), 1)] * 10**5}, "bad_obstacles"),
        ({"pilot_input": [0, None]}, "bad_input"),
        ({"pilot_input": [[0], [0, 0]]}, "bad_input"),
    ],
)
def test_a_bad_step_never_raises_and_never_passes_the_input(client, flaw, fault):
    with client.assist("lander-open", lockstep=True) as stream:
        stream.step(0, HOVERING, HOVER)
        decision = stream.step(**({"t": 0.02, "state": HOVERING, "pilot_input": [0, 1]} | flaw))
        assert (decision.fault, decision.authority) == (fault, "autonomy")
        assert decision.control == pytest.approx([0.572, 0], abs=0.1)
        assert stream.step(0.04, HOVERING, HOVER).authority == "human"


def test_opening_fails_clearly(client, server):
    with pytest.raises(understudy.NotFound):
        client.assist("nowhere")
    for options in [{"method": "magic"}, {"deadline": 2}, {"robot_delay": math.nan}]:
        with pytest.raises(understudy.InvalidInput):
            client.assist("lander-open", **options)
    with pytest.raises(TypeError, match="lock_step"):
        client.assist("lander-open", lock_step=True)
    server.process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(understudy.Unavailable, match="too long"):
            understudy.connect(server.address, TOKEN).assist("lander-open", patience=0.2)
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_arming_does_not_undo_a_stop_that_no_step_has_seen(client):
    with client.assist("lander-open", lockstep=True) as stream:
        stream.stop()
        stream.arm()
        decision = stream.step(0, HOVERING, HOVER)
        assert decision.arming != "armed" and decision.authority == "autonomy"


def test_a_stop_brings_the_robot_to_rest_until_it_is_armed(client):
    with client.assist("lander-open", lockstep=True) as stream:
        flight = Flight(stream)
        for _ in range(20):
            flight.step()
        stream.stop()
        assert "human" not in [decision.authority for decision in flight.until_holding()]
        flight.assert_at_rest()
        stream.arm()
        assert flight.step(HOVER).control.tolist() == HOVER


def test_a_killed_server_leaves_the_robot_at_rest_and_a_new_one_waits_for_arming(server):
    with understudy.connect(server.address, TOKEN).assist("lander-open", **PATIENT) as stream:
        flight = Flight(stream)
        assert {flight.step().source for _ in range(40)} == {"answer"}
        server.stop(signal.SIGKILL)
        decisions = flight.until_holding()
        assert {decision.source for decision in decisions} == {"fallback"} and not decisions[-1].connected
        assert isinstance(stream.link_error, understudy.Unavailable)
        with pytest.raises(understudy.Unavailable):
            stream.end_episode()

        server.command[server.command.index("--listen") + 1] = server.address
        server.start()
        wait_for(lambda: stream.link_error is None)
        flight.assert_at_rest()
        stream.arm()
        assert flight.step(HOVER).control.tolist() == HOVER


def test_a_frozen_server_does_not_block_a_step(server):
    with understudy.connect(server.address, TOKEN).assist("lander-open") as stream:
        flight = Flight(stream)
        for _ in range(40):
            flight.step()
        server.process.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: flight.step().source == "fallback")
            assert {decision.source for decision in flight.until_holding()} == {"fallback"}
        finally:
            server.process.send_signal(signal.SIGCONT)
        flight.assert_at_rest()


def test_a_link_slower_than_the_deadline_still_keeps_the_robot_safe(shared_server):
    with (
        slow_link(shared_server.address, round_trip=0.03, loss=0.02) as address,
        understudy.connect(address, TOKEN).assist("lander-open") as stream,
    ):
        flight, sources = Flight(stream), set()
        for _ in range(200):
            start = time.monotonic()
            sources.add(flight.step().source)
            time.sleep(max(0, start + 0.02 - time.monotonic()))
    assert "earlier_answer" in sources and flight.lander.least_clearance > 0


def test_in_lock_step_a_broken_link_is_an_error(server):
    with understudy.connect(server.address, TOKEN).assist("lander-open", "none", lockstep=True) as stream:
        server.stop(signal.SIGKILL)
        for t in (0, 1):
            with pytest.raises(understudy.Unavailable):
                stream.step(t, HOVERING, HOVER)


@pytest.mark.parametrize("options", [{"lockstep": True}, PATIENT])
def test_a_recording_holds_what_was_applied_and_is_split_where_that_is_unknown(client, options):
    with client.assist("lander-open", "none", record="flight", **options) as stream:
        for k in range(6):
            stream.step(k * 0.02, HOVERING, [k / 8, 0])
            if k in (1, 3):
                stream.report_applied([1, 1] if k == 1 else None)
        [name] = stream.end_episode("success", 0.12, HOVERING).recordings
        stream.step(0, HOVERING, HOVER)
        before = len(list(client.recordings.list()))
    assert len(list(client.recordings.list())) == before + 1  # Closing stored the second episode.
    data = client.recordings.read(name)
    assert data["trial"].tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert data["main"].tolist() == pytest.approx([0, 1, 2 / 8, math.nan, 4 / 8, 5 / 8, math.nan], nan_ok=True)
    assert data["asked.main"][1] == 1 / 8 and data["outcome"][-1] == "success"


def test_a_stream_that_is_forgotten_frees_its_scene(client):
    text = client.scenes.get("lander-open").file.content.decode().replace("name: lander-open", "name: field")
    assert client.scenes.add(Text(text)).revision == 1
    assert "field" in [scene.name for scene in client.scenes.list()]
    assert client.scenes.check("field").registration.episodes > 0
    stream = client.assist("field")
    with pytest.raises(understudy.Refused):
        client.scenes.delete("field")
    del stream

    def deleted():
        try:
            return client.scenes.delete("field") is None
        except understudy.Refused:
            return time.sleep(0.01)

    assert wait_for(deleted)


def test_trials(client):
    alone = client.trials("lander-open", pilot="reckless", assist="none", episodes=10)
    helped = client.trials("lander-open", pilot="reckless", episodes=10)
    assert alone.crash >= 0.8 and alone.changed == 0 and helped.crash == 0 and len(helped.episodes) == 10
    assert len(helped.table()) > 0 and helped.plot().axes
