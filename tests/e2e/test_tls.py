"""TLS on both ports, and invitations. The servers listen on every address, and the tests reach them by loopback."""

import json
import socket
import ssl
import stat
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

import pytest
from harness import BIN, TASKS, ask
from websockets.sync.client import connect


@pytest.fixture
def open_server(start_server):
    """Starts a server that makes its own token, and gives it `ports` for gRPC and HTTP."""

    def start(*arguments, **options):
        everywhere = ["--listen", "0.0.0.0:0", "--http", "0.0.0.0:0"]
        server = start_server(token=None, arguments=[*everywhere, *arguments], **options)
        server.ports = [int(address.rpartition(":")[2]) for address in (server.address, server.http)]
        server.env["UNDERSTUDY_SERVER"] = f"127.0.0.1:{server.ports[0]}"
        return server

    return start


def stranger(tmp_path, **variables):
    """The environment of another account."""
    return {"HOME": str(tmp_path / "stranger"), **variables}


def presented(port, authority, name):
    """The certificate, which Python's own TLS has verified for `name`."""
    context = ssl.create_default_context(cadata=authority)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.set_alpn_protocols(["h2", "http/1.1"])
    with (
        socket.create_connection(("127.0.0.1", port)) as plain,
        context.wrap_socket(plain, server_hostname=name) as tls,
    ):
        return tls.getpeercert()


def lab_certificate(folder, name="lab.example"):
    files = folder / "lab.pem", folder / "lab.key"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "group:P-256", "-nodes", "-subj", "/CN=lab"]
    command += ["-addext", f"subjectAltName=DNS:{name}", "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    return files


def test_an_invitation_connects_the_cli_and_a_robot_and_outlasts_renewal(open_server, tmp_path):
    server = open_server("--host", "Lab.example", "--public-ports", "1443,443")
    file = tmp_path / "ada.json"
    with file.open("w") as out:
        subprocess.run([BIN / "understudy", "invite", "ada"], env=server.env, stdout=out, check=True)
    invitation = json.loads(file.read_text())
    assert (invitation["address"], invitation["console"]) == ("lab.example:1443", "https://lab.example:443")

    ada, address = stranger(tmp_path), f"127.0.0.2:{server.ports[0]}"  # In no certificate.
    assert "as ada (researcher)" in ask(ada, "join", file, "--address", address)
    for secret in (file, tmp_path / "stranger/.config/understudy/invitation.json"):
        assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert json.loads(ask(ada, "plan", TASKS / "noisy-mass.yaml", "--json"))["plans"][0]["converged"]
    subprocess.run([BIN / "fly-lander", "0"], env=ada, check=True, capture_output=True)

    first = presented(server.ports[0], invitation["authority"], "understudy.internal")
    server.stop()
    assert not list((tmp_path / ".config/understudy/local").iterdir())
    assert invitation["token"] not in server.log()
    assert invitation["token"].encode() not in server.stored_bytes()
    server = open_server("--host", "renamed.example", data=server.data)
    assert presented(server.ports[0], invitation["authority"], "understudy.internal") != first
    moved = stranger(tmp_path, UNDERSTUDY_INVITATION=str(file), UNDERSTUDY_SERVER=server.env["UNDERSTUDY_SERVER"])
    assert "as ada" in ask(moved, "whoami")

    ask(server.env, "tokens", "revoke", "ada")
    assert "does not know this token" in ask(moved, "whoami", status=1)


def test_a_browser_that_installs_the_authority_trusts_both_ports_after_a_restart(open_server):
    server = open_server("--host", "lab.example,192.0.2.7")
    unverified = ssl.create_default_context()
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    with closing(HTTPSConnection("127.0.0.1", server.ports[1], context=unverified)) as connection:
        connection.request("GET", "/authority.crt")
        authority = connection.getresponse().read().decode()
    assert f"https://lab.example:{server.ports[1]}/" in ask(server.env, "console", "--no-open")
    with closing(HTTPConnection("127.0.0.1", server.ports[1])) as connection:
        connection.request("GET", "/healthz")
        assert connection.getresponse().status == 400

    server.stop()
    server = open_server("--host", "lab.example,192.0.2.7", data=server.data)
    for port in server.ports:
        assert all(presented(port, authority, name) for name in ("lab.example", "192.0.2.7", "localhost"))
        with pytest.raises(ssl.SSLCertVerificationError):
            presented(port, authority, "other.example")


def test_no_client_talks_in_clear_or_to_another_server(open_server, tmp_path):
    server, other = open_server(), open_server()
    file = tmp_path / "robot.json"
    file.write_text("\ufeff" + ask(server.env, "invite", "arm", "--role", "robot").replace("\n", "\r\n"))
    token = json.loads(file.read_text("utf-8-sig"))["token"]
    plain = stranger(tmp_path, UNDERSTUDY_SERVER=server.env["UNDERSTUDY_SERVER"], UNDERSTUDY_TOKEN=token)
    assert "no server answers" in ask(plain, "whoami", status=1)
    join = [stranger(tmp_path), "join", file, "--address"]
    assert "does not trust" in ask(*join, other.env["UNDERSTUDY_SERVER"], status=1)
    assert not (tmp_path / "stranger").exists()
    assert "as arm (robot)" in ask(*join, server.env["UNDERSTUDY_SERVER"])

    file.write_text(file.read_text()[:-20])
    message = ask(stranger(tmp_path), "join", file, status=1)
    assert "robot.json is not an invitation" in message and token not in message


def test_the_labs_certificate_is_read_again_when_it_changes(open_server, tmp_path):
    certificate, key = lab_certificate(tmp_path)
    server = open_server("--certificate", certificate, "--key", key)
    assert json.loads(ask(server.env, "invite", "ada"))["address"] == f"lab.example:{server.ports[0]}"
    old = certificate.read_text()
    key.write_text("half of a new key")
    assert all(presented(port, old, "lab.example") for port in server.ports)
    lab_certificate(tmp_path)
    assert all(presented(port, certificate.read_text(), "lab.example") for port in server.ports)
    assert "as admin" in ask(server.env, "whoami")


def test_a_wrong_certificate_or_host_is_refused_at_the_start(open_server, tmp_path):
    (tmp_path / "other").mkdir()
    (certificate, key), (_, other_key) = lab_certificate(tmp_path), lab_certificate(tmp_path / "other")
    for arguments, cause in [
        (["--certificate", certificate, "--key", other_key], "lab.key: the key is not that of the first certificate"),
        (["--certificate", key, "--key", key], "the certificate is not in PEM"),
        (["--certificate", certificate, "--key", Path("missing.key")], "cannot read missing.key"),
        (["--certificate", certificate], "requires --key"),
        (["--host", "lab.example:8080"], "without a port"),
    ]:
        with pytest.raises(RuntimeError, match=cause) as raised:
            open_server(*arguments)
        assert "PRIVATE KEY" not in str(raised.value)


def test_the_gateway_carries_calls_and_websockets_over_tls_under_the_certificates_name(open_server, tmp_path):
    certificate, key = lab_certificate(tmp_path)
    server = open_server("--certificate", certificate, "--key", key)
    token = json.loads(ask(server.env, "invite", "ada"))["token"]
    headers = {"Authorization": f"Bearer {token}", "Origin": "https://lab.example"}
    context = ssl.create_default_context(cafile=certificate)
    address = ("127.0.0.1", server.ports[1])

    with closing(HTTPSConnection("lab.example", context=context)) as connection:
        connection.sock = context.wrap_socket(socket.create_connection(address), server_hostname="lab.example")
        for size in (3, 3 << 20, 6):
            connection.request(
                "POST", "/api/Recordings/UploadFile", json.dumps({"content": "AAAA" * (size // 3)}), headers
            )
            assert json.load(connection.getresponse())["size"] == str(size)

    link = {"sock": socket.create_connection(address), "ssl": context, "max_size": None, "open_timeout": 120}
    with connect("wss://lab.example/api/Control/Echo", additional_headers=headers, **link) as echo:
        for size in (3, 3 << 18):
            echo.send(json.dumps({"payload": "AAAA" * size, "reply_bytes": size}))
            assert len(json.loads(echo.recv(120))["payload"]) == size // 3 * 4


def test_servers_on_one_database_share_an_authority(open_server):
    first = open_server(backend="postgres", workers=0)
    second = open_server(database=first.database, workers=0)
    authority = json.loads(ask(first.env, "invite", "ada"))["authority"]
    assert all(presented(port, authority, "understudy.internal") for port in second.ports)
