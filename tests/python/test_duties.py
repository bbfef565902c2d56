"""The client's duties of control.proto, rule by rule, on a clock that the tests set."""

import json
import math

import numpy as np
import pytest
from harness import ROOT

from understudy import InvalidInput, Refused, Tracker
from understudy._duties import Duties
from understudy.feedback import Feedback
from understudy.v1.control_pb2 import Answer, StreamOpened
from understudy.v1.execution_pb2 import ExecutablePlan, FeedbackTable

VECTORS = json.loads((ROOT / "tests" / "vectors" / "feedback_table.json").read_text())
PERIOD = 0.125
IDLE, GIVEN, BRAKING, RESTING = 1, 2, 3, 4  # Controls that show where a decision came from.
FALLBACK = {"times": [0, 1], "states": [0, 0], "controls": [BRAKING, RESTING], "gains": [-1, -1]}


@pytest.mark.parametrize(("given", "case"), [(given, case) for given in VECTORS["tables"] for case in given["cases"]])
def test_the_shared_vectors(given, case):
    low = np.array([-math.inf if limit is None else limit for limit in given["control_min"]])
    high = np.array([math.inf if limit is None else limit for limit in given["control_max"]])
    table = FeedbackTable(**given["table"])
    feedback = Feedback(table, len(table.states) // len(table.times), low, high)
    assert feedback(case["time"], case["state"]).tolist() == case["control"], case["why"]


@pytest.mark.parametrize("rows", [1, 15, 16, 17, 2047, 2048, 2049])  # Where a length takes another byte on the wire.
def test_a_table_of_any_length_is_read_exactly(rows):
    numbers = np.arange(rows, dtype=float)
    table = FeedbackTable(times=numbers, states=numbers + 1, controls=numbers + 2, gains=numbers + 3)
    read = Feedback(table, 1, np.zeros(1), np.ones(1))
    for offset, array in enumerate([read.times, read.states, read.controls, read.gains]):
        assert np.array_equal(array.ravel(), numbers + offset)


class Robot:
    """Its k-th step, from 0, has the sequence k + 1 and the time k * PERIOD."""

    def __init__(self):
        opened = StreamOpened(states=[{}], controls=[{"min": 0, "max": 9}], rate=1 / PERIOD, idle_control=[IDLE])
        self.duties, self.steps = Duties(opened, 0.05), 0

    def step(self, *lags, state=(0,), waited=0.0, time=None, **changes):
        """With an answer to the tick that lies each of `lags` steps back."""
        sequence = self.duties.begin(self.steps * PERIOD if time is None else time)
        for lag in lags:
            fields = {"control": [GIVEN], "expires": 0.25, "fallback": FALLBACK, "rest_time": 1} | changes
            self.duties.take(Answer(sequence=sequence - lag, time=(self.steps - lag) * PERIOD, **fields), 0)
        self.steps += 1
        decision = self.duties.finish(state, waited, True)
        return decision.control[0], decision.source, decision.arming

    def silence(self, steps):
        return [self.step() for _ in range(steps)][-1]


@pytest.fixture
def robot():
    return Robot()


def test_a_fallback_keeps_to_its_rates(robot):
    assert robot.step(0, fallback_rates=[-1])[0] == IDLE
    assert robot.step(0, fallback_rates=[0.375 / PERIOD])[0] == GIVEN
    assert [robot.step()[0] for _ in range(3)] == [2.375, 2.75, BRAKING]


def test_with_no_answer_ever_it_idles_and_then_holds(robot):
    assert robot.silence(8) == (IDLE, "fallback", "armed")
    assert robot.step(state=[5]) == (IDLE, "fallback", "holding")


def test_carries_on_after_a_brief_gap(robot):
    assert robot.step(0) == (GIVEN, "answer", "armed")
    assert robot.step(state=[0.5]) == (BRAKING - 0.5, "fallback", "armed")
    assert robot.step(state=[100]) == (0, "fallback", "armed")
    assert robot.step(state=[math.nan]) == (BRAKING, "fallback", "armed")
    assert robot.step(0) == (GIVEN, "answer", "armed")


def test_once_at_rest_it_holds_until_it_is_armed(robot):
    robot.step(0)
    assert robot.silence(7) == (BRAKING, "fallback", "armed")
    assert robot.step() == robot.step(0) == (RESTING, "fallback", "holding")
    robot.duties.arm()
    assert robot.silence(4) == (RESTING, "fallback", "armed")  # Half a second of grace.
    assert robot.step()[2] == "holding"
    robot.duties.arm()
    assert robot.step(0) == (GIVEN, "answer", "armed")


def test_a_robot_at_rest_survives_a_brief_gap(robot):
    robot.step(0, rest_time=0)
    assert robot.silence(3)[2] == "armed"
    assert robot.step()[2] == "holding"


def test_a_slow_link_gives_earlier_answers_until_they_expire(robot):
    robot.silence(3)
    assert robot.step(3)[1] == "fallback"
    assert robot.step(2) == (GIVEN, "earlier_answer", "armed")
    assert robot.step(2, waited=0.01) == (BRAKING, "fallback", "armed")  # It expired during the step.
    assert robot.step(0, 1)[1] == "answer"


@pytest.mark.parametrize(
    "flaw",
    [
        {"fallback": None},
        {"fallback": FALLBACK | {"gains": [1]}},
        {"fallback": FALLBACK | {"states": [0, math.inf]}},
        {"fallback": FALLBACK | {"times": [1, 0]}},
        {"control": []},
        {"control": [math.nan]},
        {"expires": math.nan},
        {"rest_time": math.nan},
    ],
)
def test_an_unsound_answer_is_not_used(robot, flaw):
    assert robot.step(0, **flaw) == (IDLE, "fallback", "armed")


@pytest.mark.parametrize("time", [math.nan, math.inf, 0, -3])
def test_a_broken_clock_still_reaches_rest(robot, time):
    robot.step(0)
    assert [robot.step(time=time) for _ in range(8)][-2:] == [
        (BRAKING, "fallback", "armed"),
        (RESTING, "fallback", "holding"),
    ]


def test_a_stop_ignores_answers_from_before_it_and_ends_in_holding(robot):
    robot.step()
    robot.duties.stop()
    assert robot.step(1) == (IDLE, "fallback", "stopping")
    assert [robot.step(0)[2] for _ in range(9)] == ["stopping"] * 8 + ["holding"]
    assert robot.step(0) == (BRAKING, "fallback", "holding")


def test_a_new_episode_forgets_the_old_answers_but_not_the_holding(robot):
    robot.step(0)
    robot.step()
    robot.duties.end_episode()
    assert robot.step(1) == (IDLE, "fallback", "armed")
    robot.step(0)
    robot.silence(8)
    robot.duties.end_episode()
    assert robot.step(0, time=0) == (RESTING, "fallback", "holding")


def test_the_delay_is_the_upper_quartile_of_the_last_16_ages(robot):
    assert robot.duties.link_delay() == 0.05
    for waited in [0.9] * 5 + [k / 128 for k in range(16)]:
        robot.step(0, waited=waited)
    assert robot.duties.link_delay() == 12 / 128


def tracker(**changes):
    fields = {"table": FALLBACK | {"times": [0, 1]}, "rest_time": 1, "control_min": [0], "control_max": [9]}
    plan = ExecutablePlan(**(fields | {"start_tolerance": [0.1], "tracking_tolerance": [0.5]} | changes))
    return Tracker(plan.SerializeToString())


def test_a_tracker_begins_only_at_the_start_and_always_reaches_its_stop():
    follow = tracker()
    for state in ([0.2], [math.nan], [0, 0], None):
        assert (follow.step(7, state).control, follow.step(7, state).stray_state) == (None, 0)
    assert follow.step(10, [0.0625]).control.tolist() == [BRAKING - 0.0625]
    assert follow.step(10.25, [0.75]).stray_state == 0
    last = [follow.step(time, [0]) for time in (math.nan, 3, 10.25)]
    assert [(command.control[0], command.finished) for command in last] == [(BRAKING, False)] * 2 + [(RESTING, True)]


def test_a_tracker_says_when_steps_are_too_far_apart():
    follow = tracker(longest_period=0.25)
    assert [follow.step(time, [0]).too_slow for time in (0, 0.25, 0.75, 0.8)] == [False, False, True, False]


def test_a_tracker_refuses_a_plan_that_must_not_run():
    with pytest.raises(Refused, match="cannot stop"):
        tracker(refusal="it cannot stop")
    with pytest.raises(InvalidInput):
        tracker(table=None)
