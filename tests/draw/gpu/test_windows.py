"""Real OpenGL windows, on SDL's offscreen driver. Each runs in a process of its own."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.places import ROOT
from tilewright.cli.play import DEMO

OPEN = "import pygame; pygame.display.set_mode((8, 8), pygame.OPENGL)"


def run(code, folder, driver="offscreen"):
    settings = {"cwd": folder, "env": os.environ | {"SDL_VIDEODRIVER": driver}, "timeout": 120}
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **settings)


@pytest.fixture(scope="module")
def folder(context, tmp_path_factory):
    folder = shutil.copytree(DEMO.parent, tmp_path_factory.mktemp("windows") / "demo")
    if run(OPEN, folder).returncode:
        pytest.skip("SDL cannot open an offscreen OpenGL window here")
    return folder


@pytest.mark.slow
def test_the_examples_in_the_docs_run(folder):
    page = (ROOT / "docs" / "gpu.md").read_text("utf-8")
    blocks = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    close_soon = "import pygame; pygame.init(); pygame.time.set_timer(pygame.QUIT, 1500)"
    done = run("\n".join([close_soon, *blocks, "assert len(set(texture.read())) > 20"]), folder)
    assert done.returncode == 0, done.stderr
