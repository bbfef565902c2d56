"""What the server and the command line do for the console alone. The console's own tests are in clients/web."""

import math
import re
import stat
import subprocess
from pathlib import Path

import pytest
from calls import CART, park, plan, refused, run
from google.protobuf.empty_pb2 import Empty
from harness import BIN, api, wait_for
from test_streams import DIVING, Link


def test_the_link_reaches_the_browser_through_a_private_file_and_not_its_arguments(shared_server, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$@" > "$TMPDIR/opened"\n')
    opener.chmod(0o700)
    env = shared_server.env | {"PATH": str(tmp_path), "TMPDIR": str(tmp_path), "DISPLAY": ":0"}

    def console(*options):
        return subprocess.run([BIN / "understudy", "console", *options], env=env, capture_output=True, text=True)

    assert "Open this link" in console("--no-open").stderr and not list(tmp_path.glob("*.html"))
    link = console().stdout.strip()
    assert re.fullmatch(f"http://{shared_server.http}/#code=[0-9a-f]{{64}}", link)
    opened = tmp_path / "opened"
    page = Path(wait_for(lambda: opened.exists() and opened.read_text().strip()))
    assert link in page.read_text() and stat.S_IMODE(page.stat().st_mode) == 0o600


def test_a_robot_is_listed_with_its_counts_for_as_long_as_its_stream_is_open(server):
    def robots():
        return api.RobotsStub(server.channel).ListRobots(Empty()).robots

    with Link(server) as link:
        link.step()
        diving = link.step(DIVING, [0, 0])
        link.end()
        last = link.step(delay=0.004, missed_deadlines=5)
        [robot] = robots()
    assert (robot.owner, robot.scene, robot.plant, robot.rate) == ("admin", "lander-open", "lander", 50)
    assert (robot.ticks, robot.interventions, robot.missed_deadlines, robot.delay) == (3, 1, 5, 0.004)
    assert (robot.authority, robot.clearance) == (api.Answer.HUMAN, last.clearance)
    assert robot.least_clearance == diving.clearance == pytest.approx(3.2 - 1.2)
    wait_for(lambda: not robots())


def test_a_plan_is_replayed_with_its_plants_look_and_the_tasks_parameters(shared_server):
    look = "look: [{line: [[0, 0], [0, 1]], width: 0.1, scale: gain, at: [x, 0]}]\n"
    job = run(shared_server, plan(park(plant=CART + look, parameters={"gain": 2}))).job
    replay = api.FlightsStub(shared_server.channel).Replay
    head, *pieces = replay(api.ReplayRequest(job=job.id))
    frames = [frame for piece in pieces for frame in piece.frames]
    end = 2 / (1 + 3 * 2**2)  # The cart moves steadily from 2 to x_0 * effort / (effort + arrive * gain^2).
    for step, frame in enumerate(frames):
        assert (frame.time, *frame.poses) == pytest.approx((step / 10, 2 + (end - 2) * step / 10, 0, 0, 2), rel=1e-5)
        assert math.isnan(frame.clearance)
    left, bottom, right, top = head.head.scenery.view
    assert len(frames) == head.head.frames == 11 and left < end and right > 2 and bottom < 0 and top > 2
    with refused("INVALID_ARGUMENT", "INVALID_INPUT"):
        list(replay(api.ReplayRequest(job=job.id, trial=1)))
