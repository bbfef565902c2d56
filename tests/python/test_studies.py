"""Studies and dry runs from Python."""

import signal
import threading

import pytest
from harness import TOKEN, wait_for
from participants import DASH, PROTOCOL, TROLLEY, Study, add_dash

import understudy
from understudy import Text

SHORT = "name: short\nscenes: [lander-open]\nconditions: [{assist: none}, {assist: filter}]\ntrials: 4\n"


def test_a_dry_run_gives_tables_and_figures(client):
    result = client.dry_run(Text(SHORT), participants=6, pilots="novice")
    trials = client.studies.table(result.job)
    assert result.success == pytest.approx(trials.groupby("condition").success.mean().to_dict())
    assert result.success["filter"] > result.success["none"]
    assert list(result.table("tests").comparison) == ["filter less none"]
    assert [len(result.plot(name).axes) for name in ("success", "measures", "paths")] == [2, 3, 2]


def test_a_study_from_start_to_end(client, tmp_path):
    client.plants.add(Text(TROLLEY))
    study = client.studies.create(Text(PROTOCOL.format(name="python")), scenes=[Text(DASH)])
    assert [each.name for each in client.studies.list()] == [study.name]
    code = client.studies.enrol("python").participant.code
    assert client.studies.renew_link("python", code).participant.code == code
    assert [(each.code, each.trials) for each in client.studies.participants("python")] == [(code, 5)]
    assert list(client.studies.trials("python", condition="helped")) == []
    with pytest.raises(understudy.InvalidInput, match="did you mean 'helped'"):
        list(client.studies.trials("python", condition="helpd"))
    assert client.studies.report("python").verdict.values == {"participants": 0}
    client.studies.export("python", tmp_path / "answers.csv", "answers")
    assert (tmp_path / "answers.csv").read_text().startswith("participant,questionnaire,")
    assert client.studies.withdraw("python", code).participants == [code]
    assert client.studies.get("python").withdrawn == 1
    client.studies.delete("python")
    assert list(client.studies.list()) == []


def test_a_trials_intervention_share_counts_ticks_that_have_no_clearance(server):
    add_dash(server)
    study = Study(server, "chair").create("robots: [admin]\n")
    person = study.enrol()
    person.complete()
    with (
        understudy.connect(server.address, TOKEN) as client,
        client.trial(person.code, lockstep=True, sensor=understudy.Sensor(0.1)) as stream,
    ):
        assert stream.step(0, [0], [1]).fault == "no_scan"
        scan = understudy.Scan(0.02, [understudy.View([0], [1], 6, 10)])
        for tick in (1, 2, 3):
            assert stream.step(tick * 0.02, [0], [1], scan=scan).reason == "unassisted"
        stream.end_episode("success", 0.08, [0])
    assert study.trials()[0].intervention == 1 / 4


def test_a_stopping_server_lets_a_robots_trial_finish(server):
    add_dash(server)
    study = Study(server, "chair").create("robots: [admin]\n")
    driving, late = study.enrol(), study.enrol()
    driving.complete()
    late.complete()
    with understudy.connect(server.address, TOKEN) as client, client.trial(driving.code, lockstep=True) as stream:
        server.process.send_signal(signal.SIGTERM)
        wait_for(lambda: "waiting for 1 trials" in server.log())
        with pytest.raises(understudy.Unavailable, match="stopping"):
            client.trial(late.code, lockstep=True)
        stream.step(0, [0], [1])
        stream.end_episode("success", 0.02, [0.02])
        assert server.process.wait(30) == 0, "the trial is over, although its stream is open"
    server.start()
    assert [trial.outcome for trial in study.trials()] == ["success"]


def test_a_robots_stream_is_a_trial_that_is_never_begun_again_by_itself(server):
    server.stop()
    server.command += ["--drain", "0"]
    server.start()
    add_dash(server)
    person = Study(server, "chair").create("robots: [admin]\n").enrol()
    person.complete()
    with understudy.connect(server.address, TOKEN) as client:
        with client.trial(person.code, lockstep=True) as stream:
            assert (stream.opened.scene.name, stream.opened.trial.practice) == ("dash", True)
            assert list(stream.step(0, [0], [1]).control) == [1]
            stream.end_episode("success", 0.02, [0.02])
        with client.trial(person.code) as stream:
            assert stream.opened.trial.number == 1
            server.stop()
            wait_for(lambda: not any(thread.name == "understudy-stream" for thread in threading.enumerate()))
    server.start()
    assert [trial.outcome for trial in Study(server, "chair").trials()] == ["success", "interrupted"]
