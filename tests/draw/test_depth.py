"""Sprites and the things of every sorted layer are drawn in one order, from back to front."""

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
    noise,
    plain_map,
    sheet,
    shown,
    sprite,
)
from tilewright.kernel.sprites import sort_by_depth


def sorted_objects(tilemap, name="things"):
    return tilemap.layers.add(tw.ObjectLayer(name, properties={"y_sort": True}))


def crowd(count, size, seed=0):
    places = np.random.default_rng(seed).integers(0, size, (count, 2)).tolist()
    return [sprite((n, 255, 9), x, y, 9, 21) for n, (x, y) in enumerate(places)]


def scatter(layers, tiles, seed=1):
    """Each tile goes to one of the layers. They are in even columns, so no two of a row overlap."""
    random = np.random.default_rng(seed)
    for y, x in np.ndindex(12, 6):
        tile, choice = tiles[int(random.integers(len(tiles)))], random.integers(6)
        if random.random() < 0.5:
            layers[choice % len(layers)][2 * x, y] = tile


@pytest.mark.parametrize("zoom", [1, 2.5, 0.5])
@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_tiles_spread_over_three_layers_look_as_they_do_on_one(grid, zoom):
    if grid == GRIDS["oblique both ways"] or (zoom < 1 and grid.tile_height < 16):
        grid = tw.SquareGrid(16, 20, "left-up")
    tiles = sheet(*(noise(grid.tile_width, 50, seed) for seed in range(4)))
    tiles.animate(0, tw.Animation.timed([0, 1], 10))
    pictures = []
    for count in (1, 3):
        tilemap = plain_map(grid=grid)
        scatter([tilemap.add_tile_layer(f"{n}", y_sort=True) for n in range(count)], tiles)
        view = tw.View(tilemap, zoom)
        for view.topleft in [(0, 0), (20, 30), (130, 90)]:
            pictures.append(shown(view, (120, 100), crowd(60, 200), 15))
    assert np.array_equal(pictures[:3], pictures[3:])


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_map_cut_into_rooms_looks_as_it_does_whole(zoom):
    tiles = sheet(*(noise(30, 50, seed) for seed in range(4)), offset=(-7, 0))
    whole = plain_map()
    scatter([whole.add_tile_layer("props", y_sort=True)], tiles)
    scatter([whole.add_tile_layer("roofs", above=True)], sheet(noise(22, 9)), 2)
    rooms = []
    for left, top in [(6, 6), (0, 0), (0, 6), (6, 0)]:
        part = plain_map(size=(6, 6))
        for name, style in (("props", {"y_sort": True}), ("roofs", {"above": True})):
            layer = part.add_tile_layer(name, **style)
            for y, x in np.ndindex(6, 6):
                layer[x, y] = whole.layers[name][left + x, top + y]
        rooms.append(tw.Room(f"{left} {top}", part, (16 * left, 16 * top)))
    sprites = crowd(60, 180)
    for each in sprites[::7]:
        each.map_layer = "ground"
    views = [tw.View(source, zoom) for source in (whole, tw.World(rooms))]
    for view in views:
        view.center = 96, 96
    assert np.array_equal(*(shown(view, (190, 190), sprites) for view in views))


def test_a_room_that_lies_over_another_covers_all_of_it():
    under = plain_map()
    under.add_tile_layer("props", y_sort=True)[1, 1] = sheet(block(GREEN))[0]
    world = tw.World([tw.Room("under", under), tw.Room("over", plain_map(BLUE, (2, 2)), (8, 8))])
    picture = shown(tw.View(world), sprites=[sprite(RED, 4, 30)])
    assert [at(picture, *spot) for spot in [(20, 20), (5, 32), (10, 32)]] == [BLUE, RED, RED]


def test_merged_layers_keep_their_own_paint_and_offset():
    tilemap, tall = plain_map(), sheet(block(WHITE, 16, 40))[0]
    tilemap.add_tile_layer("near", y_sort=True, tint=BLUE, offset=(8, 4))[0, 1] = tall
    things = sorted_objects(tilemap)
    things.add(tw.MapObject("far", 0, 32, tile=tall))
    things.tint = GREEN
    picture = shown(tw.View(tilemap), sprites=[sprite(RED, 4, 10, 16, 24)])
    assert [at(picture, x, 20) for x in (2, 6, 10)] == [GREEN, RED, BLUE]


def test_sprites_still_sort_when_their_layer_is_hidden():
    sorted_objects(tilemap := plain_map()).visible = False
    assert at(shown(tw.View(tilemap), sprites=[sprite(RED, 0, 2), sprite(BLUE, 0, 0)]), 4, 4) == RED


def test_an_edit_to_any_merged_layer_shows_at_once():
    tilemap, tall = plain_map(), sheet(block(GREEN, 16, 40))[0]
    walls, things = tilemap.add_tile_layer("walls", y_sort=True), sorted_objects(tilemap)
    walls[3, 2], view = tall, tw.View(tilemap)
    post = things.add(tw.MapObject("post", 0, 20, tile=tall))
    hero = sprite(RED, 0, 0, 40, 30)

    def seen():
        return [at(shown(view, sprites=[hero]), x, 10) for x in (4, 20)]

    assert seen() == [RED, RED]
    walls[1, 2] = tall
    assert seen() == [RED, GREEN]
    post.y = 40
    assert seen() == [GREEN, GREEN]
    tall.properties["sort_offset"] = -20
    assert seen() == [RED, RED]
    post.properties["sort_offset"] = 0
    assert seen() == [GREEN, RED]


def test_an_actor_keeps_the_sort_offset_of_its_object():
    tilemap, keywords = plain_map(), {"actor": True, "sort_offset": -16}
    rug = tw.MapObject("rug", 0, 32, tile=sheet(block(GREEN))[0], properties=keywords)
    sorted_objects(tilemap).add(rug)
    picture = shown(tw.View(tw.Scene(tilemap)), sprites=[sprite(RED, 0, 14)])
    assert [at(picture, x, 20) for x in (4, 12)] == [RED, GREEN]


def test_a_tree_of_two_cells_sorts_by_its_trunk():
    tilemap, (crown, trunk) = plain_map(), sheet(block(GREEN), block(BLUE))
    crown.properties["sort_offset"] = 16
    props = tilemap.add_tile_layer("props", y_sort=True)
    props[0, 0], props[0, 1] = crown, trunk
    for feet, colors in [(24, [GREEN, BLUE]), (34, [RED, RED])]:
        picture = shown(tw.View(tilemap), sprites=[sprite(RED, 0, feet - 30, 8, 30)])
        assert [at(picture, 2, y) for y in (10, 20)] == colors


def test_what_stands_on_a_plain_layer_between_stays_over_it():
    tilemap, tall = plain_map(), sheet(block(GREEN, 16, 32))[0]
    tilemap.add_tile_layer("walls", y_sort=True)
    tilemap.add_tile_layer("upper floor")[0, 1] = sheet(block(BLUE))[0]
    props = tilemap.add_tile_layer("props", y_sort=True)
    props[0, 1] = props[2, 1] = tall
    hero, view = sprite(RED, 0, 10, 48, 30), tw.View(tilemap)
    assert [at(shown(view, sprites=[hero]), x, 20) for x in (4, 36)] == [GREEN, RED]
    hero.map_layer = "props"
    assert at(shown(view, sprites=[hero]), 4, 20) == RED


def test_an_overhead_layer_covers_every_sorted_one():
    tilemap = plain_map()
    tilemap.add_tile_layer("walls", y_sort=True)
    tilemap.add_tile_layer("overhead")[0, 0] = sheet(block(BLUE))[0]
    sorted_objects(tilemap).add(tw.MapObject("", 0, 32, tile=sheet(block(GREEN, 16, 32))[0]))
    picture = shown(tw.View(tilemap), sprites=[sprite(RED, 8, 10, 8, 30)])
    assert [at(picture, *spot) for spot in [(10, 12), (10, 20), (2, 20)]] == [BLUE, RED, GREEN]


def building(columns, rows, shaped=True):
    """A tile for an isometric grid of 32x16, with a footprint of some cells."""
    width, base = 16 * (columns + rows), 8 * (columns + rows)
    tile = sheet(block(GREEN, width, base + 60))[0]
    if shaped:
        corners = (0, 8 * rows), (16 * rows, 0), (width, 8 * columns), (16 * columns, base)
        tile.shapes.append(tw.MapObject("", 0, 60, shape="polygon", points=corners))
    return tile


@pytest.mark.parametrize("as_object", [False, True])
@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("footprint", [(3, 3), (5, 1), (1, 4), (2, 4), (2, 2, False)], ids=str)
def test_sprites_sort_with_a_building_by_its_footprint(footprint, flipped, as_object):
    grid, tile = GRIDS["isometric"], building(*footprint).flipped(x=flipped)
    tilemap, (columns, rows) = plain_map(grid=grid), footprint[:2][:: -1 if flipped else 1]
    left, bottom = grid.outline(3, 2 + rows)[3][0], grid.outline(2 + columns, 2 + rows)[2][1]
    if as_object:
        layer = sorted_objects(tilemap)
        layer.offset = left + tile.size[0] / 2 - grid.project(0, 0)[0], bottom
        layer.add(tw.MapObject(tile=tile))
    else:
        layer = tilemap.add_tile_layer("town", y_sort=True)
        layer[0, 0], layer.offset = tile, np.subtract((left, bottom), grid.anchor(0, 0)).tolist()
    far = [(2, 3 + n) for n in range(rows)] + [(3 + n, 2) for n in range(columns)]
    near = [(3 + columns, 3 + n) for n in range(rows)] + [(3 + n, 3 + rows) for n in range(columns)]
    view = tw.View(tilemap)
    for cell in far + near:
        x, y = map(int, grid.center(*cell))
        picture = shown(view, (384, 192), [sprite(RED, x - 6, y - 24, 12, 24)])
        covered = (picture[y - 24 : y, x - 6 : x + 6] != RED).any()
        assert covered == (cell in far), cell


def test_a_wide_tree_with_no_shapes_sorts_by_its_foot():
    pixels, grid = block(GREEN, 96, 96), GRIDS["isometric"]
    pixels[60:, :44] = pixels[60:, 52:] = 0
    tilemap = plain_map(grid=grid)
    sorted_objects(tilemap).add(tw.MapObject("", 96, 96, tile=sheet(pixels)[0]))
    x, y = map(int, grid.project(96, 96))
    picture = shown(tw.View(tilemap), (384, 192), [sprite(RED, x - 4, y - 30, 8, 24)])
    assert (at(picture, x, y - 10), at(picture, x - 20, y - 10)) == (GREEN, GREY)


def test_whatever_overlaps_is_sorted_after_what_it_stands_in_front_of():
    for seed in range(40):
        random = np.random.default_rng(seed)
        x, y = random.uniform(0, 200, (2, 40))
        half = np.where(np.arange(40) < 6, random.uniform(10, 60, 40), 0)
        lines = np.column_stack([x - half, y - half / 2, x + half, y + half / 2])
        boxes = np.column_stack([x - half - 1e-3, y - half / 2 - 50, x + half + 1e-3, y + half / 2])
        place = np.argsort(sort_by_depth(np.hstack([lines, boxes])))
        assert sorted(place) == list(range(40))
        overlap = ((boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, None, 2:] > boxes[:, :2])).all(2)
        behind = (y - x / 2)[:, None] < y - x / 2  # The lines are parallel.
        assert (place[:, None] < place)[overlap & behind].all(), seed
