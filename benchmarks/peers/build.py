"""Compiles shared libraries into a cache keyed on their sources, flags and the CPU."""

from __future__ import annotations

import functools
import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import casadi as ca

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent.parent / ".cache" / "peers"
PREFIX = Path(sys.prefix)
NATIVE = "-march=native"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def compile_kernels(functions: Sequence[ca.Function]) -> Path:
    generator = ca.CodeGenerator("kernels.c")
    for function in functions:
        generator.add(function)
    code = generator.dump()
    source = CACHE / f"kernels-{digest(code)}.c"
    CACHE.mkdir(parents=True, exist_ok=True)
    source.write_text(code)
    return _compile("kernels", "gcc", [source], [NATIVE, "-fno-math-errno", "-lm"])


def compile_driver(name: str, flags: Sequence[str]) -> Path:
    drivers = HERE / "drivers"
    environment = [
        "-std=c++17",
        f"-isystem{PREFIX / 'include'}",
        f"-isystem{PREFIX / 'include' / 'eigen3'}",
        f"-L{PREFIX / 'lib'}",
        f"-Wl,-rpath,{PREFIX / 'lib'}",
    ]
    sources = [drivers / f"{name}_driver.cpp"]
    return _compile(name, "g++", sources, [*environment, *flags], headers=[drivers / "driver.hpp"])


def _compile(
    name: str, compiler: str, sources: Sequence[Path], flags: Sequence[str], headers: Sequence[Path] = ()
) -> Path:
    # Binding symbols locally keeps apart Eigen code that was compiled with different alignments.
    flags = ["-O3", "-DNDEBUG", "-shared", "-fPIC", "-fno-semantic-interposition", "-Wl,-Bsymbolic", *flags]
    contents = [path.read_text() for path in (*sources, *headers)]
    library = CACHE / f"{name}-{digest(contents, flags, _toolchain())}.so"
    if not library.exists():
        print(f"compiling {library.name}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = library.with_suffix(f".{os.getpid()}.partial")
        niceness, last_core = max(0, 10 - os.nice(0)), (os.cpu_count() or 1) - 1
        command = ["nice", "-n", str(niceness), "taskset", "-c", str(last_core), compiler]
        subprocess.run([*command, *map(str, sources), *flags, "-o", str(partial)], check=True)
        partial.replace(library)
    return library


@functools.cache
def _toolchain() -> str:
    return subprocess.check_output(["gcc", NATIVE, "-Q", "--help=target", "--version"], text=True)
