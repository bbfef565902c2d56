"""Roles, tokens, ownership and the audit log."""

import hashlib
import itertools
import queue

import grpc
import pytest
from calls import http, refused
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.empty_pb2 import Empty
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from harness import api

# Administrators may call every method, and researchers all but the first two sets. Other roles only what is listed.
ADMINISTRATORS_ONLY = {"Access/CreateToken", "Access/ListTokens", "Access/RevokeToken", "Access/ListAuditLog"}
PARTICIPANTS_ONLY = {"Flights/FlyTrial", "Participation/GetStep", "Participation/CompleteStep"}
PARTICIPANTS = {"Access/GetCaller", *PARTICIPANTS_ONLY}
ROBOTS = {
    "Access/GetCaller",
    *("Control/Drive", "Control/Echo", "Control/DownloadPlan"),
    *("Plants/GetPlant", "Plants/ListPlants"),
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
