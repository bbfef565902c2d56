"""Free flights, participants' trials and replays, through a real server."""

import math
import queue
import signal

import pytest
from calls import metrics, refused, source
from harness import api, wait_for
from participants import DASH, TROLLEY, Study, add_dash
from test_access import invite
from test_cli import Cli

# Long enough to be paused, with a wall on the left for the filter to keep it from.
CORRIDOR = DASH.replace("dash", "corridor").replace("x + 5", "x + 0.5").replace("time_limit: 0.1", "time_limit: 1")
PROTOCOL = "{{name: {}, scenes: [corridor], conditions: [{{assist: filter}}], trials: 2, show_interventions: {}}}"


class Station:
    """Leaving its `with` block is what closing the page does."""

    def __init__(self, method, **options):
        self.requests = queue.SimpleQueue()
        self.replies = method(iter(self.requests.get, None))
        self.send(open=api.OpenFlight(**options))
        self.frames = []

    def __enter__(self):
        try:
            self.opened = next(self.replies).opened
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.replies.cancel()
        self.requests.put(None)

    def send(self, **kind):
        self.requests.put(api.FlyRequest(**kind))

    def hold(self, stick):
        self.send(input={"axes": [stick], "seen": self.frames[-1].tick if self.frames else 0})

    def listen(self):
        """Takes frames without a word, and returns what follows them."""
        while (reply := next(self.replies)).HasField("frame"):
            self.frames.append(reply.frame)
        return reply

    def fly(self, stick):
        """To the end, through any pause that a busy machine causes."""
        self.hold(stick)
        self.send(resume=True)
        while not (reply := next(self.replies)).HasField("ended"):
            if reply.HasField("frame"):
                self.frames.append(reply.frame)
            self.hold(stick)
            if reply.HasField("paused"):
                self.send(resume=True)
        return reply.ended


def free(server, text=CORRIDOR, **options):
    scene = api.SceneChoice(file=source(text), plant=api.PlantChoice(file=source(TROLLEY)))
    return Station(api.FlightsStub(server.channel).Fly, scene=scene, **options)


def trial(participant, **options):
    return Station(api.FlightsStub(participant.channel).FlyTrial, **options)


def new_study(server, name, shown="false"):
    add_dash(server)
    api.ScenesStub(server.channel).AddScene(api.AddSceneRequest(file=source(CORRIDOR)))
    protocol = api.ProtocolChoice(file=source(PROTOCOL.format(name, shown)))
    api.StudiesStub(server.channel).CreateStudy(api.CreateStudyRequest(protocol=protocol))
    return Study(server, name)


def replay(channel, recording, **options):
    head, *rest = api.FlightsStub(channel).Replay(api.ReplayRequest(recording=recording, **options))
    return head.head, [frame for piece in rest for frame in piece.frames]


def test_a_free_flight_follows_the_stick_and_replays_as_it_was_flown(shared_server):
    with free(shared_server, assist="none", record={"name": "flown"}) as station:
        ended = station.fly(-0.8)
    assert station.opened.methods == ["filter", "mda", "none"]
    assert (ended.outcome, ended.seconds, ended.changed, ended.recording) == ("crash", 0.64, 0, "flown")
    assert [frame.state[0] for frame in station.frames] == pytest.approx([-0.8 * n / 50 for n in range(1, 33)])
    head, frames = replay(shared_server.channel, "flown")
    assert (head.scenery, head.outcome, head.frames) == (station.opened.scenery, "crash", 33)
    assert frames == [station.opened.frame, *station.frames]


def test_a_station_that_falls_behind_is_paused_and_its_episode_is_kept(server):
    with free(server, record={"name": "left"}) as station:
        station.send(resume=True)
        assert station.listen().paused.cause == api.FlightPause.SLOW_LINK
        assert len(station.frames) == math.ceil(0.35 * 50)
        assert metrics(server)["understudy_flights"] == 1
    wait_for(lambda: api.RecordingsStub(server.channel).ListRecordings(api.ListRecordingsRequest()).recordings)
    assert replay(server.channel, "left")[0].outcome == "interrupted"
    assert (metrics(server)["understudy_flights"], metrics(server)["understudy_flight_slow_links_total"]) == (0, 1)


def test_bad_requests_are_refused_by_name(shared_server):
    for key, value in [("time_scale", 9), ("time_scale", math.nan), ("time_limit", -1), ("assist", "filtre")]:
        with refused("INVALID_ARGUMENT", "INVALID_INPUT", key=key), free(shared_server, **{key: value}):
            pass
    for key, request in [
        ("axes", {"input": {"axes": [math.nan]}}),
        ("axes", {"input": {"axes": [0] * 7}}),
        ("pause", {"pause": 99}),
        ("assist", {"assist": "more"}),
        ("request", {"open": {}}),
        ("request", {}),
    ]:
        with refused("INVALID_ARGUMENT", "INVALID_INPUT", key=key), free(shared_server) as station:
            station.send(**request)
            list(station.replies)


@pytest.mark.parametrize("shown", ["false", "true"])
def test_a_trial_is_stored_and_tells_no_more_than_the_protocol_shows(shared_server, shown):
    study = new_study(shared_server, f"shown-{shown}", shown)
    participant = study.enrol()
    while participant.step().trial.number == 1:  # A busy machine may void an attempt.
        with trial(participant) as station:
            ended = station.fly(-1)
    stored = study.trials()[-1]
    assert ended.outcome == stored.outcome == "timeout", "the filter kept it from the wall"
    told = {field.name for frame in station.frames for field, _ in frame.ListFields()}
    harmless = {"tick", "time", "state", "body", "clearance", "last", "asked"}
    assert told - harmless == ({"control", "intervened"} if shown == "true" else set())
    assert (ended.HasField("changed"), station.opened.methods) == (shown == "true", [])

    head, frames = replay(shared_server.channel, stored.recording)
    assert head.changed > 0 and [frame.state for frame in frames[1:]] == [frame.state for frame in station.frames]
    assert stored.recording in str(api.AccessStub(shared_server.channel).ListAuditLog(api.ListAuditLogRequest()))
    with refused("NOT_FOUND", "RECORDING_NOT_FOUND"):
        replay(shared_server.connect(invite(shared_server, "RESEARCHER").token), stored.recording)


def test_a_participant_chooses_nothing_and_an_interrupted_trial_is_flown_again(shared_server):
    study = new_study(shared_server, "interruptions")
    participant = study.enrol()
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="open"), trial(participant, assist="none"):
        pass
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="assist"), trial(participant) as station:
        station.send(assist="filter")
        list(station.replies)
    with trial(participant) as station:
        station.send(resume=True)
        station.listen()
    wait_for(lambda: "reloaded" in participant.step().trial.interruption)
    with trial(participant) as first, trial(participant) as second:
        assert second.fly(1).outcome == "success"
        assert first.listen().ended.interruption == "it was opened again elsewhere"
    assert [each.outcome for each in study.trials()] == ["interrupted"] * 3 + ["success"]
    with trial(participant) as station:
        station.fly(1)
    with refused("FAILED_PRECONDITION", "NO_TRIAL_DUE"), trial(participant):
        pass


def test_a_stopping_server_lets_a_trial_finish_until_its_deadline(start_server):
    server = start_server()
    study = new_study(server, "drained")
    flying, late = study.enrol(), study.enrol()
    with trial(flying) as station:
        station.send(resume=True)
        station.listen()
        server.process.send_signal(signal.SIGTERM)
        wait_for(lambda: "waiting for 1 trials" in server.log())
        with refused("UNAVAILABLE", "SHUTTING_DOWN"), trial(late):
            pass
        assert station.fly(1).outcome == "success"
    assert server.process.wait(60) == 0

    server.command += ["--drain", "0"]
    server.start()
    with trial(flying) as station:
        station.send(resume=True)
        station.listen()
        server.stop()
    server.start()
    assert [each.outcome for each in study.trials()] == ["success", "interrupted"]
    assert flying.step().trial.interruption == "the server stopped"


def test_the_command_line_replays_a_simulated_episode_and_an_imported_one(shared_server, tmp_path):
    cli = Cli(shared_server, tmp_path)
    ran = cli.json("trials", "lander-gap", "--episodes", 3, "--record", "reckless-gap", "--out", "gap.csv")["episodes"]
    second = cli.json("replay", "reckless-gap", "--trial", 1)
    assert (second["outcome"], len(second["frames"])) == (ran[1]["outcome"], ran[1]["ticks"] + 1)
    assert second["changed"] == pytest.approx(ran[1]["changed_ticks"] / ran[1]["ticks"])
    assert second["frames"][5]["obstacles"] == pytest.approx([0, 10.4, 0, 3, 0, 0.6, 0, 3])
    assert ran[2]["outcome"] in cli("replay", "reckless-gap", "--trial", 2, "--plot", "gap.svg").stdout
    assert {"assisted", "obstacle", "limit", "goal", "asked", "applied"} <= set(cli.labels("gap.svg"))
    assert "has the trials 0 to 2" in cli("replay", "reckless-gap", "--trial", 3, status=1).stderr

    cli("recordings", "import", "gap.csv", "--plant", "lander", "--name", "gap-again")
    assert "say which scene" in cli("replay", "gap-again", status=1).stderr
    assert "no column for 'heading'" in cli("replay", "gap-again", "--scene", "wheelchair-doorway", status=1).stderr
    assert cli.json("replay", "gap-again", "--trial", 1, "--scene", "lander-gap")["frames"] == second["frames"]
