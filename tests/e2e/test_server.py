"""Starting, tokens, health, reflection and metrics."""

import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import grpc
import pytest
from calls import endless, http, metrics, plan, refused, run, wait_until_computing
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from harness import TOKEN, api, wait_for


def every_method(server):
    database = ProtoReflectionDescriptorDatabase(server.channel)
    pool = DescriptorPool(database)
    services = [pool.FindServiceByName(name) for name in database.get_services()]
    return [f"/{service.full_name}/{method.name}" for service in services for method in service.methods]


def code_of(channel, method):
    with pytest.raises(grpc.RpcError) as raised:
        list(channel.unary_stream(method)(b""))
    return raised.value.code().name


@pytest.mark.parametrize("token", [None, "", "wrong", TOKEN[:-1], TOKEN + "x"])
def test_every_method_needs_the_token(shared_server, token):
    methods = every_method(shared_server)
    assert {"/understudy.v1.Jobs/RunJob", "/grpc.health.v1.Health/Check"} < set(methods)
    channel = shared_server.connect(token)
    assert {method: code_of(channel, method) for method in methods} == dict.fromkeys(methods, "UNAUTHENTICATED")
    assert http(shared_server, "/metrics", token)[0] == 401


def test_an_accounts_servers_share_a_private_token_file(start_server, tmp_path):
    servers = [start_server(token=None), start_server(token=None)]
    file = tmp_path / ".config" / "understudy" / "token"
    token = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and len(token) >= 32
    for server in servers:
        assert api.PlantsStub(server.connect(token)).ListPlants(api.ListPlantsRequest()).plants
        server.stop()
        assert token not in server.log()
        assert token.encode() not in server.stored_bytes()
        assert all(path.stat().st_mode & 0o077 == 0 for path in [server.data, *server.data.rglob("*")])

    file.chmod(0o644)
    with pytest.raises(RuntimeError, match="open to other accounts"):
        start_server(token=None)


def test_a_new_token_replaces_the_old(start_server):
    old = start_server(token="old")
    old.stop()
    new = start_server(token="new", data=old.data)
    assert code_of(new.connect("old"), "/understudy.v1.Jobs/ListJobs") == "UNAUTHENTICATED"
    assert not new.jobs.ListJobs(api.ListJobsRequest()).jobs


def test_a_token_that_no_client_could_send_is_refused_unshown(start_server):
    with pytest.raises(RuntimeError, match="printable ASCII") as raised:
        start_server(token="two\nlines")
    assert "lines" not in str(raised.value)


def test_health(shared_server):
    reply = health_pb2_grpc.HealthStub(shared_server.channel).Check(health_pb2.HealthCheckRequest())
    assert reply.status == health_pb2.HealthCheckResponse.SERVING
    assert http(shared_server, "/healthz?probe=1") == (200, "ok\n")
    assert http(shared_server, "/healthz", method="HEAD") == (200, "")
    assert http(shared_server, "/healthz", method="POST")[0] == 405
    assert http(shared_server, "/assets/other.js")[0] == 404


def test_a_silent_or_garbled_connection_holds_up_no_other(shared_server):
    host, port = shared_server.http.split(":")
    with socket.create_connection((host, port)), socket.create_connection((host, port)) as garbled:
        garbled.sendall(b"\x00\xff not HTTP\r\n\r\n")
        assert http(shared_server, "/healthz")[0] == 200


def test_metrics_follow_calls_the_queue_solves_and_compilation(server):
    run(server, plan())
    run(server, plan())
    with refused("NOT_FOUND", "JOB_NOT_FOUND"):
        server.jobs.GetJob(api.GetJobRequest(id=99))
    code_of(server.connect(None), "/understudy.v1.Jobs/ListJobs")
    assert code_of(server.channel, "/made.up/Method") == "UNIMPLEMENTED"
    wait_until_computing(server, server.jobs.StartJob(endless()))
    server.jobs.StartJob(plan())
    expected = {
        'understudy_calls_total{code="OK",method="/understudy.v1.Jobs/RunJob"}': 2,
        'understudy_calls_total{code="NOT_FOUND",method="/understudy.v1.Jobs/GetJob"}': 1,
        'understudy_call_seconds_count{method="/understudy.v1.Jobs/RunJob"}': 2,
        "understudy_calls_refused_total": 1,
        'understudy_jobs_total{kind="plan",state="SUCCEEDED"}': 2,
        "understudy_queue_depth": 1,
        "understudy_queue_wait_seconds_count": 3,
        "understudy_solve_seconds_count": 2,
        "understudy_compile_seconds_count": 1,
        "understudy_workers": 1,
        "understudy_workers_busy": 1,
    }
    found = metrics(server)
    assert {name: found.get(name) for name in expected} == expected
    assert not [name for name in found if "made.up" in name]


def test_kernels_are_kept_across_restarts(server):
    run(server, plan())
    server.stop()
    run(server.start(), plan())
    found = metrics(server)
    assert found['understudy_kernels_total{source="compiler"}'] == 0 < found['understudy_kernels_total{source="disk"}']


@pytest.mark.parametrize("option", ["--listen", "--http"])
def test_an_address_must_be_well_formed_and_free(start_server, shared_server, option):
    taken = shared_server.address if option == "--listen" else shared_server.http
    for address, cause in [("lab.example.org:0", "needs an IP address"), ("80", "HOST:PORT"), (taken, option)]:
        with pytest.raises(RuntimeError, match=f"(?s)exit status 1.*{cause}"):
            start_server(arguments=[option, address])


def test_a_data_folder_may_have_any_name_but_only_one_server(start_server, tmp_path):
    server = start_server(data=tmp_path / 'my "lab" data=é\'s' / "new", backend="sqlite")
    run(server, plan())
    assert (server.data / "understudy.db").stat().st_size > 0
    with pytest.raises(RuntimeError, match="another server is using"):
        start_server(data=server.data, backend="sqlite")


def test_requests_that_never_finish_arriving_cannot_fill_the_memory(start_server):
    """Four links each stall after 56 MiB of a request."""
    server = start_server(arguments=["--buffer-limit", "128"])
    host, port = server.address.split(":")
    request = bytes(60 << 20)

    def carry(source, sink, most):
        with suppress(OSError):
            while most > 0 and (data := source.recv(1 << 20)):
                sink.sendall(data)
                most -= len(data)

    with socket.create_server(("127.0.0.1", 0)) as relay, ThreadPoolExecutor(8) as pool, ExitStack() as links:
        calls = []
        for _ in range(4):
            options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
            channel = links.enter_context(grpc.insecure_channel(f"127.0.0.1:{relay.getsockname()[1]}", options))
            start = channel.unary_unary("/understudy.v1.Jobs/StartJob")
            calls.append(start.future(request, metadata=[("authorization", f"Bearer {TOKEN}")], timeout=120))
            near, far = links.enter_context(relay.accept()[0]), links.enter_context(socket.socket())
            far.connect((host, int(port)))
            links.callback(end, near, far)
            pool.submit(carry, near, far, 56 << 20)
            pool.submit(carry, far, near, 1 << 30)
        ended = wait_for(lambda: [call.code() for call in calls if call.done()], 30)
        assert ended[0] == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert run(server, plan()).plans


def end(*links):
    for link in links:
        with suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)
