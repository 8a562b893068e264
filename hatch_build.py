"""Compile the C kernel with zig from PyPI, so that installing needs no compiler."""

import os
import platform
import re
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import cffi
import ziglang
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNEL = Path("src/tilewright/kernel")
ZIG = Path(ziglang.__file__).with_name("zig")
ZIG_LIBRARY = ZIG.with_name("lib")
C_FLAGS = [
    "-std=c11",
    "-O3",
    "-g0",
    "-fPIC",
    "-fvisibility=hidden",
    "-ffp-contract=off",  # Fused multiply-adds would give each CPU its own pixels.
    "-fno-strict-aliasing",
    "-Wall",
    "-Wextra",
    "-Wno-psabi",
]
# Without "baseline", zig uses the building machine's CPU features.
FLAGS = [*C_FLAGS, "-s", "-shared", "-mcpu=baseline"]

# `zig cc` has no C library for Emscripten, so its clang and its linker are called directly. The
# result is a side module, which takes `malloc` and the like from the Python that loads it.
WASM_COMPILE = [
    ZIG,
    *("clang", "--target=wasm32-unknown-emscripten", "-c", "-fPIC", "-fvisibility=hidden"),
    *("-nostdinc", "-isystem", ZIG_LIBRARY / "include"),
]
WASM_LINK = [
    ZIG,
    *("wasm-ld", "-shared", "--experimental-pic", "--unresolved-symbols=import-dynamic"),
    *("--export-dynamic", "--strip-all", "--compress-relocations"),
    *("--export-if-defined=__wasm_call_ctors", "--export-if-defined=__wasm_apply_data_relocs"),
]
# The little that the kernel uses of the C library is declared alike for WASI and Emscripten.
WASM_FLAGS = [
    *("-msimd128", "-D__wasi__"),
    *("-mllvm", "-unroll-threshold=600"),  # By default a tile's row of four vectors stays a loop.
    *("-isystem", ZIG_LIBRARY / "libc/include/wasm-wasi-musl"),
    *("-isystem", ZIG_LIBRARY / "libc/include/generic-musl"),
]


class Target(NamedTuple):
    zig: str
    wheel_tag: str
    suffix: str


# The kernel holds nothing of Python's, but installers want a tag for each Pyodide by name.
WASM = Target("wasm32-unknown-emscripten", "pyemscripten_2026_0_wasm32", ".wasm")
TARGETS = {
    "linux-x86_64": Target("x86_64-linux-gnu.2.17", "manylinux2014_x86_64", ".so"),
    "linux-aarch64": Target("aarch64-linux-gnu.2.17", "manylinux2014_aarch64", ".so"),
    "musl-x86_64": Target("x86_64-linux-musl", "musllinux_1_2_x86_64", ".so"),
    "musl-aarch64": Target("aarch64-linux-musl", "musllinux_1_2_aarch64", ".so"),
    "macos-x86_64": Target("x86_64-macos.11.0", "macosx_11_0_x86_64", ".dylib"),
    "macos-arm64": Target("aarch64-macos.11.0", "macosx_11_0_arm64", ".dylib"),
    "win-amd64": Target("x86_64-windows-gnu", "win_amd64", ".dll"),
    "win-arm64": Target("aarch64-windows-gnu", "win_arm64", ".dll"),
    "win32": Target("x86-windows-gnu", "win32", ".dll"),
    "wasm": WASM,
}


def host_target() -> Target:
    """The system that the running Python was built for."""
    if sys.platform == "win32":
        name = sysconfig.get_platform()
    elif sys.platform == "darwin":
        name = f"macos-{platform.machine()}"
    else:
        name = f"{'linux' if platform.libc_ver()[0] == 'glibc' else 'musl'}-{platform.machine()}"
    if name not in TARGETS:
        raise RuntimeError(f"tilewright has no build for {name}, only for {', '.join(TARGETS)}")
    return TARGETS[name]


def compile_library(folder: Path, target: Target, output: Path | None = None) -> Path:
    library = (output or folder) / f"libkernel{target.suffix}"
    sources = sorted(folder.glob("c/*/*.c"))
    # Windows builds leave an import library beside the output.
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        built = Path(scratch, library.name)
        if target == WASM:
            compile_for_wasm(sources, built)
        else:
            zig = [ZIG, "cc", "-target", target.zig]
            subprocess.run([*zig, *FLAGS, *sources, "-o", built], check=True)
        built.replace(library)
    return library


def compile_for_wasm(sources: list[Path], library: Path) -> None:
    def compiled(source: Path) -> Path:
        built = library.with_name(f"{source.parent.name}-{source.stem}.o")
        subprocess.run([*WASM_COMPILE, *C_FLAGS, *WASM_FLAGS, source, "-o", built], check=True)
        return built

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        subprocess.run([*WASM_LINK, *pool.map(compiled, sources), "-o", library], check=True)


def write_declarations(folder: Path, output: Path | None = None) -> Path:
    """Parse the headers now, which would otherwise slow every import."""
    header = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("c/*/api.h")))
    ffi = cffi.FFI()
    ffi.cdef(re.sub(r"^(#.*|TW_API )", "", header, flags=re.MULTILINE))
    ffi.set_source("tilewright.kernel._ffi", None)
    module = (output or folder) / "_ffi.py"
    ffi.emit_python_code(str(module))
    return module


class KernelHook(BuildHookInterface):
    """TILEWRIGHT_TARGET, one of `TARGETS`, builds a wheel for another system."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        name, folder = os.environ.get("TILEWRIGHT_TARGET"), self.root / KERNEL
        target = TARGETS[name] if name else host_target()
        self._scratch = tempfile.TemporaryDirectory()
        output = folder if version == "editable" else Path(self._scratch.name)
        # Every wheel has the wasm kernel, for `tilewright web` to put in a page.
        built = [compile_library(folder, each, output) for each in {target, WASM}]
        built.append(write_declarations(folder, output))
        if version != "editable":
            build_data["force_include"] |= {str(p): f"tilewright/kernel/{p.name}" for p in built}
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{target.wheel_tag}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


if __name__ == "__main__":  # Rebuilds an editable install's kernel, or with "wasm", its other one.
    compile_library(KERNEL, TARGETS[sys.argv[1]] if sys.argv[1:] else host_target())
    write_declarations(KERNEL)
