"""What a caller may pass for a file, a plant or a scene. The server reads files; the client only sends their bytes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from understudy.v1.common_pb2 import Source
from understudy.v1.protocols_pb2 import ProtocolChoice
from understudy.v1.scenes_pb2 import SceneChoice


@dataclass(frozen=True)
class Text:
    """A file that exists only in memory. Errors call it by `name`."""

    content: str | bytes
    name: str = "text"

    def __bytes__(self) -> bytes:
        return self.content.encode() if isinstance(self.content, str) else self.content


File = str | os.PathLike[str] | Text


def shown(path: str | os.PathLike[str]) -> str:
    """A path as valid UTF-8, which not every file's name is."""
    return os.fsencode(path).decode(errors="replace")


def source(file: File) -> Source:
    if isinstance(file, Text):
        return Source(name=file.name, content=bytes(file))
    return Source(name=shown(file), content=Path(file).read_bytes())


def scene_choice(scene: File, plant: File | None) -> SceneChoice:
    return SceneChoice(**(choice(scene) or {}), plant=choice(plant))


def protocol_choice(protocol: File, scenes: Sequence[File]) -> ProtocolChoice:
    return ProtocolChoice(file=source(protocol), scenes=[scene_choice(scene, None) for scene in scenes])


def listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _is_path(path: Path) -> bool:
    return len(path.parts) > 1 or path.suffix in (".yaml", ".yml") or path.is_file()


def choice(argument: File | None) -> dict[str, Any] | None:
    """The fields of a PlantChoice or a SceneChoice, from a file, NAME or NAME@REVISION."""
    if argument is None:
        return None
    if not isinstance(argument, str) or _is_path(Path(argument)) or "/" in argument:
        return {"file": source(argument)}
    return named(argument)


def named(argument: str) -> dict[str, Any]:
    """The same from NAME or NAME@REVISION alone, which also serves a PolicyChoice."""
    name, at, revision = argument.partition("@")
    if at and not (revision.isdecimal() and 0 < int(revision) < 2**31):
        raise ValueError(f"{argument!r} is not of the form NAME@REVISION, with a revision from 1")
    return {"name": name, "revision": int(revision or 0)}
