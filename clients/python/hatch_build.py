"""Puts the API into each distribution: the proto files into an sdist, and the code made from them into a wheel."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ApiHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        repository = root if (root / "proto").is_dir() else root.parents[1]  # An sdist has its own copy.
        generate = runpy.run_path(str(root / "generate.py"))["generate"]
        include = build_data["force_include"]
        self._scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            include[str(repository / "proto" / "understudy")] = "proto/understudy"
            include[str(repository / "LICENSE")] = "LICENSE"
        elif version == "editable":
            generate(repository / "proto", root / "src")
        else:
            generate(repository / "proto", Path(self._scratch.name))
            include[str(Path(self._scratch.name) / "understudy" / "v1")] = "understudy/v1"
            include[str(repository / "LICENSE")] = "understudy/LICENSE"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
