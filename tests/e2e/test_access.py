"""Roles, tokens, ownership and the audit log."""

import hashlib
import itertools
import queue

import grpc
import pytest
from calls import CART, cancel, get, http, metrics, park, park_cost, plan, refused, run, simulate, source, watch
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.empty_pb2 import Empty
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from harness import api, ask, wait_for

# Administrators may call every method, and researchers all but the first two sets. Other roles only what is listed.
ADMINISTRATORS_ONLY = {"Access/CreateToken", "Access/ListTokens", "Access/RevokeToken", "Access/ListAuditLog"}
PARTICIPANTS_ONLY = {"Flights/FlyTrial", "Participation/GetStep", "Participation/CompleteStep"}
PARTICIPANTS = {"Access/GetCaller", *PARTICIPANTS_ONLY}
ROBOTS = {
    "Access/GetCaller",
    *("Control/Drive", "Control/Echo", "Control/DownloadPlan"),
    *("Jobs/StartJob", "Jobs/RunJob", "Jobs/WatchJob", "Jobs/GetJob", "Jobs/CancelJob"),
    *("Plants/GetPlant", "Plants/ListPlants"),
    *("Policies/GetPolicy", "Policies/ListPolicies", "Policies/ExportPolicy"),
    *("Scenes/CheckScene", "Scenes/GetScene", "Scenes/ListScenes"),
}
METRICS_READERS = {"Access/GetCaller"}

numbers = itertools.count()


def invite(server, role, name=None):
    request = api.CreateTokenRequest(name=name or f"user{next(numbers)}", role=role)
    return api.AccessStub(server.channel).CreateToken(request)


def participant_token(server):
    """Written straight into the database, as another server on it would."""
    row = hashlib.sha256(b"secret").digest(), "participant:P1", 0, api.Token.PARTICIPANT, "P1", 0, 2**62
    server.sql("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
    server.sql("UPDATE token_generation SET generation = generation + 1")
    return "secret"


def revoke(server, name):
    api.AccessStub(server.channel).RevokeToken(api.RevokeTokenRequest(name=name))


def reason_of(channel, method):
    """Of the failure of a call with an empty request, if it fails."""
    try:
        list(channel.stream_stream(f"/understudy.v1.{method}")(iter([b""])))
    except grpc.RpcError as failure:
        details = dict(failure.trailing_metadata())["grpc-status-details-bin"]
        return api.Error.FromString(details).details[0].info.reason
    return None


def test_every_method_against_every_role(server):
    database = ProtoReflectionDescriptorDatabase(server.channel)
    pool = DescriptorPool(database)
    services = [pool.FindServiceByName(name) for name in database.get_services() if not name.startswith("grpc.")]
    methods = {f"{service.name}/{method.name}" for service in services for method in service.methods}
    expected = {
        "ADMINISTRATOR": methods,
        "RESEARCHER": methods - ADMINISTRATORS_ONLY - PARTICIPANTS_ONLY,
        "ROBOT": ROBOTS,
        "PARTICIPANT": PARTICIPANTS,
        "METRICS_READER": METRICS_READERS,
    }
    assert set(expected) == set(api.Token.Role.keys()) - {"ROLE_UNSPECIFIED"}
    for role, allowed in expected.items():
        token = participant_token(server) if role == "PARTICIPANT" else invite(server, role).token
        channel = server.connect(token)
        assert {method for method in methods if reason_of(channel, method) != "ROLE_DENIED"} == allowed, role
        assert http(server, "/metrics", token)[0] == (403 if role in ("ROBOT", "PARTICIPANT") else 200)


def test_revoking_a_token_ends_its_open_streams_and_no_others(shared_server):
    streams = []
    for _ in range(2):
        invitation, requests = invite(shared_server, "ROBOT"), queue.SimpleQueue()
        replies = api.ControlStub(shared_server.connect(invitation.token)).Echo(iter(requests.get, None))
        requests.put(api.EchoMessage())
        next(replies)
        streams.append((invitation, requests, replies))
    (lost, lost_requests, lost_replies), (_, kept_requests, kept_replies) = streams

    revoke(shared_server, lost.name)
    with pytest.raises(grpc.RpcError) as raised:
        next(lost_replies)
    assert raised.value.code().name == "UNAUTHENTICATED" and "revoked" in raised.value.details()
    with pytest.raises(grpc.RpcError, match="does not know this token"):
        api.AccessStub(shared_server.connect(lost.token)).GetCaller(Empty())
    kept_requests.put(api.EchoMessage(reply_bytes=3))
    assert len(next(kept_replies).payload) == 3
    lost_requests.put(None)
    kept_requests.put(None)


def test_names_of_tokens(shared_server):
    invite(shared_server, "RESEARCHER", "ada@lab")
    with refused("ALREADY_EXISTS", "TOKEN_EXISTS"):
        invite(shared_server, "ROBOT", "ada@lab")
    for name in ["Ada", "a b", "participant:p1", "-a", "a" * 65, "a\n"]:
        with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="name"):
            invite(shared_server, "ROBOT", name)
    for role in [0, "PARTICIPANT", 99]:
        with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="role"):
            invite(shared_server, role)
    with refused("NOT_FOUND", "TOKEN_NOT_FOUND"):
        revoke(shared_server, "nobody")
    with refused("FAILED_PRECONDITION", "TOKEN_IN_USE"):
        revoke(shared_server, "admin")


class User:
    """Stands in for a server in the helpers of calls.py, with the token of a new user."""

    def __init__(self, server, role="RESEARCHER"):
        invitation = invite(server, role)
        self.name, self.channel = invitation.name, server.connect(invitation.token)
        self.jobs, self.plants = api.JobsStub(self.channel), api.PlantsStub(self.channel)
        self.recordings = api.RecordingsStub(self.channel)


def logged(server, user):
    """What they did, oldest first."""
    entries = api.AccessStub(server.channel).ListAuditLog(api.ListAuditLogRequest(page_size=1000)).entries
    return [f"{entry.action} {entry.object}" for entry in reversed(entries) if entry.actor == user.name]


def test_only_a_names_owner_or_an_administrator_revises_it(shared_server):
    ada, bob, root = User(shared_server), User(shared_server), User(shared_server, "ADMINISTRATOR")
    add = api.AddPlantRequest(file=source(CART.replace("cart", "adas-cart")))
    assert [user.plants.AddPlant(add).revision for user in (ada, root, ada)] == [1, 2, 3]
    with refused("PERMISSION_DENIED", "NOT_OWNER", owner=ada.name):
        bob.plants.AddPlant(add)
    with refused("PERMISSION_DENIED", "NOT_OWNER"):
        bob.plants.DeletePlant(api.DeletePlantRequest(name="adas-cart", revision=3))
    with refused("PERMISSION_DENIED", "NOT_OWNER", owner=""):
        bob.plants.AddPlant(api.AddPlantRequest(file=source(CART.replace("cart", "lander"))))
    with refused("PERMISSION_DENIED", "NOT_OWNER"):
        api.ScenesStub(bob.channel).DeleteScene(api.DeleteSceneRequest(name="lander-open"))
    assert bob.plants.GetPlant(api.GetPlantRequest(name="adas-cart")).revision == 3

    root.plants.DeletePlant(api.DeletePlantRequest(name="adas-cart", revision=3))
    ada.plants.DeletePlant(api.DeletePlantRequest(name="adas-cart"))
    assert bob.plants.AddPlant(add).owner == bob.name
    assert [logged(shared_server, user) for user in (ada, bob, root)] == [
        ["delete plant adas-cart"],
        [],
        ["delete plant adas-cart@3"],
    ]


def test_recordings_and_jobs_are_shared_to_read_and_their_exports_and_deletions_logged(shared_server):
    ada, bob = User(shared_server), User(shared_server)
    upload = ada.recordings.UploadFile(iter([api.UploadFileRequest(content=b"t,x\n0,1\n1,2\n2,3\n")]))
    inputs = api.RecordingSet(inputs=[api.RecordingChoice(name="walk.csv", upload=upload.id)])
    name = api.RecordingName(name="adas-walk", if_taken="REPLACE")
    store = api.JobRequest(import_recording=api.ImportRecordingRequest(recordings=inputs, store_as=name))
    job = run(ada, store).job
    for change in [
        lambda: bob.jobs.StartJob(store),
        lambda: bob.recordings.DeleteRecording(api.DeleteRecordingRequest(name="adas-walk")),
        lambda: cancel(bob, job),
        lambda: bob.jobs.DeleteJob(api.DeleteJobRequest(id=job.id)),
    ]:
        with refused("PERMISSION_DENIED", "NOT_OWNER", owner=ada.name):
            change()

    assert list(bob.recordings.ExportRecording(api.GetRecordingRequest(name="adas-walk")))
    for request in [{"recording": "adas-walk", "recording_csv": True}, {"job": job.id, "recording_csv": True}]:
        assert list(api.ReportsStub(bob.channel).GetReport(api.GetReportRequest(**request)))
    assert logged(shared_server, bob) == [*["export recording adas-walk"] * 2, f"export job {job.id}"]
    run(ada, store)
    ada.recordings.DeleteRecording(api.DeleteRecordingRequest(name="adas-walk"))
    ada.jobs.DeleteJob(api.DeleteJobRequest(id=job.id))
    assert logged(shared_server, ada) == [*["delete recording adas-walk"] * 2, f"delete job {job.id}"]


def test_a_robot_only_plans_and_sees_only_its_own_jobs(shared_server):
    robot = User(shared_server, "ROBOT")
    own = run(robot, plan()).job
    assert watch(robot, own).plans[0].cost == park_cost()
    with refused("PERMISSION_DENIED", "ROLE_DENIED"):
        robot.jobs.StartJob(simulate(park(), rollouts=10))
    with refused("PERMISSION_DENIED", "NOT_OWNER"):
        watch(robot, run(shared_server, plan()).job)


def test_one_token_cannot_hold_every_thread(start_server):
    server = start_server(workers=0)
    ada, bob = User(server), User(server)
    request = api.WatchJobRequest(id=server.jobs.StartJob(plan()).id)
    watches = [ada.jobs.WatchJob(request) for _ in range(512)]
    for each in watches:
        next(each)
    with refused("RESOURCE_EXHAUSTED", "TOO_MANY_CALLS"):
        get(ada, request)
    assert get(bob, request).state == api.Job.QUEUED
    for each in watches:
        each.cancel()


def test_one_user_cannot_fill_the_queue(start_server):
    server = start_server(workers=0)
    ada, bob = User(server), User(server)
    first = ada.jobs.StartJob(plan()).id
    numbers = "WITH RECURSIVE more (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM more WHERE n < 100997)"
    described = "owner, request_id, request_digest, kind, title, plant, plant_revision"
    for table, key, columns in [
        ("jobs", "id", f"{described}, priority, state, parts, created"),
        ("parts", "job", "part, first_item, owner, priority, turn"),
    ]:
        copies = f"SELECT n, {columns} FROM {table}, more WHERE {key} = {first}"
        server.sql(f"INSERT INTO {table} ({key}, {columns}) {numbers} {copies}")
    last = ada.jobs.StartJob(plan())  # The 100,000th.
    with refused("RESOURCE_EXHAUSTED", "QUEUE_FULL"):
        ada.jobs.StartJob(plan())
    bob.jobs.StartJob(plan())
    cancel(ada, last)
    ada.jobs.StartJob(plan())


def test_no_secret_reaches_a_log_a_metric_an_error_or_the_database(server):
    secret = invite(server, "RESEARCHER", "ada").token
    seen = []
    for call in [
        lambda: api.AccessStub(server.connect(secret)).ListTokens(api.ListTokensRequest()),
        lambda: api.AccessStub(server.connect(secret + "0")).GetCaller(Empty()),
        lambda: revoke(server, secret),
    ]:
        with pytest.raises(grpc.RpcError) as raised:
            call()
        seen.append(f"{raised.value.details()} {raised.value.trailing_metadata()}")
    seen += [http(server, f"/{secret}?token={secret}", secret + "0")[1], http(server, "/metrics", secret)[1]]
    seen += [ask(server.env, "tokens", "list"), ask(server.env, "audit", "--json")]
    assert "token ada (researcher)" in seen[-1] and "researcher" in seen[-2]
    server.stop()
    seen += [server.log(), server.stored_bytes().decode("latin-1")]
    assert [text[:100] for text in seen if secret in text or server.token in text] == []


def test_servers_on_one_database_share_tokens_and_revocations(start_server):
    first = start_server(backend="postgres", workers=0)
    second = start_server(database=first.database, workers=0)
    robot, requests = invite(first, "ROBOT"), queue.SimpleQueue()
    replies = api.ControlStub(second.connect(robot.token)).Drive(iter(requests.get, None))
    requests.put(api.DriveRequest(open=api.OpenStream(scene=api.SceneChoice(name="lander-open"), method="NONE")))
    assert next(replies).HasField("opened")
    revoke(first, robot.name)
    with pytest.raises(grpc.RpcError, match="revoked"):
        next(replies)
    requests.put(None)
    wait_for(lambda: metrics(second)["understudy_streams"] == 0)
