"""Whatever changes, the next frame equals that of a view that has not drawn before."""

import copy
import cProfile
import gc
import math
import pstats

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
    loose = tw.Tileset("loose", 16, 16)
    loose.info(0).image = tw.Image(noise(12, 12, 3))
    tilemap.layers["things"].add(tw.MapObject("lamp", 26, 30, tile=loose[0]))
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


def set_tileset(field, value):
    return lambda tilemap: setattr(tilemap.tilesets[0], field, value)


def edit_off_the_map(tilemap):
    tilemap.layers.remove(things := tilemap.layers["things"])
    things[0].x = 3
    tilemap.layers.add(things)


def swap_tile_image(tilemap):
    tilemap.object("lamp").tile.tileset.tiles[0].image = tw.Image(noise(20, 11))


EDITS = {
    "sheet": set_tileset("image", tw.Image(noise(80, 16, 9))),
    "tileset offset": set_tileset("offset", (3, -5)),
    "tile width": set_tileset("tile_width", 8),
    "object alignment": set_tileset("object_alignment", "center"),
    "tile image": swap_tile_image,
    "grid": lambda tilemap: setattr(tilemap, "grid", tw.SquareGrid(12, 12)),
    "edit off the map": edit_off_the_map,
    "reorder objects": lambda tilemap: (things := tilemap.layers["things"]).set_objects(
        things.objects[::-1]
    ),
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


def calls(function):
    """A measure of work that does not depend on the machine."""
    profile = cProfile.Profile()
    profile.runcall(function)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "edit",
    [
        set_object("x", 5),
        set_layer("things", "opacity", 0.5),
        swap_tile_image,
        lambda tilemap: tilemap.layers["things"].add(tw.MapObject(tile=tilemap.tilesets[0][0])),
        lambda tilemap: tilemap.layers["things"].remove(tilemap.layers["things"][5]),
    ],
)
def test_the_cost_of_an_edit_does_not_grow_with_the_objects(edit):
    def cost(count):
        view = tw.View(tilemap := furnished())
        for number in range(count):
            tilemap.layers["things"].add(tw.MapObject("", number, 9, tile=tilemap.tilesets[0][1]))
        shown(view)
        edit(tilemap)
        return calls(lambda: shown(view))

    assert cost(500) <= cost(10) + 10


def test_a_games_own_property_costs_nothing():
    view = tw.View(tilemap := furnished())
    shown(view)
    usual = calls(lambda: shown(view))
    for owner in (tilemap, tilemap.layers["top"], tilemap.object("box"), tilemap.tilesets[0][1]):
        owner.properties["health"] = 3
    assert calls(lambda: shown(view)) == usual


def test_objects_that_come_and_go_keep_their_order():
    view, random = tw.View(tilemap := furnished()), np.random.default_rng(0)
    things = tilemap.layers["things"]
    things.draw_order = "index"
    for _ in range(60):
        things.add(tw.MapObject("", *random.integers(0, 50, 2), tile=tilemap.tilesets[0][2]))
        random.choice([things.add, things.remove])(random.choice(things.objects))
        assert np.array_equal(shown(view), shown(tw.View(tilemap)))


def test_swapping_sheets_again_and_again_takes_no_more_memory():
    view, used = tw.View(tilemap := noisy_map()), []
    for seed in range(30):
        tilemap.tilesets[0].image = tw.Image(noise(80, 16, seed))
        used.append(view.frame((64, 48)).passes[0].atlas.pixels_used)
    assert max(used) <= 3 * used[0]


def test_a_sheet_can_shrink_once_its_last_tiles_are_erased():
    view = tw.View(tilemap := noisy_map())
    shown(view)
    with tilemap.layers["ground"].edit() as cells:
        cells[:] = 1
    tilemap.tilesets[0].image = tw.Image(block(RED))
    assert (shown(view) == RED).all()


def test_a_view_leaves_nothing_on_its_map():
    shown(view := tw.View(tilemap := furnished()))
    assert np.array_equal(shown(tw.View(copy.deepcopy(tilemap))), shown(view))
    del view
    gc.collect()
    assert not tilemap.changes._listeners


@pytest.mark.parametrize("time_ms", [math.nan, math.inf])
def test_a_refused_time_does_not_spoil_the_next_draw(time_ms):
    view = tw.View(noisy_map(), follow=(80, 80), smoothing_ms=50)
    with pytest.raises(ValueError, match="time_ms"):
        shown(view, time_ms=time_ms)
    shown(view, time_ms=16)
    assert view.center == (80, 80)
