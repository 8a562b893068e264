from pathlib import Path

import numpy as np
import PIL.Image
import pygame
import pytest

from tilewright.cli import main
from tilewright.cli.explorer.window import ExplorerWindow
from tilewright.terrain import Kind, Landscape

SIZE = (480, 270)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def terrain(arguments):
    return main(["terrain", *arguments.split()])


def test_the_table_is_written_and_read_back():
    assert terrain("0013 -o a.bin") == terrain("a.bin -o b.BIN") == 0
    assert terrain("a.bin --bare -o c.bin") == terrain("13 --bare -o d.bin") == 0
    a, b, c, d = (Path(name).read_bytes() for name in ("a.bin", "b.BIN", "c.bin", "d.bin"))
    assert a == b == Landscape.generate(13).to_bytes()
    assert c == d == Landscape.generate(13, objects=False).to_bytes()


def test_pictures_and_meshes(capsys):
    assert terrain("9153 -o a.png --size 64x48") == terrain("9153 -o a.glb") == 0
    assert terrain("9153 -o b.png --size 64x48 --first-person") == 0
    above, inside = (np.asarray(PIL.Image.open(name)) for name in ("a.png", "b.png"))
    assert above.shape == inside.shape == (48, 64, 4)
    assert (above != inside).any()
    assert Path("a.glb").read_bytes().startswith(b"glTF\x02")
    assert "Wrote a.glb" in capsys.readouterr().out


def test_a_table_with_objects_says_what_it_leaves_out(capsys):
    Path("a.bin").write_bytes(Landscape.generate(0).to_bytes())
    assert terrain("a.bin -o a.glb") == 0
    assert "objects on 18 tiles" in capsys.readouterr().out


def test_a_greyscale_picture(capsys):
    PIL.Image.radial_gradient("L").save("bowl.png")
    assert terrain("bowl.png --tiles 16 --height 4 --first-person --size 32x32 -o a.png") == 0
    assert terrain("bowl.png --tiles 16 -o a.bin") == 1
    assert "not 17x17" in capsys.readouterr().err
    assert not Path("a.bin").exists()


def test_with_no_display_it_says_so_and_overwrites_nothing(capsys):
    assert terrain("7 --size 64x36") == terrain("7 --size 64x36") == 0
    assert "no display" in capsys.readouterr().out
    assert {path.name for path in Path().iterdir()} == {
        "landscape-0007.png",
        "landscape-0007-2.png",
    }


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("10000", 2),
        ("-1", 2),
        ("1.5", 2),
        ("hills", 2),
        ("1 -o a.obj", 2),
        ("1 --size 0x5", 2),
        ("a.png --height nan", 2),
        ("missing.bin", 1),
        ("missing.png", 1),
        ("1 -o missing/a.bin", 1),
    ],
)
def test_mistakes(arguments, status, capsys):
    assert terrain(arguments) == status
    assert capsys.readouterr().err
    assert not list(Path().iterdir())


class User:
    def __init__(self, land):
        pygame.display.init()
        self.land, self.window = land, ExplorerWindow(land, "test", SIZE)

    def send(self, kind, **details):
        self.window.handle(pygame.Event(kind, details))

    def point_at(self, x, z, height=0):
        pixel = self.window.rig.camera.to_pixel(self.land.eye_at(x, z, height), SIZE)
        self.send(pygame.MOUSEMOTION, pos=tuple(map(round, pixel)), rel=(9, 9), buttons=(0, 0, 0))

    def click(self, button):
        self.send(pygame.MOUSEBUTTONUP, pos=self.window.pointer, button=button)

    def press(self, key):
        self.send(pygame.KEYDOWN, key=key)

    def wait(self):
        for _ in range(40):
            self.window.advance(100)
        assert not self.window.rig.moving
        self.window.draw()


@pytest.fixture
def user():
    yield User(Landscape.generate(0))
    pygame.display.quit()


def test_pointing_stacking_and_removing(user):
    user.point_at(11, 10)
    assert "0x60:  0110 = altitude 6,  0000 = shape 0" in user.window.editor.describe((11, 10))[1]
    user.click(pygame.BUTTON_LEFT)
    user.press(pygame.K_2)
    user.click(pygame.BUTTON_LEFT)
    assert [piece.kind for piece in user.land.stack(11, 10)] == [Kind.TREE, Kind.BOULDER]
    assert "11 = an object,  101100 = slot 44" in user.window.editor.describe((11, 10))[1]
    user.click(pygame.BUTTON_LEFT)
    assert user.window.notice.startswith("Nothing can stand on a tree")
    user.point_at(11, 10, height=0.5)
    user.click(pygame.BUTTON_RIGHT)
    assert [piece.kind for piece in user.land.stack(11, 10)] == [Kind.BOULDER]


def test_a_drag_turns_and_places_nothing(user):
    yaw = user.window.rig.camera.yaw
    user.send(pygame.MOUSEMOTION, pos=(240, 135), rel=(100, 0), buttons=(1, 0, 0))
    user.click(pygame.BUTTON_LEFT)
    user.wait()
    assert (user.window.rig.camera.yaw, user.land.revision) == (yaw + 30, 0)


def test_standing_on_a_tile_and_back_to_orbit(user):
    above = user.window.rig.camera
    user.point_at(11, 10)
    user.press(pygame.K_f)
    user.wait()
    assert user.window.rig.camera.position == (11.5, 6.875, 10.5)
    user.window.rig.slide(1000, 1000)
    user.wait()
    x, y, z = user.window.rig.camera.position
    assert y == pytest.approx(user.land.altitude_at(x, z) + 0.875)
    user.press(pygame.K_o)
    user.wait()
    assert user.window.rig.camera.position == pytest.approx(above.position)


def test_sight_is_shown_and_put_away(user):
    user.point_at(11, 10)
    for darkened in (~user.land.visible_from(11, 10), False):
        user.press(pygame.K_v)
        user.window.draw()
        marked = user.window.editor.view.marks[..., 3] > 0
        marked[10, 11] = False
        assert (marked == darkened).all()


def test_edits_stay_in_range_and_survive_a_look_at_other_landscapes(user):
    for _ in range(8):
        user.point_at(11, 10)
        user.press(pygame.K_EQUALS)
    assert user.land[11, 10] == 11
    assert "1 to 11" in user.window.notice
    user.press(pygame.K_b)
    assert user.window.editor.land.number == 9999
    user.press(pygame.K_n)
    assert user.window.editor.land is user.land


def test_the_loop_draws_saves_a_picture_and_ends(user):
    for key in (pygame.K_p, pygame.K_ESCAPE):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))
    user.window.run()
    with PIL.Image.open("landscape-test.png") as picture:
        assert picture.size == SIZE
