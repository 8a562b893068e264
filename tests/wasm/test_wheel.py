"""The wheel for people who use Pyodide themselves."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw
from tests.places import ROOT
from tests.wasm.runtime import RUNTIME, needs_node, needs_runtime

pytestmark = [pytest.mark.slow, needs_node, needs_runtime]

START = """
import pathlib, zlib, numpy, tilewright as tw
home = pathlib.Path(tw.__file__).parent
"""
RENDER = "print(zlib.crc32(numpy.array(tw.render(tw.load(home / 'demo/cellar.tmx')))))"
BREAK = """
kernel = home / "kernel/libkernel.wasm"
kernel.write_bytes(kernel.read_bytes()[:1000])
try:
    tw.render
except ImportError as error:
    print(error)
"""


def test_micropip_installs_it_and_a_kernel_that_cannot_load_says_why(tmp_path):
    pytest.importorskip("build")
    pytest.importorskip("ziglang")
    build = [sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path, ROOT]
    subprocess.run(build, env=os.environ | {"TILEWRIGHT_TARGET": "wasm"}, check=True)
    node = ["node", Path(__file__).with_name("install.mjs"), RUNTIME, *tmp_path.glob("*.whl")]

    native = np.array(tw.render(tw.load(Path(tw.__file__).with_name("demo") / "cellar.tmx")))
    assert int(subprocess.check_output([*node, START + RENDER])) == zlib.crc32(native)
    assert b"needs a browser with WebAssembly SIMD" in subprocess.check_output(
        [*node, START + BREAK]
    )
