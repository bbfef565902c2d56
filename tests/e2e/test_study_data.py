"""Participants' trials, here run through a robot's stream, and what becomes of their data."""

import io
import itertools
import signal
import sqlite3
import struct
from contextlib import closing

import grpc
import pandas
import pytest
from calls import PARK, endless, park, plan, refused, run, source, wait_until_computing, watch
from harness import api
from participants import TROLLEY, Study, add_dash
from scipy import stats
from test_access import invite
from test_flights import Station
from test_flights import trial as at_station

numbers = itertools.count()


def robot_study(server):
    add_dash(server)
    name = f"robot{next(numbers)}"
    robot = invite(server, "ROBOT")
    return Study(server, name).create(f"robots: [{robot.name}]\n"), robot.token


@pytest.fixture
def lab(shared_server):
    return robot_study(shared_server)


def table(study, name):
    return pandas.read_csv(io.StringIO(study.export(name)))


def store_bytes(server):
    return b"".join(file.read_bytes() for file in server.data.glob("understudy.db*"))


def test_the_server_sets_each_trials_method_and_measures_it(lab):
    study, robot = lab
    person = study.enrol()
    with refused("FAILED_PRECONDITION", "NO_TRIAL_DUE"):
        person.drive(robot)
    reasons = [drive.reasons for drive in person.go_through(robot, x=4.8)]
    assert [set(each) for each in reasons[:3]] == [{api.Answer.UNASSISTED}] * 3
    assert all(api.Answer.UNASSISTED not in each for each in reasons[3:])
    assert person.step().done.text == "Thank you."

    trials = table(study, "trials")
    assert list(trials.condition.fillna("practice")) == ["practice", "alone", "alone", "helped", "helped"]
    assert list(trials.seconds) == pytest.approx([0.08] * 5)
    assert list(trials.clearance) == pytest.approx([5 - 4.86] * 5)
    assert list(trials.intervention) == [sum(reason > api.Answer.SAFE for reason in each) / 4 for each in reasons]
    assert study.get().finished == 1
    assert "dash, helped" in b"".join(piece.svg for piece in study.report(svg=True, figure_names=["all"])).decode()


def test_a_participant_is_never_told_their_condition(lab):
    study, robot = lab
    people = study.enrol(), study.enrol()
    seen = [[], []]
    for person, steps in zip(people, seen, strict=True):
        person.go_through(robot, see=steps.append)
        for step in steps:
            step.ClearField("participant")
    assert people[0].enrolment.participant.conditions != people[1].enrolment.participant.conditions
    assert seen[0] == seen[1]


def test_only_the_protocols_robots_run_its_trials(lab):
    study, robot = lab
    person, simulated = study.enrol(), Study(study.server, f"{study.name}-simulated").create().enrol()
    for each in (person, simulated):
        each.complete()
    with refused("PERMISSION_DENIED", "WRONG_DEVICE"):
        person.drive(invite(study.server, "ROBOT").token)
    with refused("PERMISSION_DENIED", "WRONG_DEVICE"):
        simulated.drive(robot)
    with refused("PERMISSION_DENIED", "WRONG_DEVICE"), at_station(person):
        pass
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="participant"):
        person.drive(robot, method=api.OpenStream.NONE)
    assert not study.trials()


def test_an_interrupted_trial_comes_again_and_is_no_failure(server):
    study, robot = robot_study(server)
    person = study.enrol()
    person.complete()
    person.drive(robot)  # Practice.

    person.drive(robot, outcome="the battery ran out")
    assert person.step().trial.interruption == "the battery ran out"
    stalled = person.drive(robot, outcome="crash", period=0.6, applied_source=api.Applied.FALLBACK)
    assert stalled.ended.error.details[0].info.reason == "TRIAL_VOID"
    with person.driving(robot) as replaced:
        person.drive(robot, outcome=None)
        assert replaced.end("crash").error.details[0].info.reason == "TRIAL_NOT_OPEN"
    with person.driving(robot):
        server.stop(signal.SIGKILL)
    server.start()
    assert (person.step().trial.number, person.step().trial.practice) == (1, False)
    person.go_through(robot)

    attempts = [trial for trial in study.trials() if trial.number == 2]
    assert [(trial.attempt, trial.outcome) for trial in attempts] == [
        *((attempt, "interrupted") for attempt in range(1, 6)),
        (6, "success"),
    ]
    assert attempts[1].interruption == "the link to the robot stalled"
    assert attempts[4].interruption == "the connection to the server was lost"
    verdict = study.report()[-1].verdict
    assert verdict.values["success.alone"] == 1
    assert any("5 attempts under alone were interrupted" in warning for warning in verdict.warnings)
    assert table(study, "trials").success.isna().sum() == 5


def test_an_attempt_that_a_crash_cut_off_is_marked_though_nobody_resumes(start_server):
    server = start_server(backend="sqlite")
    study, robot = robot_study(server)
    person = study.enrol()
    person.complete()
    with person.driving(robot):
        server.stop(signal.SIGKILL)
    server.start()
    assert [(trial.outcome, trial.interruption) for trial in study.trials()] == [
        ("interrupted", "the connection to the server was lost")
    ]


def test_ratings_are_tested_and_no_answer_becomes_a_formula(lab):
    study, robot = lab
    efforts = {"alone": [5, 7, 4, 6, 3, 2], "helped": [3, 5, 4, 3, 4, 1]}
    for i in range(6):
        person = study.enrol()
        order = person.enrolment.participant.conditions
        person.go_through(robot, answers=[{"effort": str(efforts[name][i]), "remark": "=1+1;@A1"} for name in order])
    [test] = table(study, "tests").query("measure == 'load.effort'").itertuples()
    expected = stats.wilcoxon(efforts["helped"], efforts["alone"])
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-10)
    assert set(table(study, "answers").text.dropna()) == {"'=1+1;'@A1"}


def copy_of(recording, name):
    inputs = api.RecordingSet(inputs=[api.RecordingChoice(name=recording)], options=api.ImportOptions(keep=["x", "u"]))
    return api.JobRequest(
        import_recording=api.ImportRecordingRequest(recordings=inputs, store_as=api.RecordingName(name=name))
    )


def test_recordings_and_what_jobs_make_of_them_are_for_members(lab):
    study, robot = lab
    server = study.server
    study.enrol().go_through(robot)
    own, copy = study.trials()[0].recording, f"copy-of-{study.name}"
    job = run(server, copy_of(own, copy)).job

    colleague = invite(server, "RESEARCHER")
    channel = server.connect(colleague.token)
    recordings, jobs, reports = api.RecordingsStub(channel), api.JobsStub(channel), api.ReportsStub(channel)
    control = api.ControlStub(channel)

    def listed():
        names = {each.name for each in recordings.ListRecordings(api.ListRecordingsRequest(page_size=1000)).recordings}
        return [own in names, copy in names, job.id in {each.id for each in jobs.ListJobs(api.ListJobsRequest()).jobs}]

    assert listed() == [False] * 3
    for name in (own, copy):
        for attempt in (
            lambda name: recordings.GetRecording(api.GetRecordingRequest(name=name)),
            lambda name: list(recordings.ExportRecording(api.GetRecordingRequest(name=name))),
            lambda name: recordings.DeleteRecording(api.DeleteRecordingRequest(name=name)),
            lambda name: list(reports.GetReport(api.GetReportRequest(recording=name))),
            lambda name: jobs.StartJob(copy_of(name, "theirs")),
            lambda name: recordings.GetRecording(api.GetRecordingRequest(name=name + "x")),
        ):
            with refused("NOT_FOUND", "RECORDING_NOT_FOUND") as seen:
                attempt(name)
            assert f"did you mean '{name}'" not in seen.message
    for attempt in (
        lambda: jobs.GetJob(api.GetJobRequest(id=job.id)),
        lambda: list(jobs.WatchJob(api.WatchJobRequest(id=job.id))),
        lambda: list(reports.GetReport(api.GetReportRequest(job=job.id))),
        lambda: jobs.StartJob(plan(warm_start=api.WarmStart(job=job.id))),
        lambda: control.DownloadPlan(api.PlanChoice(job=job.id)),
        lambda: list(control.Drive(iter([api.DriveRequest(open={"run": {"plan": {"job": job.id}}})]))),
    ):
        with refused("PERMISSION_DENIED", "NOT_MEMBER"):
            attempt()

    study.call("ChangeMembers", api.ChangeMembersRequest, add=[colleague.name])
    assert listed() == [True] * 3
    with refused("FAILED_PRECONDITION", "RECORDING_OF_TRIAL"):
        api.RecordingsStub(server.channel).DeleteRecording(api.DeleteRecordingRequest(name=own))
    replacing = copy_of(copy, own)
    replacing.import_recording.store_as.if_taken = api.RecordingName.REPLACE
    with refused("FAILED_PRECONDITION", "RECORDING_OF_TRIAL"):
        server.jobs.StartJob(replacing)


def made_from(study):
    """The plant trolley@2 and the policy dasher@1, from all of a study's trials."""
    inputs = api.RecordingSet(inputs=[api.RecordingChoice(name=trial.recording) for trial in study.trials()])
    fit = api.IdentifyRequest(plant={"name": "trolley"}, recordings=inputs, fit=["gain"], save=True)
    run(study.server, api.JobRequest(clone={"scene": {"name": "dash"}, "recordings": inputs, "name": "dasher"}))
    run(study.server, api.JobRequest(identify=fit))


def seen_by(channel):
    """The revisions of the trolley, in each way of asking, and the names of the policies."""
    plants = api.PlantsStub(channel)
    [listed] = [each for each in plants.ListPlants(api.ListPlantsRequest()).plants if each.name == "trolley"]
    history = plants.ListPlants(api.ListPlantsRequest(name="trolley")).plants
    assert listed.revision == history[0].revision == plants.GetPlant(api.GetPlantRequest(name="trolley")).revision
    policies = api.PoliciesStub(channel).ListPolicies(api.ListPoliciesRequest()).policies
    return [each.revision for each in history], [each.name for each in policies]


@pytest.mark.both_databases
def test_plants_and_policies_made_from_a_study_are_for_members_even_after_its_deletion(server):
    study, robot = robot_study(server)
    study.enrol().go_through(robot)
    made_from(study)
    stranger, colleague = invite(server, "RESEARCHER"), invite(server, "RESEARCHER")
    channel = server.connect(stranger.token)
    jobs, policies = api.JobsStub(channel), api.PoliciesStub(channel)
    fitted = api.PlantChoice(name="trolley", revision=2)
    for reason, attempt in [
        ("PLANT_NOT_FOUND", lambda: api.PlantsStub(channel).GetPlant(api.GetPlantRequest(name="trolley", revision=2))),
        ("PLANT_NOT_FOUND", lambda: jobs.StartJob(plan(api.Task(file=source(PARK), plant=fitted)))),
        ("POLICY_NOT_FOUND", lambda: policies.GetPolicy(api.PolicyChoice(name="dashe"))),
        ("POLICY_NOT_FOUND", lambda: policies.ExportPolicy(api.PolicyChoice(name="dasher"))),
        ("POLICY_NOT_FOUND", lambda: policies.ListPolicies(api.ListPoliciesRequest(name="dasher"))),
        (
            "POLICY_NOT_FOUND",
            lambda: list(
                api.ControlStub(channel).Drive(
                    iter([api.DriveRequest(open={"scene": {"name": "dash"}, "policy": {"name": "dasher"}})])
                )
            ),
        ),
    ]:
        with refused("NOT_FOUND", reason) as seen:
            attempt()
        assert "did you mean" not in seen.message

    study.call("ChangeMembers", api.ChangeMembersRequest, add=[colleague.name])
    for deleted in (False, True):
        if deleted:
            study.call("DeleteStudy", api.StudyName)
            Study(server, study.name, stranger.token).create()
            assert not api.StudiesStub(server.channel).ListStudies(api.ListStudiesRequest()).studies
        assert seen_by(channel) == ([1], [])
        for token in (colleague.token, robot):
            assert seen_by(server.connect(token)) == ([2, 1], ["dasher"])


@pytest.mark.both_databases
def test_so_is_whatever_holds_a_copy_of_one(server):
    study, robot = robot_study(server)
    study.enrol().go_through(robot)
    made_from(study)
    on_fitted = plan(park(PARK.replace("cart", "trolley"), plant=None), request_id="once")
    again = server.jobs.GetJob(api.GetJobRequest(id=run(server, on_fitted).job.id, include_request=True)).request
    again.request_id = ""
    run(server, again)
    robots = api.JobsStub(server.connect(robot))
    assert robots.StartJob(on_fitted).id == robots.StartJob(on_fitted).id
    piloted = {"scene": {"name": "dash", "plant": {"name": "trolley", "revision": 1}}, "record": {"name": "piloted"}}
    run(server, api.JobRequest(trials={**piloted, "options": {"pilot": "dasher", "episodes": 1}}))
    with Station(api.FlightsStub(server.channel).Fly, scene={"name": "dash"}, record={"name": "flown"}) as station:
        assert station.fly(1).recording == "flown"
    server.plants.AddPlant(api.AddPlantRequest(file=source("{name: train, use: [{plant: trolley}]}")))

    channel = server.connect(invite(server, "RESEARCHER").token)
    assert not api.RecordingsStub(channel).ListRecordings(api.ListRecordingsRequest()).recordings
    open_jobs = api.JobsStub(channel).ListJobs(api.ListJobsRequest()).jobs
    assert [(job.kind, job.plant_revision) for job in open_jobs] == [("register_scene", 1)]
    with refused("NOT_FOUND", "PLANT_NOT_FOUND"):
        api.PlantsStub(channel).GetPlant(api.GetPlantRequest(name="train"))


def test_a_former_member_gets_no_result_by_repeating_a_request(lab):
    study, robot = lab
    study.enrol().go_through(robot)
    colleague = invite(study.server, "RESEARCHER")
    jobs = api.JobsStub(study.server.connect(colleague.token))
    request = api.RunJobRequest(job=copy_of(study.trials()[0].recording, f"copy-of-{study.name}"))
    request.job.request_id = "once"
    study.call("ChangeMembers", api.ChangeMembersRequest, add=[colleague.name])
    assert list(jobs.RunJob(request))[-1].result.HasField("recording")
    study.call("ChangeMembers", api.ChangeMembersRequest, remove=[colleague.name])
    with refused("NOT_FOUND", "RECORDING_NOT_FOUND"):
        list(jobs.RunJob(request))


def test_a_plan_that_starts_from_a_hidden_one_is_hidden_too(server):
    study, _ = robot_study(server)
    person, hidden = study.enrol(), run(server, plan()).job
    server.sql("INSERT INTO participant_jobs VALUES (?, ?)", hidden.id, person.code)
    server.sql("INSERT INTO restrictions VALUES (?, ?)", f"job {hidden.id}", study.name)
    warmed = run(server, plan(warm_start=api.WarmStart(job=hidden.id))).job
    with refused("PERMISSION_DENIED", "NOT_MEMBER"):
        api.JobsStub(server.connect(invite(server, "RESEARCHER").token)).GetJob(api.GetJobRequest(id=warmed.id))
    assert [each.job for each in study.withdraw(person).products] == [hidden.id, warmed.id]


def test_withdrawal_leaves_no_trace_in_the_files(start_server):
    server = start_server(backend="sqlite")
    study, robot = robot_study(server)
    leaving, staying = study.enrol(), study.enrol()
    marks = {leaving: (0.123456789, "my knee hurts"), staying: (0.987654321, "all was well")}
    for person, (x, remark) in marks.items():
        person.go_through(robot, x=x, answers=[{"effort": "1", "remark": remark}] * 2)

    recording = study.trials(participant=leaving.code)[0].recording
    copied = run(server, copy_of(recording, "copy")).job
    fit = api.IdentifyRequest(
        plant=api.PlantChoice(file=source(TROLLEY)),
        recordings=api.RecordingSet(inputs=[api.RecordingChoice(name="copy")]),
        fit=["gain"],
        save=True,
    )
    fitted = run(server, api.JobRequest(identify=fit)).job

    def traces(person):
        x, remark = marks[person]
        return [mark in store_bytes(server) for mark in (struct.pack("<d", x), remark.encode())]

    assert traces(leaving) == traces(staying) == [True, True]
    withdrawal = study.withdraw(leaving)
    assert (traces(leaving), traces(staying)) == ([False, False], [True, True])
    assert (withdrawal.trials, withdrawal.recordings, withdrawal.answers) == (5, 5, 4)
    assert [(each.kind, each.name, each.job, each.erased) for each in withdrawal.products] == [
        ("plant", "trolley@2", fitted.id, False),
        ("recording", "copy", copied.id, True),
        ("result", "import_recording", copied.id, True),
        ("result", "identify", fitted.id, True),
    ]
    assert watch(server, fitted).job.error.details[0].info.reason == "DATA_WITHDRAWN"
    assert leaving.code not in str(server.jobs.GetJob(api.GetJobRequest(id=copied.id, include_request=True)))
    assert study.withdraw(leaving) == withdrawal
    assert set(table(study, "trials").participant) == set(table(study, "answers").participant) == {staying.code}
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        leaving.step()


def test_a_trial_under_way_stores_nothing_after_a_withdrawal(lab):
    study, robot = lab
    person = study.enrol()
    person.complete()
    with person.driving(robot) as drive:
        drive.tick(0, 0)
        study.withdraw(person)
        assert drive.end("success").error.details[0].info.reason == "TRIAL_NOT_OPEN"
    listed = api.RecordingsStub(study.server.channel).ListRecordings(api.ListRecordingsRequest(page_size=1000))
    assert not [each for each in listed.recordings if person.code in each.name]


def test_withdrawal_clears_what_sqlite_leaves_between_rows(start_server):
    """As it does now and then on moving a row to another page, even with secure_delete."""
    server = start_server(backend="sqlite")
    study, _ = robot_study(server)
    person = study.enrol()
    with closing(sqlite3.connect(server.data / "understudy.db", timeout=60, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete = OFF")
        database.execute("INSERT INTO scene_names VALUES ('stale', 0, 'a copy of an old row')")
        database.execute("DELETE FROM scene_names WHERE name = 'stale'")
    assert b"copy of an old row" in store_bytes(server)
    study.withdraw(person)
    assert b"copy of an old row" not in store_bytes(server)


def test_withdrawal_lists_and_keeps_a_policy_and_stops_a_job_that_waits(server):
    study, robot = robot_study(server)
    person = study.enrol()
    person.go_through(robot)
    inputs = api.RecordingSet(inputs=[api.RecordingChoice(name=trial.recording) for trial in study.trials()])
    clone = api.JobRequest(clone=api.CloneRequest(scene=api.SceneChoice(name="dash"), recordings=inputs, name="dasher"))
    done = run(server, clone).job
    wait_until_computing(server, server.jobs.StartJob(endless()))
    waiting = server.jobs.StartJob(clone)

    assert [(each.kind, each.name, each.job, each.erased) for each in study.withdraw(person).products] == [
        ("policy", "dasher@1", done.id, False),
        ("result", "clone", done.id, True),
        ("result", "clone", waiting.id, True),
    ]
    assert watch(server, waiting).job.error.details[0].info.reason == "DATA_WITHDRAWN"
    [kept] = api.PoliciesStub(server.connect(robot)).ListPolicies(api.ListPoliciesRequest()).policies
    assert kept.name == "dasher" and person.code not in str(kept)
