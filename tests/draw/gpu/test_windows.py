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


PLAY = """
import numpy as np, pygame
from tilewright.cli.loading import AS_USUAL
from tilewright.cli.play import DEMO
from tilewright.cli.player.game import Game, Options
from tilewright.cli.player.window import Window
from tilewright.motion.controls import Controls

from tilewright.cli.player import gpu_screen

pygame.display.init()
gpu_screen.has_display = lambda: True  # It counts the offscreen driver as none.
pictures = []
for kind in (Window, gpu_screen.GpuWindow):
    window = kind(Game(Options(DEMO, AS_USUAL)), (320, 240), 2)
    for key in (pygame.K_TAB, pygame.K_c, pygame.K_o):
        window.handle(pygame.Event(pygame.KEYDOWN, key=key))
    window.advance(Controls(), 16)
    pictures.append(pygame.surfarray.array3d(window._picture()).astype(int))
assert np.abs(pictures[0] - pictures[1]).max() <= 3
"""


@pytest.mark.slow
def test_the_player_shows_the_same_map_and_overlays(folder):
    done = run(PLAY, folder)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("before", "arguments", "status", "advice"),
    [
        ("sys.modules['moderngl'] = None", [], 1, "pip install moderngl"),
        ("", [], 1, "without --gpu"),
        ("", ["--screenshot", "a.png"], 2, "for a window"),
    ],
    ids=["no moderngl", "no display", "no window"],
)
def test_play_says_in_one_line_why_it_cannot(tmp_path, before, arguments, status, advice):
    pytest.importorskip("moderngl")
    call = f"sys.exit(main({['play', '--gpu', *arguments]}))"
    done = run(f"import sys\n{before}\nfrom tilewright.cli import main\n{call}", tmp_path, "dummy")
    assert done.returncode == status
    (message,) = done.stderr.splitlines()
    assert advice in message
