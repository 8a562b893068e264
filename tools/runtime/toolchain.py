"""Compile Python extensions for Pyodide with zig, and the headers of Emscripten and CPython."""

import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hatch_build import WASM_COMPILE, WASM_LINK
from tools.runtime.sources import Sources, run

# What CPython's public headers ask of `configure`. None of it differs between Pyodides.
PYCONFIG = {
    **{f"SIZEOF_{name}": 4 for name in ("INT", "LONG", "SIZE_T", "VOID_P", "WCHAR_T", "PID_T")},
    **{f"SIZEOF_{name}": 8 for name in ("LONG_LONG", "OFF_T", "TIME_T", "DOUBLE")},
    **{f"HAVE_{name}_H": 1 for name in ("PTHREAD", "UNISTD", "WCHAR", "SYS_TYPES", "SYS_STAT")},
    **{"SIZEOF_SHORT": 2, "SIZEOF__BOOL": 1, "ALIGNOF_LONG": 4, "ALIGNOF_SIZE_T": 4},
    **{"HAVE_SSIZE_T": 1, "WITH_DOC_STRINGS": 1, "_GNU_SOURCE": 1},
    **{"HAVE_PROTOTYPES": 1, "STDC_HEADERS": 1},
}
# SDL holds JavaScript, which Emscripten's loader finds between these.
INLINE_JAVASCRIPT = ["--export-if-defined=__start_em_asm", "--export-if-defined=__stop_em_asm"]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def defines(values: Mapping[str, object]) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


def configured(template: Path, **values: object) -> str:
    """A template of autoconf's, with 0 for each `@NAME@` that is not given."""
    text = template.read_text(encoding="utf-8")
    return re.sub(r"@(\w+)@", lambda found: str(values.get(found[1], 0)), text)


def includes(*folders: Path) -> list[str]:
    return [f"-I{folder}" for folder in folders]


class Toolchain:
    """Builds one package. Headers written to `headers` are found before any others."""

    def __init__(self, sources: Sources, python: str, scratch: Path) -> None:
        self.headers = scratch / "include"
        self.emscripten = sources.debian_source("emscripten", "system", "tools")
        self._scratch, self._jobs = scratch, []
        own, musl = self.emscripten / "system/include", self.emscripten / "system/lib/libc/musl"
        system = [musl / "include", musl / "arch/emscripten", musl / "arch/generic"]
        system = [own / "compat", *system, own]
        self._system = [word for folder in system for word in ("-isystem", folder)]
        cpython = sources.debian_package(f"libpython{python}-dev") / f"usr/include/python{python}"
        self._system += ["-isystem", cpython]
        # Debian's own chooses between real processors.
        write(cpython / "pyconfig.h", defines(PYCONFIG))
        version = {"__EMSCRIPTEN_major__": 3, "__EMSCRIPTEN_minor__": 1, "__EMSCRIPTEN_tiny__": 69}
        write(own / "emscripten/version.h", defines(version))

    def add(self, files: Iterable[Path], *flags: str) -> None:
        """Make these C files part of the next module."""
        self._jobs += [(file, flags) for file in files]

    def link(self, module: Path) -> None:
        """Compile what was added, the largest first so that all cores finish together."""
        jobs, self._jobs = sorted(self._jobs, key=lambda job: -job[0].stat().st_size), []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(self._compiled, range(len(jobs)), jobs))
        module.parent.mkdir(parents=True, exist_ok=True)
        run(*WASM_LINK, *INLINE_JAVASCRIPT, *objects, "-o", module)

    def _compiled(self, number: int, job: tuple[Path, tuple[str, ...]]) -> Path:
        file, flags = job
        built = self._scratch / f"{number}.o"
        common = ["-w", "-DNDEBUG", "-std=gnu17", "-fno-strict-aliasing", f"-I{self.headers}"]
        run(*WASM_COMPILE, *common, *flags, *self._system, file, "-o", built)
        return built
