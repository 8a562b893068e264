"""The starters for consoles, built with `make` and played on emulators."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.consoles import cartridges
from tests.consoles.hardware import reduced
from tilewright.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:Using SDL2 binaries")

COMPILERS = {"gbc": "sdcc", "gba": "arm-none-eabi-gcc"}
FEET = np.array([10, 6])
# Each leg is a direction, the frames that it is held for, and where the feet then are.
TOUR = [
    ("right", 540, (598, 72)),  # Over the bridge, to a wall.
    ("down", 440, (598, 506)),
    ("left", 590, (16, 506)),  # To a tree.
    ("up", 500, (16, 16)),
    ("right", 50, (66, 16)),
    ("down", 30, (66, 34)),  # Only the lower half of a fence is solid.
    ("right", 60, (126, 34)),
    ("down", 46, (126, 80)),
    ("right", 4, (130, 80)),
    ("down", 40, (130, 120)),
    ("right", 30, (160, 106)),  # Up a diagonal, and along the top of its wall.
]


def make(folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "capture_output": True}
    made = subprocess.run("make", **options, text=True)
    assert (made.returncode, made.stderr) == (0, "")
    assert subprocess.run(["make", "-q"], **options).returncode == 0


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folders = {}

    def build(target):
        if not all(map(shutil.which, ["make", COMPILERS[target]])):
            pytest.skip(f"make or {COMPILERS[target]} is not installed")
        if target not in folders:
            folder = tmp_path_factory.mktemp("my game")
            assert main(["new", str(folder), "--target", target]) == 0
            make(folder)
            folders[target] = folder
        return folders[target]

    return build


@contextmanager
def pyboy(target, rom):
    console = pytest.importorskip("pyboy").PyBoy(str(rom), window="null", sound_emulated=False)

    def play(frames, *buttons):
        for button in "up", "down", "left", "right":
            (console.button_press if button in buttons else console.button_release)(button)
        console.tick(frames)
        return reduced(console.screen.ndarray, target)

    try:
        yield play
    finally:
        console.stop(save=False)


class Screens:
    """What the screen should show, wherever the hero's feet are."""

    def __init__(self, folder, shape):
        self._level = reduced(tw.render(tw.load(folder / "level.toml")), "gba")
        self._hero, self._size = tw.load_image(folder / "hero.png").pixels, np.array(shape[1::-1])

    def at(self, feet):
        most = self._level.shape[1::-1] - self._size
        left, top = camera = np.clip(feet + (FEET - self._size) // 2, 0, most)
        screen = self._level[top : top + self._size[1], left : left + self._size[0]].copy()
        (x, y), opaque = feet - camera - (3, 10), self._hero[..., 3] > 0
        screen[y : y + 16, x : x + 16][opaque] = reduced(self._hero, "gba")[opaque]
        return screen

    def follow(self, feet, screen):
        """Where the feet are now, at most a pixel from where they were."""
        for step in np.ndindex(3, 3):
            if np.array_equal(screen, self.at(moved := feet + np.array([0, 1, -1])[list(step)])):
                return moved
        raise AssertionError(f"after {feet}, the screen shows no place that the hero could be")


@pytest.mark.parametrize(
    ("target", "emulator"),
    [("gbc", pyboy), ("gbc", cartridges.libretro), ("gba", cartridges.libretro)],
)
def test_every_frame_of_a_walk_round_the_level_and_into_its_walls(built, target, emulator):
    folder = built(target)
    with emulator(target, folder / f"game.{target}") as play:
        first = play(120)
        screens = Screens(folder, first.shape)
        feet = screens.follow(np.array([67, 72]), first)
        for direction, frames, end in TOUR:
            for frame in range(frames + 3):  # The last few let the screen catch up with the pad.
                feet = screens.follow(feet, play(1, *[direction] * (frame < frames)))
            assert tuple(feet) == end
        # Both ways at once is the most work, and must still take one frame a step.
        for frame in range(103):
            feet = screens.follow(feet, play(1, *["left", "down"] * (frame < 100)))
        assert tuple(feet) == (60, 196)  # The wall was in the way for the first ten.


def test_a_small_room_with_a_wall_at_the_start_and_a_hero_saved_in_full_colour(built, tmp_path):
    folder = shutil.copytree(built("gbc"), tmp_path / "game")
    glyphs = (folder / "level.toml").read_text().partition("map = ")[0]
    (folder / "level.toml").write_text(f"{glyphs}map = '''\n####\n#..#\n####\n'''\n")
    hero = tw.load_image(folder / "hero.png").pixels
    hero = np.where((hero[..., :1] > 240) & (hero[..., 3:] > 0), np.uint8(255), hero)
    PIL.Image.fromarray(hero).save(folder / "hero.png")  # With white, as well as clear pixels.
    make(folder)
    level = tw.render(tw.load(folder / "level.toml"))
    expected = np.tile(level[:16, :16], (9, 10, 1))
    expected[:48, :64] = level
    expected[6:22, 35:51][hero[..., 3] > 0] = hero[hero[..., 3] > 0]
    with cartridges.libretro("gbc", folder / "game.gbc") as play:
        play(120)
        np.testing.assert_array_equal(play(40, "right"), reduced(expected, "gbc"))


def test_the_gba_header_has_its_check_byte(built):
    assert (sum((built("gba") / "game.gba").read_bytes()[0xA0:0xBE]) + 0x19) % 256 == 0


def test_a_starter_needs_an_empty_folder_and_a_known_target(tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    assert main(["new", str(tmp_path), "--target", "gba"]) == 1
    assert main(["new", str(tmp_path / "other"), "--target", "snes"]) == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("Makefile", "mine")]
