"""Identification through the command line of a real server. Every recording here is synthetic."""

import signal

import numpy as np
import pytest
from calls import get, wait_until_computing, watch
from harness import TASKS, api
from test_cli import Cli

# The damped oscillator has a closed form, which the recordings follow.
SPRING = """\
# A mass on a spring.
name: spring
parameters:
  stiffness: 10  # a guess
  damping: 1
states: [{name: x, unit: m}, {name: v, unit: m/s}]
dynamics: {x: v, v: -stiffness*x - damping*v}
"""
FIT = ["--fit", "stiffness,damping"]


@pytest.fixture
def cli(server, tmp_path):
    return Cli(server, tmp_path)


def swings(cli, trials=3, rows=400, noise=0.01):
    random = np.random.default_rng(1)
    t = np.arange(rows) * 4 / rows
    lines = ["trial,t,x"]
    for trial in range(trials):
        x = np.exp(-0.25 * t) * np.cos(np.sqrt(40 - 0.25**2) * t + trial) + random.normal(0, noise, rows)
        lines += [f"{trial},{time},{value}" for time, value in zip(t, x, strict=True)]
    return cli.write("swings.csv", "\n".join(lines))


def revisions(server, name):
    return [plant.revision for plant in server.plants.ListPlants(api.ListPlantsRequest(name=name)).plants]


def text_of(server, name):
    return server.plants.GetPlant(api.GetPlantRequest(name=name)).file.content.decode()


def test_fits_reports_and_plots(cli):
    arguments = ["identify", cli.write("spring.yaml", SPRING), swings(cli), *FIT]
    result = cli.json(*arguments, "--plot", "fit.svg")
    for name, truth in {"stiffness": 40, "damping": 0.5}.items():
        assert abs(result["parameters"][name] - truth) < 3 * result["standard_errors"][name] < 0.02 * truth
    assert result["held_out"] and result["warnings"] == []
    [prediction] = result["predictions"]
    assert prediction["trial"].endswith("trial 2") and prediction["errors"][0] == pytest.approx(0.01, rel=0.4)
    assert "simulated" in (cli.folder / "fit.svg").read_text()
    assert cli.json("jobs", "wait", result["job"]) == result
    assert "RMS error on each held-out trial" in cli(*arguments).stdout
    assert "spring" not in [plant["name"] for plant in cli.json("plants", "list")["plants"]]


@pytest.mark.parametrize(
    "task, plant, integrator, truth",
    [
        ("hit-sea", "edinburgh-sea", "EULER", {"inertia": 0.0011, "friction": 0.005, "kappa": 424}),
        ("cartpole-swingup", "cartpole", "RK4", {"cart_mass": 1, "pole_mass": 0.3, "length": 0.5}),
    ],
)
def test_a_plan_gives_back_its_plant(cli, task, plant, integrator, truth):
    cli("plan", TASKS / f"{task}.yaml", "--out", "plan.csv")
    starts = ",".join(f"{name}={truth[name] * factor}" for name, factor in zip(truth, (3, 0.3, 2), strict=True))
    result = cli.json("identify", plant, "plan.csv", "--fit", starts)
    assert result["parameters"] == pytest.approx(truth, rel=1e-6)
    assert (result["integrator"], result["substeps"], result["ambiguities"]) == (integrator, 1, [])


def test_saves_the_users_text_with_new_values(cli, server):
    cli("plants", "add", cli.write("spring.yaml", SPRING))
    cli("recordings", "import", swings(cli))
    result = cli.json("identify", "spring", "swings", *FIT, "--save")
    assert (result["saved_plant"], result["saved_revision"]) == ("spring", 2)
    stiffness, damping = result["parameters"]["stiffness"], result["parameters"]["damping"]
    expected = SPRING.replace("10", repr(stiffness)).replace("damping: 1", f"damping: {damping!r}")
    assert text_of(server, "spring").startswith(expected + "uncertainty:\n  - {")
    variance = sum((doubt["values"].get("damping", damping) - damping) ** 2 for doubt in result["uncertainty"])
    assert np.sqrt(variance) == pytest.approx(result["standard_errors"]["damping"], rel=1e-3)
    assert "Saved as revision 2 of spring" in cli("jobs", "wait", result["job"]).stdout
    assert revisions(server, "spring") == [2, 1]


def test_names_the_parameter_that_fixes_the_torque(cli, server):
    cli("plan", TASKS / "hit-wrist.yaml", "--out", "plan.csv")
    arguments = ["identify", "muscle-wrist", "plan.csv", "--ignore", "f1,f2,torque", "--fit", "gk=1000,k0=1000,gb,b0"]
    guessed = cli.json(*arguments, "--save")
    assert "torque" in guessed["warnings"][0] and "--measured inertia=VALUE" in guessed["warnings"][0]
    assert guessed["uncertainty"][0]["values"]["gk"] == pytest.approx(1621.6 * 3 ** (1 / 1.96), rel=1e-4)
    cli("plan", TASKS / "hit-wrist.yaml")

    measured = cli.json(*arguments, "--measured", "inertia=0.009025,friction=0.01,arm", "--save")
    assert measured["parameters"]["gk"] == pytest.approx(2 * 1621.6, rel=1e-6)
    assert measured["ambiguities"] == [] and measured["uncertainty"] == []
    assert "inertia: 0.009025" in text_of(server, "muscle-wrist")


def test_options_reach_the_fit(cli):
    arguments = ["identify", cli.write("spring.yaml", SPRING), swings(cli), *FIT]
    result = cli.json(*arguments, "--bounds", "damping=0.7:", "--hold-out", "0", "--integrator", "rk4")
    assert result["parameters"]["damping"] == 0.7 and "against a bound" in result["warnings"][0]
    assert not result["held_out"] and len(result["predictions"]) == 3


def test_warns_when_the_plant_cannot_explain_the_data(cli):
    result = cli.json("identify", cli.write("spring.yaml", SPRING), swings(cli), "--fit", "damping")
    assert any("predicts x poorly" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    "plant, options, status, message",
    [
        (SPRING, [], 2, "--fit NAME"),
        (SPRING, ["--fit", "stifness"], 1, "did you mean 'stiffness'"),
        (SPRING, [*FIT, "--bounds", "damping=1"], 2, "NAME=MIN:MAX"),
        (SPRING, [*FIT, "--hold-out", "30"], 1, "from 0 to below 1"),
        (SPRING, [*FIT, "--integrator", "heun"], 2, "neither euler nor rk4"),
        (SPRING + "controls: [{name: u}]\n", ["--fit", "u"], 1, "has no parameter 'u'"),
        (SPRING.replace("*v}", "*v + u}\ncontrols: [{name: u}]"), FIT, 1, "the control 'u' is not recorded"),
        (SPRING.replace("10", "&k 10").replace(": 1\n", ": *k\n"), ["--fit", "stiffness", "--save"], 1, "of its own"),
    ],
)
def test_refuses_with_the_cause(shared_server, tmp_path, plant, options, status, message):
    cli = Cli(shared_server, tmp_path)
    assert message in cli("identify", cli.write("spring.yaml", plant), swings(cli), *options, status=status).stderr


def test_saves_once_though_the_job_runs_twice(cli, server):
    # A fast, idle state forces many substeps, so that the job lasts.
    slow = SPRING.replace("}]", "}, {name: z, initial: 1}]").replace("*v}", "*v, z: -20000*z}")
    arguments = ["identify", cli.write("spring.yaml", slow), swings(cli, trials=30), *FIT, "--save", "--detach"]
    job = api.Job(id=cli.json(*arguments)["job"])
    wait_until_computing(server, job)
    server.stop(signal.SIGKILL)
    server.start()
    assert watch(server, job).result.saved.saved_revision == 1
    assert get(server, job).attempts == 2
    assert revisions(server, "spring") == [1]
