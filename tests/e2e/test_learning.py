"""Learning and transfer through a real server. Every recording here is synthetic."""

from xml.etree import ElementTree

import numpy as np
import pytest
from calls import CART, array, collect, watch
from harness import ROOT, TASKS, api
from test_cli import Cli

# Its weights and starts are not those of the demonstrations, and must not matter.
PARK = """\
duration: 1
steps: 10
integrator: euler
costs: [{name: arrive, weight: 1, final: x^2}, {name: effort, weight: 50, running: u^2}]
starts: [{elsewhere: 2}]
"""
WEIGHTS = {"arrive": 0.75, "effort": 0.25}
TRIALS = [(2, 1), (-1.75, 2), (0.5, 1)]  # Each start and duration.
NOISE = ROOT / "examples" / "noise"


def least(x, seconds, gain=1):
    """With x' = gain * u, the best u is constant, and the cost is this."""
    return x * x * 0.75 * 0.25 / (0.25 + 0.75 * gain * gain * seconds)


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


@pytest.fixture
def park(cli):
    """The arguments for learning from the cart's best movements under WEIGHTS."""
    rows = ["trial,t,x,u"]
    for trial, (x, seconds) in enumerate(TRIALS):
        u = -3 * x / (1 + 3 * seconds)
        rows += [f"{trial},{k / 10},{x + u * k / 10},{u}" for k in range(10 * seconds + 1)]
    recording = cli.write("parked.csv", "\n".join(rows) + "\n")
    return [cli.write("park.yaml", PARK), recording, "--plant", cli.write("cart.yaml", CART)]


def texts(cli, name):
    return " ".join(ElementTree.parse(cli.folder / name).getroot().itertext())


def test_learn_finds_the_weights_and_reproduces_each_trial(cli, park):
    result = cli.json("learn", *park, "--out", "again.csv", "--plot", "learn.svg")
    assert result["weights"] == pytest.approx(WEIGHTS, abs=1e-4)
    assert result["history"][-1] == list(map(result["weights"].get, WEIGHTS))
    for name, weight in result["weights"].items():
        assert result["intervals"][name]["low"] <= weight <= result["intervals"][name]["high"]
    assert [(channel["name"], channel["rms_error"] < 1e-4) for channel in result["channels"]] == [("x", True)]
    assert result["solve_seconds"] > 0
    again, shown = (np.genfromtxt(cli.folder / name, delimiter=",")[1:, :3] for name in ("again.csv", "parked.csv"))
    assert again == pytest.approx(shown, abs=1e-4)
    assert "Weights by iteration" in texts(cli, "learn.svg")
    assert "95% intervals" in cli("jobs", "wait", result["job"]).stdout


@pytest.mark.parametrize("iterations", [3, 10_000])
def test_a_watcher_gets_every_iterations_weights(cli, park, shared_server, iterations):
    job = cli.json("learn", *park, "--method", "mwal", "--iterations", iterations, "--detach")["job"]
    events = collect(shared_server.jobs.WatchJob(api.WatchJobRequest(id=job, view=api.NO_RESULT))).events
    history = array(watch(shared_server, api.Job(id=job)).result.learn.history)
    assert history.shape == (iterations + 1, 2)
    seen = [event.job.progress for event in events if event.job.progress.HasField("weights")]
    for progress in seen:
        assert progress.terms == list(WEIGHTS)
        assert (array(progress.weights) == history[: progress.weights.rows]).all()
    assert seen[-1].weights.rows == iterations + 1


def test_transfer_plans_for_the_other_body(cli, park):
    strong = cli.write("strong.yaml", CART.replace("u,", "push,").replace("gain*u", "2*push"))
    options = ["--to", strong, "--term", "effort=max(push, -push)^2", "--time-scale", "2", "--out", "plans.csv"]
    result = cli.json("transfer", *park, *options)
    best = [least(x, 2 * seconds, gain=2) for x, seconds in TRIALS]
    assert result["weights"] == pytest.approx(WEIGHTS, abs=1e-4)
    assert [plan["cost"] for plan in result["plans"]] == pytest.approx(best, rel=1e-3)
    assert [(plan["duration"], len(plan["gains"])) for plan in result["plans"]] == [(2, 20), (4, 40), (2, 20)]
    costs = result["costs"]
    assert costs["transferred"] == pytest.approx(np.mean(best), rel=1e-3)
    assert costs["expert"] == pytest.approx(np.mean([least(*trial) for trial in TRIALS]), rel=1e-3)
    assert costs["feature_imitation"] is None
    assert costs["direct_imitation"] > costs["transferred"]
    ends = [(trial, time) for trial, time, _, push in cli.rows("plans.csv") if push == ""]
    assert ends == [("0", "2"), ("1", "4"), ("2", "2")]
    assert "There is no feature imitation" in cli("jobs", "wait", result["job"]).stdout


def test_the_hit_transfers_better_than_either_imitation(cli):
    cli("plan", TASKS / "hit-sea.yaml", "--out", "hits.csv")
    result = cli.json("transfer", TASKS / "hit-sea.yaml", "hits.csv", "--to", "stiffness-joint", "--plot", "hit.svg")
    assert result["weights"] == pytest.approx({"accuracy": 0.25, "speed": 0.15, "effort": 0.6}, abs=1e-3)
    costs = result["costs"]
    assert costs["transferred"] < min(costs["feature_imitation"], costs["direct_imitation"])
    for words in ("Weights by iteration", "equilibrium", "stiffness of q", "torque", "qd (rad/s)", "direct imitation"):
        assert words in texts(cli, "hit.svg")
    # That task has the same starts and the true weights.
    again = cli.json("plan", TASKS / "hit-stiffness-joint.yaml", "--warm-start", result["job"])
    assert np.mean([plan["cost"] for plan in again["plans"]]) == pytest.approx(costs["transferred"], rel=5e-3)


def test_a_plan_that_breaks_a_limit_fails_the_transfer(cli, park):
    swept = cli.write("swept.yaml", CART.replace("unit: m}", "unit: m, max: 3}").replace("gain*u", "u + 200"))
    result = cli.json("transfer", *park, "--to", swept, status=1)
    assert "the maximum of x" in result["failures"][0]
    assert result["weights"] == pytest.approx(WEIGHTS, abs=1e-4)


def test_only_its_own_option_changes_the_learners_body(cli, park):
    heavy = cli.write("heavy.yaml", CART.replace("gain: 1", "gain: 0.5"))
    result = cli.json("transfer", *park, "--set", "gain=1", "--to", heavy)
    assert result["plans"][0]["cost"] == pytest.approx(least(2, 1, gain=0.5), rel=1e-3)
    assert any("--to-set gain=X" in warning for warning in result["warnings"])
    result = cli.json("transfer", *park, "--set", "gain=1", "--to", heavy, "--to-set", "gain=3")
    assert result["plans"][0]["cost"] == pytest.approx(least(2, 1, gain=3), rel=1e-3)
    assert not any("--to-set" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ([], 2, "--to PLANT"),
        (["--to", "nobody"], 1, "nobody"),
        (["--to", "maccepa"], 1, "--term arrive.final=EXPR"),
        (["--to", "cart.yaml", "--term", "effort"], 2, "NAME=EXPR"),
        (["--to", "cart.yaml", "--term", "effort=u^"], 1, "--term effort.running"),
        (["--to", "cart.yaml", "--time-scale", "0"], 1, "from 0.01 to 100"),
        (["--to", "cart.yaml", "--method", "guess"], 2, "neither fit nor mwal"),
        (["--to", "cart.yaml", "--rate", "500"], 2, "--sample-rate"),
        (["--to", "cart.yaml", "--iterations", "-1"], 1, "iterations"),
    ],
)
def test_mistakes_are_refused_before_there_is_a_job(cli, park, options, status, words):
    result = cli.json("transfer", *park, *options, status=status)
    assert words in result["error"]
    assert "job" not in result


def test_noise_alone_makes_the_muscles_co_contract(cli):
    def stiffness(plant, *options):
        """In the middle of the hold."""
        result = cli.json("plan", NOISE / "steady.yaml", "--plant", NOISE / plant, *options)
        column = [output["name"] for output in result["outputs"]].index("stiffness")
        return result["plans"][0]["outputs"][250][column]

    relaxed = 0.025**2 * 2 * 810.8
    assert stiffness("quiet-joint.yaml") == pytest.approx(1, abs=0.01)
    assert stiffness("noisy-wrist.yaml", "--ignore-noise") == pytest.approx(relaxed, abs=0.01)
    assert stiffness("noisy-wrist.yaml") > 1.5 * relaxed
