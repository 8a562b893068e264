"""Missing images and stale tiles: refused, or with `on_missing` marked and reported."""

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.guess.maps import FIELD, GREEN, box, layer, objects, write_map
from tests.places import ROOT
from tests.scene.tiled import write_world
from tilewright.cli import main

MARK = (255, 0, 255)
CELL = 'tilewidth="16" tileheight="16"'
GONE = '<image source="gone.png" width="16" height="16"/>'
ONE_ODD_CELL = layer("floor", ["?" + FIELD[0][1:], *FIELD[1:]])
ONE_ODD_OBJECT = layer("floor", FIELD) + objects("o", box("", 0, 1, more='gid="99"'))
FAULTS = {
    "stale cell": ONE_ODD_CELL,
    "stale object": ONE_ODD_OBJECT,
    "sheet": f'<tileset firstgid="99" name="x" {CELL} tilecount="1">{GONE}</tileset>{ONE_ODD_CELL}',
    "sheet of no size": (
        f'<tileset firstgid="99" name="x" {CELL}><image source="gone.png"/></tileset>{ONE_ODD_CELL}'
    ),
    "tileset": f'<tileset firstgid="99" source="gone.tsx"/>{ONE_ODD_CELL}',
    "sheet in a game's Qt resources": (
        f'<tileset firstgid="99" name="x" {CELL}><image source=":/x.png"/></tileset>{ONE_ODD_CELL}'
    ),
    "collection": (
        f'<tileset firstgid="99" name="x"><tile id="0">{GONE}</tile></tileset>{ONE_ODD_OBJECT}'
    ),
    "shrunken sheet": (
        f'<tileset firstgid="90" name="x" {CELL} tilecount="10">'
        f'<image source="sheet.png" width="160" height="16"/></tileset>{ONE_ODD_CELL}'
    ),
    "image layer": f"{layer('floor', FIELD)}<imagelayer>{GONE}</imagelayer>",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_is_missing_is_marked_in_play_and_refused_elsewhere(tmp_path, capsys, fault):
    path, problems = write_map(tmp_path, FAULTS[fault]), []
    with pytest.raises(tw.MapError):
        tw.render(tw.load(path))
    assert tw.check(path)

    picture = tw.render(tw.load(path, on_missing=problems.append))[..., :3]
    assert len(problems) == 1
    assert tuple(picture[8, 8]) == MARK
    assert (picture[16:] == GREEN).all()
    assert (picture[:, 16:] == GREEN).all()

    assert main(["play", str(path), "--screenshot", str(tmp_path / "end.png")]) == 0
    assert capsys.readouterr().err.count("warning") == 1
    assert main(["guess", str(path)]) == 0


def test_a_shrunken_sheet_keeps_the_tiles_that_it_has(tmp_path):
    path = write_map(tmp_path, layer("floor", ["b" + FIELD[0][1:], *FIELD[1:]]))
    PIL.Image.new("RGB", (16, 16), GREEN).save(tmp_path / "sheet.png")
    picture = tw.render(tw.load(path, on_missing=lambda error: None))[..., :3]
    assert (tuple(picture[8, 8]), tuple(picture[8, 24])) == (MARK, GREEN)


def test_an_ldtk_project_opens_without_its_images(tmp_path):
    project = (ROOT / "docs" / "files" / "castle.ldtk").read_bytes()
    (path := tmp_path / "castle.ldtk").write_bytes(project)
    picture = tw.render(tw.load_world(path, on_missing=(problems := []).append))
    assert problems
    assert (picture[..., :3] == MARK).all(axis=2).any()


def test_other_faults_are_still_refused(tmp_path):
    path = write_map(tmp_path, layer("floor", FIELD).replace("1,1", "x,1", 1))
    with pytest.raises(tw.MapError):
        tw.load(path, on_missing=lambda error: None)


def test_a_painting_cut_into_one_pixel_tiles(tmp_path):
    side = 80
    painting = np.random.default_rng(1).integers(0, 256, (side, side, 4), np.uint8)
    painting[..., 3] = 255
    painting[:2] = 0
    PIL.Image.fromarray(painting).save(tmp_path / "painting.png")
    size, tile = f'width="{side}" height="{side}"', 'tilewidth="1" tileheight="1"'
    cells = ",".join(map(str, range(1, side * side + 1)))
    (path := tmp_path / "m.tmx").write_text(
        f'<map {size} {tile}><tileset firstgid="1" name="p" {tile}>'
        f'<image source="painting.png" {size}/></tileset>'
        f'<layer name="art" {size}><data encoding="csv">{cells}</data></layer></map>'
    )
    tilemap = tw.load(path)
    assert (tw.render(tilemap) == painting).all()

    scene = tw.Scene(tilemap)
    hero = scene.spawn(None, at=(10, 40), size=(2, 2))
    for _ in range(30):
        hero.steer(tw.Controls.held("right"), 16)
    assert hero.rect.x > 30
    assert not scene.is_solid((5, 5))
    tilemap.layers["art"][5, 5].properties["solid"] = True
    assert scene.is_solid((5, 5))


def test_a_tile_with_a_stale_frame_stands_still(tmp_path):
    frames = '<tile id="0"><animation><frame tileid="50" duration="9"/></animation></tile>'
    sheet = '<image source="sheet.png" width="16" height="16"/>'
    tileset = f'<tileset firstgid="99" name="x" {CELL} tilecount="1">{sheet}{frames}</tileset>'
    path, problems = write_map(tmp_path, tileset + ONE_ODD_CELL), []
    with pytest.raises(tw.MapError, match="cannot play"):
        tw.load(path)
    assert tw.load(path, on_missing=problems.append).tilesets["x"][0].animation is None
    assert len(problems) == 1


def test_a_world_plays_without_a_map_that_is_gone(tmp_path, capsys):
    room = write_map(tmp_path, layer("floor", FIELD))
    path = write_world(tmp_path / "w.world", 64, 64, "gone.tmx", room.name)
    assert tw.check(path)
    assert main(["play", str(path), "--screenshot", str(tmp_path / "shot.png")]) == 0
    assert capsys.readouterr().err.count("gone.tmx does not exist") == 1
