"""Plant files kept on the server by name, in revisions that never change."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from google.protobuf.empty_pb2 import Empty

from understudy._connection import Connection
from understudy._files import File, source
from understudy.v1 import plants_pb2, views


class Plants:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, file: File, *, name: str = "", actuators: Mapping[str, str] | None = None) -> views.Plant:
        """Adding a name again makes a new revision.

        For a URDF, `name` replaces the robot's, and `actuators` gives the kind for each joint, or for "all".
        """
        request = plants_pb2.AddPlantRequest(file=source(file), name=name, actuators=actuators)
        return views.Plant(self._connection.call("Plants/AddPlant", request, plants_pb2.Plant))

    def get(self, name: str, revision: int = 0) -> views.Plant:
        """The newest revision by default."""
        request = plants_pb2.GetPlantRequest(name=name, revision=revision)
        return views.Plant(self._connection.call("Plants/GetPlant", request, plants_pb2.Plant))

    def list(self, name: str = "") -> Iterator[views.Plant]:
        """The newest revision of each plant, or every revision of the one named."""
        request = plants_pb2.ListPlantsRequest(name=name)
        for page in self._connection.pages("Plants/ListPlants", request, plants_pb2.ListPlantsResponse):
            yield from map(views.Plant, page.plants)

    def delete(self, name: str, revision: int = 0) -> None:
        """Every revision by default."""
        self._connection.call("Plants/DeletePlant", plants_pb2.DeletePlantRequest(name=name, revision=revision), Empty)
