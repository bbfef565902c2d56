"""The policies that `Client.clone` has stored, by name, in revisions that never change."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.empty_pb2 import Empty

from understudy._connection import Connection
from understudy.v1 import cloning_pb2, common_pb2, policies_pb2, views


class Policies:
    """A policy flies as `trials(scene, pilot=name)`, and on a robot as `assist(scene, policy=name)`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, name: str, revision: int = 0) -> views.Policy:
        """With its `network`. The newest revision by default."""
        request = cloning_pb2.PolicyChoice(name=name, revision=revision)
        return views.Policy(self._connection.call("Policies/GetPolicy", request, cloning_pb2.Policy))

    def list(self, name: str = "") -> Iterator[views.Policy]:
        """The newest revision of each policy, or every revision of the one named."""
        request = policies_pb2.ListPoliciesRequest(name=name)
        for page in self._connection.pages("Policies/ListPolicies", request, policies_pb2.ListPoliciesResponse):
            yield from map(views.Policy, page.policies)

    def export(self, name: str, path: str | os.PathLike[str] | None = None, *, revision: int = 0) -> bytes:
        """The policy as an ONNX model, which has no safety filter. It is also saved, if there is a path."""
        request = cloning_pb2.PolicyChoice(name=name, revision=revision)
        model = self._connection.call("Policies/ExportPolicy", request, common_pb2.Source).content
        if path is not None:
            Path(path).write_bytes(model)
        return model

    def delete(self, name: str, revision: int = 0) -> None:
        """Every revision by default."""
        self._connection.call("Policies/DeletePolicy", cloning_pb2.PolicyChoice(name=name, revision=revision), Empty)
