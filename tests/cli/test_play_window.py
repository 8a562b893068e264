"""The real window, on an X server of its own, judged by what its screen shows."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import PIL.features
import PIL.Image
import PIL.ImageGrab
import pytest

import tilewright as tw
from tests.guess import maps
from tests.scene.tiled import thing, write_tmj

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("Xvfb") and shutil.which("xdotool") and PIL.features.check("xcb")),
        reason="needs Xvfb and xdotool",
    ),
]

HERO, RED, GREEN, FLOOR = (255, 0, 255), (255, 0, 0), (0, 255, 0), (200, 200, 200)
ROWS = ["." * 60] * 40
ROWS[22] = "." * 30 + "2.#" + "." * 27
PATIENCE_SECONDS = 20


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "900x700x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


class Player:
    def __init__(self, display, path, *options):
        self.display, self.path = display, path
        self.env = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        command = [sys.executable, "-m", "tilewright", "play", path, "--size", "640x480"]
        self.process = subprocess.Popen([*command, "--zoom", "2", *options], env=self.env)

    def focus(self):
        self.window = self.do(
            "search", "--sync", "--onlyvisible", "--pid", self.process.pid
        ).strip()
        self.do("windowmove", self.window, 0, 0, "windowfocus", "--sync", self.window)
        self.do("mousemove", 890, 690)
        self.until(lambda: self.box(HERO))

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.env, text=True, timeout=PATIENCE_SECONDS)

    def where(self, color):
        pixels = np.asarray(PIL.ImageGrab.grab(xdisplay=self.display).convert("RGB"))
        # A channel at a time is several times quicker than `all(axis=2)`.
        return np.logical_and.reduce([pixels[..., n] == level for n, level in enumerate(color)])

    def box(self, color):
        """Round the pixels of a colour, as x, y, width and height; `None` if there are none."""
        rows, columns = self.where(color).nonzero()
        if not len(rows):
            return None
        return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1

    def hero_from(self, color):
        hero, mark = self.box(HERO), self.box(color)
        return hero and mark and (hero[0] - mark[0], hero[1] - mark[1])

    def until(self, is_so):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_so():
            assert self.process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.02)


def has_opengl(display):
    program = "import moderngl; moderngl.create_standalone_context(require=330)"
    env = os.environ | {"DISPLAY": display}
    return not subprocess.run([sys.executable, "-c", program], env=env, check=False).returncode


def write(path, rows):
    start = thing(1, "start", 30 * 16, 21 * 16, fields={"gid": 8})
    return write_tmj(path, " ".join(rows), start)


@pytest.fixture
def player(display, tmp_path):
    player = Player(display, write(tmp_path / "m.tmj", ROWS))
    try:
        player.focus()
        yield player
        player.do("key", "Escape")
        assert player.process.wait(PATIENCE_SECONDS) == 0
    finally:
        player.process.kill()
        player.process.wait()


def test_keys_and_clicks_move_the_hero(player):
    player.until(lambda: player.hero_from(RED) == (0, -64))
    player.do("keydown", "Left")
    player.until(lambda: (player.hero_from(RED) or [0])[0] < -32)
    player.do("keyup", "Left", "key", "r")
    player.until(lambda: player.hero_from(RED) == (0, -64))
    time.sleep(0.5)  # For the camera to settle.
    x, y, _, _ = player.box(RED)
    player.do("mousemove", x + 16 + 96, y + 16, "click", 1)
    player.until(lambda: player.hero_from(RED) == (96, -10))


def test_the_camera_and_the_window(player):
    x, y, _, _ = player.box(RED)
    player.do("mousemove", 200, 200, "mousedown", 1, "sleep", 0.1, "mousemove", 240, 170)
    player.do("sleep", 0.1, "mouseup", 1)
    player.until(lambda: player.box(RED) == (x + 40, y - 30, 32, 32))
    player.do("click", 4)
    player.until(lambda: player.box(RED)[2:] == (48, 48))
    player.do("key", "Tab", "windowsize", player.window, 800, 600)
    player.until(lambda: player.box(FLOOR) == (0, 0, 800, 600))
    player.do("key", "f")
    player.until(lambda: (player.box(RED) or [0] * 4)[2] in (13, 14))


def test_toggles_and_overlays(player):
    wall = (90, 60, 30)
    player.do("key", "Tab", "key", "c")
    player.until(lambda: player.box(wall) is None)
    player.do("key", "p")
    player.until(lambda: player.box(wall))
    player.do("key", "1")
    player.until(lambda: player.box(RED) is None)
    player.do("key", "1", "key", "o")
    player.until(lambda: player.box(RED) and player.box((255, 220, 90)))


def test_saving_reloads_and_a_broken_file_shows_until_it_is_mended(player):
    x, y, _, _ = player.box(RED)
    player.do("key", "Tab", "mousemove", x + 16, y + 16 + 64, "click", 1)
    player.until(lambda: player.hero_from(RED) == (0, 54))
    write(player.path, [row.replace("2", "3") for row in ROWS])
    player.until(lambda: player.hero_from(GREEN) == (0, 54))

    clear = player.where(FLOOR).sum()
    player.path.write_text("{ broken")
    player.until(lambda: player.where(FLOOR).sum() < clear - 5000)
    write(player.path, ROWS)
    player.until(lambda: player.hero_from(RED) == (0, 54) and player.where(FLOOR).sum() == clear)

    with PIL.Image.open(sheet := player.path.with_name("sheet.png")) as image:
        image.paste(GREEN, (32, 0, 48, 16))
        image.save(sheet)
    player.until(lambda: player.hero_from(GREEN) == (0, 54))


@pytest.mark.parametrize("options", [[], ["--gpu"]], ids=["cpu", "gpu"])
def test_an_unmarked_platform_map_is_put_right_and_saved(display, tmp_path, options):
    """The guess finds the ground, but takes the blue shelf for an ornament."""
    empty = "." * 16
    ground = [*[empty] * 5, "..rr............", empty, empty, "r" * 16, "r" * 16]
    shelf = [*[empty] * 4, "........bbb.....", *[empty] * 5]
    hero = maps.objects("Things", maps.box("mainPlayer", 5, 3, more='gid="4"'))
    parts = maps.layer("Layer 1", ground), maps.layer("Decor", shelf), hero
    path = maps.write_map(tmp_path, *parts, size=(16, 10))
    if options and not has_opengl(display):
        pytest.skip("needs moderngl, and OpenGL 3.3 under Xvfb")
    player = Player(display, path, *options)

    def click(cell, button):
        x, y = corner[0] + 32 * cell[0] + 16, corner[1] + 32 * cell[1] + 16
        player.do("mousemove", x, y, "sleep", 0.1, "click", button, "sleep", 0.2)

    def hero_is_on_row(row):
        player.until(lambda: (box := player.box(HERO)) and box[1] == corner[1] + 32 * row)

    try:
        player.focus()
        player.do("key", "Tab", "sleep", 0.3)
        x, y, _, _ = player.box(maps.BLUE)
        corner = x - 32 * 8, y - 32 * 4
        hero_is_on_row(7)

        click((9, 4), 3)
        player.do("mousemove_relative", 40, 32, "sleep", 0.1, "click", 1)  # The menu's second line.
        player.do("keydown", "shift")
        click((9, 1), 1)
        player.do("keyup", "shift")
        hero_is_on_row(3)

        player.do("key", "v", "key", "r")
        hero_is_on_row(1)
        player.do("key", "v")
        hero_is_on_row(3)

        player.do("key", "ctrl+s")
        player.until(tw.rules_path(path).exists)
        x, y, width, height = player.box(HERO)
        feet = (x + width // 2 - corner[0]) / 2, (y + height - corner[1]) / 2
        player.do("key", "Escape")
        assert player.process.wait(PATIENCE_SECONDS) == 0
    finally:
        player.process.kill()
        player.process.wait()

    scene = tw.Scene(tw.load(path))
    actor = scene.spawn(None, size=(10, 14))
    for keys, rests_at in ((), feet[1]), (("right",), 16 * 8):
        for _ in range(60):
            actor.steer(tw.Controls.held(*keys), 16)
            scene.update(16)
        assert actor.rect.bottom == rests_at
        assert keys or actor.rect.centerx == feet[0]
