"""Cloning and policies through the command line, and the rerun of the paper's study."""

import os
import re
import subprocess

import pytest
from calls import refused, run
from harness import BIN, ROOT, api
from test_access import User, logged
from test_cli import Cli
from test_study_data import robot_study


@pytest.fixture(scope="module")
def cli(shared_server, tmp_path_factory):
    cli = Cli(shared_server, tmp_path_factory.mktemp("cloning"))
    cli("trials", "lander-gap", "--pilot", "novice", "--episodes", 10, "--record", "novices", "--out", "novices.csv")
    return cli


def clone(cli, name, *options, recording="novices", **how):
    return cli.json("clone", recording, "--scene", "lander-gap", "--name", name, "--episodes", 0, *options, **how)


def test_a_clone_of_a_novice_flies_the_gap_under_the_filter(cli):
    text = cli("clone", "novices", "--scene", "lander-gap", "--name", "Gap", "--plot", "gap.svg", "--figure", "all")
    assert "Stored as Gap@1" in text.stdout
    assert {"Demonstrations", "The policy alone", "validation", "obstacle"} <= set(cli.labels("gap.svg"))
    flown = cli.json("trials", "lander-gap", "--pilot", "Gap", "--episodes", 100, "--seed", 77)
    assert (flown["options"]["pilot"], flown["options"]["assist"]) == ("Gap@1", "filter")
    assert flown["success"] >= 0.95 and flown["crash"] == 0


@pytest.mark.parametrize("scene", ["lander-moving", "wheelchair-doorway"])
def test_supervision_makes_a_policy_that_is_safe_alone(cli, scene):
    cli("trials", scene, "--pilot", "novice", "--episodes", 10, "--record", f"novices-{scene}")
    how = ["--scene", scene, "--name", "taught", "--supervised", "--episodes", 0]
    result = cli.json("clone", f"novices-{scene}", *how)
    assert len(result["rounds"]) == result["losses"][-1][0] + 1
    flown = cli.json("trials", scene, "--pilot", "taught", "--assist", "none", "--episodes", 300, "--seed", 77)
    assert flown["success"] >= 0.95 and flown["crash"] <= 0.01


def test_a_file_gives_the_same_policy_as_the_stored_recording_and_another_seed_does_not(cli):
    def network(*options, **how):
        clone(cli, "twin", "--plain", *options, **how)
        return cli.json("policies", "show", "twin")["network"]

    assert network() == network(recording="novices.csv") != network("--seed", 1)
    revisions = cli.json("policies", "list", "--revisions", "twin")["policies"]
    assert [(each["revision"], each["origins"][0]["name"]) for each in revisions] == [
        (3, "novices"),
        (2, "novices.csv"),
        (1, "novices"),
    ]
    assert "novices.csv" in cli("policies", "show", "twin@2").stdout
    cli("policies", "export", "twin@2", "--out", "twin.onnx")
    assert b"observation" in (cli.folder / "twin.onnx").read_bytes()

    cli("policies", "delete", "twin@3")
    assert cli.json("trials", "lander-open", "--pilot", "twin", "--episodes", 1)["options"]["pilot"] == "twin@2"
    cli("policies", "delete", "twin")
    assert cli.json("policies", "show", "twin", status=1)["reason"] == "POLICY_NOT_FOUND"


def test_only_successful_episodes_are_learnt_from(cli):
    how = ["--pilot", "novice", "--assist", "none", "--episodes", 30, "--record", "unaided"]
    successes = round(30 * cli.json("trials", "lander-gap", *how)["success"])
    result = clone(cli, "lucky", "--plain", recording="unaided")
    assert 2 <= successes == result["training_episodes"] + result["validation_episodes"] < 30
    assert result["skipped_episodes"] == 30 - successes
    assert clone(cli, "unlucky", "--plain", "--all-episodes", recording="unaided")["skipped_episodes"] == 0


def test_a_scene_without_a_goal_or_a_body_is_cloned_from_episodes_that_lasted(cli):
    cli("trials", "cartpole-balance", "--pilot", "gentle", "--episodes", 5, "--record", "balancing")
    result = cli.json("clone", "balancing", "--scene", "cartpole-balance", "--name", "poise", "--episodes", 10)
    assert result["options"]["obstacles"] == 0
    assert result["assisted"]["success"] == 1
    refusal = cli.json("trials", "lander-gap", "--pilot", "poise", status=1)["error"]
    assert "'poise' was trained on cartpole-balance with the states x" in refusal


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Novice", [], "is a simulated pilot"),
        ("a@2", [], "is not a name"),
        ("a", ["--hidden", "32,0"], "--hidden: must be from 1 to 256, not 0"),
        ("a", ["--hold-out", "nan"], "--hold-out"),
        ("a", ["--rounds", "3"], "give --supervised too"),
        ("a", ["--trials", "0"], "needs two successful episodes"),
        ("a", ["--ignore", "side"], "there is no 'side'"),
    ],
)
def test_what_cannot_be_cloned_is_refused_and_stores_nothing(cli, name, options, message):
    assert message in clone(cli, name, *options, status=1)["error"]
    assert name not in [policy["name"] for policy in cli.json("policies", "list")["policies"]]


def cloning(name, scene, *recordings):
    inputs = api.RecordingSet(inputs=[api.RecordingChoice(name=recording) for recording in recordings])
    options = api.CloneOptions(plain=True, all_episodes=True, episodes=0)
    return api.JobRequest(clone=api.CloneRequest(scene={"name": scene}, recordings=inputs, name=name, options=options))


def test_only_its_owner_revises_or_deletes_a_policy_and_an_export_is_logged(cli):
    ada, bob = User(cli.server), User(cli.server)
    run(ada, cloning("adas", "lander-gap", "novices"))
    with refused("PERMISSION_DENIED", "NOT_OWNER"):
        bob.jobs.StartJob(cloning("adas", "lander-gap", "novices"))
    with refused("PERMISSION_DENIED", "NOT_OWNER"):
        api.PoliciesStub(bob.channel).DeletePolicy(api.PolicyChoice(name="adas"))
    api.PoliciesStub(bob.channel).ExportPolicy(api.PolicyChoice(name="adas"))
    assert logged(cli.server, bob) == ["export policy adas@1"]


def test_a_withdrawal_lists_the_policies_made_from_that_participant(shared_server):
    study, robot = robot_study(shared_server)
    people, jobs = [study.enrol(), study.enrol()], []
    for person in people:
        person.go_through(robot)
        recordings = [trial.recording for trial in study.trials(participant=person.code)]
        jobs.append(run(shared_server, cloning("dasher", "dash", *recordings)).job.id)
    assert [(each.kind, each.name, each.job, each.erased) for each in study.withdraw(people[1]).products] == [
        ("policy", "dasher@2", jobs[1], False),
        ("result", "clone", jobs[1], True),
    ]


def test_one_command_reruns_the_papers_study(cli):
    env = {**cli.server.env, "PATH": f"{BIN}:{os.environ['PATH']}"}
    command = [ROOT / "examples" / "studies" / "rerun-paper.sh", cli.folder / "study", "2", "20"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    assert "2 simulated participants" in done.stdout and "Wilcoxon" in done.stdout
    assert len(re.findall(r"^lander-\S+ +\d+ .*% success.*% success", done.stdout, re.MULTILINE)) == 9
    assert "Demonstrations" in cli.labels("study/lander-gap-clone.svg")
