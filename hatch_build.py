"""Compile the C kernel with zig from PyPI, so that installing needs no compiler."""

import platform
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import cffi
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNEL = Path("src/tilewright/kernel")
FLAGS = [
    "-std=c11",
    "-O3",
    "-g0",
    "-s",
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-mcpu=baseline",  # Otherwise zig uses the building machine's CPU features.
    "-ffp-contract=off",  # Fused multiply-adds would give each CPU its own pixels.
    "-fno-strict-aliasing",
    "-Wall",
    "-Wextra",
    "-Wno-psabi",
]


class Target(NamedTuple):
    zig: str
    wheel_tag: str
    suffix: str


def host_target() -> Target:
    """The system that the running Python was built for."""
    name = sysconfig.get_platform()
    if sys.platform == "win32":
        cpu = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "x86"}[name]
        return Target(f"{cpu}-windows-gnu", name.replace("-", "_"), ".dll")
    machine = platform.machine()
    if sys.platform == "darwin":
        cpu = machine.replace("arm64", "aarch64")
        return Target(f"{cpu}-macos.11.0", f"macosx_11_0_{machine}", ".dylib")
    if platform.libc_ver()[0] == "glibc":
        return Target(f"{machine}-linux-gnu.2.17", f"manylinux2014_{machine}", ".so")
    return Target(f"{machine}-linux-musl", f"musllinux_1_2_{machine}", ".so")


def compile_library(folder: Path, target: Target) -> Path:
    library = folder / f"libkernel{target.suffix}"
    zig = [sys.executable, "-m", "ziglang", "cc", "-target", target.zig]
    # Windows builds leave an import library beside the output.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        built = Path(scratch, library.name)
        subprocess.run([*zig, *FLAGS, *sorted(folder.glob("c/*/*.c")), "-o", built], check=True)
        built.replace(library)
    return library


def write_declarations(folder: Path) -> Path:
    """Parse the headers now, which would otherwise slow every import."""
    header = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("c/*/api.h")))
    ffi = cffi.FFI()
    ffi.cdef(re.sub(r"^(#.*|TW_API )", "", header, flags=re.MULTILINE))
    ffi.set_source("tilewright.kernel._ffi", None)
    module = folder / "_ffi.py"
    ffi.emit_python_code(str(module))
    return module


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        target, folder = host_target(), self.root / KERNEL
        built = [compile_library(folder, target), write_declarations(folder)]
        build_data["artifacts"] += [f"/{path.relative_to(self.root).as_posix()}" for path in built]
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{target.wheel_tag}"


if __name__ == "__main__":  # Rebuilds the kernel of an editable install.
    compile_library(KERNEL, host_target())
    write_declarations(KERNEL)
