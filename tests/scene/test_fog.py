"""Fog of war: what is known, how it is drawn, and how it is saved."""

import json

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.gpu.pictures import on_cpu
from tests.draw.maps import (
    BLUE,
    GRIDS,
    RED,
    WHITE,
    at,
    block,
    noise,
    noisy_map,
    pixels_of,
    plain_map,
    sheet,
    shown,
    sprite,
)
from tilewright.kernel.atlas import Atlas
from tilewright.kernel.compose import Pass
from tilewright.kernel.fog import sample
from tilewright.model.cell_sampling import cells_at, centers_of

UNSEEN, REMEMBERED, VISIBLE = tw.Visibility
BLACK, DIM = (0, 0, 0), (128, 128, 128)


def field(size=(30, 12), grid=GRIDS["orthogonal"]):
    return plain_map(WHITE, size, grid)


def walled(size=(30, 12)):
    """A wall down column 8."""
    tilemap = field(size)
    walls, brick = tilemap.add_tile_layer("walls"), sheet(block(BLUE), name="brick")[0]
    walls.properties["solid"] = True
    for y in range(size[1]):
        walls[8, y] = brick
    return tilemap


def put(scene, cell, color=None, **more):
    image = None if color is None else tw.Image(block(color, 6, 6))
    x, y = scene.room.center_of(cell)
    return scene.spawn(image, at=(x, y + 3), size=(6, 6), **more)


def watched(source, cell=(4, 5), radius=3):
    scene = tw.Scene(source)
    scene.fog.add_eye(hero := put(scene, cell, name="hero"), radius)
    return scene, hero


def whole_view(scene, zoom=1):
    view = tw.View(scene, zoom, clamp=False)
    view.topleft = scene.room.rect.topleft
    return view


def middle(picture, cell):
    return at(picture, cell[0] * 16 + 8, cell[1] * 16 + 8)


def test_cells_go_from_unseen_to_visible_to_remembered():
    scene, hero = watched(field())
    assert (scene.fog[7, 5], scene.fog[8, 5]) == (VISIBLE, UNSEEN)
    scene.warp(hero, (12, 5))
    scene.update(16)
    scene.warp(hero, (24, 5))
    assert [scene.fog[x, 5] for x in (4, 12, 18, 24)] == [REMEMBERED, REMEMBERED, UNSEEN, VISIBLE]
    picture = shown(whole_view(scene), (480, 192))
    assert [middle(picture, (x, 5)) for x in (4, 18, 24)] == [DIM, BLACK, WHITE]


def test_walls_block_sight_until_they_are_opened():
    scene, hero = watched(walled(), (6, 5), 6)
    assert (scene.fog[8, 5], scene.fog[9, 5]) == (VISIBLE, UNSEEN)
    scene.tilemap.layers["walls"][8, 5] = None
    assert (scene.fog[11, 5], scene.fog[9, 1]) == (VISIBLE, UNSEEN)
    scene.fog.add_eye(hero, 6, through_walls=True)
    assert scene.fog[9, 1] == VISIBLE


@pytest.mark.parametrize(("dx", "dy"), [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_an_eye_sees_past_a_corner_but_not_between_two(dx, dy):
    scene, _ = watched(walled(), (4, 5))
    walls = scene.tilemap.layers["walls"]
    walls[4 + dx, 5] = walls[8, 0]
    assert scene.fog[4 + dx, 5 + dy] == VISIBLE
    walls[4, 5 + dy] = walls[8, 0]
    assert scene.fog[4 + dx, 5 + dy] == REMEMBERED


def test_eyes_add_up_and_one_that_goes_takes_only_its_own():
    scene, _ = watched(field())
    scene.fog.add_eye(scout := put(scene, (8, 5)), 3)
    assert scene.fog[10, 5] == VISIBLE
    scout.remove()
    assert (scene.fog[6, 5], scene.fog[10, 5]) == (VISIBLE, REMEMBERED)
    scene.respawn(scout)
    assert scene.fog[10, 5] == VISIBLE
    scene.fog.remove_eye(scout)
    assert scene.fog[10, 5] == REMEMBERED


def test_reveal_and_forget():
    scene, _ = watched(field())
    in_sight = scene.fog.read()
    scene.fog.reveal()
    assert (scene.fog.read() == np.maximum(in_sight, REMEMBERED)).all()
    scene.fog.forget(tw.Rect(0, 0, 20, 12))
    assert [scene.fog[x, 5] for x in (4, 19, 20)] == [VISIBLE, UNSEEN, REMEMBERED]
    scene.fog.forget()
    assert (scene.fog.read() == in_sight).all()


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_on_every_grid_edges_are_soft_and_the_unseen_stays_dark(grid):
    scene, hero = watched(field((12, 12), grid), (6, 6), 2.5)
    rect, levels = scene.room.rect, scene.fog.read()
    assert {(x, y) for y, x in np.argwhere(levels)} == scene.field_of_view(hero, 2.5)
    light = shown(whole_view(scene), rect.size)[..., 0]
    y, x = np.indices(light.shape) + 0.5
    columns, rows = cells_at(grid, x + rect.x, y + rect.y)
    unseen = np.pad(levels, 30)[rows + 30, columns + 30] == UNSEEN
    assert light[unseen].max() <= (0 if grid.orientation == "orthogonal" else 0.05 * 255)
    x, y = centers_of(grid, *np.nonzero(levels.T == UNSEEN))
    assert not light[(y - rect.y).astype(int), (x - rect.x).astype(int)].any()
    assert light[unseen].mean() < 1
    assert light[int(hero.center[1] - rect.y), int(hero.center[0] - rect.x)] == 255
    assert np.abs(np.diff(light)).max() < 100


@pytest.mark.parametrize("zoom", [1, 2.5, 0.3, 0.1])
@pytest.mark.parametrize("name", ["orthogonal", "isometric", "hexagonal x"])
def test_a_view_that_keeps_up_shows_what_a_new_one_does(name, zoom):
    scene, hero = watched(field((40, 40), GRIDS[name]), (20, 20), 5)
    random, view = np.random.default_rng(0), tw.View(scene, zoom, hero)
    for turn in range(20):
        for _ in range(20 if turn == 9 else 1):  # More changes than are listed.
            scene.warp(hero, np.clip(hero.cell + random.integers(-3, 4, 2), 0, 39))
            scene.update(16)
        if turn == 5:
            scene.fog.remembered_color = 0, 0, 90, 100
        if turn == 14:
            scene.fog.forget()
        assert (shown(view, (200, 150)) == shown(tw.View(scene, zoom, hero), (200, 150))).all()


def test_actors_and_their_lamps_hide_and_landmarks_are_remembered():
    scene, _ = watched(field())
    scene.fog.reveal()
    near, far, chest = (put(scene, (x, 5), RED) for x in (5, 15, 20))
    scene.fog.landmarks.add(chest)
    picture = shown(view := whole_view(scene), (480, 192))
    assert [middle(picture, each.cell) for each in (near, far, chest)] == [RED, DIM, (128, 0, 0)]
    scene.ambient = 100, 100, 100
    dark = shown(view, (480, 192))
    scene.lights.append(tw.Light(far))
    assert (shown(view, (480, 192)) == dark).all()
    scene.ambient, scene.fog.enabled = None, False
    assert middle(shown(view, (480, 192)), far.cell) == RED


def test_the_interface_is_over_the_fog_and_the_edge_of_the_map_does_not_fade():
    tilemap = field()
    tilemap.add_tile_layer("ui", fixed=True)[20, 0] = sheet(block(RED), name="ui")[0]
    picture = shown(whole_view(watched(tilemap, (0, 5))[0]), (480, 192))
    assert (middle(picture, (20, 0)), at(picture, 0, 88)) == (RED, WHITE)


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize("far", [0, 100_000])
def test_the_kernel_samples_the_cell_that_is_at_each_point(grid, far):
    scene = tw.Scene(tw.TileMap(0, 0, grid, infinite=True))
    area, random = tw.Rect(far - 40, -far - 40, 80, 80), np.random.default_rng(0)
    scene.fog.enabled = True
    scene.fog.reveal(tw.VisibleCells(known := random.random((80, 80)) < 0.5, area.topleft))
    left, top = np.add(grid.center(far, -far), (-90.317, -70.683))
    levels = sample(scene.fog._cover().for_kernel([scene.room]), (left, top), (3, 2), (60, 70))
    y, x = np.indices(levels.shape) + 0.5
    columns, rows = cells_at(grid, left + 3 * x, top + 2 * y)
    assert np.array_equal(levels, known[rows - area.y, columns - area.x])


def test_a_corridor_still_shows_from_far_out():
    scene, _ = watched(field((64, 64)), (0, 0), 0)
    scene.fog.reveal(tw.Rect(0, 30, 64, 3))
    assert shown(whole_view(scene, 1 / 8), (128, 128))[60:66, 64].any()


def with_towers(name, *cells):
    """Red towers, three cells high, on white ground."""
    tilemap = field((12, 12), grid := GRIDS[name])
    tower = sheet(block(RED, grid.tile_width, 3 * grid.tile_height), name="tower")[0]
    layer = tilemap.add_tile_layer("towers", y_sort=True)
    for cell in cells:
        layer[cell] = tower
    return tilemap, tower


def above(view, cell, cells=1):
    """What shows some cells' heights above the middle of a cell."""
    room = view.room
    (x, y), picture = room.center_of(cell), shown(view, room.rect.size)
    y -= cells * room.tilemap.grid.tile_height
    return at(picture, int(x - room.rect.x), int(y - room.rect.y))


@pytest.mark.parametrize("name", ["orthogonal", "isometric", "staggered y", "hexagonal x"])
def test_a_tall_tile_has_the_fog_of_its_own_cell(name):
    tilemap, tower = with_towers(name, (6, 8))
    scene, hero = watched(tilemap, (6, 8), 0)
    assert above(view := whole_view(scene), (6, 8)) == pytest.approx(RED, abs=20)  # A soft edge.
    scene.warp(hero, (11, 11))
    assert above(view, (6, 8)) == pytest.approx((128, 0, 0), abs=10)
    scene.fog.reveal()
    scene.fog.forget([(6, 8)])
    assert above(view, (6, 8)) == BLACK
    tilemap.layers["towers"][6, 8] = None
    assert above(view, (6, 8), 2) == DIM
    tilemap.layers["towers"][6, 8] = tower
    assert above(view, (6, 8), 2) == BLACK


@pytest.mark.parametrize("name", ["orthogonal", "isometric", "hexagonal y"])
def test_among_tall_tiles_a_view_that_keeps_up_shows_what_a_new_one_does(name):
    random = np.random.default_rng(0)
    tilemap, tower = with_towers(name, *map(tuple, random.integers(0, 12, (20, 2)).tolist()))
    scene, hero = watched(tilemap, (6, 6), 2)
    hero.image = tw.Image(block(BLUE, 10, 60))
    view = tw.View(scene, 2, hero)
    for turn in range(30):
        scene.warp(hero, np.clip(hero.cell + random.integers(-2, 3, 2), 0, 11))
        scene.update(16)
        tilemap.layers["towers"][hero.cell[0], turn % 12] = tower if turn % 3 else None
        if turn == 20:
            tilemap.layers["towers"].offset = 3, -20
        assert (shown(view, (150, 150)) == shown(tw.View(scene, 2, hero), (150, 150))).all()


def stand(tilemap, tower, how, cell):
    """Put a tower where a cell's tile would be. Returns the function that takes it away."""
    (x, y), (width, height) = tilemap.grid.anchor(*cell), tower.size
    if how == "loose":
        layer, placed = tilemap.layers["towers"], [(0, x, y, tilemap.tilesets.cell(tower), -1, 1)]
        layer._change_loose([], placed)
        return lambda: layer._change_loose(placed, [])
    if how == "stretched":
        tower = sheet(block(RED, 4, 4), name="small")[0]
    tower.tileset.object_alignment = "bottomleft"
    things = tilemap.layers.add(tw.ObjectLayer("things"))
    if tilemap.grid.orientation == "isometric":  # Objects are stored along its axes.
        across, down = (x - tilemap.grid._corner(0, 0)[0]) / width * height / 3, y
        x, y = down + across, down - across
    things.add(thing := tw.MapObject("", x, y, width, height, shape="tile", tile=tower))
    return lambda: things.remove(thing)


@pytest.mark.parametrize("how", ["loose", "object", "stretched"])
@pytest.mark.parametrize("name", ["orthogonal", "isometric", "hexagonal x"])
def test_a_tall_object_or_loose_tile_has_the_fog_of_the_cell_at_its_foot(name, how):
    tilemap, tower = with_towers(name, (0, 0))
    scene, hero = watched(tilemap, (6, 8), 0)
    assert above(view := whole_view(scene), (6, 8)) == BLACK
    take_away = stand(tilemap, tower, how, (6, 8))
    assert above(view, (6, 8)) == pytest.approx(RED, abs=20)  # A soft edge.
    scene.warp(hero, (11, 11))
    assert above(view, (6, 8)) == pytest.approx((128, 0, 0), abs=10)
    scene.fog.reveal()
    scene.fog.forget([(6, 8)])
    assert above(view, (6, 8)) == BLACK
    take_away()
    assert above(view, (6, 8), 2) == DIM


@pytest.mark.parametrize("zoom", [2, 0.5])
def test_among_moving_objects_a_view_that_keeps_up_shows_what_a_new_one_does(zoom):
    random, tilemap = np.random.default_rng(0), field((40, 40))
    tower, things = sheet(block(RED, 20, 48), name="tower")[0], tw.ObjectLayer("things")
    tilemap.layers.add(things)
    for x, y in random.integers(0, 640, (80, 2)).tolist():
        things.add(tw.MapObject("", x, y, 20, 48, shape="tile", tile=tower))
    scene, hero = watched(tilemap, (20, 20), 3)
    view, size = tw.View(scene, zoom, hero), (int(100 * zoom),) * 2
    for turn in range(40):
        scene.warp(hero, np.clip(hero.cell + random.integers(-3, 4, 2), 0, 39))
        scene.update(16)
        things[turn].x, things[turn].y = (hero.center + random.integers(-90, 90, 2)).tolist()
        things[turn].rotation = turn % 3 * 20
        things.offset = (3, -20) if turn > 30 else (0, 0)
        assert (shown(view, size) == shown(tw.View(scene, zoom, hero), size)).all()


def test_all_of_a_wide_house_lights_up_when_its_foot_is_seen():
    tilemap, house = field(), sheet(block(RED, 208, 48), name="house")[0]
    things = tilemap.layers.add(tw.ObjectLayer("things", properties={"y_sort": True}))
    things.add(tw.MapObject("", 0, 96, 208, 48, shape="tile", tile=house))
    scene, hero = watched(tilemap, (25, 5), 0)
    assert middle(shown(view := whole_view(scene), (480, 192)), (1, 4)) == BLACK
    scene.warp(hero, (6, 5))
    assert {middle(shown(view, (480, 192)), (x, 4)) for x in (1, 11)} == {RED}


def test_a_wide_picture_that_is_not_sorted_by_depth_is_ground():
    tilemap = field((12, 12))
    floor = sheet(block(RED, 192, 192), name="floor")[0]
    things = tilemap.layers.add(tw.ObjectLayer("things"))
    things.add(tw.MapObject("", 0, 192, 192, 192, shape="tile", tile=floor))
    picture = shown(whole_view(watched(tilemap, (3, 3), 2)[0]), (192, 192))
    assert (middle(picture, (3, 3)), middle(picture, (9, 3))) == (RED, BLACK)


@pytest.mark.parametrize("name", ["orthogonal", "isometric"])
def test_a_tall_actor_has_the_fog_of_its_own_cell_and_shows_nothing_round_it(name):
    scene, hero = watched(field((12, 12), GRIDS[name]), (8, 8), 0)
    hero.image = tw.Image(block(RED, 6, 60))
    picture = shown(view := whole_view(scene), scene.room.rect.size)
    x, y, *_ = hero.image_rect.moved(-scene.room.rect.x, -scene.room.rect.y)
    assert (picture[y : y + 60, x : x + 6] == RED).all()
    assert picture[: y + 30].any(axis=2).sum() == 6 * 30
    scene.fog.remove_eye(hero)
    scene.fog.landmarks.add(hero)
    assert above(view, (8, 8), 2) == (128, 0, 0)
    hero.remove()
    assert above(view, (8, 8), 2) == BLACK


def two_rooms(adjoining=True):
    rooms = tw.Room("west", field((10, 12))), tw.Room("east", field((10, 12)), (160, 0))
    world = tw.World(rooms)
    world.adjoining = adjoining
    return world


def test_sight_crosses_into_an_adjoining_room_with_no_seam():
    (one, _), (two, _) = (watched(each, (8, 5), 4) for each in (field((20, 12)), two_rooms()))
    assert (shown(whole_view(one), (320, 192)) == shown(whole_view(two), (320, 192))).all()
    assert (two.fog.read(room=two.world["east"]) == one.fog.read()[:, 10:]).all()
    assert (two.fog[12, 5], two.fog[13, 5]) == (VISIBLE, UNSEEN)


def test_each_room_remembers_its_own_and_may_have_no_fog():
    scene, hero = watched(two_rooms(adjoining=False), (8, 5))
    scene.update(16)
    scene.warp(hero, (1, 1), room="east")
    assert (scene.fog[8, 5], scene.fog.read(room=scene.world["west"])[5, 8]) == (UNSEEN, REMEMBERED)
    assert middle(shown(view := whole_view(scene), (160, 192)), (8, 5)) == BLACK
    scene.fog.clear_rooms.add("east")
    assert (shown(view, (160, 192)) == 255).all()


def test_a_save_holds_fog_and_colours_and_a_reset_drops_them(tmp_path):
    def world():
        made = two_rooms()
        made["west"].tilemap.layers["ground"].colors[0, 0] = BLUE
        return made

    scene, hero = watched(world(), (8, 5), 4)
    scene.save(early := tmp_path / "early.json")
    first = shown(view := whole_view(scene), (320, 192))
    scene.warp(hero, (2, 2))
    scene.fog.landmarks.add(put(scene, (9, 5), RED))
    scene.fog.remembered_color = 0, 40, 0, 100
    scene.tilemap.layers["ground"].colors.fill([(0, 0), (2, 3)], (9, 200, 9, 200))
    scene.tilemap.add_tile_layer("marks").colors[1, 1] = RED
    scene.save(late := tmp_path / "late.json")
    second = shown(view, (320, 192))

    other = tw.Scene(world())
    other.restore(late)
    assert (shown(whole_view(other), (320, 192)) == second).all()
    assert other.tilemap.layers["marks"].colors[1, 1] == (*RED, 255)
    other.warp(other.hero, (2, 10))
    assert other.fog[2, 10] == VISIBLE
    scene.restore(early)
    assert (shown(view, (320, 192)) == first).all()
    scene.reset()
    assert not scene.fog.enabled
    assert not scene.fog.read().any()
    assert scene.tilemap.layers["ground"].colors[0, 0] == (*BLUE, 255)


@pytest.mark.parametrize(
    "damage",
    [
        lambda fog: fog["eyes"].update(dict.fromkeys(fog["eyes"], (1e9, False))),
        lambda fog: next(iter(fog["seen"].values())).update(mask="AAAA"),
        lambda fog: next(iter(fog["seen"].values())).update(tiles=[]),
        lambda fog: fog["seen"].update(nowhere=next(iter(fog["seen"].values()))),
    ],
)
def test_damaged_fog_is_refused_and_nothing_changes(damage, tmp_path):
    scene, _ = watched(field())
    scene.save(path := tmp_path / "slot.json")
    damage((save := json.loads(path.read_text()))["fog"])
    path.write_text(json.dumps(save))
    scene.fog.reveal()
    with pytest.raises(tw.MapError):
        scene.restore(path)
    assert scene.fog.read().all()


def test_a_wrong_eye_is_refused_at_once():
    scene, hero = watched(field())
    with pytest.raises(TypeError, match="an eye is an actor"):
        scene.fog.add_eye((3, 4))
    with pytest.raises(ValueError, match="radius"):
        scene.fog.add_eye(hero, float("nan"))
    with pytest.raises(ValueError, match="another scene"):
        scene.fog.add_eye(watched(field())[1])


def test_islands_far_apart_keep_only_what_was_seen(tmp_path):
    tilemap = tw.TileMap(4, 4, GRIDS["orthogonal"], infinite=True)
    tilemap.add_tile_layer("ground")[-3, -2] = sheet(block(WHITE))[0]
    scene, hero = watched(tilemap, (-3, -2))
    scene.fog.reveal([(10**6, 10**6)])
    scene.fog.reveal(tw.Rect(2**40, 0, 2, 2))  # No map has such cells.
    scene.save(path := tmp_path / "slot.json")
    scene.restore(path)
    assert path.stat().st_size < 3000
    assert scene.fog[10**6, 10**6] == REMEMBERED
    assert at(shown(tw.View(scene, follow=hero, clamp=False)), 32, 24) == WHITE
    assert shown(tw.View(scene, 1 / 4096, follow=hero, clamp=False), (400, 400)).shape


def test_a_minimap_has_fog_and_marks_but_no_night_or_interface():
    tilemap = field((32, 12))
    tilemap.add_tile_layer("ui", fixed=True)[3, 5] = sheet(block(BLUE), name="ui")[0]
    scene, hero = watched(tilemap)
    scene.ambient = 10, 10, 10
    scene.fog.reveal([(20, 5)])
    rat = put(scene, (20, 5))
    picture = pixels_of(tw.minimap(scene, (128, 48), marks={hero: RED, rat: RED, (8, 8): BLUE}))
    colors = [at(picture, 4 * x + 2, 4 * y + 2) for x, y in [(3, 5), (4, 5), (12, 5), (0, 0)]]
    assert colors == [WHITE, RED, BLACK, BLUE]
    assert at(picture, 82, 22) == pytest.approx(DIM, abs=1)
    tilemap.layers["ground"].colors[3, 5] = BLUE
    assert at(pixels_of(tw.minimap(scene, (128, 48))), 14, 22) == BLUE
    assert at(pixels_of(tw.minimap(scene, (40, 40), zoom=0.25, marks={hero: RED})), 20, 20) == RED


def test_a_minimap_of_a_map_is_fitted_and_clear_round_it():
    picture = tw.minimap(field((32, 16)), (64, 64))
    assert picture.get_bounding_rect() == pygame.Rect(0, 16, 64, 32)
    with pytest.raises(ValueError, match="size"):
        tw.minimap(field(), (0, 10))


@pytest.mark.parametrize("zoom", [1, 2.5, 0.3])
@pytest.mark.parametrize("name", ["orthogonal", "orthogonal, odd", "isometric", "hexagonal y"])
def test_runs_of_flat_tiles_draw_as_single_tiles_do(name, zoom):
    scene, hero = watched(field((40, 40), GRIDS[name]), (20, 20))
    scene.fog.reveal(tw.Rect(10, 17, 20, 6))
    scene.fog.unseen_color, scene.fog.remembered_color = (30, 0, 60), (0, 40, 200, 90)
    walker = sprite(RED, *scene.room.center_of((18, 20)), 60, 60)
    frame = tw.View(scene, zoom, hero).frame(size := (403, 301), [walker])
    in_runs = on_cpu(frame, size)
    frame.passes[-1].struct.has_flat_tiles = False
    assert np.abs(in_runs - on_cpu(frame, size)).max() <= 1
    assert (in_runs[..., 3] == 255).all()


@pytest.mark.parametrize("extra", ["none", "light", "offset", "faded", "colours", "interface"])
@pytest.mark.parametrize("name", ["orthogonal", "orthogonal, odd", "isometric"])
def test_shading_tiles_and_stored_rows_gives_the_pixels_of_painting(name, extra):
    tilemap = field((40, 40), GRIDS[name]) if name != "orthogonal" else noisy_map(40)
    holed = noise(*(size := (tilemap.grid.tile_width, tilemap.grid.tile_height)))
    holed[::3, : size[0] // 2] = 0
    over, tile = tilemap.add_tile_layer("over", fixed=extra == "interface"), sheet(holed)[0]
    for x, y in np.random.default_rng(0).integers(0, 40, (300, 2)).tolist():
        over[x, y], tilemap.layers["ground"][y, x] = tile, None
    over.offset, over.opacity = (5 * (extra == "offset"), 0), 0.5 if extra == "faded" else 1
    over.colors.fill(tw.Rect(0, 0, 20 * (extra == "colours"), 40), RED)
    scene, hero = watched(tilemap, (20, 20))
    scene.ambient = (90, 120, 200) if extra == "light" else None
    scene.fog.reveal(tw.Rect(0, 0, 40, 26))
    scene.fog.remembered_color = 0, 40, 200, 90
    walker = sprite(RED, *scene.room.center_of((14, 17)), 30, 30)
    view, size = tw.View(scene, follow=hero), (403, 301)
    for _ in range(3):  # The atlas is shaded from the second frame, and grows for the third.
        frame = view.frame(size, [walker])
    shaded = on_cpu(frame, size)
    # Under a pass that changes nothing, the fog is painted like any other layer.
    frame.passes = [*frame.passes, Pass(Atlas(), ambient=0xFFFF_FFFF)]
    assert (shaded == on_cpu(frame, size)).all()


def test_remembered_land_is_dimmed_over_a_layer_between_pixels():
    tilemap = field()
    tilemap.add_tile_layer("far", parallax=(0.5, 1))[9, 4] = sheet(block(WHITE), name="far")[0]
    scene, _ = watched(tilemap, (0, 0), 0)
    scene.fog.reveal()
    view = tw.View(scene, 3, clamp=False)
    view.topleft = 101.4, 50
    assert (shown(view, (600, 90)) == DIM).all()


def test_a_tile_that_is_new_to_the_view_is_dimmed_at_once():
    scene, _ = watched(field())
    scene.fog.reveal()
    view, ground = whole_view(scene), scene.tilemap.layers["ground"]
    for turn in range(4):
        shown(view, (480, 192))
        ground[20, 10] = sheet(block((250 - turn, 0, 0)), name=f"red {turn}")[0]
        assert middle(shown(view, (480, 192)), (20, 10)) == pytest.approx((125, 0, 0), abs=2)


def pillars(tilemap):
    """Returns the function that fills an area with floor, and a pillar here and there."""
    tilemap.tilesets.add(tiles := sheet(block(WHITE), block(BLUE)))
    tiles.info(1).properties["solid"] = True
    ground = tilemap.add_tile_layer("ground")

    def fill(area):
        y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
        with ground.edit(area) as cells:
            cells[:] = 1 + ((x % 5 == 0) & (y % 7 == 0))

    return fill


def test_an_endless_map_has_the_fog_and_colours_of_a_finite_one(tmp_path):
    def endless():
        tilemap = tw.TileMap(0, 0, GRIDS["orthogonal"], infinite=True)
        tilemap.generate(pillars(tilemap), chunk=16)
        return tilemap

    def pictures(scene):
        small = tw.minimap(scene, (64, 64), zoom=1 / 8)
        return shown(tw.View(scene, follow=scene.hero), (320, 240)), pixels_of(small)

    finite = tw.TileMap(100, 100, GRIDS["orthogonal"])
    pillars(finite)(finite.area)
    scenes = [watched(each, (41, 48), 6)[0] for each in (finite, endless())]
    for scene in scenes:
        scene.tilemap.layers["ground"].colors.fill(tw.Rect(46, 46, 4, 4), RED)
        for x in range(42, 52):
            scene.warp(scene.hero, (x, 48))
            scene.update(16)
    scenes[1].save(path := tmp_path / "slot.json")
    scenes.append(tw.Scene(endless()))
    scenes[2].restore(path)
    for scene in scenes[1:]:
        assert all(map(np.array_equal, pictures(scene), pictures(scenes[0])))
    assert np.array_equal(pixels_of(tw.minimap(scenes[2], (64, 64))), pictures(scenes[0])[1])
    with pytest.raises(ValueError, match="say which cells"):
        scenes[1].fog.reveal()


def test_the_fill_of_an_endless_map_cannot_set_colours():
    tilemap = tw.TileMap(0, 0, GRIDS["orthogonal"], infinite=True)
    ground = tilemap.add_tile_layer("ground")
    tilemap.generate(lambda area: ground.colors.fill(area, RED))
    with pytest.raises(ValueError, match="cannot set colours"):
        ground[0, 0]


def test_fog_and_colours_outlive_the_unloading_of_their_room(tmp_path):
    def world():
        return tw.World(tw.Room(f"r{n}", field, (480 * n, 0), (480, 192)) for n in range(120))

    scene, hero = watched(world())
    view = tw.View(scene, follow=hero)
    for n in range(1, 120):
        if n == 2:
            scene.tilemap.layers["ground"].colors[4, 4] = RED
        scene.warp(hero, (4, 5), room=f"r{n}")
        scene.update(16)
        shown(view)
        tw.minimap(scene, (40, 16))
    assert {scene.world["r1"], scene.world["r9"]} <= scene._rooms.unloaded
    scene.save(path := tmp_path / "slot.json")
    (other := tw.Scene(world())).restore(path)
    for each in (scene, other):
        assert each.fog.read(room=each.world["r9"])[5, 4] == REMEMBERED
        assert each.world["r1"].tilemap.layers["ground"].colors[4, 4] == (*RED, 255)


@pytest.mark.parametrize("side", [1, 3])
def test_fog_fits_the_tiniest_cells(side):
    scene, _ = watched(field((40, 40), tw.SquareGrid(side, side)), (20, 20))
    light = shown(whole_view(scene), scene.room.rect.size)[side // 2 :: side, side // 2 :: side, 0]
    assert np.array_equal(light == 255, scene.fog.read() == VISIBLE)
