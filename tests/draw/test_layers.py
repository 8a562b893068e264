"""Layers in a view: their order, their styles, and the sprites among them."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import (
    BLUE,
    GREEN,
    GREY,
    GRIDS,
    RED,
    WHITE,
    at,
    block,
    cell_shaped,
    filled,
    noise,
    plain_map,
    sheet,
    shown,
    sprite,
)


def test_the_eight_layers_of_a_console_rpg():
    """Sky, ground, light, bridges, shadow, treetops, fog and UI, with sprites on two levels."""
    tilemap = tw.TileMap(20, 20, tw.SquareGrid(16, 16))
    colors = [GREY, (40, 30, 0), (90, 50, 20), (10, 20, 30), GREEN, (200, 200, 200, 128), WHITE]
    ground, light, bridge, shadow, leaves, fog, panel = sheet(*map(block, colors))
    sky = noise(24, 16)
    tilemap.layers.add(
        tw.ImageLayer("sky", tw.Image(sky), repeat_x=True, repeat_y=True, parallax=(0.5, 0.5))
    )
    layers = {
        "ground": (ground, range(2, 9), {}),
        "light": (light, range(3, 9), {"blend": "add"}),
        "bridge": (bridge, range(5, 9), {"properties": {"above": True}}),
        "shadow": (shadow, range(6, 9), {"blend": "subtract"}),
        "treetops": (leaves, [8], {}),
        "fog": (fog, [13], {"parallax": (2, 1), "opacity": 0.5}),
        "ui": (panel, [9], {"properties": {"fixed": True}}),
    }
    for name, (tile, columns, style) in layers.items():
        layer = tilemap.add_tile_layer(name, **style)
        for column in columns:
            layer[column, 0] = tile
    view = tw.View(tilemap)
    view.topleft = (16, 0)
    sprites = [sprite(BLUE, 16, 4, 160, 4), sprite(RED, 16, 8, 160, 4, map_layer="bridge")]
    picture = shown(view, (160, 16), sprites)

    # The view's centre is (96, 8): the sky moves by half of that, and the fog 96 to the left.
    assert np.array_equal(picture[:4, :16], np.roll(sky, (4, 48 - 16), (0, 1))[:4, :16, :3])
    expected = {  # By column: the map alone, with a sprite under the bridge, and with one on it.
        2: [GREY, BLUE, RED],
        3: [(140, 130, 100), BLUE, RED],
        5: [(90, 50, 20), (90, 50, 20), RED],
        6: [(80, 30, 0), (80, 30, 0), (245, 0, 0)],
        7: [(110, 72, 50), (110, 72, 50), (234, 50, 50)],
        8: [GREEN, GREEN, GREEN],
        10: [WHITE, WHITE, WHITE],
    }
    for column, colors in expected.items():
        actual = [at(picture, column * 16 - 8, y) for y in (0, 4, 8)]
        assert np.abs(np.subtract(actual, colors)).max() <= 1, column


@pytest.mark.parametrize(
    ("map_layer", "color"), [("ground", BLUE), ("roof", RED), ("house", RED), (None, RED)]
)
def test_a_sprite_goes_over_the_layer_that_it_names(map_layer, color):
    tilemap = plain_map()
    tilemap.layers.add(tw.Group("house")).add(filled(tilemap, "roof", sheet(block(BLUE))[0]))
    hero = sprite(RED, 0, 0, map_layer=map_layer)
    assert at(shown(tw.View(tilemap), sprites=[hero]), 0, 0) == color


def test_an_unknown_map_layer_is_named():
    with pytest.raises(KeyError, match=r"'roofs'.*'ground'"):
        shown(tw.View(plain_map()), sprites=[sprite(RED, 0, 0, map_layer="roofs")])


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize("cell", [(4, 4), (5, 4), (4, 5), (5, 5)])
def test_sprites_sort_with_tall_tiles_by_their_feet(grid, cell):
    tilemap = plain_map(grid=grid)
    props = tilemap.add_tile_layer("props", properties={"y_sort": True})
    props[cell] = sheet(block(GREEN, grid.tile_width, 80))[0]
    (x, bottom), view = grid.anchor(*cell), tw.View(tilemap)
    stands = int(bottom - grid._standing_height)
    view.topleft = x, stands - 20
    for feet, color in [(stands - 3, GREEN), (stands + 3, RED)]:
        hero = sprite(RED, x, feet - 30, 8, 30)
        assert at(shown(view, sprites=[hero]), 2, 0) == color


def test_sprites_sort_with_each_other_and_with_tile_objects():
    tilemap = plain_map()
    things = tilemap.layers.add(tw.ObjectLayer("things", properties={"y_sort": True}))
    things.add(tw.MapObject("post", 0, 32, tile=sheet(block(GREEN, 16, 32))[0]))
    near, far = sprite(RED, 8, 4, 16, 30), sprite(BLUE, 0, 0, 32, 30)
    picture = shown(tw.View(tilemap), sprites=[near, far])
    assert [at(picture, x, 10) for x in (2, 10, 20, 28)] == [GREEN, RED, RED, BLUE]


def test_parallax_is_measured_from_the_origin_to_the_centre_of_the_view():
    tilemap = plain_map()
    tilemap.parallax_origin = (20, 10)
    layer = tilemap.add_tile_layer("far", parallax=(0.5, 0))
    layer[0, 0] = sheet(block(RED))[0]
    view = tw.View(tilemap)
    view.center = (40, 30)
    corner = np.argwhere((shown(view) == RED).all(axis=2))[0][::-1]
    assert tuple(corner) == view.to_screen((10, 20)) == view.to_screen((0, 0), layer)
    assert view.cell_at(tuple(corner), "far") == (0, 0)
    assert at(tw.render(tilemap), 0, 0) == RED


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize("zoom", [1, 1.7, 3])
def test_picking_gives_the_cell_that_is_drawn_there(grid, zoom):
    tilemap = tw.TileMap(12, 12, grid)
    tiles = cell_shaped(grid, *[(x, y, 9) for y in range(12) for x in range(12)])
    layer = tilemap.add_tile_layer("ground", offset=(3, -5))
    with layer.edit() as cells:
        cells[:] = np.arange(144).reshape(12, 12) + tilemap.tilesets.add(tiles)
    view = tw.View(tilemap, zoom)
    view.center = np.add(layer.center_of((6, 6)), 0.3)
    picture = shown(view, (40, 30))
    for y, x in np.ndindex(30, 40):
        assert view.cell_at((x, y), layer) == at(picture, x, y)[:2]


def view_of_rooms():
    loaded = []

    def far_room():
        loaded.append("far")
        return plain_map(GREEN, (2, 2))

    rooms = [
        tw.Room("west", plain_map(GREY, (2, 2))),
        tw.Room("east", plain_map(BLUE, (2, 2)), (32, 8)),
        tw.Room("far", far_room, (5000, 0), (32, 32)),
    ]
    return tw.View(tw.World(rooms)), loaded


def test_a_world_is_one_picture_and_loads_rooms_as_they_come_near():
    view, loaded = view_of_rooms()
    picture = shown(view, sprites=[sprite(RED, 28, 4)])
    assert [at(picture, *spot) for spot in [(0, 0), (40, 20), (40, 0)]] == [GREY, BLUE, (0, 0, 0)]
    assert (picture[4:12, 28:36] == RED).all()
    assert (view.cell_at((50, 30)), view.cell_at((50, 30), "ground")) == ((1, 1), (1, 1))
    assert not loaded
    view.topleft = (5000, 0)
    assert at(shown(view), 0, 0) == GREEN


def test_a_translucent_sprite_across_rooms_is_blended_once():
    ghost = sprite(WHITE, 24, 12, 16, 4)
    ghost.image.set_alpha(51)
    picture = shown(view_of_rooms()[0], sprites=[ghost])
    assert (at(picture, 31, 12), at(picture, 32, 12)) == ((131, 131, 131), (51, 51, 251))
