"""The API over HTTP and WebSockets, as curl, MATLAB and browsers use it."""

import base64
import json
import random
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
from calls import CART, PARK, endless, metrics, park_cost
from harness import ROOT, api, wait_for
from test_access import participant_token
from test_server import every_method
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

MIB = 1 << 20


def encoded(text):
    return base64.b64encode(text.encode()).decode()


PLAN = {"plan": {"task": {"file": {"content": encoded(PARK)}, "plant": {"file": {"content": encoded(CART)}}}}}


def exchange(server, path, body=b"", method="POST", **headers):
    """The response and its body. A header that is None is left out."""
    headers = {"Authorization": f"Bearer {server.token}"} | {name.replace("_", "-"): v for name, v in headers.items()}
    with closing(HTTPConnection(server.http, timeout=120)) as connection:
        connection.request(method, path, body, {name: value for name, value in headers.items() if value is not None})
        response = connection.getresponse()
        return response, response.read()


def post(server, method, request=None, **headers):
    response, body = exchange(server, f"/api/{method}", b"" if request is None else json.dumps(request), **headers)
    return response.status, json.loads(body)


def reason(reply):
    return reply["call_error"]["details"][0]["info"]["reason"]


def open_socket(server, method, protocol="json", token=None, **options):
    bearer = "bearer." + base64.urlsafe_b64encode((token or server.token).encode()).decode().rstrip("=")
    protocols = [f"understudy.{protocol}", bearer]
    options |= {"proxy": None, "open_timeout": 120, "max_size": None, "ping_interval": None}
    return connect(f"ws://{server.http}/api/{method}", subprotocols=protocols, **options)


def rest_of(link):
    """The messages still to come, and the close code."""
    messages = []
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            messages.append(link.recv(120))
    return messages, closed.value.rcvd.code


def raw(server):
    host, port = server.http.split(":")
    return socket.create_connection((host, port), timeout=120)


def test_a_call_takes_and_gives_json_with_zeros_included(shared_server):
    status, plant = post(shared_server, "Plants/GetPlant", {"name": "lander"})
    assert (status, plant["name"], plant["owner"], plant["builtin"]) == (200, "lander", "", True)
    assert base64.b64decode(plant["file"]["content"]) == (ROOT / "server/model/plants/lander.yaml").read_bytes()
    for request in ({"page_size": 2}, {"pageSize": 2}):
        assert len(post(shared_server, "Plants/ListPlants", request)[1]["plants"]) == 2
    assert post(shared_server, "Plants/ListPlants")[1]["next_page_token"] == ""


def test_a_call_takes_and_gives_protobuf(shared_server):
    request = api.GetPlantRequest(name="lander")
    kind = "application/protobuf"
    response, body = exchange(shared_server, "/api/Plants/GetPlant", request.SerializeToString(), Content_Type=kind)
    assert response.headers["Content-Type"] == kind
    assert api.Plant.FromString(body) == shared_server.plants.GetPlant(request)


def test_a_stream_of_replies_is_an_array_and_one_connection_serves_many_calls(shared_server):
    with closing(HTTPConnection(shared_server.http, timeout=120)) as connection:
        ports = set()
        for _ in range(3):
            headers = {"Authorization": f"Bearer {shared_server.token}"}
            connection.request("POST", "/api/Jobs/RunJob", json.dumps({"job": PLAN}), headers)
            ports.add(connection.sock.getsockname())
            events = json.load(connection.getresponse())
            [plan] = [plan for event in events if "result" in event for plan in event["result"]["plan"]["plans"]]
            assert plan["cost"] == park_cost()
    assert len(ports) == 1


def test_failures_have_their_status_reason_and_place(shared_server):
    status, reply = post(shared_server, "Plants/AddPlant", {"file": {"content": encoded(CART + "colour: red\n")}})
    assert (status, reason(reply)) == (400, "INVALID_INPUT")
    assert reply["call_error"]["details"][0]["info"]["metadata"]["line"] == "6"
    status, reply = post(shared_server, "Jobs/WatchJob", {"id": 2**40})
    assert (status, reason(reply)) == (404, "JOB_NOT_FOUND")
    status, reply = post(shared_server, "Plants/GetPlant", {"nmae": "lander"})
    assert status == 400 and "nmae" in reply["call_error"]["message"]
    for method in ("Plants/Other", "Plants", "", "../grpc.health.v1.Health/Check", "grpc.health.v1.Health/Check"):
        assert reason(post(shared_server, method)[1]) == "METHOD_NOT_FOUND"
    assert exchange(shared_server, "/api/Plants/ListPlants", method="GET")[0].status == 405


def test_damaged_json_is_refused_or_read_but_never_harms(shared_server):
    chance = random.Random(6)
    good = json.dumps({"page_size": 2, "page_token": "", "name": "lander"}).encode()
    bodies = [b"[" * 100_000, b'{"name":' * 100_000, b'{"name": "\xff"}', b"null", b"\0"]
    for _ in range(100):
        cut = chance.randrange(len(good))
        bodies.append(good[:cut] + chance.randbytes(chance.randrange(3)) + good[cut + chance.randrange(3) :])
    for body in bodies:
        response, reply = exchange(shared_server, "/api/Plants/ListPlants", body)
        assert response.status in (200, 400, 404), body[:100]
        assert ("call_error" in json.loads(reply)) == (response.status != 200)


def test_every_method_needs_a_token_and_the_role_for_it(shared_server):
    package = "/understudy.v1."
    methods = [name.removeprefix(package) for name in every_method(shared_server) if name.startswith(package)]
    assert "Jobs/RunJob" in methods
    _, reader = post(shared_server, "Access/CreateToken", {"name": "gateway-reader", "role": "METRICS_READER"})
    for method in methods:
        for authorization in (None, "Bearer wrong", "Bearer \xe9"):
            assert post(shared_server, method, Authorization=authorization)[0] == 401
        status, _ = post(shared_server, method, Authorization=f"Bearer {reader['token']}")
        assert status == (200 if method == "Access/GetCaller" else 403), method
    for token in ("wrong", shared_server.token + "\n"):
        with pytest.raises(InvalidStatus, match="401"):
            open_socket(shared_server, "Control/Echo", token=token)
    with open_socket(shared_server, "Control/Echo", token=reader["token"]) as link:
        [error], code = rest_of(link)
    assert (reason(json.loads(error)), code) == ("ROLE_DENIED", 4007)


def test_other_sites_are_refused_by_origin_and_by_host(shared_server):
    port = shared_server.http.split(":")[1]
    for host in (f"localhost:{port}", "LOCALHOST:9", f"[::1]:{port}"):  # A tunnel may have another port.
        assert post(shared_server, "Access/GetCaller", Host=host, Origin=f"http://{host.lower()}")[0] == 200
    for origin in ("http://other.example", "null", "http://127.0.0.1:9"):
        assert reason(post(shared_server, "Access/GetCaller", Origin=origin)[1]) == "ORIGIN_FOREIGN"
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(shared_server, "Control/Echo", origin=origin)
    for host in (f"other.example:{port}", "localhost.other.example", "127.0.0.1.other.example", "", "["):
        assert reason(post(shared_server, "Access/GetCaller", Host=host, Origin=f"http://{host}")[1]) == "HOST_UNKNOWN"
        assert exchange(shared_server, "/", method="GET", Host=host)[0].status == 403
    assert exchange(shared_server, "/healthz", method="GET", Host="probe.example")[0].status == 200


def test_the_console_needs_no_token_and_may_load_nothing_from_elsewhere(shared_server):
    response, page = exchange(shared_server, "/jobs/7", method="GET", Authorization=None)
    assert response.status == 200 and page.startswith(b"<!doctype html>")
    policy = response.headers["Content-Security-Policy"]
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'none'", "'self'", "'script'"}


def test_a_sign_in_code_opens_nothing_itself_and_its_session_ends_with_its_token(shared_server):
    _, ada = post(shared_server, "Access/CreateToken", {"name": "gateway-ada", "role": "RESEARCHER"})
    _, link = post(shared_server, "Sessions/CreateSignInLink", Authorization=f"Bearer {ada['token']}")
    code = "Bearer " + link["url"].split("#code=")[1]
    assert post(shared_server, "Access/GetCaller", Authorization=code)[0] == 401
    session = exchange(shared_server, "/sign-in", Authorization=code)[1].decode()
    assert exchange(shared_server, "/sign-in", Authorization=code)[0].status == 401
    assert exchange(shared_server, "/sign-in", Authorization=None)[0].status == 401
    assert post(shared_server, "Access/GetCaller", Authorization=f"Bearer {session}")[1]["name"] == "gateway-ada"
    with open_socket(shared_server, "Control/Echo", token=session) as echo:
        echo.send("{}")
        echo.recv(120)
        post(shared_server, "Access/RevokeToken", {"name": "gateway-ada"})
        assert rest_of(echo)[1] == 4016


def test_a_websocket_carries_a_stream_each_way_in_order(shared_server):
    with open_socket(shared_server, "Control/Echo", "protobuf") as link:
        sizes = [0, 1, MIB, *range(50)]
        for size in sizes:
            link.send(api.EchoMessage(reply_bytes=size).SerializeToString())
        link.send("")
        replies, code = rest_of(link)
    assert ([len(api.EchoMessage.FromString(reply).payload) for reply in replies], code) == (sizes, 1000)
    with open_socket(shared_server, "Control/Echo") as link:
        link.send('{"reply_bytes": 3}')
        assert len(base64.b64decode(json.loads(link.recv(120))["payload"])) == 3
        link.send("not JSON")
        [error], code = rest_of(link)
    assert (reason(json.loads(error)), code) == ("INVALID_INPUT", 4003)


def test_a_stream_of_requests_comes_by_websocket_or_as_one_body(shared_server):
    piece = api.UploadFileRequest(content=b"x" * MIB).SerializeToString()
    with open_socket(shared_server, "Recordings/UploadFile") as link:
        for message in (piece, piece, ""):
            link.send(message)
        [reply], code = rest_of(link)
    assert (json.loads(reply)["size"], code) == (str(2 * MIB), 1000)
    assert post(shared_server, "Recordings/UploadFile", {"content": encoded("t,q\n")})[1]["size"] == "4"


def test_too_large_a_request_is_refused_before_it_is_sent(shared_server):
    response, _ = exchange(shared_server, "/api/Plants/AddPlant", Content_Length=str(64 * MIB + 1))
    assert response.status == 413
    assert exchange(shared_server, "/api/Plants/ListPlants", Padding="x" * 20_000)[0].status == 431
    with open_socket(shared_server, "Control/Echo") as link:
        link.socket.sendall(b"\x82\xff" + (64 * MIB + 1).to_bytes(8) + b"mask")  # Only a frame's header.
        assert rest_of(link) == ([], 1009)


def test_a_client_that_leaves_ends_its_call(start_server):
    server = start_server(workers=0)
    request = json.dumps({"id": server.jobs.StartJob(endless()).id})

    def ended():
        return sum(n for name, n in metrics(server).items() if "calls_total" in name and "WatchJob" in name)

    with open_socket(server, "Jobs/WatchJob") as link:
        link.send(request)
        assert json.loads(link.recv(120))["job"]["state"] == "QUEUED"
    wait_for(lambda: ended() == 1)
    with closing(HTTPConnection(server.http, timeout=120)) as connection:
        connection.request("POST", "/api/Jobs/WatchJob", request, {"Authorization": f"Bearer {server.token}"})
        with connection.getresponse() as response:
            assert b"QUEUED" in response.readline()
    wait_for(lambda: ended() == 2)


def test_many_open_sockets_starve_nothing_and_do_not_keep_the_server_from_stopping(start_server):
    server = start_server(workers=0)
    request = json.dumps({"id": server.jobs.StartJob(endless()).id})
    _, other = post(server, "Access/CreateToken", {"name": "other", "role": "RESEARCHER"})
    with ExitStack() as stack:
        for _ in range(256):
            link = stack.enter_context(open_socket(server, "Jobs/WatchJob"))
            link.send(request)
            link.recv(120)
        for _ in range(300):
            stack.enter_context(raw(server)).sendall(b"GET / HT")
        with open_socket(server, "Jobs/WatchJob") as link:
            assert reason(json.loads(link.recv(120))) == "TOO_MANY_CALLS"
        assert post(server, "Jobs/ListJobs")[0] == 200
        with open_socket(server, "Control/Echo", token=other["token"]) as link:
            link.send("{}")
            assert "payload" in link.recv(120)
        server.stop()


def test_a_participants_link_holds_only_eight_sockets_even_if_they_are_silent(server):
    token = participant_token(server)
    with ExitStack() as stack:
        links = [stack.enter_context(open_socket(server, "Participation/GetStep", token=token)) for _ in range(9)]
        assert reason(json.loads(links[-1].recv(120))) == "TOO_MANY_CALLS"


def test_the_calls_of_the_manuals_matlab_example(shared_server):
    _, job = post(shared_server, "Jobs/StartJob", PLAN)
    _, events = post(shared_server, "Jobs/WatchJob", {"id": job["id"], "view": "NO_RESULT"})
    assert events[-1]["job"]["state"] == "SUCCEEDED"
    _, [*pieces, last] = post(shared_server, "Reports/GetReport", {"job": job["id"], "recording_csv": True})
    lines = b"".join(base64.b64decode(piece["recording_csv"]) for piece in pieces).splitlines()
    assert (lines[0], len(lines), list(last)) == (b"trial,t,x,u", 12, ["verdict"])
