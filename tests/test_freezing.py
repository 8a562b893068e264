"""The starter finds its maps when it is frozen. `tools/installs.py` runs PyInstaller itself."""

import shutil
import subprocess
import sys

import pytest

from tests.places import ROOT

# PyInstaller keeps the script in `_internal`, beside the program.
FROZEN = """
import runpy, sys, pygame
sys.frozen, sys.executable = True, sys.argv[1] + "/game"
pygame.event.get = lambda: [pygame.Event(pygame.QUIT)]
print(runpy.run_path(sys.argv[1] + "/_internal/game.py")["scene"].tilemap.path.parent.name)
"""


@pytest.mark.parametrize("home", ["dist", "dist/_internal"])
def test_maps_may_be_beside_the_program_or_inside_it(tmp_path, home):
    (inside := tmp_path / "dist" / "_internal").mkdir(parents=True)
    shutil.copytree(ROOT / "src" / "tilewright" / "starter", tmp_path / home, dirs_exist_ok=True)
    (tmp_path / home / "game.py").replace(inside / "game.py")
    command = [sys.executable, "-c", FROZEN, inside.parent]
    assert subprocess.check_output(command, text=True).strip() == (tmp_path / home).name
