"""What the client raises. Programs should test an error's class or `reason`, never its message."""

from __future__ import annotations

from collections.abc import Mapping

from grpc import StatusCode

from understudy.v1 import common_pb2


class Error(Exception):
    """A call or a job failed. docs/api.md lists the reasons."""

    def __init__(self, message: str, reason: str = "CALL_FAILED", metadata: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.metadata = dict(metadata or {})
        self.job: int | None = None
        """The job that failed, or that was being waited for."""

    @property
    def file(self) -> str | None:
        return self.metadata.get("file")

    @property
    def line(self) -> int | None:
        """From 1."""
        return int(self.metadata["line"]) if "line" in self.metadata else None

    @property
    def key(self) -> str | None:
        return self.metadata.get("key")


class InvalidInput(Error, ValueError):
    """A file or an argument is wrong."""


class NotFound(Error, LookupError):
    """The server has nothing of that name."""


class AlreadyExists(Error):
    """A name or a request id is taken."""


class Refused(Error):
    """The request is well formed, but is not allowed to this token, or cannot be carried out as things stand."""


class Unauthenticated(Error):
    """The token is missing or unknown."""


class Unavailable(Error, ConnectionError):
    """No server answers. A job that was started is not lost."""


class Cancelled(Error):
    """The job was cancelled."""


class ResultWarning(UserWarning):
    """A job has a result, but its work did not succeed: a plan did not converge, say."""


_CLASSES: dict[int, type[Error]] = {
    code.value[0]: kind
    for code, kind in [
        (StatusCode.INVALID_ARGUMENT, InvalidInput),
        (StatusCode.NOT_FOUND, NotFound),
        (StatusCode.ALREADY_EXISTS, AlreadyExists),
        (StatusCode.FAILED_PRECONDITION, Refused),
        (StatusCode.PERMISSION_DENIED, Refused),
        (StatusCode.UNAUTHENTICATED, Unauthenticated),
        (StatusCode.UNAVAILABLE, Unavailable),
        (StatusCode.CANCELLED, Cancelled),
    ]
}


def from_message(error: common_pb2.Error) -> Error:
    # Such a message may quote the user's file, and will reach a terminal.
    message = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in error.message)
    kind = _CLASSES.get(error.code, Error)
    if not error.details:
        return kind(message)
    return kind(message, error.details[0].info.reason, error.details[0].info.metadata)
