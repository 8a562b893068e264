"""With no display, any map gives a tour."""

import PIL.Image
import pytest

import tilewright as tw
from tests.formats.ldtk import building as ldtk
from tests.places import DATA, ROOT
from tests.scene.making import properties
from tests.scene.runs import numbers_game
from tests.scene.tiled import line, thing, write_tmj
from tilewright import Controls, Platformer
from tilewright.cli import main
from tilewright.cli.loading import AS_USUAL
from tilewright.cli.play import DEMO
from tilewright.cli.player import overlays, tour
from tilewright.cli.player.game import Game, Options

FILES = ROOT / "docs" / "files"
WORDS = """actor ambient animations blend bridge cost facing fixed floor ghost glyph ladder light
light_color movement name on_enter on_exit on_touch on_use one_way opaque opcodes patrol plane
platform pose quarters shadows solid speed stairs step_ms swims transition water y_sort"""


@pytest.fixture(autouse=True)
def short_tours_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tour, "FRAMES", 4)


def assert_tours(capsys, *call):
    assert main(["play", *map(str, call)]) == 0
    printed = capsys.readouterr()
    assert "no display" in printed.out
    with PIL.Image.open(printed.out.split("Wrote ")[1].strip()) as image:
        assert image.size == tour.SIZE
        assert len(image.convert("RGB").getcolors(1 << 20)) > 1
    return printed.err


@pytest.mark.parametrize(
    "call",
    [
        [],
        [FILES / "keep.toml"],
        [FILES / "keep.toml", "--level", "gallery", "--no-hero"],
        [DATA / "reports" / "ldtk-stacked-tiles" / "map.ldtk"],
        [DATA / "reports" / "adjacent-rooms" / "map.world", "--movement", "platform"],
        [DATA / "reports" / "infinite-negative-chunks" / "map.tmx", "--movement", "cell"],
    ],
)
def test_each_kind_of_map(call, capsys):
    assert assert_tours(capsys, *call) == ""


def test_maps_that_name_no_sheet(tmp_path, capsys):
    assert_tours(capsys, numbers_game(tmp_path), "--rules", "rules.toml")
    (tmp_path / "m.csv").write_text("1,2\n3,4\n")
    assert_tours(capsys, "m.csv", "--sheet", "tiles.png", "--tile-size", 16)


def test_a_tour_replaces_no_file(tmp_path, capsys):
    (old := tmp_path / "keep-tour.gif").write_text("mine")
    assert_tours(capsys, FILES / "keep.toml")
    assert old.read_text() == "mine"


@pytest.mark.parametrize("value", [True, -1, 10**12, 1e300, "", "self:open(1); x = {", "#404040"])
def test_a_strangers_properties_may_collide_with_our_words(tmp_path, capsys, value):
    words = dict.fromkeys(WORDS.split(), value)
    things = [thing(n, "", 16 * n, 16, fields={"gid": 3 * (n - 1)}, **words) for n in (1, 2)]
    tiles = [{"id": 2, "properties": properties(**words)}]
    path = write_tmj(tmp_path / "m.tmj", "..3. .2..", *things, tiles=tiles, **words)
    warnings = assert_tours(capsys, path)
    assert ("warning" in warnings or "own_patrol" in warnings) == (
        isinstance(value, str) and bool(value)
    )
    assert main(["play", str(path), "--screenshot", "end.png"]) == 0


@pytest.mark.parametrize("kind", ["", "npc", "start"])
@pytest.mark.parametrize(("shape", "drawn"), [(10**7, 16), (16, 10**7)])
def test_giant_shapes_are_left_out(tmp_path, capsys, kind, shape, drawn):
    oval = thing(1, "", 0, 0, shape, shape, {"ellipse": True})
    tiles = [{"id": 2, "objectgroup": {"objects": [oval]}}]
    giant = thing(1, "", 40, 16, drawn, drawn, {"gid": 3, "type": kind})
    cliff = line(2, "", [(0, 0), (9, 10**7), (-9, 10**7)], "polygon") | {"type": "solid"}
    path = write_tmj(tmp_path / "m.tmj", "..2. .3..", giant, cliff, tiles=tiles)
    assert assert_tours(capsys, path).count("too large") == 2


def test_the_hero_moves_as_each_room_asks_and_comes_back_from_a_pit(tmp_path):
    write_tmj(tmp_path / "cave.tmj", ".... #...", thing(1, "start", 0, 0), movement="platform")
    door = thing(2, "door", 16, 0, on_enter="warp map=cave.tmj")
    path = write_tmj(tmp_path / "m.tmj", "..", thing(1, "start", 0, 0), door)
    game, kinds = Game(Options(path, AS_USUAL)), []
    while "fell" not in kinds and game.scene.time_ms < 5000:
        kinds += [event.kind for event in game.step(Controls(right=1), 20)]
    assert isinstance(game.hero.controller, Platformer)
    assert (kinds[-1], game.hero.rect.midbottom) == ("fell", (8, 16))


def test_a_level_of_bare_numbers_shows_its_walls(tmp_path):
    numbers = ldtk.layer("Walls", "IntGrid", __cWid=4, __cHei=3, intGridCsv=[1] + [0] * 11)
    level = ldtk.level("sketch", numbers | {"__tilesetDefUid": None})
    values = {"intGridValues": [{"value": 1, "identifier": "wall", "color": "#000000"}]}
    game = Game(Options(ldtk.save(tmp_path, level, definition=values), AS_USUAL))
    assert overlays.opening_legend(game.scene.tilemap) == overlays.COLLIDERS
    assert overlays.opening_legend(tw.load(DEMO)) is None
    colors = PIL.Image.fromarray(tour.record(game, 8).frames[0]).getcolors(2**16)
    walls = sum(n for n, (red, green, blue) in colors if red > 120 and max(green, blue) < 80)
    assert walls >= (8 * ldtk.SIDE - 2) ** 2
