"""The channel to a server: where it is, the token, and calls whose failures become `Error`s."""

from __future__ import annotations

import contextlib
import ipaddress
import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message

from understudy import errors
from understudy.v1 import common_pb2
from understudy.v1.access_pb2 import Invitation

Reply = TypeVar("Reply", bound=Message)

_SILENCE_MS = 5000  # After which a server counts as gone.
_ASK = "Ask its administrator for an invitation and install it with 'python -m understudy join'"
_OPTIONS = {
    "grpc.enable_http_proxy": 0,  # http_proxy would capture even 127.0.0.1.
    "grpc.enable_retries": 0,
    "grpc.min_reconnect_backoff_ms": _SILENCE_MS,  # Really the timeout for connecting.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 500,
    "grpc.keepalive_time_ms": _SILENCE_MS,
    "grpc.keepalive_timeout_ms": 4 * _SILENCE_MS,
    "grpc.http2.ping_timeout_ms": 4 * _SILENCE_MS,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.max_receive_message_length": -1,  # A plant comes back with its file.
    "grpc.use_local_subchannel_pool": 1,  # So that no upload shares a socket with a robot's stream.
}


def _config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "understudy"


def invitation_file() -> Path:
    return _config_folder() / "invitation.json"


def read_invitation(file: Path) -> Invitation:
    try:
        invitation = json_format.Parse(file.read_text("utf-8-sig"), Invitation(), ignore_unknown_fields=True)
    except OSError as failure:
        raise errors.InvalidInput(f"cannot read {file}: {failure.strerror}", "INVALID_INPUT") from None
    except (json_format.ParseError, UnicodeError):  # Their messages could quote the token.
        invitation = Invitation()
    if not invitation.address:
        raise errors.InvalidInput(f"{file} is not an invitation, as 'understudy invite' writes", "INVALID_INPUT")
    return invitation


def find(address: str | None, token: str | None) -> Invitation:
    """From the arguments, the environment and this account's files, in the order that docs/server.md gives."""
    address = address or os.environ.get("UNDERSTUDY_SERVER")
    found = Invitation()
    if named := os.environ.get("UNDERSTUDY_INVITATION"):
        found = read_invitation(Path(named))
    elif os.access(invitation_file(), os.F_OK):
        joined = read_invitation(invitation_file())
        found = joined if not address or address == joined.address else found
    address = address or found.address or "127.0.0.1:50051"
    if not found.address:
        # This account's servers leave such a file while they speak TLS. Its token goes to no other server.
        local = _config_folder() / "local" / f"{address}.json"
        if os.access(local, os.F_OK):
            found = read_invitation(local)
        if found.address or _is_loopback(address.rpartition(":")[0]):
            with contextlib.suppress(OSError):
                found.token = (_config_folder() / "token").read_text(errors="replace").partition("\n")[0]
    found.address = address
    found.token = (os.environ.get("UNDERSTUDY_TOKEN") or found.token) if token is None else token
    return found


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class Connection:
    """Methods are named like "Jobs/RunJob"."""

    def __init__(self, invitation: Invitation) -> None:
        self.address = invitation.address
        self._authority = invitation.authority.encode()
        if not re.fullmatch(r"[^/]+:[0-9]+", self.address):
            message = f"the server's address is {self.address!r}, but must be HOST:PORT, such as 127.0.0.1:50051"
            raise errors.InvalidInput(message, "INVALID_INPUT")
        token = invitation.token.strip()
        if not (token.isascii() and token.isprintable()):
            raise errors.InvalidInput("the token must be printable ASCII", "INVALID_INPUT")
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.channel = self.new_channel()

    def new_channel(self, **options: int) -> grpc.Channel:
        """With a socket of its own. The token never leaves this machine in clear."""
        target = f"dns:///{self.address}"
        arguments: list[tuple[str, int | str]] = list((_OPTIONS | options).items())
        if self._authority:
            arguments.append(("grpc.ssl_target_name_override", "understudy.internal"))
            return grpc.secure_channel(target, grpc.ssl_channel_credentials(self._authority), arguments)
        if _is_loopback(self.address.rpartition(":")[0]):
            return grpc.insecure_channel(target, arguments)
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(), arguments)

    def call(self, method: str, request: Message, reply: type[Reply]) -> Reply:
        call: Any = self.channel.unary_unary(f"/understudy.v1.{method}")
        try:
            return reply.FromString(call(request.SerializeToString(), metadata=self.metadata))
        except grpc.RpcError as failure:
            raise self.explain(failure) from None

    def receive(self, method: str, request: Message) -> Generator[bytes, None, None]:
        """The replies, still encoded."""
        call: Any = self.channel.unary_stream(f"/understudy.v1.{method}")
        replies = call(request.SerializeToString(), metadata=self.metadata)
        try:
            yield from replies
        except grpc.RpcError as failure:
            raise self.explain(failure) from None
        finally:
            replies.cancel()

    def send(self, method: str, requests: Iterator[Message], reply: type[Reply]) -> Reply:
        call: Any = self.channel.stream_unary(f"/understudy.v1.{method}")
        try:
            return reply.FromString(call((each.SerializeToString() for each in requests), metadata=self.metadata))
        except grpc.RpcError as failure:
            raise self.explain(failure) from None

    def pages(self, method: str, request: Any, reply: type[Reply]) -> Iterator[Reply]:
        while True:
            page: Any = self.call(method, request, reply)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def explain(self, failure: Any) -> errors.Error:
        """`failure` is a call that has ended badly."""
        trailers = dict(failure.trailing_metadata() or ())
        error = common_pb2.Error.FromString(trailers.get("grpc-status-details-bin", b""))
        if error.details:
            return errors.from_message(error)
        if failure.code() == grpc.StatusCode.UNAUTHENTICATED:
            cause, reason = ("does not know this token", "UNKNOWN") if self.metadata else ("needs a token", "MISSING")
            if "revoked" in failure.details():
                cause, reason = "has revoked this token", "REVOKED"
            message = f"the server at {self.address} {cause}. {_ASK}, or set UNDERSTUDY_TOKEN."
            return errors.Unauthenticated(message, f"TOKEN_{reason}")
        if failure.code() == grpc.StatusCode.UNAVAILABLE:
            if re.search("CERTIFICATE_VERIFY_FAILED|Peer name", failure.details()):
                message = f"the server at {self.address} has a certificate that this client does not trust. {_ASK}."
                return errors.Unavailable(message, "SERVER_UNTRUSTED")
            return errors.Unavailable(
                f"no server answers at {self.address} ({failure.details().rpartition(': ')[2]}). "
                "Start one with 'understudy-server', or set UNDERSTUDY_SERVER to the HOST:PORT of yours.",
                "SERVER_UNAVAILABLE",
            )
        code, meaning = failure.code().value
        return errors.from_message(common_pb2.Error(code=code, message=failure.details() or meaning))
