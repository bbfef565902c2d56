"""The control stream, spoken message by message to a real server."""

import csv
import json
import math
import queue
import signal
import subprocess
from contextlib import ExitStack

import numpy as np
import pytest
from calls import CART, metrics, park, refused, run, source
from harness import BIN, api, wait_for

Answer = api.Answer
HOVER = [10 / 17.477, 0]
HIGH = [-6, 7, 0, 0, 0, 0]
DIVING = [-6, 3.2, 0, 0, -4, 0]  # Free fall would reach the ground in a third of a second.


class Link:
    """One stream, opened with the given fields."""

    def __init__(self, server, scene="lander-open", lockstep=True, **fields):
        self.requests = queue.SimpleQueue()
        self.replies = api.ControlStub(server.channel).Drive(iter(self.requests.get, None))
        self.sequence = 0
        choice = {"name": scene} if isinstance(scene, str) else scene
        self.requests.put(api.DriveRequest(open={"scene": choice, "lockstep": lockstep, **fields}))
        self.opened = self.read().opened

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.requests.put(None)
        self.replies.cancel()

    def read(self):
        try:
            return next(self.replies)
        except BaseException:
            self.requests.put(None)
            raise

    def send(self, state=HIGH, input=HOVER, **fields):
        self.sequence += 1
        fields = {"sequence": self.sequence, "time": (self.sequence - 1) / self.opened.rate, **fields}
        self.requests.put(api.DriveRequest(tick={"state": state, "input": input, **fields}))

    def step(self, *arguments, **fields):
        self.send(*arguments, **fields)
        return self.read().answer

    def end(self, **fields):
        self.requests.put(api.DriveRequest(end=fields))
        return self.read().ended


def understudy(server, *arguments):
    done = subprocess.run([BIN / "understudy", *arguments, "--json"], env=server.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def rows_of(server, name, folder):
    understudy(server, "recordings", "export", name, "--out", folder / f"{name}.csv")
    return list(csv.DictReader((folder / f"{name}.csv").read_text().splitlines()))


def test_a_safe_input_passes_bit_for_bit_and_an_unsafe_one_does_not(shared_server):
    with Link(shared_server) as link:
        asked = [0.1 + 0.2 + 0.3, -0.0]
        answer = link.step(HIGH, asked)
        assert (answer.sequence, answer.authority, answer.reason) == (1, Answer.HUMAN, Answer.SAFE)
        assert np.array(answer.control).tobytes() == np.array(asked).tobytes()
        assert answer.certified
        assert answer.clearance == pytest.approx(4)  # From the left wall.
        assert 0 < len(answer.fallback.times) <= 12
        answer = link.step(DIVING, [0, 0])
        assert answer.authority == Answer.AUTONOMY
        assert answer.control[0] > HOVER[0]


@pytest.mark.parametrize("method", ["NONE", "MDA", "MDA_ILQG"])
def test_other_methods_get_a_fallback_too(shared_server, method):
    with Link(shared_server, method=method) as link:
        answer = link.step(DIVING, [0, 0])
        assert not answer.certified
        assert answer.rest_time > 0.5  # Full thrust needs that long to stop the dive.
        assert answer.fallback.controls[-2:] == pytest.approx(HOVER, abs=1e-6)
        if method == "NONE":
            assert (list(answer.control), answer.reason) == ([0, 0], Answer.UNASSISTED)


def test_the_delay_is_allowed_for(shared_server):
    def passes(delay):
        with Link(shared_server) as link:
            falling = {"control": [0, 0], "source": "PROGRAM"}
            return link.step([0, 8, 0, 0, -2, 0], [0, 0], delay=delay, applied=falling).authority == Answer.HUMAN

    assert passes(0)
    assert not passes(0.8)  # By then it has fallen 4.8 m, at 10 m/s.


def test_on_a_slow_link_the_input_waits_until_the_robot_is_in_step(shared_server):
    def step(source, state=HIGH, delay=0.08):
        return link.step(state, delay=delay, applied={"control": HOVER, "source": source})

    with Link(shared_server) as link:
        sources = ["ANSWER", "FALLBACK", "FALLBACK", "FALLBACK", "ANSWER"]
        assert [step(source).authority == Answer.HUMAN for source in sources] == [True, True, True, False, True]
        assert step("ANSWER", delay=0.2).reason == Answer.NO_INPUT
        doomed = step("ANSWER", [-6, 2, 0, 0, -20, 0])
        assert (doomed.reason, doomed.HasField("fallback")) == (Answer.NO_BACKUP, False)


def test_obstacles_that_are_seen_replace_the_scenes_own(shared_server):
    state = [-5, 10.4 - 3.75, 0, 0, 0, 0]  # 6.25 from the upper obstacle's centre.
    with Link(shared_server, "lander-gap") as link:
        assert link.step(state).clearance == pytest.approx(6.25 - 3 - 1.2)
        assert link.step(state, sees_obstacles=True).clearance == pytest.approx(5)
        seen = [{"at": [-2, state[1]], "radius": 1}]
        assert link.step(state, sees_obstacles=True, obstacles=seen).clearance == pytest.approx(3 - 1 - 1.2)


def test_a_launched_obstacle_must_be_seen(shared_server):
    with Link(shared_server, "lander-moving") as link:
        assert link.opened.needs_obstacles
        answer = link.step()
        assert (answer.fault, answer.authority, answer.certified) == (Answer.OBSTACLES_UNKNOWN, Answer.AUTONOMY, False)
        assert link.step(sees_obstacles=True).authority == Answer.HUMAN


RAIL = """\
name: rail
plant: cart
rate: 50
body: [{at: [x], radius: 1}]
margin: 0.5
start: {x: 0}
time_limit: 10
obstacles: [{at: [10], velocity: [2], radius: 1, every: 3}]
"""


def test_an_obstacle_that_the_file_fixes_moves_by_the_scenes_clock(shared_server):
    with Link(shared_server, {"file": source(RAIL), "plant": {"file": source(CART)}}) as link:
        assert link.step([0], [0], time=1).clearance == pytest.approx(10)
        assert link.step([0], [0], time=3.5).clearance == pytest.approx(9)
        link.end()
        assert link.step([0], [0], time=1.8e9).fault == Answer.OBSTACLES_UNKNOWN


def seeing(**obstacle):
    return {"sees_obstacles": True, "obstacles": [{"at": [5, 5], "radius": 1, **obstacle}]}


BAD_TICKS = [
    ("OUT_OF_ORDER", {"sequence": 1}),
    ("STALE", {"time": 0}),
    ("BAD_TIME", {"time": math.nan}),
    ("BAD_TIME", {"delay": -1}),
    ("BAD_TIME", {"delay": math.inf}),
    ("BAD_STATE", {"state": []}),
    ("BAD_STATE", {"state": [*HIGH, 0]}),
    ("BAD_STATE", {"state": [math.nan] * 6}),
    ("BAD_STATE", {"state": [1e300] * 6}),
    ("BAD_OBSTACLES", seeing(at=[1, 2, 3, 4])),
    ("BAD_OBSTACLES", seeing(velocity=[math.nan, 0])),
    ("BAD_OBSTACLES", seeing(radius=-1)),
    ("BAD_OBSTACLES", {**seeing(), "sees_obstacles": False}),
    ("BAD_OBSTACLES", {**seeing(), "obstacles": seeing()["obstacles"] * 257}),
    ("BAD_INPUT", {"input": [0.123]}),
    ("BAD_INPUT", {"input": [0.123, math.nan]}),
    ("NO_FAULT", {"input": []}),
    ("NO_FAULT", {"stop": True}),
]


@pytest.mark.parametrize("method", ["FILTER", "NONE", "MDA"])
def test_a_bad_tick_never_gets_its_input_and_the_stream_goes_on(shared_server, method):
    with Link(shared_server, method=method) as link:
        for fault, fields in BAD_TICKS:
            assert link.step().fault == Answer.NO_FAULT
            answer = link.step(**{"input": [0.123, 0.456], **fields})
            assert (Answer.Fault.Name(answer.fault), answer.authority) == (fault, Answer.AUTONOMY), fields
            assert 0.2 < answer.control[0] <= 1
            assert abs(answer.control[1]) < 0.4
            assert answer.HasField("fallback") == (answer.reason != Answer.REJECTED)
        answer = link.step(input=[7, 0])
        assert answer.fault == Answer.INPUT_CLIPPED
        assert answer.control[0] <= 1


def test_wild_but_finite_ticks_get_controls_within_the_limits(shared_server):
    random = np.random.default_rng(0)

    def wild(count):
        return random.normal(size=count) * 10.0 ** random.integers(-3, 12, count)

    with Link(shared_server, "lander-gap") as link:
        for _ in range(300):
            applied = {"control": wild(2), "source": "PROGRAM"}
            main, side = link.step(wild(6), wild(2), delay=random.random(), applied=applied).control
            assert 0 <= main <= 1
            assert -1 <= side <= 1
        link.end()
        assert link.step().certified


def test_ticks_that_pile_up_are_superseded_but_recorded(server):
    with Link(server, lockstep=False, record={"name": "pile"}) as link:
        server.process.send_signal(signal.SIGSTOP)
        try:
            for _ in range(50):
                link.send(applied={"control": HOVER}, missed_deadlines=link.sequence)
            wait_for(link.requests.empty)
        finally:
            server.process.send_signal(signal.SIGCONT)
        answered = [link.read().answer.sequence]
        while answered[-1] < 50:
            answered.append(link.read().answer.sequence)
        assert len(answered) < 10
        assert link.end().rows == 50
        counted = metrics(server)
    assert counted["understudy_streams"] == 1
    assert counted["understudy_ticks_total"] == counted["understudy_decision_seconds_count"] == len(answered)
    assert counted["understudy_ticks_superseded_total"] == 50 - len(answered)
    assert counted["understudy_deadlines_missed_total"] == 49


def test_an_acknowledged_episode_survives_a_kill_and_is_split_at_gaps(server, tmp_path):
    with Link(server, record={"name": "flight"}) as link:
        link.step()
        link.step(applied={"control": [0.25, 0], "source": "FALLBACK"})
        link.step()  # What was applied is not said.
        link.step(applied={"control": [0.5, 0]})
        link.sequence += 1  # A tick is lost.
        link.step(applied={"control": [0.6, 0]})
        link.step(applied={"control": [0.7, 0]}, time=9, **seeing())  # The program paused.
        ended = link.end(outcome="crash", applied={"control": [0.75, 0]}, time=9.02, state=DIVING)
        server.stop(signal.SIGKILL)
    assert (list(ended.recordings), ended.rows, ended.dropped) == (["flight"], 7, 0)
    rows = rows_of(server.start(), "flight", tmp_path)
    assert [row["trial"] for row in rows] == list("0011233")
    assert [row["main"] for row in rows] == ["0.25", "", "0.5", "", "", "0.75", ""]
    assert [row["outcome"] for row in rows] == ["gap"] * 5 + ["crash"] * 2
    assert (rows[0]["assist.fallback"], rows[0]["assist.reason"], float(rows[0]["asked.main"])) == (
        "1",
        "safe",
        HOVER[0],
    )
    assert (rows[5]["obstacle.0.x"], rows[6]["vy"]) == ("5", "-4")


def test_identify_finds_the_robots_gain_in_its_episodes(shared_server):
    shared_server.plants.AddPlant(api.AddPlantRequest(file=source(CART.replace("name: cart", "name: trolley"))))
    scene = {"file": source(RAIL.replace("cart", "trolley"))}
    with Link(shared_server, scene, record={"name": "rail"}) as link:
        x, applied = 0, {}
        for step in range(200):
            if step == 100:
                x, applied = x - 3, {}  # Somebody moved it.
            [u] = link.step([x], [math.sin(step / 9)], applied=applied).control
            x, applied = x + 0.02 * 1.04 * u, {"control": [u]}
        link.end(applied=applied)
    found = understudy(shared_server, "identify", "trolley", "rail", "--fit", "gain")
    assert found["parameters"]["gain"] == pytest.approx(1.04, rel=1e-3)


def test_a_revision_in_use_cannot_be_deleted(server):
    scenes = api.ScenesStub(server.channel)
    with Link(server):
        with refused("FAILED_PRECONDITION", "REVISION_IN_USE", plant="lander", revision="1"):
            server.plants.DeletePlant(api.DeletePlantRequest(name="lander"))
        with refused("FAILED_PRECONDITION", "REVISION_IN_USE", scene="lander-open"):
            scenes.DeleteScene(api.DeleteSceneRequest(name="lander-open", revision=1))
        scenes.DeleteScene(api.DeleteSceneRequest(name="lander-gap"))
    wait_for(lambda: metrics(server)["understudy_streams"] == 0)
    scenes.DeleteScene(api.DeleteSceneRequest(name="lander-open"))


def test_bad_openings_are_refused(shared_server):
    for key, fields in [
        ("open", {"scene": None}),
        ("method", {"method": 9}),
        ("idle_control", {"idle_control": [0.5]}),
        ("idle_control", {"idle_control": [2, 0]}),
        ("--name", {"record": {"name": "a b"}}),
    ]:
        with refused("INVALID_ARGUMENT", "INVALID_INPUT", key=key):
            Link(shared_server, **fields)
    with refused("NOT_FOUND", "SCENE_NOT_FOUND"):
        Link(shared_server, "lander-opne")
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="request"):
        next(api.ControlStub(shared_server.channel).Drive(iter([api.DriveRequest(tick={})])))
    with Link(shared_server) as link, refused("INVALID_ARGUMENT", "INVALID_INPUT", key="request"):
        link.requests.put(api.DriveRequest())
        link.read()


def test_streams_are_limited_and_a_stopping_server_stores_their_episodes(server, tmp_path):
    with ExitStack() as links:
        first = links.enter_context(Link(server, record={"name": "cut"}))
        for _ in range(255):
            links.enter_context(Link(server))
        with refused("RESOURCE_EXHAUSTED", "TOO_MANY_STREAMS"):
            Link(server)
        first.step()
        server.stop()
        with refused("UNAVAILABLE", "SHUTTING_DOWN"):
            first.read()
    assert [row["outcome"] for row in rows_of(server.start(), "cut", tmp_path)] == ["interrupted"]


@pytest.fixture(scope="module")
def parking(shared_server):
    """A job that moves the cart from 2 to 0.5 in a second."""
    return run(shared_server, api.JobRequest(plan={"task": park(), "executable": True})).job.id


@pytest.mark.parametrize("budget", [0, 0.05])
@pytest.mark.parametrize("scene", [None, {"file": source(RAIL), "plant": {"file": source(CART)}}])
def test_a_plan_runs_from_its_start_to_rest(shared_server, parking, scene, budget):
    run = {"plan": {"job": parking}, "replan_budget": budget}
    with Link(shared_server, scene, run=run, idle_control=[0]) as link:
        answer = link.step([5], [])
        assert (answer.fault, answer.phase) == (Answer.NOT_AT_START, Answer.NO_PLAN)
        assert answer.control[0] == pytest.approx(0, abs=1e-6)
        assert link.step([2], [], delay=1).fault == Answer.TOO_SLOW
        link.end()
        x, phases = 2, []
        while Answer.FINISHED not in phases:
            answer = link.step([x], [99])
            x += answer.control[0] / link.opened.rate
            phases.append(answer.phase)
            assert answer.certified == (scene is not None)
        assert phases == sorted(phases)
        assert phases[0] == Answer.MOVING
        plan = api.ControlStub(shared_server.channel).DownloadPlan(api.PlanChoice(job=parking))
        assert x == pytest.approx(plan.table.states[-1], abs=0.005)
        assert x < 0.7


def test_a_stop_gives_a_plan_up_under_the_filter(shared_server, parking):
    scene = {"file": source(RAIL), "plant": {"file": source(CART)}}
    with Link(shared_server, scene, run={"plan": {"job": parking}}) as link:
        assert link.step([2], []).control[0] < -1
        link.step([2], [], stop=True)
        assert link.step([2], []).control[0] == pytest.approx(0, abs=1e-6)


def test_a_plan_that_is_not_known_to_stop_or_is_for_another_plant_is_refused(shared_server, parking):
    plain = run(shared_server, api.JobRequest(plan={"task": park()})).job.id
    with refused("FAILED_PRECONDITION", "FAILED_PRECONDITION"):
        Link(shared_server, None, run={"plan": {"job": plain}}, idle_control=[0])
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="scene"):
        Link(shared_server, run={"plan": {"job": parking}})


def test_ping_says_what_rate_a_link_can_hold(shared_server):
    found = understudy(shared_server, "ping", "--count", "20")
    assert 0 < found["median_seconds"] <= found["p99_seconds"] <= found["max_seconds"]
    assert found["rate"] == math.floor(0.5 / found["p99_seconds"])
