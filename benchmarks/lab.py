"""Runs the command line on a real server, and reads and writes its recordings."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from service import BIN, Server

Array = NDArray[np.float64]
Columns = dict[str, Array]
Result = dict[str, Any]


@dataclass
class Lab:
    """Files go by their names in the server's scratch folder."""

    server: Server

    def run(self, *arguments: str | Path) -> Result:
        """A command's JSON, also if its work did not succeed."""
        command = [str(BIN / "understudy"), *map(str, arguments), "--json"]
        done = subprocess.run(command, env=self.server.env, cwd=self.server.folder, capture_output=True, check=False)
        return dict(json.loads(done.stdout))

    def must(self, *arguments: str | Path) -> Result:
        result = self.run(*arguments)
        if not result["succeeded"]:
            raise SystemExit(f"understudy {' '.join(map(str, arguments))}: {result.get('error') or result['failures']}")
        return result

    def write(self, name: str, text: str) -> str:
        (self.server.folder / name).write_text(text)
        return name

    def load(self, name: str) -> Columns:
        header, *rows = (self.server.folder / name).read_text().splitlines()
        values = np.array([[float(cell or "nan") for cell in row.split(",")] for row in rows])
        return dict(zip(header.split(","), values.T, strict=True))

    def save(self, name: str, columns: Columns, title: str = "") -> str:
        rows = [",".join(map(repr, row)) for row in np.column_stack(list(columns.values())).tolist()]
        return self.write(name, title + ",".join(columns) + "\n" + "\n".join(rows).replace("nan", "") + "\n")


def print_table(title: str, headings: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    print(f"\n{title}")
    for row in [headings, *rows]:
        print("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), flush=True)
