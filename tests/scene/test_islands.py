"""An infinite map whose cells lie too far apart for one array."""

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.sheets import SIDE, sheet_pixels, write, write_sheet
from tilewright.cli import main

FAR = 1_000_000
CORNERS = (-3, -2), (FAR, -FAR)
ISLAND = np.array([[1, 1, 1, 1, 1], [1, 1, 2, 1, 1], [1, 1, 2, 1, 3], [4, 1, 1, 1, 1]], np.uint32)


def islands(corners=CORNERS):
    tilemap = tw.TileMap(8, 8, tw.SquareGrid(SIDE, SIDE), infinite=True)
    sheet = tw.Tileset("sheet", SIDE, SIDE, tw.Image(sheet_pixels()))
    sheet.info(1).properties["solid"] = True
    tilemap.tilesets.add(sheet)
    layer = tilemap.add_tile_layer("land")
    for corner in corners:
        with layer.edit((*corner, 5, 4)) as cells:
            cells[:] = ISLAND
    return tilemap, layer, sheet


def picture(view, corner):
    surface = pygame.Surface((48, 40))
    view.size, view.topleft = (48, 40), ((corner[0] - 2) * SIDE, (corner[1] - 2) * SIDE)
    view.draw(surface)
    return pygame.surfarray.array3d(surface)


def test_the_calls_on_a_layer_work_across_islands():
    tilemap, layer, sheet = islands()
    assert layer.count == 40
    assert layer[FAR + 4, 2 - FAR] == sheet[2]
    assert layer[FAR // 2, 0] is None
    cells = [cell for cell, _ in layer]
    assert cells == sorted(cells, key=lambda cell: cell[::-1])
    assert (len(cells), cells[0], cells[-1]) == (40, (FAR, -FAR), (1, 1))
    assert np.array_equal(layer.read((-3, -2, 5, 4)), ISLAND)
    assert tilemap.area.edges == (-16, -FAR, FAR + 16, 16)
    with pytest.raises(tw.LimitError, match="one array of layer 'land'"):
        _ = layer.cells
    with layer.edit((FAR, -FAR, 5, 4)) as cells:
        cells[:] = 0
    assert tilemap.area == (-16, -16, 32, 32)
    layer[-100, 3] = sheet[0]
    assert tilemap.area == (-112, -16, 128, 32)


def test_cells_are_one_array_wherever_that_fits():
    _, layer, _ = islands([(0, 0), (2000, 1000)])
    assert layer.origin == (0, 0)
    assert np.array_equal(layer.cells[1000:1004, 2000:2005], ISLAND)
    with layer.edit() as cells:
        cells[cells == 1] = 0
    assert layer.count == 8


def test_a_view_follows_a_layer_into_chunks():
    tilemap, layer, sheet = islands(CORNERS[:1])
    view = tw.View(tilemap, clamp=False)
    dense = picture(view, CORNERS[0])
    with layer.edit((*CORNERS[1], 5, 4)) as cells:
        cells[:] = ISLAND
    assert dense.any()
    for corner in CORNERS:
        assert np.array_equal(picture(view, corner), dense)
    layer[FAR - 1, -FAR - 1] = sheet[0]  # In a chunk that is new.
    assert picture(view, CORNERS[1])[4, 4].tolist() == [0, 0, 255]


@pytest.mark.parametrize(("x", "y"), CORNERS)
def test_bodies_and_paths_meet_each_island(x, y):
    tilemap, layer, sheet = islands()
    scene = tw.Scene(tilemap)
    hero = scene.spawn(at=(x * SIDE + 2, (y + 1) * SIDE + 3), size=(2, 2))
    assert len(scene.path(hero, (x + 4, y + 1))) == 7
    assert scene.distance_field((x + 4, y + 1)).distance(hero) == 6
    assert hero.move(40, 0)[0].cell == (x + 2, y + 1)
    layer[x + 2, y + 1], layer[x + 40, y + 1] = None, sheet[1]
    assert hero.move(400, 0)[0].cell == (x + 40, y + 1)
    assert scene.path(*CORNERS) is None
    assert layer[scene.spawn(size=(2, 2)).cell]


def test_a_save_holds_far_edits_and_far_layers(tmp_path):
    tilemap, layer, sheet = islands()
    scene = tw.Scene(tilemap)
    added = tilemap.add_tile_layer("added")
    layer[-FAR, FAR] = added[FAR, FAR] = added[0, 0] = sheet[5]
    scene.save(tmp_path / "slot")
    tilemap, layer, sheet = islands()
    tw.Scene(tilemap).restore(tmp_path / "slot")
    assert layer[-FAR, FAR] == sheet[5]
    assert [cell for cell, _ in tilemap.tile_layer("added")] == [(0, 0), (FAR, FAR)]


def test_tiled_islands_load(tmp_path):
    write_sheet(tmp_path)
    numbers = ",".join(map(str, ISLAND.ravel()))
    chunks = (f'<chunk x="{x}" y="{y}" width="5" height="4">{numbers}</chunk>' for x, y in CORNERS)
    text = f"""<map orientation="orthogonal" width="8" height="8" tilewidth="4" tileheight="4"
infinite="1"><tileset firstgid="1" name="sheet" tilewidth="4" tileheight="4" tilecount="8"
columns="4"><image source="sheet.png"/></tileset><layer name="land" width="8" height="8">
<data encoding="csv">{"".join(chunks)}</data></layer></map>"""
    view = tw.View(tw.load(write(tmp_path / "islands.tmx", text)), clamp=False)
    expected = picture(tw.View(islands()[0], clamp=False), CORNERS[0])
    for corner in CORNERS:
        assert np.array_equal(picture(view, corner), expected)
    with pytest.raises(tw.MapError, match=r"cell \(1, 0\).*tile id 99"):
        tw.load(write(tmp_path / "stale.tmx", text.replace("2,1,3", "2,1,99")))


@pytest.mark.parametrize("name", ["islands.tmx", "islands.tmj"])
def test_islands_are_written_for_tiled_and_can_be_played(name, tmp_path):
    tilemap, layer, _ = islands()
    assert tw.save(tilemap, tmp_path / name) == []
    again = tw.load(tmp_path / name).tile_layer("land")
    assert [(cell, tile.id) for cell, tile in again] == [(cell, tile.id) for cell, tile in layer]
    keys = write(tmp_path / "keys.txt", "right\n" * 5)
    assert main(["play", str(tmp_path / name), "--keys", str(keys)]) == 0
