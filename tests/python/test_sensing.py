"""Scans and the dead-man input, from the Python client through a real server."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

import understudy
from understudy import Scan, Sensor, View
from understudy._link import Call
from understudy.v1.control_pb2 import DriveRequest, OpenStream

SCENE = "wheelchair-rider"
TICK = 0.02
SENSOR = Sensor(max_age=0.1)
WALL = [[[2, -5], [2, 5]]]
FOOT = 0.65  # How far the body reaches ahead of the axle.


class Chair:
    """Drives straight along x, with its scanner above its axle."""

    def __init__(self, stream):
        self.stream, self.time, self.x, self.speed = stream, 0.0, 0.0, 0.0

    def scan(self, angle=1.5 * math.pi, reach=10, **seen):
        return Scan(self.time, [View([self.x, 0], [1, 0], angle, reach)], **seen)

    def drive(self, seconds, speed, scan=lambda: None, dead_man=True):
        decisions = []
        for _ in range(round(seconds / TICK)):
            state = [self.x, 0, 0, self.speed, 0]
            decisions.append(self.stream.step(self.time, state, [speed, 0], scan=scan(), dead_man=dead_man))
            self.speed += TICK * (decisions[-1].control[0] - self.speed) / 0.43
            self.x += TICK * self.speed
            self.time += TICK
        return decisions


@pytest.fixture
def chair(client):
    with client.assist(SCENE, lockstep=True, sensor=SENSOR) as stream:
        yield Chair(stream)


@pytest.mark.parametrize("seen", [{"segments": WALL}, {"points": np.linspace([2, -5], [2, 5], 2000)}], ids=list)
def test_it_stops_just_short_of_a_wall(chair, seen):
    decisions = chair.drive(6, 1.2, lambda: chair.scan(**seen))
    assert decisions[0].clearance == pytest.approx(2 - FOOT, abs=1e-4)
    assert 0.03 < 2 - FOOT - chair.x < 0.12
    assert all(decision.certified for decision in decisions)
    assert "nearest" in {decision.reason for decision in decisions}


def test_scans_replace_the_scenes_obstacles_and_a_safe_input_is_untouched(chair):
    decisions = chair.drive(8, 1.1, chair.scan)
    assert all(decision.control.tolist() == [1.1, 0] for decision in decisions)
    assert chair.x > 7


def test_it_stays_within_what_it_has_seen(chair):
    chair.drive(10, -0.6, chair.scan)
    chair.drive(10, -0.01, chair.scan)
    assert chair.x > -0.05, "it backed into the blind sector"
    here = View([0, 0], [1, 0], 1.5 * math.pi, 2)
    chair.drive(8, 1.2, lambda: Scan(chair.time, [here]))
    assert 1.6 < chair.x + FOOT < 2
    before = chair.x
    chair.drive(2, -0.3, lambda: chair.scan(angle=2 * math.pi))
    assert chair.x < before - 0.3


def broken(scan):
    view = scan.views[0]
    return {
        "silent": None,
        "frozen": scan._replace(time=0.5),
        "from the future": scan._replace(time=scan.time + 1),
        "no time": scan._replace(time=math.nan),
        "no view": scan._replace(views=[]),
        "five views": scan._replace(views=[view] * 5),
        "degrees": scan._replace(views=[view._replace(angle=270)]),
        "facing nowhere": scan._replace(views=[view._replace(facing=[0, 0])]),
        "endless": scan._replace(views=[view._replace(range=math.inf)]),
        "a beam without a return": scan._replace(points=[[math.inf, 0]]),
        "too many points": scan._replace(points=np.full((2001, 2), 50)),
        "too many segments": scan._replace(segments=np.full((501, 2, 2), 50)),
        "transposed": scan._replace(points=np.full((2, 100), 50)),
        "not a scan": "scan",
    }


@pytest.mark.parametrize("way", broken(Chair(None).scan()))
def test_a_dead_scanner_brings_it_to_rest_until_it_is_mended(chair, way):
    chair.drive(1, 0.8, chair.scan)
    dead = chair.drive(3, 0.8, lambda: broken(chair.scan())[way])
    late = way in ("silent", "frozen")
    for decision in dead[5 if late else 0 :]:
        assert (decision.fault, decision.authority) == ("no_scan" if late else "bad_scan", "autonomy")
        assert not decision.certified
        assert math.isnan(decision.clearance)
    assert abs(chair.speed) < 0.01
    assert chair.drive(2, 0.8, chair.scan)[-1].reason == "safe"


@pytest.mark.parametrize("method", ["filter", "none"])
def test_no_episode_begins_without_a_scan_of_its_own(client, method):
    with client.assist(SCENE, method, lockstep=True, sensor=SENSOR) as stream:
        for _ in range(2):
            chair = Chair(stream)
            assert {decision.fault for decision in chair.drive(0.5, 1)} == {"no_scan"}
            assert chair.x == pytest.approx(0, abs=1e-6)
            chair.drive(1, 1, chair.scan)
            assert chair.x > 0.1
            stream.end_episode()


def test_a_tick_that_replaces_an_unsent_one_carries_its_scan():
    channel = SimpleNamespace(stream_stream=lambda method: lambda requests, metadata: requests)
    call = Call(SimpleNamespace(metadata=()), channel, OpenStream())
    sent = (DriveRequest.FromString(request).tick for request in call._replies)
    next(sent)
    for tick in ({"sequence": 1, "scan": {"time": 7}}, {"sequence": 2}, {"sequence": 3}):
        call.send_tick(DriveRequest(tick=tick))
    tick = next(sent)
    assert (tick.sequence, tick.scan.time) == (3, 7)
    call.send_tick(DriveRequest(tick={"sequence": 4}))
    assert not next(sent).HasField("scan")


def test_a_scan_without_a_sensor_is_not_passed_over(client):
    with client.assist(SCENE, lockstep=True) as stream:
        chair = Chair(stream)
        assert {(each.fault, each.authority) for each in chair.drive(0.1, 1, chair.scan)} == {("bad_scan", "autonomy")}


@pytest.mark.parametrize("dead_man", [False, None, math.nan, "false"])
def test_the_dead_man_input_must_be_held(chair, dead_man):
    assert chair.stream.opened.needs_dead_man
    chair.drive(1, 0.8, chair.scan)
    released = chair.drive(3, 0.8, chair.scan, dead_man)
    assert {(each.fault, each.reason, each.certified) for each in released} == {("dead_man_released", "no_input", True)}
    assert abs(chair.speed) < 0.01


@pytest.mark.parametrize(
    ("scene", "method", "sensor", "message"),
    [
        (SCENE, "filter", Sensor(0), "max_age"),
        (SCENE, "filter", Sensor(math.nan), "max_age"),
        (SCENE, "filter", Sensor(0.1, resolution=1), "radians"),
        (SCENE, "mda", SENSOR, "cannot see scans"),
        (understudy.Text("name: bare\nplant: wheelchair-base\nrate: 50"), "filter", SENSOR, "'body'"),
    ],
)
def test_a_sensor_that_cannot_work_is_refused(client, scene, method, sensor, message):
    with pytest.raises(understudy.InvalidInput, match=message):
        client.assist(scene, method, sensor=sensor)
