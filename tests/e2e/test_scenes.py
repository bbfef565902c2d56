"""Scenes, their registration, and simulated trials, against a real server."""

import csv
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from calls import cancel, endless, get, refused, run, source, wait_until_computing, watch
from harness import ROOT, api, wait_for
from test_cli import Cli

SLED = """\
name: sled
parameters: {gain: 2, drag: 0.5}
states: [{name: x, unit: m}, {name: v, unit: m/s}]
controls: [{name: u, min: -1, max: 1}]
outputs: {power: u*v}
dynamics: {x: v, v: gain*u - drag*v}
"""
TRACK = """\
name: track
plant: sled
rate: 50
body: [{at: [x], radius: 0.25}]
limits: {left: x + 3}
margin: 0.2
start: {x: [-0.5, 0.5]}
time_limit: 8
obstacles: [{at: [3], radius: 0.5}]
"""
# Its starts leave a clearance of 0.05, less than the margin.
CRAMPED = TRACK.replace("name: track", "name: cramped").replace("x + 3", "0.05 - abs(x)").replace("[-0.5, 0.5]", "0")


@pytest.fixture
def cli(server, tmp_path):
    cli = Cli(server, tmp_path)
    cli("plants", "add", cli.write("sled.yaml", SLED))
    return cli


def track(text=TRACK, name="track.yaml"):
    return api.SceneChoice(file=source(text, name), plant=api.PlantChoice(file=source(SLED)))


def trials(scene=None, record=None, **options):
    options = api.TrialsOptions(**{"pilot": "reckless", "episodes": 10, **options})
    return api.JobRequest(trials=api.TrialsRequest(scene=scene or track(), options=options, record=record))


def check(server, scene):
    return api.ScenesStub(server.channel).CheckScene(scene)


def rehearsals(server):
    return [job for job in server.jobs.ListJobs(api.ListJobsRequest()).jobs if job.kind == "register_scene"]


def test_built_in_scenes_are_there_and_cost_the_start_no_rehearsal(cli):
    files = sorted((ROOT / "server" / "model" / "scenes").glob("*.yaml"))
    assert [scene["name"] for scene in cli.json("scenes", "list")["scenes"]] == [file.stem for file in files]
    assert cli("scenes", "show", files[0].stem, "--source").stdout == files[0].read_text()
    gap = cli.json("scenes", "show", "lander-gap")
    assert (gap["builtin"], gap["plant"], gap["registration"]) == (True, "lander", None)
    assert (gap["details"]["rate"], gap["details"]["obstacles"]) == (50, 2)
    assert "did you mean 'lander-gap'?" in cli("scenes", "show", "lander-gab", status=1).stderr
    assert not rehearsals(cli.server)


def test_a_scene_is_kept_in_revisions_and_rehearsed_once_for_each_text(cli):
    first = cli.json("scenes", "add", cli.write("track.yaml", TRACK))
    assert first["revision"] == 1 and first["registration"]["least_clearance"] > 0
    assert "Added track, revision 2." in cli("scenes", "add", cli.write("copy.yaml", TRACK)).stdout
    cli("jobs", "delete", rehearsals(cli.server)[0].id)
    cli.server.stop(signal.SIGKILL)
    cli.server.start()
    assert cli.json("scenes", "check", "track@1")["registration"] == first["registration"]
    assert not rehearsals(cli.server)

    cli("plants", "add", cli.write("sled.yaml", SLED.replace("gain: 2", "gain: 3")))
    assert "Not yet rehearsed" in cli("scenes", "show", "track").stdout
    assert cli.json("trials", "track", "--episodes", 1)["plant_revision"] == 2
    assert "Least clearance" in cli("scenes", "show", "track").stdout
    [job] = rehearsals(cli.server)
    assert "The filter accepts" in cli("jobs", "wait", job.id).stdout

    cli("scenes", "delete", "track@2")
    assert [scene["revision"] for scene in cli.json("scenes", "list", "--revisions", "track")["scenes"]] == [1]
    cli("plants", "delete", "sled")
    assert "track.yaml:2: plant: there is no plant 'sled'" in cli("scenes", "show", "track").stdout


def test_an_unsafe_scene_is_refused_and_not_stored_but_can_be_flown_unassisted(cli):
    for name in ("one.yaml", "two.yaml"):
        failure = cli.json("scenes", "add", cli.write(name, CRAMPED), status=1)
        assert failure["reason"] == "SCENE_REFUSED" and failure["error"].startswith(name)
    assert cli.json("trials", "one.yaml", status=1)["reason"] == "SCENE_REFUSED"
    assert len(rehearsals(cli.server)) == 1
    assert cli.json("scenes", "show", "cramped", status=1)["reason"] == "SCENE_NOT_FOUND"
    assert cli.json("trials", "one.yaml", "--assist", "none", "--episodes", 5)["crash"] == 1


def test_a_scene_that_is_safe_only_while_the_link_lasts_is_refused(cli):
    """The filter keeps ahead of a wall that creeps on, but a fallback stops in its way."""
    scene = "name: swept\nplant: wheelchair\nrate: 50\nlimits: {wall: x + 3 - 0.2*t}\nmargin: 0.5\n"
    assert "once the link was cut" in cli.json("scenes", "check", cli.write("swept.yaml", scene), status=1)["error"]


def test_callers_share_one_rehearsal_that_waits_for_no_busy_worker(server):
    busy = server.jobs.StartJob(endless())
    worker = wait_until_computing(server, busy)
    with ThreadPoolExecutor(8) as pool:
        scenes = list(pool.map(lambda i: check(server, track(name=f"{i}.yaml")), range(8)))
    assert all(scene.registration == scenes[0].registration for scene in scenes)
    assert len(rehearsals(server)) == 1
    assert (get(server, busy).state, get(server, busy).attempts) == (api.Job.RUNNING, 1)
    wait_for(lambda: server.workers() == [worker])


def test_a_server_without_workers_registers_and_refuses_a_plant_that_cannot_rest(start_server):
    server = start_server(workers=0)
    assert check(server, track()).registration.time_scale > 0
    falling = track()
    falling.plant.file.CopyFrom(source(SLED.replace("gain*u - drag*v", "gain*u - 10")))
    with refused("INVALID_ARGUMENT", "SCENE_REFUSED", file="track.yaml") as failure:
        check(server, falling)
    assert "rest" in failure.message


def test_a_cancelled_rehearsal_is_not_taken_for_a_refusal(server):
    scene = api.SceneChoice(name="quadrotor-room")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(check, server, scene)
        cancel(server, wait_for(lambda: rehearsals(server))[0])
        with refused("CANCELLED", "JOB_CANCELLED", scene="quadrotor-room"):
            waiting.result()
    assert check(server, scene).registration.time_scale > 0


def test_the_filter_prevents_the_crashes_of_a_reckless_pilot_and_leaves_a_gentle_one_alone(cli):
    fly = ["trials", cli.write("track.yaml", TRACK), "--episodes", 40, "--delay", 0.02, "--model-error", 0.05]
    alone = cli.json(*fly, "--pilot", "reckless", "--assist", "none")
    assert alone["crash"] >= 0.9 and alone["changed"] == 0 and alone["least_clearance"] <= 0
    assert alone["crash"] == np.mean([episode["outcome"] == "crash" for episode in alone["episodes"]])
    helped = cli.json(*fly, "--pilot", "reckless", "--assist", "filter", "--plot", "paths.svg")
    assert (helped["success"], helped["crash"], helped["timeout"]) == (0, 0, 1)
    assert helped["changed"] == sum(episode["changed_ticks"] for episode in helped["episodes"]) / (40 * 400) > 0
    assert helped["least_clearance"] > 0 and helped["decision_seconds"] > 0
    assert {"clearance", "timeout"} <= set(cli.labels("paths.svg"))
    assert cli.json(*fly, "--pilot", "gentle")["changed"] <= 0.02


def test_episodes_depend_on_the_seed_and_not_on_the_split(server, shared_server):
    def fly(on, seed):
        seen = run(on, trials(episodes=60, seed=seed, model_error=0.05))
        for episode in seen.result.trials.episodes:
            episode.decision_seconds = 0
        seen.result.trials.registration.seconds = 0
        return seen.job.parts, seen.result.trials

    (one, whole), (two, split) = fly(server, 7), fly(shared_server, 7)
    assert (one, two, split.options.episodes) == (1, 2, 60)
    assert whole == split
    assert len({episode.least_clearance for episode in [*whole.episodes, *fly(server, 8)[1].episodes]}) == 120


def test_a_recording_holds_what_acted_and_gives_the_plant_back(cli):
    fly = ["trials", cli.write("track.yaml", TRACK + "delay: 0.04\n"), "--episodes", 3, "--record", "flown"]
    result = cli.json(*fly, "--out", "flown.csv")
    rows = [row for row in csv.DictReader((cli.folder / "flown.csv").read_text().splitlines()) if row["trial"] == "1"]
    x, v, u, asked, power, clearance = (
        np.array([float(row[name] or "nan") for row in rows])
        for name in ("x", "v", "u", "asked.u", "power", "assist.clearance")
    )
    assert len(rows) == 401 and {row["outcome"] for row in rows} == {"timeout"}
    assert (rows[0]["obstacle.0.x"], rows[0]["obstacle.0.vx"], rows[0]["obstacle.0.radius"]) == ("3", "0", "0.5")
    decay = np.exp(-0.5 * 0.02)
    assert v[1:] == pytest.approx(decay * v[:-1] + (1 - decay) * 4 * u[:-1], abs=1e-5)
    assert power == pytest.approx(u * v, nan_ok=True)
    assert clearance == pytest.approx(np.minimum(x + 3, 2.25 - x))
    passed = np.array([row["assist.reason"] == "safe" for row in rows[:-3]])
    assert 0 < passed.mean() < 1 and np.array_equal(u[2:-1][passed], asked[:-3][passed])
    assert clearance.min() == result["episodes"][1]["least_clearance"]

    guess = cli.write("guess.yaml", SLED.replace("gain: 2, drag: 0.5", "gain: 1, drag: 1"))
    for recording in ("flown", "flown.csv"):
        fitted = cli.json("identify", guess, recording, "--fit", "gain,drag")["parameters"]
        assert fitted == pytest.approx({"gain": 2, "drag": 0.5}, rel=1e-3)
    task = "plant: sled\nduration: 8\nsteps: 400\nintegrator: rk4\n"
    task += "costs: [{name: centre, running: x^2}, {name: effort, running: u^2}]\n"
    cli("trials", "track.yaml", "--pilot", "gentle", "--episodes", 2, "--record", "calm")
    assert sum(cli.json("learn", cli.write("task.yaml", task), "calm")["weights"].values()) == pytest.approx(1)

    assert cli.json(*fly, status=1)["reason"] == "RECORDING_EXISTS"
    cli(*fly, "--replace")


def test_a_recording_is_stored_once_when_its_job_runs_twice(server):
    name = api.RecordingName(name="long", if_taken=api.RecordingName.NUMBER)
    job = server.jobs.StartJob(trials(record=name, pilot="gentle", assist="none", episodes=2000))
    wait_until_computing(server, job)
    server.stop(signal.SIGKILL)
    done = watch(server.start(), job, api.SUMMARY)
    [stored] = api.RecordingsStub(server.channel).ListRecordings(api.ListRecordingsRequest()).recordings
    assert (done.job.attempts, stored.name, stored.summary.trials) == (2, "long", 2000)


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("episodes", {"episodes": 0}),
        ("assist", {"assist": "filtr"}),
        ("delay", {"delay": float("nan")}),
        ("model_error", {"model_error": 5}),
        ("epsilon", {"epsilon": 1}),
        ("record", {"episodes": 1_000_000, "record": api.RecordingName(name="huge")}),
        ("margin", {"scene": track(TRACK.replace("margin: 0.2", "margin: 0"))}),
    ],
)
def test_bad_options_fail_the_starting_call(shared_server, key, options):
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key=key):
        shared_server.jobs.StartJob(trials(**options))
