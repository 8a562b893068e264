"""The Pyodide that tests run on: its own distribution, or what `python -m tools.runtime` builds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.places import ROOT

RUNTIME = Path(os.environ.get("TILEWRIGHT_TEST_RUNTIME") or ROOT / "build/runtime").resolve()
KERNEL = ROOT / "src/tilewright/kernel"

# A runtime that is asked for by name and is missing is a failure.
needs_runtime = pytest.mark.skipif(
    not (os.environ.get("TILEWRIGHT_TEST_RUNTIME") or RUNTIME.is_dir()),
    reason="needs Pyodide: set TILEWRIGHT_TEST_RUNTIME, or run `python -m tools.runtime`",
)
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def update_kernel():
    """`python hatch_build.py` rebuilds only the native kernel, which leaves this one stale."""
    built = KERNEL / "libkernel.wasm"
    changed = max(path.stat().st_mtime for path in KERNEL.glob("c/**/*.[ch]"))
    if not built.exists() or built.stat().st_mtime < changed:
        subprocess.run([sys.executable, "hatch_build.py", "wasm"], cwd=ROOT, check=True)


def run_on_node(*arguments, paths=(ROOT / "src", ROOT), folder=ROOT):
    """What `python ARGUMENTS` prints there."""
    command = ["node", ROOT / "tools/runtime/python.mjs", RUNTIME, *arguments]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout
