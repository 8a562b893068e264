"""Whatever changes, the next frame equals that of a view that has not drawn before."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, GREEN, RED, at, block, noise, noisy_map, sheet, shown
from tilewright.model.cells import FLIP_X


def furnished():
    tilemap = noisy_map(6)
    tilemap.infinite = True
    tiles = tilemap.tilesets[0]
    tilemap.layers.add(tw.Group("group")).add(tilemap.add_tile_layer("top"))[1, 1] = tiles[
        0
    ].turned()
    tilemap.layers.add(tw.ImageLayer("image", tw.Image(noise(9, 5, 7))))
    tilemap.layers.add(tw.ObjectLayer("things")).add(tw.MapObject("box", 30, 30, tile=tiles[1]))
    return tilemap


def clear_in_bulk(tilemap):
    with tilemap.layers["ground"].edit((1, 0, 2, 2)) as cells:
        cells[:] = 0


def set_cell(cell, tile_of):
    return lambda tilemap: tilemap.layers["top"].__setitem__(cell, tile_of(tilemap.tilesets[0]))


def set_layer(name, field, value):
    return lambda tilemap: setattr(tilemap.layers[name], field, value)


def set_object(field, value):
    return lambda tilemap: setattr(tilemap.object("box"), field, value)


EDITS = {
    "cell": set_cell((0, 0), lambda tiles: tiles[0].turned()),
    "erase": set_cell((1, 1), lambda tiles: None),
    "new, larger tile": set_cell((2, 5), lambda tiles: sheet(noise(40, 90))[0]),
    "grow": set_cell((-1, -1), lambda tiles: tiles[0]),
    "bulk": clear_in_bulk,
    "hide": set_layer("group", "visible", False),
    "opacity": set_layer("group", "opacity", 0.5),
    "tint": set_layer("things", "tint", RED),
    "blend": set_layer("top", "blend", "screen"),
    "offset": set_layer("things", "offset", (2.6, -3)),
    "parallax": set_layer("top", "parallax", (0.5, 2)),
    "fixed": lambda tilemap: tilemap.layers["group"].properties.update(fixed=True),
    "image": set_layer("image", "image", tw.Image(noise(5, 9))),
    "repeat": set_layer("image", "repeat_x", True),
    "reorder": lambda tilemap: tilemap.layers.add(tilemap.layers["ground"]),
    "remove layer": lambda tilemap: tilemap.layers.remove(tilemap.layers["top"]),
    "move object": set_object("x", 5),
    "turn object": set_object("rotation", 30),
    "hide object": set_object("visible", False),
    "remove object": lambda tilemap: tilemap.layers["things"].remove(tilemap.object("box")),
    "animate": lambda tilemap: tilemap.tilesets[0].animate(1, tw.Animation.timed([4, 2], 99)),
    "background": lambda tilemap: setattr(tilemap, "background", tw.Color(*BLUE)),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("zoom", [1, 0.25])
def test_an_edit_shows_on_the_next_frame(edit, zoom):
    tilemap = furnished()
    view, fresh = tw.View(tilemap, zoom), tw.View(tilemap, zoom)
    view.topleft = fresh.topleft = (-8, -8)
    before = shown(view)
    edit(tilemap)
    assert not np.array_equal(shown(view), before)
    assert np.array_equal(shown(view), shown(fresh))


def test_flags_on_an_empty_cell_draw_nothing():
    tilemap = tw.TileMap(2, 1, tw.SquareGrid(16, 16))
    tilemap.tilesets.add(sheet(block(RED)))
    with tilemap.add_tile_layer("ground").edit() as cells:
        cells[0] = FLIP_X | 1, FLIP_X
    assert tw.render(tilemap)[0, ::16, 3].tolist() == [255, 0]


def test_animations_play_in_cells_and_objects_and_can_be_stopped():
    tilemap, tiles = tw.TileMap(2, 1, tw.SquareGrid(16, 16)), sheet(*map(block, (RED, GREEN, BLUE)))
    tiles.animate(0, tw.Animation.shifted([1, 2], shift=2))
    tilemap.add_tile_layer("ground")[0, 0] = tiles[0]
    tilemap.layers.add(tw.ObjectLayer()).add(tw.MapObject("", 16, 16, 9, 16, tile=tiles[0]))
    view, years = tw.View(tilemap), 160 * 10**9
    for ms, color in [(0, GREEN), (79, GREEN), (80, BLUE), (160, GREEN), (years + 80, BLUE)]:
        assert (shown(view, (25, 16), time_ms=ms) == color).all()
    tiles.animate(0, None)
    assert at(shown(view), 0, 0) == at(shown(view), 20, 0) == RED
