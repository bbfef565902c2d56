"""Scene files kept on the server by name, in revisions that never change."""

from __future__ import annotations

from collections.abc import Iterator

from google.protobuf.empty_pb2 import Empty

from understudy._connection import Connection
from understudy._files import File, scene_choice, source
from understudy.v1 import scenes_pb2, views


class Scenes:
    """A scene that cannot be kept safe is refused, as `InvalidInput` with the reason SCENE_REFUSED."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, file: File) -> views.Scene:
        """Rehearses it, then stores it. Adding a name again makes a new revision."""
        request = scenes_pb2.AddSceneRequest(file=source(file))
        return views.Scene(self._connection.call("Scenes/AddScene", request, scenes_pb2.Scene))

    def check(self, scene: File, plant: File | None = None) -> views.Scene:
        """Rehearses it, unless that has been done, and stores no revision."""
        return views.Scene(self._connection.call("Scenes/CheckScene", scene_choice(scene, plant), scenes_pb2.Scene))

    def get(self, name: str, revision: int = 0) -> views.Scene:
        """The newest revision by default."""
        request = scenes_pb2.GetSceneRequest(name=name, revision=revision)
        return views.Scene(self._connection.call("Scenes/GetScene", request, scenes_pb2.Scene))

    def list(self, name: str = "") -> Iterator[views.Scene]:
        """The newest revision of each scene, or every revision of the one named."""
        request = scenes_pb2.ListScenesRequest(name=name)
        for page in self._connection.pages("Scenes/ListScenes", request, scenes_pb2.ListScenesResponse):
            yield from map(views.Scene, page.scenes)

    def delete(self, name: str, revision: int = 0) -> None:
        """Every revision by default."""
        self._connection.call("Scenes/DeleteScene", scenes_pb2.DeleteSceneRequest(name=name, revision=revision), Empty)
